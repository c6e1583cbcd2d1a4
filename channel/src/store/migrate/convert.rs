//! Turns one plan's old entries into new ones, in order.

use planseat_plan::{
    event::{ApprovalEvent, DocumentEvent, Entry, Event, OriginEvent, Round},
    text,
};

use super::{board::Board, document::Document, old, orders::Orders, roster::Roster, threads::Threads};
use crate::store::error::StoreError;

/// The new events of one entry.
#[derive(Default)]
pub struct Events(Vec<Event>);

impl Events {
    pub fn push(&mut self, event: impl Into<Event>) {
        self.0.push(event.into());
    }

    pub fn extend<E: Into<Event>>(&mut self, events: impl IntoIterator<Item = E>) {
        self.0.extend(events.into_iter().map(Into::into));
    }
}

pub fn corrupt(what: &str) -> StoreError {
    StoreError::Corrupt(what.into())
}

/// The items that a list has gained.
pub fn added<'a, T>(before: &[T], after: &'a [T]) -> &'a [T] {
    after.get(before.len()..).unwrap_or_default()
}

/// Each part keeps the last of its old records, to tell what the next one changes.
#[derive(Default)]
pub struct Converter {
    document: Document,
    threads: Threads,
    roster: Roster,
    orders: Orders,
    board: Board,
    approved: bool,
    /// The number of the latest round, and how many messages there were when it began.
    round: (u32, usize),
}

impl Converter {
    pub fn convert(&mut self, entry: &old::Entry) -> Result<Entry, StoreError> {
        let (mut out, messages_before) = (Events::default(), self.threads.count());
        let mut round = None;
        for event in &entry.events {
            let out = &mut out;
            match event {
                old::Event::Created { text, source } => {
                    out.push(OriginEvent::Started { source: source.clone(), digest: text::digest(text) });
                    self.document.created(text, out);
                }
                old::Event::Titled(title) => out.push(OriginEvent::Titled(title.clone())),
                old::Event::Exported(digest) => out.push(OriginEvent::Exported(digest.clone())),
                old::Event::Succeeded(page) => out.push(OriginEvent::Succeeded(page.clone())),
                old::Event::Round(begun) => round = Some(begun),
                old::Event::Edited(edit) => self.document.edited(edit, &entry.events, out)?,
                old::Event::Suggestion(it) => self.document.suggestion(it, &self.threads, out)?,
                old::Event::Rejection(it) => out.push(DocumentEvent::Rejected(it.clone())),
                old::Event::Locks(locks) => self.document.locks(locks, entry.at, out),
                old::Event::Run { record } => self.document.run(record, &self.threads, out)?,
                old::Event::Snapshot(text) => out.push(DocumentEvent::Snapshot(text.clone())),
                old::Event::Version { record, hidden } => out.push(DocumentEvent::Version {
                    hash: record.hash.clone(),
                    cause: record.cause,
                    by: record.by.clone(),
                    hidden: hidden.clone(),
                }),
                old::Event::Actor(actor) => self.roster.actor(actor, out),
                old::Event::Agent(agent) => self.roster.agent(agent, &self.threads, out)?,
                old::Event::Request(it) => self.threads.request(it, &entry.events, &self.roster, out)?,
                old::Event::Comment(comment) => self.threads.comment(comment, &self.roster, out),
                old::Event::Mailed(mail) => self.threads.mailed(mail, out)?,
                old::Event::MailClosed(number) => self.threads.mail_closed(*number, out),
                old::Event::HandedOver(through) => self.threads.handed_over(*through, out),
                old::Event::Order(order) => self.orders.order(order, messages_before, &self.threads, out)?,
                old::Event::Approval(approval) => self.approval(approval.as_deref(), out),
                old::Event::Tasks(draft) => self.board.tasks(draft, &entry.events, out),
                old::Event::Board(board) => self.board.board(board, out)?,
                old::Event::Relayed(_) => {}
            }
        }
        // The answers that a capture gives belong to the round that it ends.
        out.extend(round.map(|round| self.captured(round)));
        Ok(Entry { at: entry.at, revision: entry.revision, sender: entry.message.clone(), events: out.0 })
    }

    fn captured(&mut self, round: &old::Round) -> OriginEvent {
        if round.number != self.round.0 {
            self.round = (round.number, self.threads.count());
        }
        OriginEvent::Captured(Box::new(Round {
            version: round.version,
            by: None,
            digest: round.digest.clone(),
            unmerge: round.unmerge.clone(),
            runs: round.runs,
            rejections: round.rejections,
            messages: self.round.1,
        }))
    }

    fn approval(&mut self, approval: Option<&old::Approval>, out: &mut Events) {
        match approval {
            None => out.push(ApprovalEvent::Reopened),
            Some(approval) if self.approved => {
                out.extend(approval.report.clone().map(ApprovalEvent::Reported))
            }
            Some(old::Approval { by, revision, note, .. }) => {
                self.threads.dismiss_questions(out);
                out.push(ApprovalEvent::Approved {
                    by: by.clone(),
                    revision: *revision,
                    note: note.clone(),
                    mode: None,
                    builder: None,
                });
            }
        }
        self.approved = approval.is_some();
    }
}
