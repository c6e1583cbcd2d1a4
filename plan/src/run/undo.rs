//! Undoing a run: its text goes, its deletions return, and everyone else's words stay.

use std::collections::{BTreeMap, BTreeSet};

use ropey::Rope;
use serde_json::json;

use crate::{
    Code, Halt, Plan, Refusal, Revision, RunNumber,
    command::Transaction,
    history::Cause,
    provenance::Reversal,
    request::About,
    text::{self, Op, Range, Replacement},
    wire::{RunChoice, RunRecord, SuggestionState},
};

/// What each revision that holds a grave removed.
type Removed = BTreeMap<Revision, Rope>;

impl Plan {
    /// The run, with every run that builds on its text, or on theirs.
    fn with_dependants(&self, run: RunNumber) -> BTreeSet<RunNumber> {
        let mut runs = BTreeSet::from([run]);
        loop {
            let written: Vec<Range> = self.provenance.footprints(&runs).into_values().flatten().collect();
            let covers = |covered: &Range| written.iter().any(|range| range.shared_len(*covered) > 0);
            let covering = (self.suggestions.values())
                .filter(|suggestion| suggestion.covered().iter().any(covers))
                .filter_map(|suggestion| suggestion.run);
            let count = runs.len();
            let found: Vec<RunNumber> =
                self.provenance.dependants(&runs).into_iter().chain(covering).collect();
            runs.extend(found);
            if runs.len() == count {
                return runs;
            }
        }
    }

    fn removed_by(&self, runs: &BTreeSet<RunNumber>) -> Result<Removed, Halt> {
        let revisions: BTreeSet<Revision> = (self.provenance.reversal(runs).into_iter())
            .filter_map(
                |step| if let Reversal::Restore { grave, .. } = step { Some(grave.revision) } else { None },
            )
            .collect();
        Ok(self
            .history
            .each(revisions)?
            .iter()
            .map(|edit| (edit.revision, Rope::from_str(&edit.removed)))
            .collect())
    }

    fn undoing(&self, runs: &BTreeSet<RunNumber>, removed: &Removed) -> Op {
        let replacements: Vec<Replacement> = (self.provenance.reversal(runs).into_iter())
            .map(|step| match step {
                Reversal::Remove(range) => Replacement::deletion(range),
                Reversal::Restore { at, len, grave } => Replacement::new(
                    Range::at(at),
                    text::slice(&removed[&grave.revision], Range::sized(grave.offset, len)),
                ),
            })
            .collect();
        Op::replacing(self.text.len_chars(), &replacements)
    }
}

impl Transaction<'_> {
    pub fn undo_run(&mut self, choice: &RunChoice) -> Result<(), Halt> {
        self.check_editable()?;
        let chosen = self.chosen_run(choice)?;
        if chosen.undone {
            return Ok(());
        }
        let runs = self.with_dependants(chosen.number);
        let records: Vec<RunRecord> =
            runs.iter().rev().filter_map(|&run| Some(self.run(run)?.record.clone())).collect();
        if runs.len() > 1 && choice.with_later != Some(true) {
            return Err(conflict(&chosen, &records).into());
        }
        let removed = self.removed_by(&runs)?;
        self.check_size(&self.undoing(&runs, &removed))?;

        let pending = self
            .suggestions
            .values()
            .filter(|suggestion| suggestion.run.is_some_and(|run| runs.contains(&run)));
        self.settle(pending.cloned().collect(), SuggestionState::Rejected);
        // Even when the text stays the same, the runs' graves must be cleared.
        if !self.provenance.footprints(&runs).is_empty() {
            let op = self.undoing(&runs, &removed);
            self.edit(self.me().clone(), op, Cause::Undid(runs.into_iter().collect()));
        }
        for run in records {
            self.halt(&run);
            self.update_run(run.number, |run| (run.undone, run.reviewed) = (true, true));
            // A capture or a restore was no seat's work.
            if self.agent(&run.actor).is_some() {
                self.mail("run.undo", json!({ "run": run.run, "undone": true }), About::Run(run.number));
            }
        }
        Ok(())
    }
}

fn conflict(chosen: &RunRecord, involved: &[RunRecord]) -> Refusal {
    let later: Vec<&RunRecord> = involved.iter().filter(|run| run.number != chosen.number).collect();
    let names: Vec<String> = later.iter().map(|run| run.run.to_string()).collect();
    Code::Conflict
        .because(format!("run {} has since changed what run {} wrote", names.join(" and run "), chosen.run))
        .hint("Undo the later run first, or send \"with_later\":true to undo them together.")
        .with(
            "later",
            later.iter().map(|run| json!({ "run": run.run, "number": run.number })).collect::<Vec<_>>(),
        )
}
