//! Undo and redo. Each merges the way from one earlier text to another into the head.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet, HashMap},
};

use ropey::Rope;

use super::staged::Staged;
use crate::{
    document::{Run, markup, state::Document},
    error::CommandError,
    event::{Cause, DocumentEvent, RunChange},
    ids::{Label, Revision, RunNumber},
    refusal::Code,
    text::{self, Range, merge::merge},
    values::SuggestionState,
};

/// The bytes that one undo may merge, over all its steps.
const BUDGET: usize = 64 << 20;
const MOST_KEPT: usize = 20;
const KEPT_CHARS: usize = 200;

/// A change to take back, by the revisions of the texts around it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    Between {
        after: Revision,
        before: Revision,
    },
    /// The run's suggestions that were accepted just after this revision.
    Accepted(Revision),
}

impl Step {
    fn revisions(self) -> [Revision; 2] {
        match self {
            Self::Between { after, before } => [after, before],
            Self::Accepted(before) => [before.next(), before],
        }
    }
}

impl Document {
    /// The run, with every run that builds on its text, or on theirs.
    pub(crate) fn with_dependants(&self, run: RunNumber) -> BTreeSet<RunNumber> {
        let (mut runs, marks) = (BTreeSet::from([run]), self.marks());
        loop {
            let written: Vec<Range> = self.provenance().footprints(&runs).into_values().flatten().collect();
            let covers = |covered: &Range| written.iter().any(|range| range.shared_len(*covered) > 0);
            let covering = marks.iter().filter(|mark| mark.layout.old.iter().any(covers));
            let count = runs.len();
            runs.extend(self.provenance().dependants(&runs));
            runs.extend(covering.filter_map(|mark| mark.suggestion.run));
            if runs.len() == count {
                return runs;
            }
        }
    }

    /// Newest first.
    fn steps_of(&self, run: &Run) -> Vec<Step> {
        let before = |revision: Revision| Revision(revision.0 - 1);
        let accepted = self.suggestions().accepted_of(run.number).filter_map(|it| it.settled_at);
        let accepted = accepted.filter(|at| Some(*at) > run.undone_at).map(|at| Step::Accepted(before(at)));
        let written =
            run.edits.iter().map(|[first, last]| Step::Between { after: *last, before: before(*first) });
        let mut steps: Vec<Step> = accepted.chain(written).collect();
        steps.sort_by_key(|step| std::cmp::Reverse(step.revisions()));
        steps.dedup();
        steps
    }

    /// The clean text with these steps taken back, and what had to stay because it was rewritten since.
    fn reverted(&self, run: &Run, steps: &[Step]) -> Result<(Cow<'_, str>, Vec<String>), CommandError> {
        if steps.len() * self.text().len_bytes() > BUDGET {
            let message = format!("run {} has too many steps to undo in a plan this large", run.label);
            return Err(Code::Conflict.because(message).hint("Restore an earlier version.").into());
        }
        let texts = self.texts_at(steps.iter().flat_map(|step| step.revisions()).collect())?;
        let head = self.clean().text();
        let clean = |revision| match revision == self.revision() {
            true => Ok(Cow::from(head)),
            false => self.clean_at(revision, &texts[&revision]).map(Cow::from),
        };
        let (mut text, mut kept) = (Cow::from(head), Vec::new());
        for step in steps {
            let [after, before] = match *step {
                Step::Between { after, before } => [clean(after)?, clean(before)?],
                Step::Accepted(before) => {
                    let marked = self.undamaged(before, &texts[&before])?;
                    self.around_acceptance(run, before.next(), &marked).map(Cow::from)
                }
            };
            if after == text {
                text = before;
                continue;
            }
            let merge = merge(&after, &text, &before);
            for Range { from, to } in merge.conflicts.iter().take(MOST_KEPT).map(|conflict| conflict.current)
            {
                let contested: String = text.chars().take(to).skip(from).take(2 * KEPT_CHARS).collect();
                kept.push(text::excerpt(contested.trim(), KEPT_CHARS));
            }
            text = text::replaced(&text, &merge.changes).into();
        }
        let mut seen = BTreeSet::new();
        kept.retain(|text| seen.len() < MOST_KEPT && seen.insert(text.clone()));
        Ok((text, kept))
    }

