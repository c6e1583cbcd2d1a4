//! When to wake an agent. Each message wakes it once and reminds it once, so there can be no loop.

use std::{collections::BTreeSet, sync::Mutex, time::Duration};

use planseat_plan::{MessageNumber, wire::Inbox};
use tokio::time::{Instant, sleep_until};

use crate::state::{SeatState, lock};

/// A signal that was printed is confirmed by a second call, within about this long.
const CONFIRMED_WITHIN: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    New,
    Unanswered,
}

/// How long after its last verb an agent is taken to have ended its turn, if the harness does not say.
#[derive(Clone, Copy)]
pub struct TurnLength {
    /// That verb told it that something waits.
    pub told: Duration,
    /// It holds a request.
    pub working: Duration,
}

/// What a conversation has been woken for.
#[derive(Default)]
pub struct Told {
    announced: BTreeSet<MessageNumber>,
    reminded: BTreeSet<MessageNumber>,
    /// It was reminded of a request that it holds, and may have lost.
    pub may_ask_again: bool,
}

fn waking(inbox: &Inbox) -> impl Iterator<Item = &MessageNumber> {
    inbox.waiting.iter().filter(|number| !inbox.notices.contains(number))
}

impl Told {
    fn has_news(&self, inbox: &Inbox) -> bool {
        waking(inbox).any(|number| !self.announced.contains(number))
    }

    fn is_working(&self, inbox: &Inbox) -> bool {
        inbox.held.iter().any(|number| !self.reminded.contains(number))
    }

    fn note(&mut self, inbox: &Inbox, reason: Reason) -> Reason {
        let open: BTreeSet<MessageNumber> = waking(inbox).chain(&inbox.held).copied().collect();
        let is_reminded = |it: &&MessageNumber| {
            self.reminded.contains(it)
                || (reason == Reason::Unanswered && (self.announced.contains(it) || inbox.held.contains(it)))
        };
        self.reminded = open.iter().filter(is_reminded).copied().collect();
        self.announced = open;
        self.may_ask_again = reason == Reason::Unanswered && !inbox.held.is_empty();
        reason
    }

    /// Why an agent that has just ended its turn must go on, if it must.
    pub fn at_end_of_turn(&mut self, inbox: &Inbox) -> Option<Reason> {
        let reason = match (self.is_working(inbox), self.has_news(inbox)) {
            (false, true) => Reason::New,
            (false, false) if waking(inbox).all(|number| self.reminded.contains(number)) => return None,
            _ => Reason::Unanswered,
        };
        Some(self.note(inbox, reason))
    }
}

/// Waits until the agent should be woken. One that is at work hears of news from its next verb.
pub async fn next(state: &SeatState, told: &Mutex<Told>, turn: Option<TurnLength>) -> Reason {
    let (mut inboxes, mut attentions) = (state.inbox.subscribe(), state.attention.subscribe());
    let mut news_at = None;
    loop {
        let (inbox, attention) = (inboxes.borrow_and_update().clone(), *attentions.borrow_and_update());
        news_at = lock(told).has_news(&inbox).then(|| news_at.unwrap_or_else(Instant::now));
        let due = match (lock(told).is_working(&inbox), news_at, turn) {
            _ if attention.holders > 0 => None,
            (true, _, turn) => turn.map(|turn| (turn.working, Reason::Unanswered)),
            (false, Some(at), Some(turn)) if at <= attention.active_at => Some((turn.told, Reason::New)),
            (false, Some(_), _) => Some((CONFIRMED_WITHIN, Reason::New)),
            (false, None, _) => None,
        };
        let (pause, reason) = due.unwrap_or((Duration::ZERO, Reason::New));
        tokio::select! {
            biased;
            _ = inboxes.changed() => {}
            _ = attentions.changed() => {}
            () = sleep_until(attention.active_at + pause), if due.is_some() => {
                return lock(told).note(&inbox, reason);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use tokio::{sync::mpsc, time::timeout};

    use super::*;

    const TURN: TurnLength = TurnLength { told: Duration::from_secs(10), working: Duration::from_secs(120) };

    fn inbox(waiting: &[u64], held: &[u64]) -> Inbox {
        let numbers = |all| serde_json::from_value(serde_json::json!(all)).unwrap();
        Inbox { waiting: numbers(waiting), held: numbers(held), ..Inbox::default() }
    }

    #[test]
    fn a_message_wakes_once_and_reminds_once_however_often_the_turn_ends() {
        let mut told = Told::default();
        let mut ends = |inbox: Inbox| [(); 3].map(|()| told.at_end_of_turn(&inbox));
        assert_eq!(ends(inbox(&[], &[])), [None; 3]);
        assert_eq!(ends(inbox(&[1], &[])), [Some(Reason::New), Some(Reason::Unanswered), None]);
        assert_eq!(ends(inbox(&[], &[1])), [None; 3]);
        assert_eq!(ends(inbox(&[], &[1, 2])), [Some(Reason::Unanswered), None, None]);
        assert_eq!(ends(inbox(&[3], &[1, 2])), [Some(Reason::New), Some(Reason::Unanswered), None]);
    }

    #[tokio::test(start_paused = true)]
    async fn an_agent_whose_turns_are_unseen_gets_time_to_come_by_itself() {
        let (state, told) = (SeatState::new(mpsc::channel(1).0, String::new()), Mutex::default());
        let within = |time| timeout(time, next(&state, &told, Some(TURN)));
        let day = Duration::from_secs(24 * 60 * 60);
        assert!(within(day).await.is_err());

        state.inbox.send_replace(inbox(&[1], &[]));
        assert_eq!(within(TURN.told / 2).await, Ok(Reason::New));
        drop(state.expect_agent());
        state.inbox.send_replace(inbox(&[2], &[1]));
        assert!(within(TURN.working / 2).await.is_err());
        assert_eq!(within(TURN.working).await, Ok(Reason::Unanswered));
        assert!(within(day).await.is_err());

        state.inbox.send_replace(inbox(&[3], &[]));
        drop(state.expect_agent());
        assert!(within(TURN.told / 2).await.is_err());
        assert_eq!(within(TURN.told).await, Ok(Reason::New));
    }
}
