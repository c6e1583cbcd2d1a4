//! A run is one piece of an agent's work, which the person can stop, review and undo.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use crate::{
    event::{Cause, Edit, RunChange},
    ids::{ActorId, Label, MessageNumber, Revision, RunNumber, Time},
    refusal::{Code, Refusal},
    values::{RunState, Step},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub number: RunNumber,
    /// A later run may use it again.
    pub label: Label,
    pub actor: ActorId,
    pub request: Option<MessageNumber>,
    pub state: RunState,
    pub steps: Vec<Step>,
    pub words_added: usize,
    pub words_removed: usize,
    pub removed_sections: Vec<String>,
    pub reviewed: bool,
    pub undone: bool,
    /// It wrote by saving the plan's file.
    pub in_file: bool,
    /// What its last undo or redo did: how many places it changed, and the text that it had to leave.
    pub reverted: Option<(usize, Vec<String>)>,
    pub at: Time,
    /// The first and last of each unbroken series of its edits since it was last undone.
    pub(super) edits: Vec<[Revision; 2]>,
    /// The edit that last undid it.
    pub(super) undone_at: Option<Revision>,
    /// The suggestions that were in the way of that undo.
    pub(super) displaced: Vec<Label>,
}

impl Run {
    pub fn is_working(&self) -> bool {
        self.state == RunState::Working
    }

    /// What its agent's writes get once the person has stopped it.
    pub fn stopped(&self) -> Refusal {
        Code::RunStopped.because(format!("the person stopped run {}", self.label)).with("run", &self.label)
    }

    pub fn awaits_review(&self) -> bool {
        !self.is_working() && !self.reviewed
    }

    pub fn blocks_approval(&self) -> bool {
        self.is_working() || !self.reviewed
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Runs {
    all: Vec<Run>,
    by_label: HashMap<String, Vec<RunNumber>>,
    working: BTreeSet<RunNumber>,
    /// Those that have ended, and wait for the person.
    unreviewed: BTreeSet<RunNumber>,
}

impl Runs {
    pub(super) fn open(
        &mut self,
        label: Label,
        actor: ActorId,
        request: Option<MessageNumber>,
        state: RunState,
        at: Time,
    ) {
        let number = self.next_number();
        self.by_label.entry(label.to_string()).or_default().push(number);
        let (steps, words_added, words_removed, removed_sections, reviewed, undone) = Default::default();
        self.all.push(Run {
            number,
            label,
            actor,
            request,
            state,
            steps,
            words_added,
            words_removed,
            removed_sections,
            reviewed,
            undone,
            in_file: false,
            reverted: None,
            at,
            edits: Vec::new(),
            undone_at: None,
            displaced: Vec::new(),
        });
        self.change(number, RunChange::State(state));
    }

    pub(super) fn change(&mut self, number: RunNumber, change: RunChange) {
        let Some(run) = self.all.get_mut(number.index()) else { return };
        match change {
            RunChange::State(state) => run.state = state,
            RunChange::Steps(steps) => run.steps = steps,
            RunChange::Wrote { words_added, words_removed, removed_sections } => {
                run.words_added += words_added;
                run.words_removed += words_removed;
                run.removed_sections.extend(removed_sections);
                run.reviewed = false;
            }
            RunChange::InFile => run.in_file = true,
            RunChange::Reviewed => run.reviewed = true,
            RunChange::Undone => (run.undone, run.reviewed) = (true, true),
            RunChange::Reverted { changes, kept } => run.reverted = Some((changes, kept)),
            RunChange::Displaced(ids) => run.displaced = ids,
            RunChange::Redone => (run.undone, run.displaced) = (false, Vec::new()),
        }
        self.working.remove(&number);
        self.unreviewed.remove(&number);
        if run.is_working() {
            self.working.insert(number);
        } else if run.awaits_review() {
            self.unreviewed.insert(number);
        }
    }

    pub(super) fn note_edit(&mut self, Edit { revision, cause, .. }: &Edit) {
        match cause {
            Cause::Wrote(Some(number)) => {
                let Some(run) = self.all.get_mut(number.index()) else { return };
                match run.edits.last_mut() {
                    Some([_, last]) if last.next() == *revision => *last = *revision,
                    _ => run.edits.push([*revision; 2]),
                }
            }
            Cause::Undid(numbers) => {
                for number in numbers {
                    let Some(run) = self.all.get_mut(number.index()) else { continue };
                    (run.edits, run.undone_at) = (Vec::new(), Some(*revision));
                }
            }
            Cause::Wrote(None) | Cause::Typed(..) | Cause::Settled(_) => {}
        }
    }

    pub fn all(&self) -> &[Run] {
        &self.all
    }

    pub fn next_number(&self) -> RunNumber {
        RunNumber::after(self.all.len())
    }

    pub fn get(&self, number: RunNumber) -> Option<&Run> {
        self.all.get(number.index())
    }

    /// The newest first.
    pub fn labelled(&self, label: &Label) -> impl Iterator<Item = &Run> + use<'_> {
        self.by_label
            .get(&*label.as_text())
            .into_iter()
            .flatten()
            .rev()
            .filter_map(|number| self.get(*number))
    }

    pub fn working(&self) -> impl Iterator<Item = &Run> {
        self.working.iter().filter_map(|number| self.get(*number))
    }

    pub fn unreviewed(&self) -> &BTreeSet<RunNumber> {
        &self.unreviewed
    }

    /// The run that this agent's writes belong to.
    pub fn open_of(&self, actor: &ActorId) -> Option<&Run> {
        self.working().filter(|run| run.actor == *actor).last()
    }
}
