//! A running seat, and the verbs that it performs.

use std::{path::Path, sync::Arc, time::Duration};

use planseat_plan::{
    Code, Refusal, Revision, input, stale,
    wire::{Call, Completion, Read, Respond},
};
use serde_json::{Value, json};
use tokio::sync::watch;

use crate::{
    Complete, Started, Ticket, Verb, candidate::Candidates, handle::HeldHandle, link::Link, mirror::Mirror,
    next::Commands,
};

/// A detached seat ends after this long with no verb and no page.
const IDLE_LIMIT: Duration = Duration::from_secs(24 * 60 * 60);

pub struct Seat {
    pub started: Started,
    pub(crate) link: Link,
    pub(crate) mirror: Arc<Mirror>,
    pub(crate) handle: HeldHandle,
    pub(crate) commands: Commands,
    pub(crate) candidates: Candidates,
    /// Counts waits; only the latest goes on.
    pub(crate) waiter: watch::Sender<u64>,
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
            Verb::Wait { timeout_ms } => Ok(json!(self.wait(timeout_ms.map(Duration::from_millis)).await?)),
            Verb::Printed(Ticket::Channel(receipt)) => self.link.call(Call::Printed(receipt)).await,
            Verb::Printed(Ticket::Desk(number)) => {
                self.mirror.desk().printed(number);
                Ok(ok)
            }
            Verb::Complete(complete) => self.complete(complete).await,
            Verb::Draft => self.draft().await,
            Verb::Respond(respond, folder) => self.respond(respond, &folder).await,
            Verb::Status => Ok(self.status()),
            Verb::Stop => {
                self.leave();
                // The next seat must not find this one still in the primary's place.
                self.link.hang_up().await;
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
        let mut ending = self.mirror.ending.subscribe();
        ending.wait_for(Option::is_some).await.ok().and_then(|outcome| outcome.clone()).unwrap_or(Ok(()))
    }

    /// Ends after a day with no verb and no page.
    pub async fn forgotten(&self) {
        let mut pages = self.mirror.page_open.subscribe();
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
        self.mirror.end(Ok(()));
        self.candidates.sweep();
        self.handle.release();
        drop(self.link.hang_up());
    }

    fn status(&self) -> Value {
        let replica = self.mirror.replica();
        json!({
            "handle": self.started.handle, "artifact": self.started.artifact, "actor": self.started.actor,
            "revision": replica.revision, "state": replica.state,
            "listening": self.mirror.status.borrow().listening, "page_open": *self.mirror.page_open.borrow(),
        })
    }

    async fn complete(&self, complete: Complete) -> Result<Value, Refusal> {
        let Complete { to, request, revision, position, text, alternatives } = complete;
        let completion = Completion { request, position, text, alternatives, partial: false };
        let from = to.as_deref().filter(|to| *to != "all").map(|to| to.strip_prefix("actor:").unwrap_or(to));
        let live =
            self.mirror.desk().find(&completion.request, from).cloned().ok_or_else(|| completion.gone())?;
        if revision != live.revision {
            return Err(stale(revision, live.revision));
        }
        if position != live.position {
            let message = format!("the request is for position {}, not {position}", live.position);
            return Err(Code::BadRange.because(message).hint("Pass the request's position back unchanged."));
        }
        let sent = self.link.call(live.answer(completion)).await?;
        self.mirror.desk().finish(&live);
        Ok(sent)
    }

    async fn draft(&self) -> Result<Value, Refusal> {
        #[derive(serde::Deserialize)]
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
