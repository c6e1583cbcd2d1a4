//! What clients hear of each entry in the log: its operations, and the records that it changed.

use std::collections::BTreeSet;

use super::{
    inbox,
    records::{self, Selection, listed},
    signals,
};
use crate::{
    event::{
        AgentChange, AnchorKey, ApprovalEvent, BoardEvent, Cause, Content, DocumentEvent, Entry, Event,
        FileEvent, OrderChange, OrderEvent, OriginEvent, RosterEvent, ThreadEvent,
    },
    ids::{ActorId, Label, MessageNumber, OrderNumber, RunNumber},
    orders::Order,
    plan::Plan,
    text,
    values::{ActorKind, SuggestionState},
    wire::{Address, Envelope, Outbound, Records, SplitRequest},
};

/// A planner is told of this many of the plan's headings.
const MOST_HEADINGS: usize = 40;
const HEADING_CHARS: usize = 80;

#[derive(Clone, Debug, PartialEq)]
pub enum Audience {
    /// Everyone but the sender, whose own operation this is.
    Others,
    Everyone,
    People,
    /// Every person's socket but the sender's.
    OtherPeople,
    Agents,
    /// The sockets of one actor, if it is of this kind.
    Actor(ActorKind, ActorId),
}

#[derive(Debug)]
pub struct Broadcast {
    pub audience: Audience,
    pub message: Outbound,
}

impl Broadcast {
    /// For a signal that goes to sockets of one kind.
    pub fn signal(envelope: Envelope, kind: ActorKind) -> Self {
        let audience = match &envelope.to {
            Address::Everyone => Audience::OtherPeople,
            Address::Actor(actor) => Audience::Actor(kind, actor.clone()),
        };
        Self { audience, message: Outbound::Signal(envelope) }
    }
}

impl Plan {
    /// Call right after the entry is folded in. The first broadcast of a sender's own operation is
    /// that operation, so the sender's `ack` belongs before all of them; any other `ack` after them.
    pub fn announce(&self, entry: &Entry) -> Vec<Broadcast> {
        let mut broadcasts = Vec::new();
        let mut tell = |audience, message| broadcasts.push(Broadcast { audience, message });
        let mut records = Changed::by(self, entry).map(|changed| changed.records(self));
        let last = entry.edits().next_back().map(|edit| edit.revision);
        for edit in entry.edits() {
            match (
                &edit.cause,
                records.take_if(|_| entry.own_edit().is_none() && last == Some(edit.revision)),
            ) {
                (Cause::Typed(..), _) => tell(Audience::Others, Outbound::op(edit, None)),
                (_, None) => tell(Audience::Everyone, Outbound::op(edit, None)),
                (_, Some(records)) => {
                    tell(Audience::Agents, Outbound::op(edit, records.for_agents()));
                    tell(Audience::People, Outbound::op(edit, Some(records)));
                }
            }
        }
        if let Some(records) = records.filter(|records| *records != Records::default()) {
            let message = |records: Records| Outbound::Records {
                revision: self.revision(),
                all: false,
                records: records.into(),
            };
            records.for_agents().into_iter().for_each(|records| tell(Audience::Agents, message(records)));
            tell(Audience::People, message(records));
        }
        let wakes = |event: &Event| {
            !matches!(event, Event::Roster(RosterEvent::Agent(_, AgentChange::Saw(_))))
                && matches!(
                    event,
                    Event::Board(_)
                        | Event::Roster(RosterEvent::Seated { .. } | RosterEvent::Agent(..))
                        | Event::Thread(ThreadEvent::Posted(_) | ThreadEvent::Delivery(..))
                )
        };
        if entry.events.iter().any(wakes) {
            tell(Audience::Agents, Outbound::Wake);
        }
        for (message, delivery) in posted(self, entry).filter_map(|number| self.threads.queued(number)) {
            if let Some(agent) =
                inbox::addressee(self, message, delivery).filter(|agent| **agent != message.from)
            {
                tell(
                    Audience::Actor(ActorKind::Agent, agent.clone()),
                    Outbound::Signal(signals::envelope(self, message, agent)),
                );
            }
        }
        for event in &entry.events {
            if let Event::Order(OrderEvent::Changed(number, OrderChange::Planning(Some(planning)))) = event
                && let Some(request) = self.orders.get(*number).and_then(|order| split_request(self, order))
            {
                tell(Audience::Actor(ActorKind::Agent, planning.host.clone()), Outbound::Split(request));
            }
        }
        broadcasts
    }
}

