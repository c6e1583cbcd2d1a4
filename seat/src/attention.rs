//! Whether the seat's own agent can be expected to come for a request.

use std::time::Duration;

use tokio::{sync::watch, time::Instant};

#[derive(Clone, Copy, Debug)]
pub struct Attention {
    /// How many verbs, waits and hooks are in progress.
    pub holders: usize,
    /// When the last of those ended, or else when the seat started.
    pub active_at: Instant,
    /// It has been woken, and has until then.
    pub expected_until: Instant,
}

impl Default for Attention {
    fn default() -> Self {
        Self { holders: 0, active_at: Instant::now(), expected_until: Instant::now() }
    }
}

/// While one exists, no hosted agent takes over.
pub struct Expecting(watch::Sender<Attention>);

impl Drop for Expecting {
    fn drop(&mut self) {
        self.0.send_modify(|it| (it.holders, it.active_at) = (it.holders - 1, Instant::now()));
    }
}

impl crate::state::SeatState {
    pub fn expect_agent(&self) -> Expecting {
        self.attention.send_modify(|it| it.holders += 1);
        Expecting(self.attention.clone())
    }

    pub fn expect_agent_for(&self, time: Duration) {
        self.attention.send_modify(|it| it.expected_until = it.expected_until.max(Instant::now() + time));
    }
}
