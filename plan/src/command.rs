//! The one door into a plan: (state, actor, command, time) gives events, or a refusal.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    ops::{Deref, RangeInclusive},
    sync::Arc,
};

use serde_json::{Value, json};

use crate::{
    Absences, ActorId, ClientId, Code, Entry, Event, Message, Plan, Refusal, Revision, Time,
    history::{Cause, Edit},
    limits,
    suggestion::Suggestion,
    text::Op,
    wire::{Actor, ActorKind, Call, Draft, Envelope, Signal, Stamp, VersionCause},
};

#[derive(Clone, Debug)]
pub enum Command {
    /// Does nothing but make the caller known to the plan.
    Arrive,
    Op {
        revision: Revision,
        op: Op,
    },
    Signal(Signal),
    Call(Box<Call>),
    /// Links to the page of a newer plan from the same file.
    Succeed(String),
    /// The time that [`Plan::next_due`] named has come.
    Tick,
}

impl Command {
    /// A repeated query is simply answered again.
    pub fn is_query(&self) -> bool {
        matches!(self, Self::Call(call) if call.is_query())
    }
}

/// Who sends a command, and in what circumstances.
#[derive(Clone, Debug)]
pub struct Caller {
    pub actor: Actor,
    /// The client and sequence number, for a command from a socket.
    pub message: Option<(ClientId, u64)>,
    pub now: Time,
    /// The agents whose seats are connected.
    pub present: Arc<[ActorId]>,
    pub absences: Arc<Absences>,
}

/// Why a command did not run. The plan is unchanged.
#[derive(Debug, thiserror::Error)]
pub enum Halt {
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// Give the plan's history these edits from the log, and try again.
    #[error("the edits of revisions {0:?} are not in memory")]
    NeedsHistory(Vec<RangeInclusive<Revision>>),
    /// Give the plan's history the entry at this position of the log, and try again.
    #[error("the snapshot at position {0} is not in memory")]
    NeedsSnapshot(u64),
}

#[derive(Debug)]
pub struct Executed {
    /// Already folded into the plan. Nobody may hear of it until it is stored.
    pub entry: Option<Entry>,
    pub result: Option<Value>,
    /// A signal that is passed on but never stored.
    pub passing: Option<Envelope>,
}

/// One command at work. Events take effect as they are emitted, so every check comes before the
/// first of them.
pub(crate) struct Transaction<'a> {
    plan: &'a mut Plan,
    pub caller: &'a Caller,
    events: Vec<Event>,
    pub passing: Option<Envelope>,
}

impl Deref for Transaction<'_> {
    type Target = Plan;

    fn deref(&self) -> &Plan {
        self.plan
    }
}

impl Plan {
    /// A plan at revision 0, and the first entry of its log.
    pub fn create(draft: Draft, now: Time) -> Result<(Self, Entry), Refusal> {
        limits::check_plan(draft.text.len())?;
        let marks =
            Suggestion::in_draft(&draft.text, now).into_iter().map(|mark| Event::Suggestion(mark.into()));
        let events =
            std::iter::once(Event::Created { text: draft.text, source: draft.source }).chain(marks).collect();
        let mut entry = Entry { at: now, revision: Revision(0), message: None, events, result: None };
        let mut plan = Self::default();
        plan.replay(&entry);
        if let Some(first) = plan.next_version(VersionCause::Start, None, now) {
            plan.versions.push(first.clone());
            entry.events.push(Event::Version(first.into()));
        }
        Ok((plan, entry))
    }

    pub fn execute(&mut self, caller: &Caller, command: &Command) -> Result<Executed, Halt> {
        let mut transaction = Transaction { plan: self, caller, events: Vec::new(), passing: None };
        let decided = transaction.decide(command);
        let moved = |event: &Event| matches!(event, Event::Edited(_) | Event::Approval(_) | Event::Board(_));
        let joins_draft = matches!(command, Command::Arrive) && transaction.approval.is_none();
        if joins_draft || transaction.events.iter().any(moved) {
            transaction.flag_tasks(matches!(command, Command::Op { .. }));
        }
        let Transaction { events, passing, .. } = transaction;
        debug_assert!(decided.is_ok() || events.is_empty(), "a refusal came after an event");
        let result = decided?;
        // A signal that changed nothing is stored too: repeated later, it might change something.
        let stored = !events.is_empty() || (matches!(command, Command::Signal(_)) && passing.is_none());
        let entry = stored.then(|| {
            let message = (caller.message.clone().filter(|_| !command.is_query()))
                .map(|(client, seq)| Message { actor: caller.actor.id.clone(), client, seq });
            let result = message.as_ref().and_then(|_| result.clone());
            Entry { at: caller.now, revision: self.revision, message, events, result }
        });
        entry.iter().for_each(|entry| self.close(entry));
        Ok(Executed { entry, result, passing })
    }
}