/// The indices of the last things of a kind, one for each such event in the entry.
fn added(entry: &Entry, now: usize, adds: impl Fn(&Event) -> bool) -> std::ops::Range<usize> {
    now - entry.events.iter().filter(|event| adds(event)).count()..now
}

fn posted(plan: &Plan, entry: &Entry) -> impl Iterator<Item = MessageNumber> + use<> {
    let posts = |event: &Event| matches!(event, Event::Thread(ThreadEvent::Posted(_)));
    added(entry, plan.threads.messages().len(), posts).map(MessageNumber::after)
}

fn split_request(plan: &Plan, order: &Order) -> Option<SplitRequest> {
    let planning = order.planning.as_ref()?;
    let headings = plan.document.clean().outline().headings.iter().take(MOST_HEADINGS);
    Some(SplitRequest {
        order: order.number,
        text: planning.words.clone(),
        agents: planning.agents.iter().map(|(name, _)| name.clone()).collect(),
        section: order.section.as_deref().map(|section| text::excerpt(section, HEADING_CHARS)),
        headings: headings.map(|heading| text::excerpt(&heading.title, HEADING_CHARS)).collect(),
    })
}

/// Which records an entry changed.
#[derive(Default)]
struct Changed<'a> {
    selection: Selection,
    suggestions: BTreeSet<&'a Label>,
    locks: BTreeSet<&'a Label>,
    actors: BTreeSet<&'a ActorId>,
    plan: bool,
    board: bool,
    rows: BTreeSet<usize>,
    authorship: bool,
}

impl<'a> Changed<'a> {
    /// None for plain typing.
    fn by(plan: &Plan, entry: &'a Entry) -> Option<Self> {
        if entry.events.len() == 1 && entry.own_edit().is_some() {
            return None;
        }
        let (document, mut changed) = (&plan.document, Self::default());
        let of_document = |now: usize, adds: fn(&DocumentEvent) -> bool| {
            added(entry, now, |event| matches!(event, Event::Document(it) if adds(it)))
        };
        let selection = &mut changed.selection;
        selection.versions =
            of_document(document.versions().all().len(), |it| matches!(it, DocumentEvent::Version { .. }));
        selection.rejections = of_document(document.suggestions().rejections().len(), |it| {
            matches!(it, DocumentEvent::Rejected(_))
        });
        selection.runs.extend(
            of_document(document.runs().all().len(), |it| matches!(it, DocumentEvent::RunOpened { .. }))
                .map(RunNumber::after),
        );
        let placed = |event: &Event| matches!(event, Event::Order(OrderEvent::Placed { .. }));
        selection.orders.extend(added(entry, plan.orders.all().len(), placed).map(OrderNumber::after));

        let first_new = posted(plan, entry).next().unwrap_or(plan.threads.next_number());
        posted(plan, entry).for_each(|number| changed.note_message(plan, number, first_new));
        for event in &entry.events {
            match event {
                Event::Document(DocumentEvent::Anchored(AnchorKey::Message(number), _))
                | Event::Thread(
                    ThreadEvent::Delivery(number, _)
                    | ThreadEvent::Progress(number, _)
                    | ThreadEvent::Comment(number, _)
                    | ThreadEvent::QuestionDismissed(number),
                ) => changed.note_message(plan, *number, first_new),
                Event::Document(event) => changed.note_document(plan, event),
                Event::Roster(RosterEvent::Agent(_, AgentChange::Saw(_))) => {}
                Event::Roster(RosterEvent::Joined(actor)) => changed.actors.extend([&actor.id]),
                Event::Roster(RosterEvent::Seated { actor, .. } | RosterEvent::Agent(actor, _)) => {
                    changed.actors.extend([actor])
                }
                Event::Order(OrderEvent::Changed(number, _)) => changed.selection.orders.extend([number]),
                Event::File(FileEvent::Writing { .. } | FileEvent::NotWritten) => {}
                Event::Approval(ApprovalEvent::Proposed { suggestions, .. }) => {
                    changed.suggestions.extend(suggestions)
                }
                Event::Approval(_)
                | Event::File(_)
                | Event::Origin(
                    OriginEvent::Titled(_)
                    | OriginEvent::Confirmed(..)
                    | OriginEvent::Succeeded(_)
                    | OriginEvent::Preceded(_),
                ) => changed.plan = true,
                Event::Board(event) => {
                    changed.board = true;
                    match event {
                        BoardEvent::Progress { rows, .. } => {
                            changed.rows.extend(rows.iter().map(|row| row.0))
                        }
                        // Any row's flag may have changed.
                        BoardEvent::Flagged { .. }
                        | BoardEvent::Unflagged(_)
                        | BoardEvent::Accepted { .. } => changed.rows.extend(0..plan.board.listed().len()),
                        _ => {}
                    }
                    changed.plan |= matches!(event, BoardEvent::Drafted { .. } | BoardEvent::TaskEdited(_));
                }
                Event::Thread(_) | Event::Order(_) | Event::Origin(_) => {}
            }
        }
        Some(changed)
    }

