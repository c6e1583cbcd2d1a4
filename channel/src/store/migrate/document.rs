//! Old edits, suggestions, locks and runs.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
};

use planseat_plan::{
    Label, RunNumber, Time,
    event::{Cause, DocumentEvent, Edit, NewSuggestion, RunChange},
    text::{Mapping, Range},
    wire::SuggestionState,
};

use super::{
    convert::{Events, added, corrupt},
    old,
    threads::Threads,
};
use crate::store::error::StoreError;

#[derive(Default)]
pub struct Document {
    /// Of the text, in code points.
    len: usize,
    suggested: HashSet<Label>,
    /// Where the copies of each open suggestion's markup are now.
    copies: HashMap<Label, Vec<Range>>,
    locks: Vec<Label>,
    runs: BTreeMap<RunNumber, old::Run>,
}

impl Document {
    pub fn created(&mut self, text: &str, out: &mut Events) {
        self.len = text.chars().count();
        out.push(DocumentEvent::Created(text.into()));
    }

    pub fn edited(
        &mut self,
        edit: &Arc<Edit>,
        entry: &[old::Event],
        out: &mut Events,
    ) -> Result<(), StoreError> {
        if edit.op.base_len() != self.len {
            return Err(corrupt("an edit does not fit the text"));
        }
        self.len = edit.op.target_len();
        for copies in self.copies.values_mut() {
            *copies = Mapping::of(&edit.op).pieces(copies);
        }
        // An accept could go on to move the new words. Undoing their run must not move them back first.
        let accepts = |event: &old::Event| matches!(event, old::Event::Suggestion(it) if it.state == SuggestionState::Accepted);
        out.push(DocumentEvent::Edited(match edit.cause {
            Cause::Wrote(Some(_)) if entry.iter().any(accepts) => {
                Edit { cause: Cause::Wrote(None), ..Edit::clone(edit) }.into()
            }
            _ => edit.clone(),
        }));
        Ok(())
    }

    pub fn suggestion(
        &mut self,
        suggestion: &old::Suggestion,
        threads: &Threads,
        out: &mut Events,
    ) -> Result<(), StoreError> {
        let &old::Suggestion { ref id, ref copies, state, range, old, new, run, .. } = suggestion;
        if [range].iter().chain(&old).chain(&new).chain(copies).any(|range| range.to > self.len) {
            return Err(corrupt("a suggestion lies outside the text"));
        }
        if self.suggested.insert(id.clone()) || state == SuggestionState::Pending {
            out.push(DocumentEvent::Suggested(Box::new(NewSuggestion {
                id: id.clone(),
                author: suggestion.author.clone(),
                actor: suggestion.actor.clone(),
                range,
                old,
                new,
                proposed: suggestion.proposed.clone(),
                request: threads.optional_number(suggestion.request)?,
                run,
            })));
        }
        // A copy of a settled one's markup came as a damaged record whose only pieces were that copy's.
        let pieces = added(&self.copies.remove(id).unwrap_or_default(), copies).to_vec();
        match state {
            SuggestionState::Pending => {}
            SuggestionState::Damaged if pieces.is_empty() => out.push(DocumentEvent::Damaged(id.clone())),
            SuggestionState::Damaged => out.push(DocumentEvent::Copied { id: id.clone(), pieces }),
            verdict => out.push(DocumentEvent::Settled(id.clone(), verdict)),
        }
        if state == SuggestionState::Damaged && !copies.is_empty() {
            self.copies.insert(id.clone(), copies.clone());
        }
        Ok(())
    }

    /// A new lock may have the id of one whose text was deleted, so it is told by its time.
    pub fn locks(&mut self, locks: &[old::Lock], now: Time, out: &mut Events) {
        let before = std::mem::replace(&mut self.locks, locks.iter().map(|lock| lock.id.clone()).collect());
        out.extend(before.into_iter().filter(|id| !self.locks.contains(id)).map(DocumentEvent::Unlocked));
        for old::Lock { id, range, by, .. } in locks.iter().filter(|lock| lock.at == now) {
            out.push(DocumentEvent::Locked { id: id.clone(), by: by.clone(), range: *range });
        }
    }

    pub fn run(&mut self, run: &old::Run, threads: &Threads, out: &mut Events) -> Result<(), StoreError> {
        let before = match self.runs.insert(run.number, run.clone()) {
            Some(before) => before,
            None => {
                out.push(DocumentEvent::RunOpened {
                    label: run.run.clone(),
                    actor: run.actor.clone(),
                    request: threads.optional_number(run.request)?,
                    state: run.state,
                });
                old::Run { steps: Vec::new(), ..run.clone() }
            }
        };
        let words_added = run.words_added.saturating_sub(before.words_added);
        let words_removed = run.words_removed.saturating_sub(before.words_removed);
        let removed_sections = added(&before.removed_sections, &run.removed_sections).to_vec();
        let wrote =
            words_added + words_removed + removed_sections.len() > 0 || (before.reviewed && !run.reviewed);
        let changes = [
            (run.state != before.state).then_some(RunChange::State(run.state)),
            (run.steps != before.steps).then(|| RunChange::Steps(run.steps.clone())),
            wrote.then_some(RunChange::Wrote { words_added, words_removed, removed_sections }),
            (run.reviewed && !before.reviewed).then_some(RunChange::Reviewed),
            (run.undone && !before.undone).then_some(RunChange::Undone),
        ];
        out.extend(changes.into_iter().flatten().map(|change| DocumentEvent::Run(run.number, change)));
        Ok(())
    }
}
