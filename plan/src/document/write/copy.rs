//! A hosted agent's working copy. It holds the agent's own suggestions as if they were accepted, so that the
//! agent can go on from what it proposed.

use std::collections::BTreeSet;

use super::{action::Written, amend::wanted_changes, placing::readable, staged::Staged, validate};
use crate::{
    document::state::Document,
    ids::{ActorId, Label},
    limits,
    refusal::{Code, Refusal},
    text::{self, Op, Range, Replacement, merge::Merge},
    values::SuggestionState,
};

const SHOWN_CHARS: usize = 600;

impl Document {
    pub(crate) fn working_copy(&self, agent: &ActorId) -> String {
        let changes: Vec<Replacement> =
            self.proposed_by(agent).into_iter().map(|(_, change)| change).collect();
        text::replaced(self.clean().text(), &changes)
    }

    /// An agent's suggestions that can be accepted, as changes to the clean text.
    fn proposed_by(&self, agent: &ActorId) -> Vec<(Label, Replacement)> {
        let own = self.marks().into_iter().filter(|mark| mark.suggestion.actor.as_ref() == Some(agent));
        own.filter(|mark| !mark.suggestion.is_damaged() && !mark.suggestion.is_outdated)
            .map(|mark| {
                (
                    mark.suggestion.id.clone(),
                    Replacement::new(self.covered_by(&mark), self.half(mark.layout.new)),
                )
            })
            .collect()
    }
}

impl Staged<'_> {
    /// The agent's suggestions that it has changed again give way to new ones, and the others stay.
    pub(super) fn take_copy(
        &mut self,
        base: &str,
        text: &str,
        author: &str,
        amends: bool,
    ) -> Result<Written, Refusal> {
        limits::check_plan(text.len())?;
        limits::check_no_nul(text)?;
        if text.trim().is_empty() {
            return Err(Code::ValidationError.because("it left its copy of the plan empty"));
        }
        let (own, copy) = (self.proposed_by(self.write.by), self.working_copy(self.write.by));
        let mut changes = wanted_changes(base, &copy, &without_rewrapping(base, text));

        // Where each suggestion is in the copy, with the text that it replaces.
        let (mut end, mut end_in_copy) = (0, 0);
        let mut undoing = Vec::new();
        for (id, Replacement { range, text }) in &own {
            let place = Range::sized(end_in_copy + range.from - end, text.chars().count());
            (end, end_in_copy) = (range.to, place.to);
            undoing.push((id, Replacement::new(place, text::slice(self.clean().rope(), *range))));
        }
        let is_changed = |place: Range| {
            let next = changes.get(changes.partition_point(|change| change.range.to < place.from));
            next.is_some_and(|change| change.range.from <= place.to)
        };
        let changed: BTreeSet<Label> =
            undoing.iter().filter(|(_, it)| is_changed(it.range)).map(|(id, _)| Label::clone(id)).collect();
        let changed = self.suggestions().with_linked(&changed);
        changes.extend(undoing.into_iter().filter(|(id, _)| !changed.contains(id)).map(|(_, undo)| undo));
        changes.sort_by_key(|change| change.range);
        let wanted = Op::replacing(copy.chars().count(), &changes).applied_to(&copy);

        self.discard(&changed, SuggestionState::Withdrawn)?;
        self.advance();
        if amends {
            self.take_ticks(&wanted)?;
        }
        let mut written = Written::default();
        let changes = self.without_forbidden(
            readable(self.clean().rope(), self.turning_into(&wanted).changes),
            &mut written,
        );
        self.propose(changes, author, &mut written)?;
        Ok(written)
    }

    /// Halves a list that fails, so that changes which only work together stay together where they can.
    fn without_forbidden(&self, changes: Vec<Replacement>, written: &mut Written) -> Vec<Replacement> {
        let (mut allowed, mut parts) = (Vec::new(), vec![&changes[..]]);
        while let Some(part) = parts.pop() {
            match (self.check_suggestible(part), part) {
                (Ok(()), _) | (_, []) => allowed.extend_from_slice(part),
                (Err(refusal), [change]) => {
                    written.left_out.push(self.describe_left_out(change, refusal.code))
                }
                (Err(_), _) => parts.extend([&part[part.len() / 2..], &part[..part.len() / 2]]),
            }
        }
        allowed
    }

    fn check_suggestible(&self, changes: &[Replacement]) -> Result<(), Refusal> {
        let merge = Merge { changes: changes.into(), ..Merge::default() };
        let placed = self.among_suggestions(&merge, false);
        self.check_locks(&placed)?;
        self.write.section.map_or(Ok(()), |section| self.check_within(section, &placed))?;
        let clean = self.clean().text();
        validate::check_candidate(clean, &text::replaced(clean, changes), |_| false)?;
        Staged::new(self, self.write).propose(merge.changes, "trial", &mut Written::default()).map(drop)
    }

    fn describe_left_out(&self, change: &Replacement, code: Code) -> String {
        let line = self.clean().rope().char_to_line(change.range.from) + 1;
        let why = match code {
            Code::Locked => format!("line {line} is locked"),
            Code::Forbidden => format!("line {line} is outside the section that you named"),
            Code::ValidationError => {
                "it has an open code fence, conflict markers or suggestion markup".into()
            }
            _ => "its text cannot be written as a suggestion".to_owned(),
        };
        let [old, new] = [&text::slice(self.clean().rope(), change.range), &change.text]
            .map(|words| text::excerpt(words.trim(), SHOWN_CHARS));
        let what = match (old.is_empty(), new.is_empty()) {
            (true, _) => format!("added “{new}”"),
            (_, true) => format!("removed “{old}”"),
            _ => format!("changed “{old}” to “{new}”"),
        };
        format!("Left out, since {why}: it would have {what}.")
    }
}

/// Agents wrap paragraphs anew as they edit. That is meant only if they change nothing else.
fn without_rewrapping(base: &str, text: &str) -> String {
    let (hunks, mut kept, mut done) = (text::reworded(base, text), String::new(), 0);
    if hunks.is_empty() {
        return text.into();
    }
    for hunk in hunks {
        kept.extend([&base[done..hunk.old.start], &text[hunk.new]]);
        done = hunk.old.end;
    }
    kept + &base[done..]
}
