//! Which tasks are finished, which wait, and which are ready.

use jiff::civil::Date;

use crate::{Mark, Status, TaskList, list::Item, status::State};

impl TaskList {
    pub(crate) fn derive_states(&self) -> Vec<State> {
        let mut all = vec![State { finished: true, ..State::default() }; self.items().len()];
        for item in self.items() {
            all[item.index].inherited = item.parent().and_then(|parent| {
                let own = parent.status().filter(|own| matches!(own, Status::Dropped | Status::Later));
                all[parent.index]
                    .inherited
                    .filter(|above| above.is_finished())
                    .or(own)
                    .or(all[parent.index].inherited)
            });
        }
        // Nobody knows what a graft that cannot be read still holds.
        for (index, ..) in self.failed_grafts.iter().filter(|(_, code, _)| code.is_error()) {
            all[*index].finished = false;
        }
        for item in self.items().rev() {
            let status = item.status().map(|own| effective(own, all[item.index].inherited));
            if let Some(status) = status {
                all[item.index].finished = status.is_finished();
            }
            let own = all[item.index];
            if let Some(parent) = item.parent().map(|parent| &mut all[parent.index]) {
                parent.finished &= own.finished;
                parent.holds_tasks |= own.holds_tasks || status.is_some();
                parent.holds_open |= own.holds_open || status.is_some_and(is_open);
            }
        }
        for item in self.items() {
            all[item.index].blocked = item.parent().is_some_and(|parent| all[parent.index].blocked)
                || item
                    .after()
                    .any(|(_, key)| self.keyed(key).is_none_or(|other| !all[other.index].finished));
        }
        all
    }
}

fn effective(own: Status, inherited: Option<Status>) -> Status {
    if own.is_finished() { own } else { inherited.unwrap_or(own) }
}

fn is_open(status: Status) -> bool {
    matches!(status, Status::Todo | Status::Doing | Status::Question)
}

impl<'a> Item<'a> {
    pub fn state(self) -> State {
        self.list.states[self.index]
    }

    /// What its own line says.
    pub fn status(self) -> Option<Status> {
        Some(match self.mark()? {
            Mark::Todo => Status::Todo,
            Mark::Doing => Status::Doing,
            Mark::Done => Status::Done,
            Mark::Dropped => Status::Dropped,
            Mark::Later => Status::Later,
            Mark::Question if self.entry().answers.is_empty() => Status::Question,
            Mark::Question => Status::Answered,
        })
    }

    /// What it counts as, given the tasks above it.
    pub fn counts_as(self) -> Option<Status> {
        Some(effective(self.status()?, self.state().inherited))
    }

    pub fn is_open(self) -> bool {
        self.counts_as().is_some_and(is_open)
    }

    pub fn is_late(self, today: Date) -> bool {
        self.is_open() && self.due().is_some_and(|due| due < today)
    }

    pub fn is_waiting(self) -> bool {
        self.is_open() && self.state().blocked
    }

    /// A task that has not been started gives way to its open subtasks.
    pub fn is_ready(self) -> bool {
        let State { blocked, holds_open, .. } = self.state();
        self.is_open() && !blocked && !(holds_open && self.mark() == Some(Mark::Todo))
    }

    pub fn waiting_on(self) -> impl Iterator<Item = &'a str> {
        let above = self.ancestors().take_while(move |item| self.is_open() && item.state().blocked);
        (above.flat_map(Item::after).map(|(_, key)| key))
            .filter(move |key| self.list.keyed(key).is_none_or(|other| !other.state().finished))
    }
}
