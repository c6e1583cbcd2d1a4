//! A running seat, and the verbs that it performs.

use std::{
    path::PathBuf,
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use planseat_plan::{
    ActorId, Code, Refusal, Revision,
    wire::{Call, FileState, Role},
};
use planseat_repo::working_tree;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use serde_with::skip_serializing_none;
use tokio::sync::watch;

use crate::{
    Handle, SkippedImage, Verb,
    channel::own_channel_silence,
    code,
    handle::HeldHandle,
    hosted::host,
    joined::{Joined, Settings},
    port::{self, Port},
    registry::SeatEntry,
    sync::{self, Flusher},
    wake::Waker,
    work,
};

/// A detached seat ends after this long with no verb and no page.
const IDLE_LIMIT: Duration = Duration::from_secs(24 * 60 * 60);
const CONTESTED: &str = "Part of the last save clashed with newer text, a lock or a suggestion. That part is now a \
    suggestion, and is not in the file. Read the file again before you change it.";

#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename = "started")]
pub struct Started {
    pub url: String,
    pub artifact: String,
    pub actor: ActorId,
    pub handle: PathBuf,
    pub revision: Revision,
    /// None while the seat only syncs the file.
    pub role: Option<Role>,
    #[serde(flatten)]
    pub arrival: Arrival,
    /// How many requests wait, if it was started with `--sync`.
    pub waiting: Option<usize>,
    /// Whether the agent will be woken when something waits, if it was started with `--sync`.
    pub wake: Option<bool>,
    pub file: Option<FileReport>,
    /// The wrong references that the agent has not heard of.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub problems: Vec<Value>,
}

/// How a seat came by its plan.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Arrival {
    pub resumed: bool,
    pub previous: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skipped_images: Vec<SkippedImage>,
}

/// How a synced plan's file stands.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileReport {
    pub path: String,
    pub state: FileState,
    pub problem: Option<String>,
    pub note: Option<String>,
}

pub struct Seat {
    joined: watch::Sender<Arc<Joined>>,
    arrival: Arrival,
    handle: HeldHandle,
    /// With no plan's id in it yet.
    address: Handle,
    flusher: Flusher,
    pub(crate) waker: Waker,
    /// Each verb subscribes to this while it runs.
    busy: watch::Sender<()>,
}

impl Seat {
    /// Takes verbs from now on, and syncs the plan's file if it has one.
    pub(crate) async fn serve(
        joined: Joined,
        handle: HeldHandle,
        port: Port,
        arrival: Arrival,
    ) -> Result<Arc<Self>, Refusal> {
        let (token, pid) = (crate::random_token(), std::process::id());
        let address = Handle { port: port.number, token: token.clone(), artifact: String::new(), pid };
        let (flusher, flushes) = sync::flusher();
        let joined = watch::Sender::new(Arc::new(joined));
        let (waker, busy) = Default::default();
        let seat = Arc::new(Self { joined, arrival, handle, address, flusher, waker, busy });
        port::serve(port, token, seat.clone());
        if !seat.is_hosted() {
            tokio::spawn(sync::keep_in_step(seat.clone(), flushes));
            tokio::spawn(seat.clone().keep_waking());
            seat.attend();
        }
        seat.publish().inspect_err(|_| seat.leave())?;
        let _ = seat.flush().await;
        seat.note_work().await;
        Ok(seat)
    }

    /// Starts what a seat does for the person at each of its plans.
    fn attend(&self) {
        host::start(self.joined());
        code::start(self.joined());
        work::start(self.joined());
    }

    /// Such a seat leaves the file to its host, and is found only by its handle.
    fn is_hosted(&self) -> bool {
        self.joined().settings.start.hosted.is_some()
    }

    /// Lets verbs find the seat.
    pub(crate) fn publish(&self) -> Result<(), Refusal> {
        let joined = self.joined();
        if !self.is_hosted() {
            self.register(&joined)?;
        }
        self.handle.publish(&Handle { artifact: joined.artifact.clone(), ..self.address.clone() })
    }

