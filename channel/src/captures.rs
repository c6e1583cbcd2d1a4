//! What agents with no seat send: whole texts, and comments.

use planseat_plan::{
    Code, Command, Refusal, input, text,
    wire::{Call, CallResult, Capture, CaptureRequest, Captured, Opened, PlanState},
};

use crate::{
    channel::Channel,
    principal::{Authorization, Principal},
};

/// Stands where a seat's handle would in an agent's identity. No handle has a relative path.
const NO_HANDLE: &str = "no seat";

impl Channel {
    pub(crate) async fn capture(
        &self,
        person: &Principal,
        request: CaptureRequest,
    ) -> Result<Captured, Refusal> {
        let CaptureRequest { artifact, draft, parent, splice, continues, agent } = request;
        let artifact = match (artifact, draft.source.identity().filter(|_| continues)) {
            (Some(prefix), _) => Some(prefix),
            (None, Some(identity)) => self.unapproved_from(person, identity).await?,
            (None, None) => None,
        };
        let Some(prefix) = artifact else {
            let digest = text::digest(&draft.text);
            let Opened { artifact, resumed, .. } = self
                .resume_or_create(person, draft, &[], move |plan| {
                    !continues || plan.state() == PlanState::Draft
                })
                .await?;
            let version = self
                .rooms
                .handle(&artifact)
                .inspect(move |plan| plan.document().version_name(&digest))
                .await?;
            return Ok(Captured { page: self.page(&artifact), artifact, version, created: !resumed });
        };
        let authorization = self.authorize_editor(person, &prefix).await?;
        // What a broken pipeline gives, or the command from `revise` run with nothing on its input.
        if draft.text.trim().is_empty() {
            return Err(Code::InvalidInput
                .because("the text is empty, and would delete the whole plan")
                .hint("Pass the whole new text, with --file or on standard input."));
        }
        let call = Call::Capture(Capture {
            text: draft.text,
            title: draft.source.title,
            path: draft.source.path,
            parent,
            splice,
        });
        let version =
            input::lenient(self.call_without_seat(&authorization, &agent, call).await?.into_json())?;
        Ok(Captured {
            page: self.page(&authorization.artifact),
            artifact: authorization.artifact,
            version,
            created: false,
        })
    }

    async fn unapproved_from(&self, person: &Principal, identity: String) -> Result<Option<String>, Refusal> {
        let Some(latest) = self.store.plans_at(&identity, person.account(), 1).await?.pop() else {
            return Ok(None);
        };
        let state = self.rooms.handle(&latest).inspect(|plan| plan.state()).await?;
        Ok((state == PlanState::Draft).then_some(latest))
    }

    pub(crate) async fn call_without_seat(
        &self,
        authorization: &Authorization,
        name: &str,
        call: Call,
    ) -> Result<CallResult, Refusal> {
        let (handle, agent) =
            (self.rooms.handle(&authorization.artifact), authorization.principal.agent(name, NO_HANDLE)?);
        handle.execute(agent.clone(), authorization.access, Command::Arrive).await?;
        handle.execute(agent, authorization.access, Command::Call(call.into())).await
    }
}
