//! Has a hosted agent take the requests that nobody comes for, and seats those that the person adds.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
    time::Duration,
};

use planseat_plan::{
    Code, MessageNumber, Refusal,
    wire::{Awaited, Call, HostChoice, Hosting, Printed, Unanswered},
};
use serde_json::Value;
use tokio::time::{Instant, sleep_until};

use super::{
    catalog::{Agent, Catalog, NOBODY},
    seat,
};
use crate::{Seat, SeatClient, Verb, attention::Attention, joined::Joined, wake::COMES_WITHIN};

/// An agent that polls is away this long between two waits, at most.
const BETWEEN_WAITS: Duration = Duration::from_secs(10);
/// An agent that is at work may be silent for this long.
const AT_WORK: Duration = Duration::from_secs(5 * 60);
const RETRY: Duration = Duration::from_secs(2);

struct Host {
    joined: Arc<Joined>,
    seats: HashMap<String, Weak<Seat>>,
    /// When each unanswered request was first seen as it is now.
    seen: HashMap<MessageNumber, (Unanswered, Instant)>,
    /// The person will wait no longer for this one.
    urged: Option<MessageNumber>,
    remembered: Option<String>,
    has_bad_config: bool,
    shown: Hosting,
}

/// Until the seat is done with this plan.
pub fn start(joined: Arc<Joined>) {
    let (seats, seen, urged, remembered, has_bad_config, shown) = Default::default();
    let mut host = Host { joined: joined.clone(), seats, seen, urged, remembered, has_bad_config, shown };
    tokio::spawn(async move {
        tokio::select! {
            _ = joined.ended() => {}
            () = host.follow() => {}
        }
    });
}

/// None while the agent is there. With `wakes`, it is about to be woken, however long it has been silent.
fn due_at(awaited: Awaited, seen: Instant, attention: Attention, wakes: bool) -> Option<Instant> {
    let due = match awaited {
        Awaited::Nobody => seen,
        Awaited::Idle if wakes => seen + COMES_WITHIN,
        Awaited::Idle => attention.active_at.min(seen) + BETWEEN_WAITS,
        Awaited::Busy => attention.active_at.max(seen) + AT_WORK,
    };
    (attention.holders == 0).then(|| due.max(attention.expected_until))
}

impl Host {
    async fn follow(&mut self) {
        let (state, settings) = (self.joined.state.clone(), self.joined.settings.clone());
        let (mut inbox, mut attention) = (state.inbox.subscribe(), state.attention.subscribe());
        let (mut pages, mut choices) = (state.page_open.subscribe(), state.choices.subscribe());
        let mut named = settings.answer_with.subscribe();
        self.load();
        loop {
            // The person may have mended it.
            if self.has_bad_config {
                self.load();
            }
            let absent = inbox.borrow_and_update().absent.clone();
            for name in absent {
                let _ = self.seat(&name).await;
            }
            let next = self.take_over_what_is_due().await;
            self.show();
            tokio::select! {
                _ = inbox.changed() => {}
                _ = attention.changed(), if !self.seen.is_empty() => {}
                _ = named.changed() => {}
                _ = pages.changed() => self.load(),
                Ok(choice) = choices.recv() => self.shown.problem = self.take(choice).await.err().map(|it| it.message),
                () = sleep_until(next.unwrap_or_else(Instant::now)), if next.is_some() => {}
            }
        }
    }

    fn load(&mut self) {
        let catalog = Catalog::load(&self.joined.settings.home);
        self.shown.agents = catalog.iter().flat_map(|it| &it.agents).map(Agent::describe).collect();
        let remembered = catalog.and_then(|catalog| catalog.remembered());
        self.shown.problem = remembered.as_ref().err().map(|refusal| refusal.message.clone());
        self.has_bad_config = remembered.is_err();
        self.remembered = remembered.unwrap_or_default();
    }

    /// An agent's name, or [`NOBODY`]. None if the person has not said.
    fn choice(&self) -> Option<String> {
        self.joined.settings.answer_with.borrow().clone().or(self.remembered.clone())
    }

    fn show(&mut self) {
        self.shown.answers_with = self.choice().filter(|name| name != NOBODY);
        let shown = self.shown.clone();
        self.joined.state.status.send_if_modified(|status| status.hosting.replace(shown) != status.hosting);
    }