    /// The clean texts with and without what the run proposed. What the person had typed in either half
    /// is in neither, and so counts as written since.
    fn around_acceptance(&self, run: &Run, accepted_at: Revision, marked: &str) -> [String; 2] {
        let accepted =
            self.suggestions().accepted_of(run.number).filter(|it| it.settled_at == Some(accepted_at));
        let halves: HashMap<String, [&str; 2]> =
            accepted.map(|it| (it.id.to_string(), [it.proposal.as_str(), it.original.as_str()])).collect();
        [0, 1].map(|side| {
            markup::replace_marks(marked, |mark| match halves.get(mark.id) {
                Some(halves) => Some(halves[side]),
                None => self.suggestions().knows(mark.id).then(|| mark.old_in(marked)),
            })
            .into()
        })
    }

    /// In one pass over the log.
    fn texts_at(&self, revisions: BTreeSet<Revision>) -> Result<BTreeMap<Revision, Rope>, CommandError> {
        let (Some(&first), Some(last)) = (revisions.first(), revisions.last()) else {
            return Ok(BTreeMap::new());
        };
        let (edits, mut text) = (self.edits((first.0 + 1..=last.0).map(Revision))?, self.text_at(first)?);
        let mut texts = BTreeMap::from([(first, text.clone())]);
        for edit in edits {
            edit.op.apply(&mut text);
            if revisions.contains(&edit.revision) {
                texts.insert(edit.revision, text.clone());
            }
        }
        Ok(texts)
    }
}

impl Staged<'_> {
    pub(super) fn undo(&mut self, runs: &BTreeSet<RunNumber>) -> Result<(), CommandError> {
        for number in runs.iter().rev() {
            self.advance();
            let Some(run) = self.runs().get(*number).cloned() else { continue };
            let marks = self.marks().into_iter().filter(|mark| mark.suggestion.run == Some(run.number));
            let pending: BTreeSet<Label> = marks.map(|mark| mark.suggestion.id.clone()).collect();
            let (text, kept) = self.reverted(&run, &self.steps_of(&run))?;
            let wanted = self.turning_into(&text);
            self.discard(&pending, SuggestionState::Rejected)?;
            self.advance();
            let mut displaced: Vec<Label> =
                self.marks().iter().map(|mark| mark.suggestion.id.clone()).collect();
            let changes = self.overriding(&wanted)?;
            displaced.retain(|id| self.mark(id).is_err());
            let displaced = (!displaced.is_empty()).then_some(RunChange::Displaced(displaced));
            let reverted = RunChange::Reverted { changes: changes.replacements.len() + pending.len(), kept };
            // The edit is made even if it changes nothing: it marks where a redo starts from.
            self.edit(self.write.by, &changes, Cause::Undid(vec![run.number]))?;
            let told = displaced.into_iter().chain([reverted, RunChange::Undone]);
            self.emit(told.map(|change| DocumentEvent::Run(run.number, change)));
        }
        Ok(())
    }

    pub(super) fn redo(&mut self, number: RunNumber) -> Result<(), CommandError> {
        let Some(run) = self.runs().get(number).cloned() else { return Ok(()) };
        let undo = run.undone_at.map(|after| Step::Between { after, before: Revision(after.0 - 1) });
        let (text, kept) = self.reverted(&run, undo.as_slice())?;
        if text == self.clean().text() && !kept.is_empty() {
            let message = format!("what run {} changed has been rewritten since it was undone", run.label);
            return Err(Code::Conflict.because(message).with("kept", kept).into());
        }
        let changes = self.overriding(&self.turning_into(&text))?;
        if !changes.replacements.is_empty() {
            self.edit(&run.actor, &changes, Cause::Wrote(Some(number)))?;
        }
        let closed: BTreeSet<Label> = self.suggestions().undone_of(number).map(|it| it.id.clone()).collect();
        let is_outdated = |id: &Label| self.suggestions().is_closed_as_outdated(id);
        let displaced: BTreeSet<Label> = run.displaced.into_iter().filter(is_outdated).collect();
        let mut reopened = 0;
        for ids in [displaced, closed] {
            match self.reopen(&ids) {
                Ok(()) => reopened += ids.len(),
                Err(CommandError::Refused(_)) => {}
                Err(other) => return Err(other),
            }
        }
        let reverted = RunChange::Reverted { changes: changes.replacements.len() + reopened, kept };
        self.emit([reverted, RunChange::Redone].map(|change| DocumentEvent::Run(number, change)));
        Ok(())
    }
}
