//! What a client is sent when it joins: the text, what is open, and the recent past.

use super::{
    inbox,
    records::{self, Selection},
    signals,
};
use crate::{
    error::CommandError,
    event::{Cause, Content, Edit},
    ids::{ActorId, ClientId, MessageNumber, OrderNumber, RunNumber},
    plan::Plan,
    threads::Message,
    values::{Actor, ActorKind, CommentState, PartState},
    wire::{Earlier, Join, Outbound, Records},
};

/// How many of each kind of record the recent past has, and each further page of it.
const PAGE: usize = 100;

impl Plan {
    /// The frames that answer a join, up to its records.
    pub fn welcome(&self, actor: &Actor, join: &Join) -> Result<Vec<Outbound>, CommandError> {
        let document = &self.document;
        let resumed = match join.revision.filter(|from| document.is_within_reach(*from)) {
            Some(revision) => Some((revision, document.stamp_at(revision)?)),
            None => None,
        };
        let resumed = resumed.filter(|(_, stamp)| join.stamp.is_none_or(|given| given == *stamp));
        let (revision, stamp) = resumed.unwrap_or((self.revision(), document.stamp()));
        let missed = document.since(revision)?;
        let welcome = Outbound::Welcome {
            actor: actor.id.clone(),
            revision,
            stamp,
            resumed: resumed.is_some(),
            content: (resumed.is_none() || join.content == Some(true))
                .then(|| missed.rewind(document.text()).into()),
            last_seq: self.client(&join.client).map_or(0, |client| client.last_seq),
        };
        Ok([welcome]
            .into_iter()
            .chain(missed.edits.iter().map(|edit| catch_up(edit, &join.client)))
            .collect())
    }

    /// The records that end a join.
    pub fn join_records(&self, kind: ActorKind) -> Outbound {
        let marks = self.document.marks();
        let plan = Some(records::plan_record(self));
        let suggestions = Some(marks.iter().map(|mark| records::suggestion(self, mark.suggestion)).collect());
        let records = match kind {
            ActorKind::Agent => {
                Records { plan, suggestions, board: super::board::board(self), ..Records::default() }
                    .for_agents()
                    .unwrap_or_default()
            }
            ActorKind::Person => {
                let mut open = records::open(self);
                open.requests.extend(marks.iter().filter_map(|mark| mark.suggestion.request));
                open.runs.extend(marks.iter().filter_map(|mark| mark.suggestion.run));
                Records {
                    plan,
                    suggestions,
                    actors: Some(self.roster.actors().to_vec()),
                    agents: Some(
                        self.roster.agents().iter().map(|agent| records::agent(self, agent)).collect(),
                    ),
                    locks: Some(self.document.locks().into_iter().map(records::lock).collect()),
                    blockers: Some(records::blockers(self)),
                    authorship: Some(records::authorship(self)),
                    board: super::board::board(self),
                    ..page(self, open, Earlier::ALL)
                }
            }
        };
        Outbound::Records { revision: self.revision(), all: true, records: records.into() }
    }

    /// The next page of the past.
    pub fn earlier_records(&self, before: Earlier) -> Outbound {
        Outbound::Records {
            revision: self.revision(),
            all: false,
            records: page(self, Selection::default(), before).into(),
        }
    }

    /// The signals that wait for an agent, for a seat that has just sat down.
    pub fn waiting_for(&self, agent: &ActorId) -> Vec<Outbound> {
        inbox::of_seat(self, agent)
            .map(|(message, _)| Outbound::Signal(signals::envelope(self, message, agent)))
            .collect()
    }
}

/// The selected records, and the last few of each kind before these counts.
fn page(plan: &Plan, mut selection: Selection, before: Earlier) -> Records {
    let (document, threads) = (&plan.document, &plan.threads);
    let last = |before: usize, count: usize| before.min(count).saturating_sub(PAGE)..before.min(count);
    let (runs, orders) =
        (last(before.runs, document.runs().all().len()), last(before.orders, plan.orders.all().len()));
    selection.versions = last(before.versions, document.versions().all().len());
    selection.rejections = last(before.rejections, document.suggestions().rejections().len());
    selection.runs.extend(runs.clone().map(RunNumber::after));
    selection.orders.extend(orders.clone().map(OrderNumber::after));

    let has_record = |message: &&Message| match message.content {
        Content::Comment { .. } => {
            threads.comment(message.number).is_some_and(|it| it.state != CommentState::Deleted)
        }
        _ => message.prompt().is_some(),
    };
    let mut messages = threads.messages().iter().take(before.messages).rev().filter(has_record);
    for message in messages.by_ref().take(PAGE) {
        if message.prompt().is_some() {
            selection.requests.insert(message.number);
        } else {
            selection.comments.insert(message.number, 0);
        }
    }
    let earlier = Earlier {
        messages: messages.next().map_or(0, |message| message.number.index() + 1),
        runs: runs.start,
        orders: orders.start,
        versions: selection.versions.start,
        rejections: selection.rejections.start,
    };
    add_related(plan, &mut selection);
    let Records { requests, comments, orders, runs, versions, rejections, .. } =
        records::selected(plan, &selection);
    Records {
        requests: requests.or(Some(Vec::new())),
        comments: comments.or(Some(Vec::new())),
        orders: orders.or(Some(Vec::new())),
        runs: runs.or(Some(Vec::new())),
        versions: versions.or(Some(Vec::new())),
        rejections,
        earlier: Some(earlier),
        ..Records::default()
    }
}

/// A run is shown under its request, and a request under its order, with the order's other parts.
fn add_related(plan: &Plan, Selection { requests, orders, runs, .. }: &mut Selection) {
    requests.extend(runs.iter().filter_map(|run| plan.document.runs().get(*run)?.request));
    orders.extend(requests.iter().filter_map(|request| plan.threads.request(*request)?.prompt.order));
    let parts = orders.iter().filter_map(|order| plan.orders.get(*order)).flat_map(|order| &order.parts);
    requests.extend(parts.filter_map(|part| -> Option<MessageNumber> {
        if let PartState::Sent { request } = part.state { Some(request) } else { None }
    }));
}

fn catch_up(edit: &Edit, client: &ClientId) -> Outbound {
    match &edit.cause {
        Cause::Typed(sender, seq) if sender == client => {
            Outbound::Ack { seq: *seq, revision: edit.revision, stamp: Some(edit.stamp), result: None }
        }
        _ => Outbound::op(edit, None),
    }
}
