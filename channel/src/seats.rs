//! Finds or makes the plan that a seat or a command means.

use planseat_plan::{
    Code, Command, Plan, Refusal, text,
    wire::{Access, Draft, SeatGrant, SeatRequest},
};
use rand::seq::IndexedRandom;

use crate::{
    channel::{Channel, Mode},
    principal::Principal,
    store::Row,
    token::Grant,
};

/// No look-alikes and no vowels, since ids are read aloud and typed as prefixes.
const ID_ALPHABET: &[u8] = b"bcdfghjkmnpqrstvwxz23456789";
const ID_LEN: usize = 12;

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
        let (artifact, resumed, previous) = match (request.artifact, request.draft) {
            (Some(prefix), _) => (self.authorize_editor(person, &prefix).await?.artifact, true, None),
            (None, Some(draft)) => self.resume_or_create(person, draft, move |_| !request.new).await?,
            (None, None) => return Err(Code::InvalidInput.because("a seat needs a draft or an artifact")),
        };
        let token = match (&self.mode, &person.login) {
            (Mode::Local { keys, .. }, _) => keys.token(&Grant::Seat(&artifact, agent.clone())),
            (Mode::Team(team), Some(login)) => team.seat_token(&login.token, &artifact, &agent).await?,
            (Mode::Team(_), None) => return Err(crate::team::unauthorized("the token")),
        };
        Ok(SeatGrant { page: self.page(&artifact), artifact, actor: agent.id, token, resumed, previous })
    }

    /// The plan, whether it was there before, and the one that it follows.
    pub(crate) async fn resume_or_create(
        &self,
        person: &Principal,
        draft: Draft,
        may_resume: impl FnOnce(&Plan) -> bool + Send + 'static,
    ) -> Result<(String, bool, Option<String>), Refusal> {
        let _alone = self.creating.lock().await;
        let previous = match draft.source.identity() {
            Some(identity) => self.store.latest_at(&identity, person.account()).await?,
            None => None,
        };
        if let Some(previous) = previous.clone() {
            let digest = text::digest(&draft.text);
            let resumes = move |plan: &Plan| may_resume(plan) && plan.is_copy(&digest);
            if self.rooms.handle(&previous).inspect(resumes).await? {
                return Ok((previous, true, None));
            }
        }
        let artifact = self.create(person, draft).await?;
        if let Some(previous) = &previous {
            let link = Command::Succeed(self.page(&artifact));
            if let Err(refusal) =
                self.rooms.handle(previous).execute(person.actor.clone(), Access::Owner, link).await
            {
                tracing::warn!(%previous, %refusal, "the previous plan does not link to the new one");
            }
        }
        Ok((artifact, false, previous))
    }

    pub(crate) async fn create(&self, person: &Principal, draft: Draft) -> Result<String, Refusal> {
        let identity = draft.source.identity();
        let (plan, entry) = Plan::create(draft, crate::clock::now())?;
        let artifact: String = (0..ID_LEN)
            .filter_map(|_| ID_ALPHABET.choose(&mut rand::rng()))
            .map(|&byte| char::from(byte))
            .collect();
        self.store
            .create(&artifact, person.account(), identity, Row::of(&entry, None)?, &plan.summary(&[]))
            .await?;
        Ok(artifact)
    }
}
