//! Cancelling drops what no agent has picked up. Work in hand has its own Stop and Take back.

use super::Order;
use crate::{
    ActorId, Label, Refusal, RequestNumber,
    command::Transaction,
    request::About,
    wire::{PartState, RequestState},
};

/// The agents whose parts a cancellation dropped, and those that were already at work.
#[derive(Default)]
struct Cancelled {
    planning: bool,
    dropped: Vec<Option<ActorId>>,
    in_hand: Vec<ActorId>,
}

impl Transaction<'_> {
    pub fn cancel_order(&mut self, id: &Label) -> Result<(), Refusal> {
        let order = self.order_named(id)?.clone();
        self.cancel(order, None);
        Ok(())
    }

    /// "Cancel that" means the last thing that this person asked, of these agents if it names any.
    pub(super) fn cancel_last(&mut self, cancelling: &mut Order, agents: Option<&[ActorId]>) {
        let from = &cancelling.record.from;
        let last_order = self.orders.iter().rfind(|order| {
            let concerned = agents.is_none()
                || order.planning.is_some()
                || order.record.parts.iter().any(|part| is_among(part.agent.as_ref(), agents));
            order.record.is_work && order.record.from == *from && concerned
        });
        let is_part = |request| {
            let mut parts = self.orders.iter().flat_map(|order| &order.record.parts);
            parts.any(|part| part.state == PartState::Sent { request })
        };
        let since = last_order.map_or(0, |order| order.requests_before);
        let later_request =
            self.requests.iter().skip(since).map(|request| &request.record).rfind(|request| {
                request.from == *from
                    && is_among(self.recipient(About::Request(request.number)).as_ref(), agents)
                    && !is_part(request.number)
            });
        let mut cancelled = Cancelled::default();
        match (later_request.map(|request| request.number), last_order.cloned()) {
            (Some(request), _) => self.withdraw(request, &mut cancelled),
            (None, Some(order)) => cancelled = self.cancel(order, agents),
            (None, None) => {}
        }
        cancelling.say(self.tell_of(&cancelled).unwrap_or("There was nothing left to cancel.".into()));
    }

    fn cancel(&mut self, mut order: Order, agents: Option<&[ActorId]>) -> Cancelled {
        let mut cancelled = Cancelled { planning: order.end_planning().is_some(), ..Cancelled::default() };
        for part in order.record.parts.iter_mut().filter(|part| is_among(part.agent.as_ref(), agents)) {
            match part.state {
                PartState::Held { .. } => {
                    cancelled.dropped.push(part.agent.clone());
                    part.state = PartState::Dropped;
                }
                PartState::Sent { request } => self.withdraw(request, &mut cancelled),
                PartState::Dropped => {}
            }
        }
        if cancelled.planning || !cancelled.dropped.is_empty() {
            order.record.account.extend(self.tell_of(&cancelled));
            self.put_order(order);
        }
        cancelled
    }

    fn withdraw(&mut self, number: RequestNumber, cancelled: &mut Cancelled) {
        let state = self.request(number).map(|request| request.record.state);
        let agent = self.recipient(About::Request(number));
        match state {
            Some(RequestState::Queued) => {
                cancelled.dropped.push(agent);
                self.close_request(number, RequestState::TakenBack);
            }
            Some(RequestState::Working) => cancelled.in_hand.extend(agent),
            _ => {}
        }
    }

    fn tell_of(&self, Cancelled { planning, dropped, in_hand }: &Cancelled) -> Option<String> {
        let dropped = match self.names(dropped.iter().flatten()) {
            _ if dropped.is_empty() && !planning => None,
            names if names.is_empty() => Some("Cancelled before any agent had it.".into()),
            names => Some(format!("Cancelled for {names}.")),
        };
        let in_hand = (!in_hand.is_empty()).then(|| format!("{} had already started.", self.names(in_hand)));
        dropped.into_iter().chain(in_hand).reduce(|first, second| format!("{first} {second}"))
    }
}

/// None stands for every agent.
fn is_among(agent: Option<&ActorId>, agents: Option<&[ActorId]>) -> bool {
    agents.is_none_or(|agents| agent.is_some_and(|agent| agents.contains(agent)))
}
