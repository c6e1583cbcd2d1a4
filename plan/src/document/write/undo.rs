//! Undoing runs: their text goes, their deletions return, and everyone else's words stay.

use std::collections::{BTreeMap, BTreeSet};

use ropey::Rope;

use super::action::Write;
use crate::{
    document::{provenance::Reversal, state::Document},
    error::CommandError,
    event::{Cause, DocumentEvent},
    ids::{Revision, RunNumber},
    text::{self, Op, Range, Replacement},
};

impl Document {
    /// The run, with every run that builds on its text, or on theirs.
    pub(crate) fn with_dependants(&self, run: RunNumber) -> BTreeSet<RunNumber> {
        let (mut runs, marks) = (BTreeSet::from([run]), self.marks());
        loop {
            let written: Vec<Range> = self.provenance().footprints(&runs).into_values().flatten().collect();
            let covers = |covered: &Range| written.iter().any(|range| range.shared_len(*covered) > 0);
            let covering = marks.iter().filter(|mark| mark.layout.covered.iter().any(covers));
            let count = runs.len();
            runs.extend(self.provenance().dependants(&runs));
            runs.extend(covering.filter_map(|mark| mark.suggestion.run));
            if runs.len() == count {
                return runs;
            }
        }
    }

    pub(super) fn undo(
        &self,
        runs: &BTreeSet<RunNumber>,
        write: &Write<'_>,
    ) -> Result<Vec<DocumentEvent>, CommandError> {
        // Even when the text stays the same, the runs' tombstones must be cleared.
        if self.provenance().footprints(runs).is_empty() {
            return Ok(Vec::new());
        }
        let steps = self.provenance().reversal(runs);
        let revisions: BTreeSet<Revision> = (steps.iter())
            .filter_map(|step| {
                if let Reversal::Restore { tombstone, .. } = step { Some(tombstone.revision) } else { None }
            })
            .collect();
        let removed: BTreeMap<Revision, Rope> = self
            .edits(revisions)?
            .iter()
            .map(|edit| (edit.revision, Rope::from_str(&edit.removed)))
            .collect();
        let replacements: Vec<Replacement> = (steps.into_iter())
            .map(|step| match step {
                Reversal::Remove(range) => Replacement::deletion(range),
                Reversal::Restore { at, len, tombstone } => Replacement::new(
                    Range::at(at),
                    text::slice(&removed[&tombstone.revision], Range::sized(tombstone.offset, len)),
                ),
            })
            .collect();
        let op = Op::replacing(self.len(), &replacements);
        self.check_size(&op)?;
        let cause = Cause::Undid(runs.iter().copied().collect());
        Ok(vec![DocumentEvent::Edited(self.editing(write.by.clone(), op, cause, write.now))])
    }
}