    fn register(&self, joined: &Joined) -> Result<(), Refusal> {
        let (Settings { home, start, handle, .. }, synced) = (&*joined.settings, joined.file());
        let file = synced.as_ref().map(|it| it.path.clone()).or_else(|| start.file_on_disk());
        let mut trees: Vec<PathBuf> =
            file.iter().filter_map(|path| path.parent()).map(working_tree).collect();
        let is_synced = synced.is_some();
        trees.extend(synced.map(|it| it.tree).or_else(|| Some(working_tree(&std::env::current_dir().ok()?))));
        let answer_with = joined.settings.answer_with.borrow().clone();
        let (handle, agent, flags) = (handle.clone(), start.agent().into(), start.flags());
        let (for_person, conversation) = (start.for_person, self.waker.conversation());
        SeatEntry { handle, file, is_synced, trees, agent, for_person, flags, conversation, answer_with }
            .add(home)
    }

    pub(crate) fn joined(&self) -> Arc<Joined> {
        self.joined.borrow().clone()
    }

    pub(crate) fn plans(&self) -> watch::Receiver<Arc<Joined>> {
        self.joined.subscribe()
    }

    /// Leaves its plan for another.
    pub(crate) fn switch_to(&self, joined: Joined) -> Result<(), Refusal> {
        self.joined.send_replace(joined.into()).leave();
        self.attend();
        self.publish()
    }

    pub fn started(&self) -> Started {
        let joined = self.joined();
        let revision = joined.state.replica().revision;
        Started {
            url: joined.url.clone(),
            artifact: joined.artifact.clone(),
            actor: joined.actor.clone(),
            handle: self.handle.path.clone(),
            revision,
            role: joined.role(),
            arrival: self.arrival.clone(),
            waiting: None,
            wake: None,
            file: joined.file_report(),
            problems: Vec::new(),
        }
    }

    /// The same as an agent gets it, with the problems.
    pub async fn first_line(&self) -> Started {
        let joined = self.joined();
        let problems =
            if joined.settings.start.for_person { Vec::new() } else { joined.new_problems(false).await };
        Started { problems, ..self.started() }
    }

    /// Takes in any save of the plan's file, and writes any change of the plan to it.
    pub async fn flush(&self) -> Result<(), Refusal> {
        let state = self.joined().state.clone();
        let is_synced = state.replica().file.is_some() || state.status.borrow().file.is_some();
        if is_synced && !self.is_hosted() { self.flusher.flush().await } else { Ok(()) }
    }

    /// Ends once the working tree has been noted for the approval and the ticks so far.
    pub async fn note_work(&self) {
        self.joined().note_work().await;
    }

    /// Any result may tell an agent to begin, so the working tree is noted first.
    pub async fn perform(&self, verb: Verb) -> Result<Value, Refusal> {
        // These go on although the channel is silent: a hook may wait for days, and a stop needs no answer.
        let outlasts_silence = matches!(verb, Verb::Harness(_) | Verb::Stop | Verb::GiveWay);
        let unanswered = verb.unanswered();
        let outcome = tokio::select! {
            outcome = self.dispatch(verb) => outcome,
            silent = self.channel_silence(), if !outlasts_silence => Err(unanswered(silent)),
        };
        self.note_work().await;
        outcome
    }

    /// A team server has other nodes, so there the link decides when to give up.
    async fn channel_silence(&self) -> Refusal {
        let joined = self.joined();
        match joined.server {
            None => own_channel_silence(&joined.settings.home).await,
            Some(_) => std::future::pending().await,
        }
    }