    fn note_document(&mut self, plan: &Plan, event: &'a DocumentEvent) {
        let suggestion = match event {
            DocumentEvent::Suggested(new) => &new.id,
            DocumentEvent::Damaged(id)
            | DocumentEvent::Outdated(id, _)
            | DocumentEvent::Copied { id, .. }
            | DocumentEvent::Settled(id, _) => id,
            DocumentEvent::Edited(edit) => return self.authorship |= matches!(edit.cause, Cause::Undid(_)),
            DocumentEvent::Locked { id, .. }
            | DocumentEvent::Anchored(AnchorKey::Lock(id), _)
            | DocumentEvent::Unlocked(id) => {
                return self.locks.extend([id]);
            }
            DocumentEvent::Run(number, _) => return self.selection.runs.extend([number]),
            _ => return,
        };
        self.suggestions.insert(suggestion);
        if let Some(suggestion) = plan.document.suggestions().get(&suggestion.as_text()) {
            self.selection.runs.extend(suggestion.run);
            self.selection
                .requests
                .extend(suggestion.request.filter(|_| suggestion.state == SuggestionState::Withdrawn));
        }
    }

    /// `first_new` is the first message that the entry posted.
    fn note_message(&mut self, plan: &Plan, number: MessageNumber, first_new: MessageNumber) {
        let Some(message) = plan.threads.message(number) else { return };
        let mut comments = vec![message.thread];
        match &message.content {
            Content::Answer(answer) => self.selection.requests.extend([answer.request]),
            Content::Request(prompt) => {
                // Whether the turn before it awaits an answer may have changed with it.
                let turns = plan.threads.turns(message.thread);
                let before = turns[..turns.partition_point(|turn| *turn < number)].last();
                let asked =
                    before.filter(|before| plan.threads.request(**before).is_some_and(|it| it.asked_back()));
                self.selection.requests.extend(asked.into_iter().chain([&number]));
                comments.extend(
                    prompt.review.iter().filter(|_| number >= first_new).flat_map(|review| &review.comments),
                );
            }
            _ => {}
        }
        for comment in comments.into_iter().filter_map(|number| plan.threads.comment(number)) {
            self.selection
                .comments
                .insert(comment.number, comment.replies.partition_point(|reply| *reply < first_new));
        }
    }

    fn records(self, plan: &Plan) -> Records {
        let (document, roster) = (&plan.document, &plan.roster);
        let suggestions = self.suggestions.iter().filter_map(|id| document.suggestions().get(&id.as_text()));
        let (blockers, unblocked): (Vec<_>, Vec<_>) =
            records::blocking(plan, self.suggestions.iter().copied(), &self.selection)
                .into_iter()
                .partition(|(_, blocks)| *blocks);
        Records {
            plan: self.plan.then(|| records::plan_record(plan)),
            board: self.board.then(|| super::board::changes(plan, &self.rows)).flatten(),
            authorship: self.authorship.then(|| records::authorship(plan)),
            actors: listed(self.actors.iter().filter_map(|id| roster.actor(id)).cloned()),
            agents: listed(self.actors.iter().filter_map(|id| Some(records::agent(plan, roster.agent(id)?)))),
            suggestions: listed(suggestions.map(|suggestion| records::suggestion(plan, suggestion))),
            locks: listed(self.locks.iter().filter_map(|id| document.lock(id)).map(records::lock)),
            unlocked: listed(
                self.locks.iter().filter(|id| document.lock(id).is_none()).map(|id| Label::clone(id)),
            ),
            blockers: listed(blockers.into_iter().map(|(blocker, _)| blocker)),
            unblocked: listed(unblocked.into_iter().map(|(blocker, _)| blocker)),
            ..records::selected(plan, &self.selection)
        }
    }
}
