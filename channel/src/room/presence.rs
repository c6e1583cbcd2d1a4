//! Who is here: people's cursors and seats' status. None of it is stored.

use std::collections::BTreeSet;

use planseat_plan::{
    ActorId, Audience, Broadcast, ClientId, Code, Plan, limits,
    text::{self, Range},
    wire::{ActorKind, Attendance, Attendee, Cursor, Inbound, Outbound, Seat},
};

use super::session::{Session, Sessions};
use crate::cluster::SessionInfo;

const STATUS_CHARS: usize = 600;

impl Session {
    /// With the cursor brought up to the head. One that is too old or off the end is left out.
    fn presence(&self, plan: &Plan, gone: bool) -> Outbound {
        let cursor = self.cursor.and_then(|(revision, Cursor { anchor, head })| {
            let since = plan.document().since(revision).ok()?;
            let now = |position| since.locate(Range::at(position)).ok().map(|range| range.from);
            Some(Cursor { anchor: now(anchor)?, head: now(head)? })
        });
        Outbound::Presence {
            session: self.id,
            actor: self.actor.id.clone(),
            revision: plan.revision(),
            cursor,
            gone,
        }
    }
}

impl Sessions {
    /// Handles the messages that are not commands.
    pub fn receive(&mut self, id: u64, message: Inbound, plan: &Plan) {
        let Some(session) = self.get(id) else { return };
        match (message, session.actor.kind) {
            (Inbound::Presence { revision, cursor }, ActorKind::Person) => {
                session.cursor = cursor.map(|cursor| (revision, cursor));
                let message = session.presence(plan, false);
                self.announce(&Broadcast { audience: Audience::OtherPeople, message }, Some(id));
            }
            (Inbound::Status(mut status), ActorKind::Agent) => {
                let of_ghost =
                    status.ghost.iter_mut().flat_map(|it| it.trouble.iter_mut().chain([&mut it.model]));
                let of_file =
                    status.file.iter_mut().flat_map(|it| it.problem.iter_mut().chain(&mut it.branch));
                for words in of_ghost.chain(of_file).chain(status.code.iter_mut().map(|it| &mut it.root)) {
                    *words = text::excerpt(words, STATUS_CHARS);
                }
                // It is sent on whole at each change.
                status.hosting.take_if(|it| limits::check_serialized("", it).is_err());
                status.turn.take_if(|it| limits::check_serialized("", it).is_err());
                if session.status.listening != status.listening {
                    session.active_at = crate::clock::now();
                }
                session.status = *status;
                self.announce_seats();
            }
            (Inbound::Earlier { before }, ActorKind::Person) => {
                self.send_to(id, &plan.earlier_records(before))
            }
            (Inbound::Ping, _) => self.send_to(id, &Outbound::Pong),
            (Inbound::Join(_), _) => {
                self.send_to(
                    id,
                    &Outbound::Error {
                        seq: None,
                        refusal: Code::InvalidInput.because("this socket has already joined"),
                    },
                );
            }
            _ => {}
        }
    }

    /// Takes over what another node says of one of its sockets.
    pub(super) fn update(
        &mut self,
        SessionInfo { session: id, cursor, status, active_at, .. }: SessionInfo,
        plan: &Plan,
    ) {
        let Some(session) = self.get(id) else { return };
        if session.cursor != cursor {
            session.cursor = cursor;
            let message = session.presence(plan, false);
            self.announce(&Broadcast { audience: Audience::People, message }, None);
        } else if (&session.status, session.active_at) != (&status, active_at) {
            (session.status, session.active_at) = (status, active_at);
            self.announce_seats();
        }
    }

    pub fn record_activity(&mut self, id: u64) {
        self.get(id).into_iter().for_each(|session| session.active_at = crate::clock::now());
        self.announce_seats();
    }

