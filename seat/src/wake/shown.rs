//! Telling the page that a hook or a waker is there.

use std::sync::Mutex;

use planseat_plan::wire::SeatStatus;

use crate::state::{SeatState, lock};

/// Sets a flag of the seat's status for as long as any of its kind exists.
pub struct Shown<'a> {
    state: &'a SeatState,
    count: &'a Mutex<usize>,
    flag: fn(&mut SeatStatus) -> &mut bool,
}

impl<'a> Shown<'a> {
    pub fn new(
        state: &'a SeatState,
        count: &'a Mutex<usize>,
        flag: fn(&mut SeatStatus) -> &mut bool,
    ) -> Self {
        let shown = Self { state, count, flag };
        shown.add(1);
        shown
    }

    fn add(&self, change: isize) {
        let mut count = lock(self.count);
        *count = count.saturating_add_signed(change);
        let is_on = *count > 0;
        self.state.status.send_if_modified(|status| std::mem::replace((self.flag)(status), is_on) != is_on);
    }
}

impl Drop for Shown<'_> {
    fn drop(&mut self) {
        self.add(-1);
    }
}