impl Transaction<'_> {
    fn decide(&mut self, command: &Command) -> Result<Option<Value>, Halt> {
        match command {
            Command::Arrive => self.arrive(),
            Command::Op { revision, op } => self.type_in(*revision, op)?,
            Command::Signal(signal) => self.signal(signal)?,
            Command::Call(call) => return self.call(call).map(Some),
            Command::Tick => self.tick(),
            Command::Succeed(page) => self.emit(Event::Succeeded(page.clone())),
        }
        Ok(None)
    }

    fn call(&mut self, call: &Call) -> Result<Value, Halt> {
        match call {
            Call::Sit(sit) => return Ok(json!(self.sit(sit)?)),
            Call::Next => return Ok(json!(self.next_for_agent()?)),
            Call::Read(read) => return self.read(read),
            Call::Export(export) => return Ok(json!(self.export(export)?)),
            Call::Suggest(suggest) => return self.suggest(suggest),
            Call::Apply(apply) => return self.apply(apply),
            Call::Respond(respond, candidate) => return self.respond(respond, candidate.as_ref()),
            Call::Push(push) => return Ok(self.push(push)?),
            Call::Tasks(call) => return Ok(self.task_call(call)?),
            Call::Comment(comment) => return Ok(self.comment_as_agent(comment)?),
            Call::Capture(capture) => return Ok(json!(self.capture(capture)?)),
            Call::Show(name) => return self.show(name.as_deref()),
            Call::Diff(between) => return self.diff(between),
            Call::Changes(between) => return Ok(json!(self.changes(between)?)),
            Call::Feedback => {
                self.check_no_lesser_seat()?;
                return Ok(json!(self.feedback(&self.caller.actor)?));
            }
            Call::HandOver(through) => self.check_no_lesser_seat().and_then(|()| self.hand_over(*through))?,
            Call::Printed(receipt) => self.printed(receipt)?,
            Call::Signal(signal) => self.signal(signal)?,
            Call::Drafted(path) => self.note_draft(path)?,
            Call::Split(split) => self.take_split(split)?,
            Call::Note(note) => self.note(&note.text)?,
            Call::Report(report) => self.report(report)?,
        }
        Ok(json!({ "ok": true }))
    }

    pub fn arrive(&mut self) {
        if self.actor(self.me()) != Some(&self.caller.actor) {
            self.emit(Event::Actor(self.caller.actor.clone()));
        }
    }

    fn type_in(&mut self, revision: Revision, op: &Op) -> Result<(), Halt> {
        let (ActorKind::Person, Some((client, seq))) = (self.caller.actor.kind, &self.caller.message) else {
            return Err(Code::Forbidden
                .because("an agent writes with `suggest` and `apply`, not with operations")
                .into());
        };
        self.check_editable()?;
        if revision > self.revision {
            let message = format!("revision {revision} does not exist; the plan is at {}", self.revision);
            return Err(Code::BadOp.because(message).into());
        }
        let since = self.since(revision)?;
        let misfit = || {
            let (spans, len) = (op.base_len(), since.base_len);
            Code::BadOp.because(format!(
                "the operation spans {spans} code points, but revision {revision} has {len}"
            ))
        };
        if op.base_len() != since.base_len {
            return Err(misfit().into());
        }
        let op = (since.edits.iter())
            .try_fold(op.clone(), |op, stored| Some(op.transform(&stored.op)?.0))
            .ok_or_else(misfit)?;
        self.check_size(&op)?;
        let edit = self.edit(self.me().clone(), op, Cause::Typed(client.clone(), *seq));
        self.notice_damage(&edit.op);
        self.snapshot_if_due();
        Ok(())
    }

    pub fn me(&self) -> &ActorId {
        &self.caller.actor.id
    }

    pub fn now(&self) -> Time {
        self.caller.now
    }

    pub fn emit(&mut self, event: Event) {
        self.plan.fold(&event);
        self.events.push(event);
    }

    pub fn check_size(&self, op: &Op) -> Result<(), Refusal> {
        let most = self.text.len_bytes() + op.inserted_bytes();
        if most <= limits::PLAN_BYTES {
            return Ok(());
        }
        let removed = op
            .splices()
            .into_iter()
            .map(|splice| self.text.slice(splice.old.from..splice.old.to).len_bytes());
        limits::check_plan(most - removed.sum::<usize>())
    }

    /// Makes an operation on the head the next revision.
    pub fn edit(&mut self, by: ActorId, op: Op, cause: Cause) -> Arc<Edit> {
        let mut removed = String::new();
        for splice in op.splices().iter().filter(|splice| !splice.old.is_empty()) {
            removed.extend(self.text.slice(splice.old.from..splice.old.to).chunks());
        }
        let mut hasher = DefaultHasher::new();
        (self.stamp.0, self.now().0, op.target_len()).hash(&mut hasher);
        let stamp = Stamp(hasher.finish() as u32);
        let edit = Arc::new(Edit { revision: self.revision.next(), stamp, by, op, removed, cause });
        self.emit(Event::Edited(edit.clone()));
        edit
    }
}