    pub fn add(&mut self, session: Session, welcome: &[Outbound], plan: &Plan) {
        let id = session.id;
        self.insert(session, welcome);
        self.announce_pages();
        let Some(newcomer) = self.get(id) else { return };
        if newcomer.actor.kind == ActorKind::Agent {
            return self.announce_seats();
        }
        let (message, person) = (newcomer.presence(plan, false), newcomer.actor.id.clone());
        self.announce(&Broadcast { audience: Audience::OtherPeople, message }, Some(id));
        let others = self.all.iter().filter(|other| other.id != id && other.actor.kind == ActorKind::Person);
        let present: Vec<Outbound> = [self.seats(Some(&person))]
            .into_iter()
            .chain(others.map(|other| other.presence(plan, false)))
            .collect();
        present.iter().for_each(|message| self.send_to(id, message));
    }

    pub fn remove(&mut self, id: u64, plan: &Plan) {
        let Some(gone) = self.take(id) else { return };
        self.announce_pages();
        let broadcast = match gone.actor.kind {
            ActorKind::Agent => {
                self.announce_seats();
                // A waiting observer learns from this when it may succeed.
                Broadcast { audience: Audience::Agents, message: Outbound::Wake }
            }
            ActorKind::Person => Broadcast { audience: Audience::People, message: gone.presence(plan, true) },
        };
        self.announce(&broadcast, None);
    }

    /// A new join closes that client's old socket.
    pub fn remove_client(&mut self, client: &ClientId, plan: &Plan) {
        if let Some(old) = self.of_client(client) {
            self.remove(old.id, plan);
        }
    }

    /// Sends what is staged, and removes whoever cannot keep up.
    pub fn flush(&mut self, plan: &Plan) {
        let dropped = self.send_staged();
        if !dropped.is_empty() {
            dropped.into_iter().for_each(|id| self.remove(id, plan));
            self.flush(plan);
        }
    }

    pub(super) fn attendance(&self, artifact: String, plan: &Plan) -> Attendance {
        let attendee = |session: &Session| {
            Some(Attendee {
                actor: session.actor.id.clone(),
                name: plan.actor(&session.actor.id)?.name.clone(),
                role: plan.role(&session.actor.id)?,
                listening: session.status.listening,
                answering: session.status.turn.is_some(),
                active_at: session.active_at,
            })
        };
        let seats = self.all.iter().filter_map(attendee).collect();
        Attendance { artifact, summary: plan.summary(&self.agents()), page_open: self.is_page_open(), seats }
    }

    fn is_page_open(&self) -> bool {
        self.all.iter().any(|session| session.actor.kind == ActorKind::Person)
    }

    fn announce_pages(&mut self) {
        let open = self.is_page_open();
        self.announce(&Broadcast { audience: Audience::Agents, message: Outbound::Pages { open } }, None);
    }

    fn announce_seats(&mut self) {
        if self.all.iter().all(|seat| seat.actor.service.is_none()) {
            return self.announce(&Broadcast { audience: Audience::People, message: self.seats(None) }, None);
        }
        let people = self.all.iter().filter(|session| session.actor.kind == ActorKind::Person);
        for person in people.map(|session| session.actor.id.clone()).collect::<BTreeSet<_>>() {
            let message = self.seats(Some(&person));
            self.announce(&Broadcast { audience: Audience::Actor(ActorKind::Person, person), message }, None);
        }
    }

    /// A seat's code, what it can run, and what that asks to do are only for people whom it serves.
    fn seats(&self, person: Option<&ActorId>) -> Outbound {
        let seats = (self.all.iter().filter(|session| session.actor.kind == ActorKind::Agent)).map(|seat| {
            let mut status = seat.status.clone();
            if seat.actor.service.as_ref().is_some_and(|it| it.people().all(|served| Some(served) != person))
            {
                (status.hosting, status.code) = (None, None);
                status.turn.iter_mut().for_each(|turn| (turn.steps, turn.permissions) = Default::default());
            }
            Seat { actor: seat.actor.id.clone(), active_at: seat.active_at, status }
        });
        Outbound::Seats { seats: seats.collect() }
    }
}
