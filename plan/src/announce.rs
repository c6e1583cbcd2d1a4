//! What clients hear: on joining, and of each entry in the log.

use std::collections::BTreeSet;

use crate::{
    ActorId, ClientId, Entry, Event, Halt, Plan, RunNumber,
    history::{Cause, Edit},
    signal::EVERYONE,
    wire::{Actor, ActorKind, Envelope, Join, Outbound, PlanRecord, Records, RunRecord, Stretch},
};

/// A client further behind than this starts afresh.
const MOST_MISSED_EDITS: u64 = 100_000;
/// Authorship is drawn by the line, so finer detail than this is not worth sending.
const MOST_STRETCHES: usize = 2_000;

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
pub struct Notice {
    pub audience: Audience,
    pub message: Outbound,
}

impl Notice {
    /// For a signal that goes to sockets of one kind.
    pub fn signal(envelope: Envelope, kind: ActorKind) -> Self {
        let audience = match envelope.to.strip_prefix("actor:") {
            _ if envelope.to == EVERYONE => Audience::OtherPeople,
            actor => Audience::Actor(kind, ActorId(actor.unwrap_or_default().into())),
        };
        Self { audience, message: Outbound::Signal(envelope) }
    }
}

impl Edit {
    fn message(&self, records: Option<Records>) -> Outbound {
        let Self { revision, stamp, .. } = *self;
        Outbound::Op {
            revision,
            stamp,
            from: self.by.clone(),
            op: self.op.clone(),
            records: records.map(Box::new),
        }
    }
}

impl Entry {
    /// The answer to the message that caused it.
    pub fn ack(&self, seq: u64) -> Outbound {
        let stamp = self.own_edit().map(|edit| edit.stamp);
        Outbound::Ack { seq, revision: self.revision, stamp, result: self.result.clone() }
    }

    /// The sender's own operation, if that is what this is.
    pub fn own_edit(&self) -> Option<&Edit> {
        self.edits().next().filter(|edit| matches!(edit.cause, Cause::Typed(..))).map(AsRef::as_ref)
    }

    pub fn edits(&self) -> impl DoubleEndedIterator<Item = &std::sync::Arc<Edit>> {
        self.events.iter().filter_map(|event| if let Event::Edited(edit) = event { Some(edit) } else { None })
    }
}

impl Records {
    /// A seat needs only what its replica holds. An observer must not see the rest.
    fn for_agents(&self) -> Option<Self> {
        let plan = self.plan.clone().map(|plan| PlanRecord { successor: None, ..plan });
        let records = Self { plan, suggestions: self.suggestions.clone(), ..Self::default() };
        (records != Self::default()).then_some(records)
    }
}

impl Plan {
    /// The messages that answer a join, in order.
    pub fn welcome(&self, actor: &Actor, join: &Join) -> Result<Vec<Outbound>, Halt> {
        let reachable = join
            .revision
            .filter(|from| *from <= self.revision && self.revision.0 - from.0 <= MOST_MISSED_EDITS);
        let resumed = match reachable {
            Some(revision) => Some((revision, self.stamp_at(revision)?)),
            None => None,
        };
        let resumed = resumed.filter(|(_, stamp)| join.stamp.is_none_or(|given| given == *stamp));
        let (revision, stamp) = resumed.unwrap_or((self.revision, self.stamp));
        let missed = self.since(revision)?;
        let mut messages = vec![Outbound::Welcome {
            actor: actor.id.clone(),
            revision,
            stamp,
            resumed: resumed.is_some(),
            content: (resumed.is_none() || join.content == Some(true))
                .then(|| missed.rewind(&self.text).into()),
            last_seq: self.client(&join.client).map_or(0, |client| client.last_seq),
        }];
        messages.extend(missed.edits.iter().map(|edit| catch_up(edit, &join.client)));
        Ok(messages)
    }

    /// All the records, which end a join.
    pub fn briefing(&self, actor: &Actor) -> Outbound {
        let mut records = Records {
            plan: Some(self.record()),
            suggestions: Some(self.open_suggestions().iter().map(|suggestion| suggestion.record()).collect()),
            ..Records::default()
        };
        match actor.kind {
            ActorKind::Agent => records = records.for_agents().unwrap_or_default(),
            ActorKind::Person => {
                records.actors = Some(self.actors.clone());
                records.agents = Some(self.agents.iter().map(|agent| agent.record()).collect());
                records.requests = Some(self.requests.iter().map(|request| request.record.clone()).collect());
                records.orders = Some(self.orders.iter().map(|order| order.record.clone()).collect());
                records.runs =
                    Some(self.run_records(self.runs.iter().map(|run| run.record.number).collect()));
                records.comments = Some(self.comments.clone());
                records.locks = Some(self.live_locks().cloned().collect());
                records.versions = Some(self.versions.iter().map(|version| version.record.clone()).collect());
                records.blockers = Some(self.blockers());
                records.authorship = Some(self.authorship());
                records.board = self.board_record();
            }
        }
        Outbound::Records { revision: self.revision, all: true, records: records.into() }
    }

    /// The signals that wait for an agent, for a seat that has just sat down.
    pub fn waiting_for(&self, agent: &ActorId) -> Vec<Outbound> {
        self.mail_for(agent).map(|mail| Outbound::Signal(self.envelope_of(mail, agent))).collect()
    }

