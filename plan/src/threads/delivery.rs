//! The one record of how a message to an agent stands.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{
    event::DeliveryChange,
    ids::{ActorId, Time},
    values::{Miss, Seen},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum DeliveryState {
    Waiting,
    Delivered(Holder),
    Answered,
    Withdrawn(Withdrawal),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Holder {
    /// With when the agent last did something about it.
    Seat { agent: ActorId, active_at: Time },
    /// It was printed by `revise` or the plan hook. A seat still gets it.
    Reader(ActorId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Withdrawal {
    TakenBack,
    Stopped,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Delivery {
    pub state: DeliveryState,
    /// The agent that it is for; by default the primary.
    pub to: Option<ActorId>,
    /// The agent that works on it, or did.
    pub agent: Option<ActorId>,
    /// Rises each time that it is taken from the agent that holds it.
    pub generation: u32,
    /// The generation under which each agent's seat last printed it.
    shown: BTreeMap<ActorId, u32>,
    /// The path of an earlier holder's unfinished copy.
    pub previous_draft: Option<String>,
    /// Its selection as the agent last saw it.
    pub selection: Option<Seen>,
    /// Nobody named the agent that it is for.
    is_taken_over: bool,
    pub failure: Option<Miss>,
}

impl Delivery {
    pub(super) fn new(to: Option<ActorId>, selection: Option<Seen>) -> Self {
        let (agent, shown, previous_draft, is_taken_over, failure) = Default::default();
        let state = DeliveryState::Waiting;
        Self { state, to, agent, generation: 1, shown, previous_draft, selection, is_taken_over, failure }
    }

    pub(super) fn apply(&mut self, change: DeliveryChange, at: Time) {
        let failure = self.failure.take_if(|_| change != DeliveryChange::Unaddressed);
        match change {
            DeliveryChange::Claimed { agent, selection } => {
                self.shown.insert(agent.clone(), self.generation);
                self.selection = selection.or(self.selection.take());
                self.agent = Some(agent.clone());
                self.state = DeliveryState::Delivered(Holder::Seat { agent, active_at: at });
            }
            DeliveryChange::Read(reader) => {
                (self.state, self.agent) = (DeliveryState::Delivered(Holder::Reader(reader)), None)
            }
            DeliveryChange::Active => {
                if let DeliveryState::Delivered(Holder::Seat { active_at, .. }) = &mut self.state {
                    *active_at = at;
                }
            }
            DeliveryChange::Released => (self.state, self.agent) = (DeliveryState::Waiting, None),
            DeliveryChange::HandedOn => self.hand_on(),
            DeliveryChange::TakenOver(agent) => {
                self.hand_on();
                (self.to, self.is_taken_over) = (Some(agent), true);
            }
            DeliveryChange::Failed(miss) => {
                self.hand_on();
                self.to.take_if(|_| self.is_taken_over);
                self.failure = Some(miss);
            }
            DeliveryChange::Retried => self.to = failure.map(|miss| miss.by).or(self.to.take()),
            DeliveryChange::Unaddressed => self.to = None,
            DeliveryChange::DraftLeft(path) => self.previous_draft = Some(path),
            DeliveryChange::Closed => self.state = DeliveryState::Answered,
            DeliveryChange::TakenBack => {
                self.state = DeliveryState::Withdrawn(Withdrawal::TakenBack);
                self.generation += 1;
            }
            DeliveryChange::Stopped => self.state = DeliveryState::Withdrawn(Withdrawal::Stopped),
        }
    }

    /// One that no seat has printed has not changed hands.
    fn hand_on(&mut self) {
        (self.state, self.agent) = (DeliveryState::Waiting, None);
        self.generation += u32::from(self.was_shown());
    }

    pub fn is_open(&self) -> bool {
        matches!(self.state, DeliveryState::Waiting | DeliveryState::Delivered(_))
    }

    pub fn is_taken_back(&self) -> bool {
        self.state == DeliveryState::Withdrawn(Withdrawal::TakenBack)
    }

    /// The agent whose seat holds it, and when that last did something about it.
    pub fn claim(&self) -> Option<(&ActorId, Time)> {
        match &self.state {
            DeliveryState::Delivered(Holder::Seat { agent, active_at }) => Some((agent, *active_at)),
            _ => None,
        }
    }

    /// Whether any seat has printed it.
    pub fn was_shown(&self) -> bool {
        !self.shown.is_empty()
    }

    /// Whether this agent has it under the current generation, from this seat or an earlier one.
    pub fn is_shown_to(&self, agent: &ActorId) -> bool {
        self.shown.get(agent) == Some(&self.generation)
    }

    /// Whether it changed hands after this agent last saw it.
    pub fn was_taken_from(&self, agent: &ActorId) -> bool {
        self.shown.get(agent).is_some_and(|held| *held < self.generation)
    }
}
