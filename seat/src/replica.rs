//! The seat's copy of the plan's text, with where its suggestions are.

use std::collections::BTreeMap;

use planseat_plan::{
    Revision, Time,
    text::{Edges, Mapping, Op},
    wire::{
        ChangedRows, FileRecord, PlanState, Records, Stamp, SuggestionRecord, SuggestionState, TaskBoard,
        TaskProgress,
    },
};
use ropey::Rope;

#[derive(Clone, Debug, Default)]
pub struct Replica {
    pub text: Rope,
    pub revision: Revision,
    /// None until the first join.
    pub stamp: Option<Stamp>,
    pub state: PlanState,
    pub approved_at: Option<Time>,
    /// How its tasks stand.
    pub progress: Option<TaskProgress>,
    /// The file that the plan is synced with.
    pub file: Option<FileRecord>,
    /// The references that a person has called right.
    pub confirmed: Vec<String>,
    /// The open ones, by id.
    pub suggestions: BTreeMap<String, SuggestionRecord>,
}

impl Replica {
    /// False if the operation does not fit, and the replica must be fetched afresh.
    pub fn apply(&mut self, op: &Op, revision: Revision, stamp: Stamp) -> bool {
        if revision != self.revision.next() || op.base_len() != self.text.len_chars() {
            self.stamp = None;
            return false;
        }
        op.apply(&mut self.text);
        (self.revision, self.stamp) = (revision, Some(stamp));
        let mapping = Mapping::of(op);
        for suggestion in self.suggestions.values_mut() {
            suggestion.range = mapping.range(suggestion.range, Edges::Closed);
            for half in [&mut suggestion.old_range, &mut suggestion.new_range].into_iter().flatten() {
                *half = mapping.range(*half, Edges::Open);
            }
        }
        true
    }

    pub fn take(&mut self, records: Records) {
        if let Some(TaskBoard { mut progress, changed, .. }) = records.board {
            if let Some((progress, ChangedRows { len, indices })) = progress.as_mut().zip(changed) {
                let known = self.progress.take().into_iter().flat_map(|it| it.rows).enumerate();
                let sent = indices.into_iter().zip(std::mem::take(&mut progress.rows));
                progress.rows = BTreeMap::from_iter(known.chain(sent)).into_values().take(len).collect();
            }
            self.progress = progress;
        }
        if let Some(plan) = records.plan {
            self.approved_at = plan.approval.as_ref().map(|approval| approval.at);
            (self.state, self.file, self.confirmed) = (plan.state, plan.file, plan.confirmed);
        }
        for suggestion in records.suggestions.into_iter().flatten() {
            match suggestion.state {
                SuggestionState::Pending | SuggestionState::Damaged => {
                    self.suggestions.insert(suggestion.id.clone(), suggestion)
                }
                _ => self.suggestions.remove(&suggestion.id),
            };
        }
    }
}