    /// Call right after the entry is folded in. The first notice of a sender's own operation is
    /// that operation, so the sender's `ack` belongs before all notices; any other `ack` after them.
    pub fn announce(&self, entry: &Entry) -> Vec<Notice> {
        let mut notices = Vec::new();
        let mut tell = |audience, message| notices.push(Notice { audience, message });
        let mut records = self.changed_records(entry);
        let last = entry.edits().next_back().map(|edit| edit.revision);
        for edit in entry.edits() {
            match (
                &edit.cause,
                records.take_if(|_| entry.own_edit().is_none() && last == Some(edit.revision)),
            ) {
                (Cause::Typed(..), _) => tell(Audience::Others, edit.message(None)),
                (_, None) => tell(Audience::Everyone, edit.message(None)),
                (_, Some(records)) => {
                    tell(Audience::Agents, edit.message(records.for_agents()));
                    tell(Audience::People, edit.message(Some(records)));
                }
            }
        }
        if let Some(records) = records {
            let message = |records: Records| Outbound::Records {
                revision: self.revision,
                all: false,
                records: records.into(),
            };
            records.for_agents().into_iter().for_each(|records| tell(Audience::Agents, message(records)));
            tell(Audience::People, message(records));
        }
        if entry.events.iter().any(|event| matches!(event, Event::Agent(_) | Event::Board(_))) {
            tell(Audience::Agents, Outbound::Wake);
        }
        for event in &entry.events {
            match event {
                Event::Relayed(envelope) => {
                    notices.push(Notice::signal(Envelope::clone(envelope), ActorKind::Person))
                }
                Event::Mailed(mail) => notices.extend(
                    (self.addressee(mail).filter(|agent| *agent != mail.from))
                        .map(|agent| Notice::signal(self.envelope_of(mail, &agent), ActorKind::Agent)),
                ),
                Event::Order(order) => {
                    notices.extend(self.split_request(order).map(|(host, request)| Notice {
                        audience: Audience::Actor(ActorKind::Agent, host),
                        message: Outbound::Split(request),
                    }))
                }
                _ => {}
            }
        }
        notices
    }

    fn changed_records(&self, entry: &Entry) -> Option<Records> {
        let mut records = Records::default();
        let (mut requests, mut runs) = (BTreeSet::new(), BTreeSet::new());
        let mut changed = false;
        for event in &entry.events {
            match event {
                Event::Edited(edit) if matches!(edit.cause, Cause::Undid(_)) => {
                    records.authorship = Some(self.authorship())
                }
                Event::Actor(actor) => records.actors.get_or_insert_default().push(actor.clone()),
                Event::Agent(_) => {
                    records.agents = Some(self.agents.iter().map(|agent| agent.record()).collect())
                }
                Event::Suggestion(then) => {
                    let now = self.suggestions.get(then.id.as_text().as_ref()).unwrap_or(then);
                    records.suggestions.get_or_insert_default().push(now.record());
                    runs.extend(now.run);
                }
                Event::Board(_) => records.board = self.board_record(),
                Event::Comment(comment) => records.comments.get_or_insert_default().push(*comment.clone()),
                Event::Locks(_) => records.locks = Some(self.locks.clone()),
                Event::Version(version) => {
                    records.versions.get_or_insert_default().push(version.record.clone())
                }
                Event::Request(request) => drop(requests.insert(request.record.number)),
                Event::Order(order) => records.orders.get_or_insert_default().push(order.record.clone()),
                Event::Run(run) => drop(runs.insert(run.record.number)),
                Event::Approval(_) | Event::Titled(_) | Event::Tasks(_) | Event::Succeeded(_) => {
                    records.plan = Some(self.record())
                }
                _ => continue,
            }
            changed = true;
        }
        if !changed {
            return None;
        }
        let requests = requests.into_iter().filter_map(|number| Some(self.request(number)?.record.clone()));
        records.requests = Some(requests.collect::<Vec<_>>()).filter(|requests| !requests.is_empty());
        records.runs = Some(self.run_records(runs)).filter(|runs| !runs.is_empty());
        records.blockers = Some(self.blockers());
        Some(records)
    }

    fn record(&self) -> PlanRecord {
        PlanRecord {
            state: self.state(),
            approval: self.approval.clone(),
            tasks: self.tasks.clone(),
            title: self.source.title.clone(),
            file_name: self.file_name().map(Into::into),
            successor: self.successor.clone(),
        }
    }

    fn run_records(&self, numbers: BTreeSet<RunNumber>) -> Vec<RunRecord> {
        let runs: Vec<&RunRecord> =
            numbers.into_iter().filter_map(|number| Some(&self.run(number)?.record)).collect();
        let mut footprints = self
            .provenance
            .footprints(&runs.iter().filter(|run| !run.reviewed).map(|run| run.number).collect());
        runs.into_iter()
            .map(|run| RunRecord {
                ranges: footprints.remove(&run.number).unwrap_or_default(),
                ..run.clone()
            })
            .collect()
    }

    fn authorship(&self) -> Vec<Stretch> {
        let fine = self.provenance.credits().nth(MOST_STRETCHES).is_none();
        let grain = if fine { 0 } else { self.text.len_chars() / MOST_STRETCHES + 1 };
        let mut stretches: Vec<(usize, Option<u32>)> = Vec::new();
        for (range, credit) in self.provenance.credits() {
            match stretches.last_mut() {
                Some((len, author)) if *author == credit.author || (*len < grain && range.len() < grain) => {
                    (*len, *author) = (*len + range.len(), author.or(credit.author));
                }
                _ => stretches.push((range.len(), credit.author)),
            }
        }
        let actor = |author: Option<u32>| Some(self.actors.get(author? as usize)?.id.clone());
        stretches.into_iter().map(|(len, author)| Stretch(len, actor(author))).collect()
    }
}

fn catch_up(edit: &Edit, client: &ClientId) -> Outbound {
    match &edit.cause {
        Cause::Typed(sender, seq) if sender == client => {
            Outbound::Ack { seq: *seq, revision: edit.revision, stamp: Some(edit.stamp), result: None }
        }
        _ => edit.message(None),
    }
}
