//! Lets a seat in.

use planseat_plan::{
    Code, Refusal,
    wire::{SeatGrant, SeatRequest},
};

use crate::{
    channel::{Channel, Mode},
    principal::Principal,
    token::Grant,
};

impl Channel {
    pub(crate) async fn grant_seat(
        &self,
        person: &Principal,
        request: SeatRequest,
    ) -> Result<SeatGrant, Refusal> {
        let mut agent = person.agent(&request.agent, &request.handle)?;
        if let Some(service) = &mut agent.service {
            service.allowed = self.team()?.actors_named(&request.allow).await?;
        }
        let opened = match (request.artifact, request.draft) {
            (Some(prefix), _) => {
                self.opened(self.authorize_editor(person, &prefix).await?.artifact, true, None).await?
            }
            (None, Some(draft)) => {
                self.resume_or_create(person, draft, &request.known, move |_| !request.new).await?
            }
            (None, None) => return Err(Code::InvalidInput.because("a seat needs a draft or an artifact")),
        };
        let artifact = &opened.artifact;
        let token = match (&self.mode, &person.login) {
            (Mode::Local { keys, .. }, _) => keys.token(&Grant::Seat(artifact, agent.clone())),
            (Mode::Team(team), Some(login)) => team.seat_token(&login.token, artifact, &agent).await?,
            (Mode::Team(_), None) => return Err(crate::team::unauthorized("the token")),
        };
        Ok(SeatGrant { actor: agent.id, token, opened })
    }
}
