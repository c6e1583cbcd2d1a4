//! Who is here: people's cursors and seats' status. None of it is stored.

use planseat_plan::{
    Audience, Code, Notice, Plan,
    text::{self, Range},
    wire::{ActorKind, Attendance, Attendee, Cursor, Inbound, Outbound, Seat},
};

use super::session::{Session, Sessions};
use crate::cluster::Guest;

const STATUS_CHARS: usize = 300;

impl Session {
    /// With the cursor brought up to the head. One that is too old or off the end is left out.
    fn presence(&self, plan: &Plan, gone: bool) -> Outbound {
        let cursor = self.cursor.and_then(|(revision, Cursor { anchor, head })| {
            let since = plan.since(revision).ok()?;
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
    pub fn hear(&mut self, id: u64, message: Inbound, plan: &Plan) {
        let Some(session) = self.get(id) else { return };
        match (message, session.actor.kind) {
            (Inbound::Presence { revision, cursor }, ActorKind::Person) => {
                session.cursor = cursor.map(|cursor| (revision, cursor));
                let message = session.presence(plan, false);
                self.announce(&Notice { audience: Audience::OtherPeople, message }, Some(id));
            }
            (Inbound::Status(mut status), ActorKind::Agent) => {
                for words in status
                    .ghost
                    .iter_mut()
                    .flat_map(|ghost| ghost.trouble.iter_mut().chain([&mut ghost.model]))
                {
                    *words = text::excerpt(words, STATUS_CHARS);
                }
                if session.status.listening != status.listening {
                    session.active_at = crate::now();
                }
                session.status = status;
                self.announce_seats();
            }
            (Inbound::Ping, _) => self.tell(id, &Outbound::Pong),
            (Inbound::Join(_), _) => {
                self.tell(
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
        Guest { session: id, cursor, status, active_at, .. }: Guest,
        plan: &Plan,
    ) {
        let Some(session) = self.get(id) else { return };
        if session.cursor != cursor {
            session.cursor = cursor;
            let message = session.presence(plan, false);
            self.announce(&Notice { audience: Audience::People, message }, None);
        } else if (&session.status, session.active_at) != (&status, active_at) {
            (session.status, session.active_at) = (status, active_at);
            self.announce_seats();
        }
    }

    pub fn note_activity(&mut self, id: u64) {
        self.get(id).into_iter().for_each(|session| session.active_at = crate::now());
        self.announce_seats();
    }

    pub(super) fn introduce(&mut self, id: u64, plan: &Plan) {
        self.announce_pages();
        let Some(newcomer) = self.get(id) else { return };
        if newcomer.actor.kind == ActorKind::Agent {
            return self.announce_seats();
        }
        let message = newcomer.presence(plan, false);
        self.announce(&Notice { audience: Audience::OtherPeople, message }, Some(id));
        let others = self.all.iter().filter(|other| other.id != id && other.actor.kind == ActorKind::Person);
        let company: Vec<Outbound> =
            [self.seats()].into_iter().chain(others.map(|other| other.presence(plan, false))).collect();
        company.iter().for_each(|message| self.tell(id, message));
    }

    pub(super) fn bid_farewell(&mut self, gone: &Session, plan: &Plan) {
        self.announce_pages();
        match gone.actor.kind {
            ActorKind::Agent => self.announce_seats(),
            ActorKind::Person => self
                .announce(&Notice { audience: Audience::People, message: gone.presence(plan, true) }, None),
        }
    }

    pub(super) fn attendance(&self, artifact: String, plan: &Plan) -> Attendance {
        let attendee = |session: &Session| {
            Some(Attendee {
                actor: session.actor.id.clone(),
                name: session.actor.name.clone(),
                role: plan.agent(&session.actor.id)?.role,
                listening: session.status.listening,
                active_at: session.active_at,
            })
        };
        let seats = self.all.iter().filter_map(attendee).collect();
        Attendance { artifact, summary: plan.summary(), page_open: self.is_page_open(), seats }
    }

    fn is_page_open(&self) -> bool {
        self.all.iter().any(|session| session.actor.kind == ActorKind::Person)
    }

    fn announce_pages(&mut self) {
        let open = self.is_page_open();
        self.announce(&Notice { audience: Audience::Agents, message: Outbound::Pages { open } }, None);
    }

    fn announce_seats(&mut self) {
        self.announce(&Notice { audience: Audience::People, message: self.seats() }, None);
    }

    fn seats(&self) -> Outbound {
        let seats = (self.all.iter().filter(|session| session.actor.kind == ActorKind::Agent)).map(|seat| {
            Seat { actor: seat.actor.id.clone(), active_at: seat.active_at, status: seat.status.clone() }
        });
        Outbound::Seats { seats: seats.collect() }
    }
}
