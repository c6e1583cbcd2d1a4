//! A plan's state, and how events fold into it.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use ropey::Rope;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    ActorId, ClientId, Label, RequestNumber, Revision, Time,
    board::Board,
    history::{Cause, Edit, History},
    order::Order,
    provenance::{Credit, Grave, Provenance},
    request::{Mail, Request},
    review::{Round, Snapshot, Version},
    roster::Agent,
    run::Run,
    suggestion::{Rejection, Suggestion},
    text::{self, Edges, Mapping, Range},
    wire::{Actor, Approval, CommentRecord, CommentState, Envelope, LockRecord, Source, Stamp, TaskDraft},
};

/// One commit: all that one command did. The log is a list of these.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub at: Time,
    /// The revision after it.
    pub revision: Revision,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<Message>,
    pub events: Vec<Event>,
    /// What the sender was told, so that a repeat can be told the same.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result: Option<Value>,
}

/// Identifies a message, however often it is sent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub actor: ActorId,
    pub client: ClientId,
    pub seq: u64,
}

/// Events carry whole records, so replaying a log does not depend on the rules that wrote it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Created {
        text: String,
        source: Source,
    },
    Edited(Arc<Edit>),
    Actor(Actor),
    Agent(Box<Agent>),
    /// A suggestion that is no longer open leaves the plan.
    Suggestion(Box<Suggestion>),
    Rejection(Box<Rejection>),
    Request(Box<Request>),
    Order(Box<Order>),
    Run(Box<Run>),
    Mailed(Box<Mail>),
    MailClosed(u64),
    /// A signal for people's sockets. It changes no state.
    Relayed(Box<Envelope>),
    Approval(Option<Box<Approval>>),
    Tasks(TaskDraft),
    Board(Box<Board>),
    /// A deleted one leaves the plan.
    Comment(Box<CommentRecord>),
    Locks(Vec<LockRecord>),
    Version(Box<Version>),
    /// The whole text, so that old versions need not be rebuilt from far away.
    Snapshot(String),
    Round(Box<Round>),
    HandedOver(RequestNumber),
    Titled(String),
    /// The digest of an export.
    Exported(String),
    /// A newer plan was started from the same file.
    Succeeded(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Client {
    pub actor: ActorId,
    pub last_seq: u64,
    /// Where in the log its messages begin.
    pub first_position: u64,
}

/// Serialised, this is a checkpoint.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Plan {
    /// How many entries have been folded in.
    pub(crate) position: u64,
    pub(crate) updated_at: Time,
    #[serde(with = "text::rope_as_string")]
    pub(crate) text: Rope,
    pub(crate) revision: Revision,
    pub(crate) stamp: Stamp,
    /// The most code points that the text has ever had.
    pub(crate) longest: usize,
    pub(crate) provenance: Provenance,
    pub(crate) source: Source,
    /// The digests of the starting draft and of every export.
    pub(crate) copies: BTreeSet<String>,
    pub(crate) successor: Option<String>,
    pub(crate) actors: Vec<Actor>,
    pub(crate) agents: Vec<Agent>,
    pub(crate) clients: BTreeMap<ClientId, Client>,
    /// The open ones, by id.
    pub(crate) suggestions: BTreeMap<String, Suggestion>,
    pub(crate) settled: BTreeSet<String>,
    pub(crate) rejections: Vec<Rejection>,
    pub(crate) requests: Vec<Request>,
    pub(crate) orders: Vec<Order>,
    /// The earliest time at which an order needs the clock.
    pub(crate) due: Option<Time>,
    pub(crate) runs: Vec<Run>,
    pub(crate) inbox: Vec<Mail>,
    pub(crate) last_mail: u64,
    pub(crate) approval: Option<Approval>,
    pub(crate) tasks: Option<TaskDraft>,
    pub(crate) board: Board,
    pub(crate) comments: Vec<CommentRecord>,
    pub(crate) locks: Vec<LockRecord>,
    pub(crate) versions: Vec<Version>,
    pub(crate) snapshots: Vec<Snapshot>,
    /// The bytes inserted and deleted since the last snapshot.
    pub(crate) weight_since_snapshot: usize,
    pub(crate) round: Round,
    /// The last request that reached an agent as feedback, not through a seat.
    pub(crate) handed_through: Option<RequestNumber>,
    #[serde(skip)]
    pub history: History,
}

impl Plan {
    pub fn position(&self) -> u64 {
        self.position
    }

    pub fn revision(&self) -> Revision {
        self.revision
    }

    pub fn text(&self) -> &Rope {
        &self.text
    }

    pub fn client(&self, client: &ClientId) -> Option<&Client> {
        self.clients.get(client)
    }

    pub fn actor(&self, id: &ActorId) -> Option<&Actor> {
        self.actors.iter().find(|actor| &actor.id == id)
    }

    pub(crate) fn slice(&self, range: Range) -> String {
        text::slice(&self.text, range)
    }

    /// Folds in an entry from the log.
    pub fn replay(&mut self, entry: &Entry) {
        entry.events.iter().for_each(|event| self.fold(event));
        self.close(entry);
    }

    /// Completes an entry whose events have been folded in.
    pub(crate) fn close(&mut self, entry: &Entry) {
        self.position += 1;
        self.updated_at = entry.at;
        if let Some(Message { actor, client, seq }) = &entry.message {
            let first = || Client { actor: actor.clone(), last_seq: 0, first_position: self.position };
            let known = self.clients.entry(client.clone()).or_insert_with(first);
            known.last_seq = known.last_seq.max(*seq);
        }
    }