    async fn dispatch(&self, verb: Verb) -> Result<Value, Refusal> {
        let _running = self.busy.subscribe();
        self.busy.send_replace(());
        // These need not come from the agent.
        let _agent = (!matches!(
            verb,
            Verb::Work { .. }
                | Verb::Sync
                | Verb::ReadTasks
                | Verb::AnswerWith(_)
                | Verb::Status
                | Verb::Stop
                | Verb::GiveWay
                | Verb::Harness(_)
        ))
        .then(|| self.joined().state.expect_agent());
        let outcome = match verb {
            Verb::Status | Verb::CheckIn => {
                return Ok(self.joined().with_waiting(self.joined().status(), None).await);
            }
            Verb::Printed(_) | Verb::Complete(_) => self.joined().carry_out(verb).await,
            Verb::Sync | Verb::Resume => {
                self.joined().link.call(Call::CatchUp).await?;
                self.flush().await?;
                self.publish()?;
                let is_resumed = matches!(verb, Verb::Resume);
                return Ok(json!(if is_resumed { self.first_line().await } else { self.started() }));
            }
            Verb::ReadTasks => return self.joined().read_tasks().await.map(|()| json!({ "ok": true })),
            Verb::AnswerWith(name) => {
                self.joined().settings.answer_with.send_replace(Some(name));
                return self.publish().map(|()| json!({ "ok": true }));
            }
            Verb::Stop | Verb::GiveWay => {
                self.joined().settings.gives_way.store(matches!(verb, Verb::GiveWay), Ordering::Relaxed);
                return Ok(self.stop().await);
            }
            Verb::Harness(call) => return self.hear_harness(call).await,
            Verb::Wait { .. } | Verb::Fetch => self.wait(verb).await,
            _ => {
                self.flush().await?;
                let outcome = self.joined().carry_out(verb).await;
                let _ = self.flush().await;
                match outcome {
                    Ok(result) => Ok(self.joined().with_waiting(self.with_file_problem(result), None).await),
                    refused => refused,
                }
            }
        };
        // The agent now knows, so its later writes are no longer taken to be for that request.
        if outcome.as_ref().is_err_and(|refusal| refusal.code == Code::RequestGone) {
            let _ = self.joined().link.call(Call::Next).await;
        }
        outcome
    }

    /// It goes on at the next plan, and outlasts a channel that is away.
    async fn wait(&self, verb: Verb) -> Result<Value, Refusal> {
        let _ = self.flush().await;
        loop {
            let joined = self.joined();
            let waited = tokio::select! {
                biased;
                _ = joined.ended() => None,
                waited = joined.carry_out(verb.clone()) => Some(waited),
            };
            match waited {
                Some(waited) => {
                    let _ = self.flush().await;
                    return waited.map(|mut waited| {
                        waited["line"] = self.with_file_problem(waited["line"].take());
                        waited
                    });
                }
                None if Arc::ptr_eq(&joined, &self.joined()) => return Err(Self::exited()),
                None => {}
            }
        }
    }

    /// An agent must not take the file for the plan when the two are apart.
    fn with_file_problem(&self, mut result: Value) -> Value {
        let joined = self.joined();
        let (Some(mut report), Some(fields)) = (joined.file_report(), result.as_object_mut()) else {
            return result;
        };
        report.note = joined.was_contested.swap(false, Ordering::Relaxed).then(|| CONTESTED.into());
        if report.problem.is_some() || report.note.is_some() {
            fields.insert("file".into(), json!(report));
        }
        result
    }

    async fn stop(&self) -> Value {
        tokio::select! {
            _ = self.flush() => {}
            _ = self.channel_silence() => {}
        }
        self.leave();
        // The next seat must not find this one still in the primary's place.
        self.joined().link.close().await;
        json!({ "ok": true })
    }

    /// What a verb gets from a seat that has ended.
    pub fn exited() -> Refusal {
        Code::HandleInvalid.because("the seat has exited")
    }

    /// Ends when the seat is stopped, or can no longer reach its plan.
    pub async fn ended(&self) -> Result<(), Refusal> {
        loop {
            let joined = self.joined();
            let outcome = joined.ended().await;
            if Arc::ptr_eq(&joined, &self.joined()) {
                return outcome;
            }
        }
    }

    /// Call once it has left. Ends when its hosted agents have left too.
    pub async fn hosted_ended(&self) {
        self.joined().settings.hosting.closed().await;
    }

    /// Ends after a day with no verb and no page.
    pub async fn forgotten(&self) {
        let mut plans = self.joined.subscribe();
        loop {
            let mut pages = plans.borrow_and_update().state.page_open.subscribe();
            let (is_open, mut verbs) = (*pages.borrow_and_update(), self.busy.subscribe());
            tokio::select! {
                () = tokio::time::sleep(IDLE_LIMIT), if !is_open => return,
                _ = pages.changed() => {}
                _ = plans.changed() => {}
                _ = verbs.changed() => {}
            }
        }
    }

    /// Deletes the seat's files. Verbs no longer find it.
    pub fn leave(&self) {
        let joined = self.joined();
        joined.leave();
        if self.handle.is_in_place() {
            SeatEntry::remove(&joined.settings.home, &self.handle.path);
        }
        self.handle.release();
    }
}
