//! What the seat knows of the plan, kept current by its link.

use std::sync::{Mutex, MutexGuard, PoisonError};

use planseat_plan::{
    ActorId, Refusal, input,
    wire::{CodeRequest, Envelope, HostChoice, Inbox, Outbound, SeatStatus, SplitRequest},
};
use ropey::Rope;
use serde_json::{Value, json};
use tokio::sync::{broadcast, mpsc, watch};

use crate::{attention::Attention, completions::CompletionQueue, replica::Replica};

/// Orders that may wait for the planner to look. Past that, the channel's parser takes the oldest.
const UNREAD_SPLITS: usize = 64;
const UNREAD_CODE_REQUESTS: usize = 256;
const UNREAD_CHOICES: usize = 64;

pub struct SeatState {
    replica: Mutex<Replica>,
    completions: Mutex<CompletionQueue>,
    /// Changes whenever there may be something new for `signals`.
    pub signals_changed: watch::Sender<()>,
    pub inbox: watch::Sender<Inbox>,
    pub attention: watch::Sender<Attention>,
    /// What people whom the seat serves say about hosted agents.
    pub choices: broadcast::Sender<HostChoice>,
    /// What they ask about the code.
    pub code_requests: broadcast::Sender<(ActorId, CodeRequest)>,
    /// Changes whenever there may be something to do in the task list.
    pub tasks_changed: watch::Sender<()>,
    /// Held from reading the task list to reporting it, so that reports keep their order.
    pub tasks_turn: tokio::sync::Mutex<()>,
    /// Changes whenever there may be something to write to the plan's file.
    pub plan_changed: watch::Sender<()>,
    pub page_open: watch::Sender<bool>,
    /// What the page should show of this seat.
    pub status: watch::Sender<SeatStatus>,
    /// Orders for the planner, if the seat has one.
    pub splits: broadcast::Sender<SplitRequest>,
    /// Set when the seat is to end: in peace, or for this reason.
    pub ending: watch::Sender<Option<Result<(), Refusal>>>,
    /// The seat's stdout. When it is full, lines are dropped; signals still wait in the store.
    events: mpsc::Sender<Value>,
    /// The command that reports on an approved plan.
    report_command: String,
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl SeatState {
    pub fn new(events: mpsc::Sender<Value>, report_command: String) -> Self {
        let (replica, completions, signals_changed, tasks_changed, page_open, status, ending) =
            Default::default();
        let splits = broadcast::Sender::new(UNREAD_SPLITS);
        Self {
            replica,
            completions,
            signals_changed,
            inbox: watch::Sender::default(),
            attention: watch::Sender::default(),
            code_requests: broadcast::Sender::new(UNREAD_CODE_REQUESTS),
            choices: broadcast::Sender::new(UNREAD_CHOICES),
            tasks_changed,
            tasks_turn: Default::default(),
            plan_changed: watch::Sender::default(),
            page_open,
            status,
            splits,
            ending,
            events,
            report_command,
        }
    }

    pub fn replica(&self) -> MutexGuard<'_, Replica> {
        lock(&self.replica)
    }

    pub fn completions(&self) -> MutexGuard<'_, CompletionQueue> {
        lock(&self.completions)
    }

    pub fn end(&self, outcome: Result<(), Refusal>) {
        self.ending.send_modify(|ending| *ending = ending.take().or(Some(outcome)));
    }

    /// False if the replica has fallen out of step.
    pub fn receive(&self, message: Outbound) -> bool {
        if matches!(message, Outbound::Welcome { .. } | Outbound::Wake) {
            self.tasks_changed.send_replace(());
        }
        let is_synced = || self.replica().file.is_some();
        match &message {
            Outbound::Records { records, .. } if records.plan.is_some() || records.board.is_some() => {
                self.plan_changed.send_replace(())
            }
            Outbound::Op { .. } if is_synced() => self.plan_changed.send_replace(()),
            _ => {}
        }
        match message {
            Outbound::Welcome { revision, stamp, content, .. } => {
                if let Some(content) = content {
                    let file = self.replica().file.take();
                    *self.replica() = Replica {
                        file,
                        text: Rope::from(content),
                        revision,
                        stamp: Some(stamp),
                        ..Replica::default()
                    };
                    self.completions().close(|_| true);
                }
                self.signals_changed.send_replace(());
            }
            Outbound::Op { revision, stamp, op, records, .. } => {
                self.completions().close(|_| true);
                let mut replica = self.replica();
                if !replica.apply(&op, revision, stamp) {
                    return false;
                }
                records.into_iter().for_each(|records| replica.take(*records));
            }
            Outbound::Records { all, records, .. } => {
                let mut replica = self.replica();
                replica.suggestions.retain(|_, _| !all);
                replica.take(*records);
            }
            Outbound::Signal(mut envelope) if envelope.kind == "host.choose" => {
                let _ =
                    input::lenient(envelope.payload["choice"].take()).map(|choice| self.choices.send(choice));
            }
            Outbound::Signal(Envelope { kind, from, payload, .. }) if kind == "code.request" => {
                if let Ok(request) = input::lenient(payload) {
                    drop(self.code_requests.send((from, request)));
                }
            }
            Outbound::Signal(envelope) => self.receive_signal(envelope),
            Outbound::Split(request) => drop(self.splits.send(request)),
            Outbound::Wake => self.signals_changed.send_replace(()),
            Outbound::Pages { open } => {
                self.page_open.send_if_modified(|was| std::mem::replace(was, open) != open);
            }
            Outbound::Stop => self.end(Ok(())),
            _ => {}
        }
        true
    }

    fn receive_signal(&self, envelope: Envelope) {
        self.print(json!({ "event": "signal", "signal": envelope }));
        match envelope.kind.as_str() {
            "complete.request" => {
                let current = self.replica().revision;
                if let Some(open) = self.completions().open(&envelope, current) {
                    let (to, request, position, revision) =
                        (open.from, open.request, open.position, open.revision);
                    self.print(json!({ "event": "completion.required", "to": to, "request": request, "position": position, "revision": revision }));
                }
            }
            "complete.cancel" => self.completions().cancel(&envelope),
            "plan.approved" => self.print(json!({
                "event": "report.required", "assessment": "risk.plan", "post": "log post plan.updated",
                "revision": envelope.payload["revision"], "command": self.report_command,
            })),
            _ => {}
        }
        self.signals_changed.send_replace(());
    }

    fn print(&self, event: Value) {
        let _ = self.events.try_send(event);
    }
}