    pub(crate) fn fold(&mut self, event: &Event) {
        match event {
            Event::Created { text, source } => {
                self.text = Rope::from_str(text);
                self.longest = self.text.len_chars();
                self.provenance.insert(0, self.longest, Credit::default());
                self.source = source.clone();
                self.copies.insert(text::digest(text));
                self.note_snapshot();
            }
            Event::Edited(edit) => self.fold_edit(edit),
            Event::Actor(actor) => put(&mut self.actors, actor, |known| known.id == actor.id),
            Event::Agent(agent) => put(&mut self.agents, agent, |known| known.actor == agent.actor),
            Event::Suggestion(suggestion) => {
                let id = Label::to_string(&suggestion.id);
                if suggestion.is_open() {
                    self.suggestions.insert(id, Suggestion::clone(suggestion));
                } else {
                    self.suggestions.remove(&id);
                    self.settled.insert(id);
                }
            }
            Event::Rejection(rejection) => self.rejections.push(Rejection::clone(rejection)),
            Event::Request(request) => {
                put(&mut self.requests, request, |known| known.record.number == request.record.number);
            }
            Event::Order(order) => {
                put(&mut self.orders, order, |known| known.record.number == order.record.number);
                self.due = self.orders.iter().filter_map(Order::due).min();
            }
            Event::Run(run) => put(&mut self.runs, run, |known| known.record.number == run.record.number),
            Event::Mailed(mail) => {
                self.last_mail = mail.number;
                self.inbox.push(Mail::clone(mail));
            }
            Event::MailClosed(number) => self.inbox.retain(|mail| mail.number != *number),
            Event::Relayed(_) => {}
            Event::Approval(approval) => self.approval = approval.as_deref().cloned(),
            Event::Tasks(tasks) => self.tasks = Some(tasks.clone()),
            Event::Board(board) => self.board = Board::clone(board),
            Event::Comment(comment) => {
                put(&mut self.comments, comment, |known| known.id == comment.id);
                self.comments.retain(|known| known.state != CommentState::Deleted);
            }
            Event::Locks(locks) => self.locks = locks.clone(),
            Event::Version(version) => self.versions.push(Version::clone(version)),
            Event::Snapshot(_) => self.note_snapshot(),
            Event::Round(round) => self.round = Round::clone(round),
            Event::HandedOver(through) => self.handed_through = self.handed_through.max(Some(*through)),
            Event::Titled(title) => self.source.title = Some(title.clone()),
            Event::Exported(digest) => drop(self.copies.insert(digest.clone())),
            Event::Succeeded(page) => self.successor = Some(page.clone()),
        }
    }

    fn fold_edit(&mut self, edit: &Arc<Edit>) {
        edit.op.apply(&mut self.text);
        (self.revision, self.stamp) = (edit.revision, edit.stamp);
        self.longest = self.longest.max(edit.op.target_len());
        let mapping = Mapping::of(&edit.op);
        self.trace(edit, &mapping);
        self.suggestions.values_mut().for_each(|suggestion| suggestion.follow(&mapping));
        let asked = self.requests.iter_mut().filter_map(|request| request.record.range.as_mut());
        let commented = self.comments.iter_mut().filter_map(|comment| comment.range.as_mut());
        for range in asked.chain(commented).chain(self.locks.iter_mut().map(|lock| &mut lock.range)) {
            *range = mapping.range(*range, Edges::Closed);
        }
        self.weight_since_snapshot += edit.weight();
        self.history.remember(edit.clone());
    }

    fn note_snapshot(&mut self) {
        let position = self.position + 1;
        self.snapshots.push(Snapshot { revision: self.revision, position });
        self.history.snapshots.insert(position, self.text.clone());
        self.weight_since_snapshot = 0;
    }

    /// Brings the provenance up to an edit.
    fn trace(&mut self, edit: &Edit, mapping: &Mapping<'_>) {
        let (run, mut buried) = match &edit.cause {
            Cause::Undid(runs) => return self.provenance.undo(runs),
            Cause::Typed(..) => (None, [].iter().peekable()),
            Cause::Wrote(run) => (*run, [].iter().peekable()),
            Cause::Settled(buried) => (None, buried.iter().peekable()),
        };
        let author = self.actors.iter().position(|actor| actor.id == edit.by).map(|index| index as u32);
        let mut offset = 0;
        for splice in mapping.splices() {
            let at = splice.new.from;
            // Inserting first puts the new text right after what it replaces, not after older graves.
            self.provenance.insert(at + splice.old.len(), splice.new.len(), Credit { author, run });
            let mut remove = |len: usize, run: Option<_>| {
                let grave = run.map(|run| Grave { run, revision: edit.revision, offset });
                self.provenance.remove(Range::sized(at, len), grave);
                offset += len;
            };
            let mut done = splice.old.from;
            while let Some((range, run)) = buried.next_if(|(range, _)| range.to <= splice.old.to) {
                remove(range.from - done, None);
                remove(range.len(), Some(*run));
                done = range.to;
            }
            remove(splice.old.to - done, run);
        }
    }
}

/// Replaces the matching record, or adds one. The newest records change most, so it looks backwards.
fn put<T: Clone>(records: &mut Vec<T>, record: &T, same: impl Fn(&T) -> bool) {
    match records.iter_mut().rfind(|known| same(known)) {
        Some(known) => *known = record.clone(),
        None => records.push(record.clone()),
    }
}
