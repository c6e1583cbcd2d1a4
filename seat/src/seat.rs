//! A running seat, and the verbs that it performs.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use planseat_plan::{
    ActorId, Code, Refusal, Revision, input, stale,
    wire::{Call, Completion, Read, Respond, Role},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::watch;

use crate::{
    Ack, Complete, SkippedImage, Verb, candidate::Candidates, handle::HeldHandle, link::Link,
    state::SeatState, wait::Waiter,
};

/// A detached seat ends after this long with no verb and no page.
const IDLE_LIMIT: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename = "started")]
pub struct Started {
    pub url: String,
    pub artifact: String,
    pub actor: ActorId,
    pub handle: PathBuf,
    pub revision: Revision,
    pub role: Role,
    pub resumed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub previous: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skipped_images: Vec<SkippedImage>,
}

pub struct Seat {
    pub started: Started,
    pub(crate) link: Link,
    pub(crate) state: Arc<SeatState>,
    pub(crate) handle: HeldHandle,
    pub(crate) candidates: Candidates,
    pub(crate) waiter: Waiter,
    /// Each verb subscribes to this while it runs.
    pub(crate) busy: watch::Sender<()>,
}

impl Seat {
    pub async fn perform(&self, verb: Verb) -> Result<Value, Refusal> {
        let _running = self.busy.subscribe();
        self.busy.send_replace(());
        let outcome = self.carry_out(verb).await;
        // The agent now knows, so its later writes are no longer taken to be for that request.
        if outcome.as_ref().is_err_and(|refusal| refusal.code == Code::RequestGone) {
            let _ = self.link.call(Call::Next).await;
        }
        outcome
    }

    async fn carry_out(&self, verb: Verb) -> Result<Value, Refusal> {
        let ok = json!({ "ok": true });
        match verb {
            Verb::Call(call) => self.link.call(call).await,
            Verb::Wait { timeout_ms } => tokio::select! {
                biased;
                _ = self.ended() => Err(Self::exited()),
                waited = self.waiter.wait(timeout_ms.map(Duration::from_millis)) => Ok(json!(waited?)),
            },
            Verb::Printed(Ack::Channel(receipt)) => self.link.call(Call::Printed(receipt)).await,
            Verb::Printed(Ack::Completion(number)) => {
                self.state.completions().printed(number);
                Ok(ok)
            }
            Verb::Complete(complete) => self.complete(complete).await,
            Verb::Draft => self.draft().await,
            Verb::Respond(respond, folder) => self.respond(respond, &folder).await,
            Verb::Status => Ok(self.status()),
            Verb::Stop => {
                self.leave();
                // The next seat must not find this one still in the primary's place.
                self.link.close().await;
                Ok(ok)
            }
        }
    }

    /// What a verb gets from a seat that has ended.
    pub fn exited() -> Refusal {
        Code::HandleInvalid.because("the seat has exited")
    }

    /// Ends when the seat is stopped, or can no longer reach its plan.
    pub async fn ended(&self) -> Result<(), Refusal> {
        let mut ending = self.state.ending.subscribe();
        ending.wait_for(Option::is_some).await.ok().and_then(|outcome| outcome.clone()).unwrap_or(Ok(()))
    }

    /// Ends after a day with no verb and no page.
    pub async fn forgotten(&self) {
        let mut pages = self.state.page_open.subscribe();
        loop {
            let _ = pages.wait_for(|open| !open).await;
            self.busy.closed().await;
            let mut verbs = self.busy.subscribe();
            tokio::select! {
                () = tokio::time::sleep(IDLE_LIMIT) => return,
                _ = pages.changed() => {}
                _ = verbs.changed() => {}
            }
        }
    }

    /// Deletes the seat's files. Verbs no longer find it.
    pub fn leave(&self) {
        self.state.end(Ok(()));
        self.candidates.sweep();
        self.handle.release();
        drop(self.link.close());
    }

    fn status(&self) -> Value {
        let replica = self.state.replica();
        json!({
            "handle": self.started.handle, "artifact": self.started.artifact, "actor": self.started.actor,
            "revision": replica.revision, "state": replica.state,
            "listening": self.state.status.borrow().listening, "page_open": *self.state.page_open.borrow(),
        })
    }

    async fn complete(&self, complete: Complete) -> Result<Value, Refusal> {
        let Complete { to, request, revision, position, text, alternatives } = complete;
        let completion = Completion { request, position, text, alternatives, partial: false };
        let from = to.as_deref().filter(|to| *to != "all").map(|to| to.strip_prefix("actor:").unwrap_or(to));
        let open = self
            .state
            .completions()
            .find(&completion.request, from)
            .cloned()
            .ok_or_else(|| completion.gone())?;
        if revision != open.revision {
            return Err(stale(revision, open.revision));
        }
        if position != open.position {
            let message = format!("the request is for position {}, not {position}", open.position);
            return Err(Code::BadRange.because(message).hint("Pass the request's position back unchanged."));
        }
        let sent = self.link.call(open.answer(completion)).await?;
        self.state.completions().finish(&open);
        Ok(sent)
    }

    async fn draft(&self) -> Result<Value, Refusal> {
        #[derive(Deserialize)]
        struct Current {
            content: String,
            revision: Revision,
        }
        let Current { content, revision } =
            input::lenient(self.link.call(Call::Read(Read::default())).await?)?;
        let candidate = self.candidates.write(&content, revision)?;
        // The copy is good whether or not the channel hears of it.
        let _ = self.link.call(Call::Drafted(candidate.to_string_lossy().into())).await;
        Ok(json!({ "candidate": candidate, "revision": revision }))
    }

    async fn respond(&self, respond: Respond, folder: &Path) -> Result<Value, Refusal> {
        let (candidate, path) = respond
            .candidate
            .as_ref()
            .map(|path| self.candidates.read(&folder.join(path)))
            .transpose()?
            .unzip();
        let result = self.link.call(Call::Respond(respond, candidate)).await?;
        path.into_iter().for_each(|path| self.candidates.spend(path));
        Ok(result)
    }
}
