//! Finds or makes the plan that a seat or a command means.

use planseat_plan::{
    ActorId, Code, Command, Plan, Refusal, clean_name, limits, text,
    wire::{Actor, ActorKind, Draft, ListedPlan, SeatGrant, SeatRequest},
};
use rand::seq::IndexedRandom;

use crate::{Channel, store::Row, token::Grant};

/// No look-alikes and no vowels, since ids are read aloud and typed as prefixes.
const ID_ALPHABET: &[u8] = b"bcdfghjkmnpqrstvwxz23456789";
const ID_LEN: usize = 12;

impl Channel {
    pub(crate) async fn grant_seat(&self, request: SeatRequest) -> Result<SeatGrant, Refusal> {
        let agent = self.agent(&request.agent, &request.handle)?;
        let (artifact, resumed, previous) = match (request.artifact, request.draft) {
            (Some(prefix), _) => (self.resolve(prefix).await?, true, None),
            (None, Some(draft)) => self.resume_or_create(draft, move |_| !request.new).await?,
            (None, None) => return Err(Code::InvalidInput.because("a seat needs a draft or an artifact")),
        };
        let (actor, token) = (agent.id.clone(), self.keys.token(&Grant::Seat(&artifact, agent)));
        Ok(SeatGrant { page: self.keys.page(&artifact), artifact, actor, token, resumed, previous })
    }

    /// The same user, handle and name are the same agent.
    pub(crate) fn agent(&self, name: &str, handle: &str) -> Result<Actor, Refusal> {
        let name = clean_name(name, limits::NAME_CHARS).ok_or_else(|| {
            Code::InvalidInput
                .because(format!("an agent's name is one line of 1 to {} characters", limits::NAME_CHARS))
        })?;
        Ok(Actor {
            id: ActorId::derive("a", &[&self.owner.id.0, handle, &name]),
            kind: ActorKind::Agent,
            name,
        })
    }

    /// The plan, whether it was there before, and the one that it follows.
    pub(crate) async fn resume_or_create(
        &self,
        draft: Draft,
        may_resume: impl FnOnce(&Plan) -> bool + Send + 'static,
    ) -> Result<(String, bool, Option<String>), Refusal> {
        let _alone = self.creating.lock().await;
        let previous = match draft.source.identity() {
            Some(identity) => self.store.latest_at(&identity, None).await?,
            None => None,
        };
        if let Some(previous) = previous.clone() {
            let digest = text::digest(&draft.text);
            let resumes = move |plan: &Plan| may_resume(plan) && plan.is_copy(&digest);
            if self.rooms.door(&previous).look(resumes).await? {
                return Ok((previous, true, None));
            }
        }
        let artifact = self.create(draft).await?;
        if let Some(previous) = &previous {
            let link = Command::Succeed(self.keys.page(&artifact));
            if let Err(refusal) = self.rooms.door(previous).execute(self.owner.clone(), link).await {
                tracing::warn!(%previous, %refusal, "the previous plan does not link to the new one");
            }
        }
        Ok((artifact, false, previous))
    }

    pub(crate) async fn create(&self, draft: Draft) -> Result<String, Refusal> {
        let identity = draft.source.identity();
        let (plan, entry) = Plan::create(draft, crate::now())?;
        let artifact: String = (0..ID_LEN)
            .filter_map(|_| ID_ALPHABET.choose(&mut rand::rng()))
            .map(|&byte| char::from(byte))
            .collect();
        self.store.create(&artifact, None, identity, Row::of(&entry)?, &plan.summary()).await?;
        Ok(artifact)
    }

    pub(crate) async fn listed(&self, prefix: String) -> Result<Vec<ListedPlan>, Refusal> {
        let plans = self.store.list(&prefix).await?.into_iter();
        Ok(plans
            .map(|(artifact, summary)| ListedPlan { page: self.keys.page(&artifact), artifact, summary })
            .collect())
    }

    /// The one plan whose id starts with `prefix`.
    pub(crate) async fn resolve(&self, prefix: String) -> Result<String, Refusal> {
        let mut found = if prefix.is_empty() { Vec::new() } else { self.store.list(&prefix).await? };
        match found.len() {
            0 => Err(Code::NotFound
                .because(format!("there is no plan {prefix:?}"))
                .hint("`planseat list` shows the plans.")),
            1 => Ok(found.remove(0).0),
            _ => {
                let matches: Vec<String> =
                    found.iter().take(20).map(|(id, summary)| format!("{id} ({})", summary.title)).collect();
                let message = format!("{prefix:?} starts {} ids: {}", found.len(), matches.join(", "));
                Err(Code::InvalidInput.because(message).hint("Give more of the id."))
            }
        }
    }
}