    /// Gives the time at which the next one is due.
    async fn take_over_what_is_due(&mut self) -> Option<Instant> {
        let (unanswered, now) = (self.joined.state.inbox.borrow().unanswered.clone(), Instant::now());
        let since =
            |it: &Unanswered| self.seen.get(&it.request.message).filter(|(was, _)| was == it).map(|it| it.1);
        self.seen = unanswered
            .iter()
            .map(|it| (it.request.message, (it.clone(), since(it).unwrap_or(now))))
            .collect();
        let (attention, urged) = (*self.joined.state.attention.borrow(), self.urged.take());
        let wakes = self.joined.state.status.borrow().wakes;
        let (mut next, mut is_needed) = (None::<Instant>, false);
        self.shown.later.clear();
        for Unanswered { request, awaited, failed, chosen } in unanswered {
            if let Some(name) = chosen {
                let is_due =
                    failed.is_none() && self.hand_over(&name, request).await.is_err_and(|it| is_passing(&it));
                next = next.into_iter().chain(is_due.then_some(now + RETRY)).min();
                continue;
            }
            let seen = self.seen.get(&request.message).map_or(now, |(_, at)| *at);
            let mut due = if urged == Some(request.message) {
                Some(now)
            } else {
                due_at(awaited, seen, attention, wakes)
            };
            if due.take_if(|due| *due <= now).is_some() {
                // The choice may have been made at another plan.
                if self.choice().is_none() && !is_needed {
                    self.load();
                }
                is_needed = true;
                let Some(name) = self.choice().filter(|it| it != NOBODY && failed.as_ref() != Some(it))
                else {
                    continue;
                };
                due = self.hand_over(&name, request).await.err().filter(is_passing).map(|_| now + RETRY);
            } else if failed.is_none() && self.choice().is_some_and(|name| name != NOBODY) {
                self.shown.later.push(request.message);
            }
            next = next.into_iter().chain(due).min();
        }
        self.shown.asks = is_needed && self.choice().is_none();
        next
    }

    async fn hand_over(&mut self, name: &str, request: Printed) -> Result<Value, Refusal> {
        let call = Call::TakeOver(request);
        match self.seat(name).await? {
            Some(seat) => seat.joined().link.call(call).await,
            None => SeatClient::at(&seat::handle_of(&self.joined, name)?)?.perform(&Verb::Call(call)).await,
        }
    }

    /// None if another seat hosts it.
    async fn seat(&mut self, name: &str) -> Result<Option<Arc<Seat>>, Refusal> {
        let is_live = |seat: &Arc<Seat>| seat.joined().state.ending.borrow().is_none();
        if let Some(seat) = self.seats.get(name).and_then(Weak::upgrade).filter(is_live) {
            return Ok(Some(seat));
        }
        if crate::Handle::read(&seat::handle_of(&self.joined, name)?).is_ok() {
            return Ok(None);
        }
        let seat = seat::open(&self.joined, name).await?;
        self.seats.insert(name.into(), Arc::downgrade(&seat));
        Ok(Some(seat))
    }

    /// A page can only name an agent. Its command is looked up here.
    async fn take(&mut self, choice: HostChoice) -> Result<(), Refusal> {
        let catalog = Catalog::load(&self.joined.settings.home);
        match choice {
            HostChoice::AnswerWith { agent } => {
                let catalog = catalog?;
                let name = catalog.choice_of(agent.as_deref().unwrap_or(NOBODY))?;
                self.joined.settings.answer_with.send_replace(Some(name.clone()));
                catalog.remember(&name)?;
            }
            HostChoice::Add { agent } => drop(self.seat(&catalog?.agent(&agent)?.name).await?),
            HostChoice::TakeOver { request } => self.urged = Some(request),
            HostChoice::Permit { .. } => {}
        }
        Ok(())
    }
}

/// Any other refusal holds until the queue changes.
fn is_passing(refusal: &Refusal) -> bool {
    refusal.code.exit_status() == 3
        || matches!(refusal.code, Code::HandleInUse | Code::IoError | Code::StoreFailed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_agent_that_has_long_been_idle_still_comes_first_if_it_can_be_woken() {
        let attention = Attention::default();
        let seen = attention.active_at + Duration::from_secs(3_600);
        assert!(due_at(Awaited::Idle, seen, attention, false) < Some(seen));
        assert_eq!(due_at(Awaited::Idle, seen, attention, true), Some(seen + COMES_WITHIN));
    }
}
