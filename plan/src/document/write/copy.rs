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
    pub(super) fn take_copy(&mut self, base: &str, text: &str, author: &str) -> Result<Written, Refusal> {
        limits::check_plan(text.len())?;
        limits::check_no_nul(text)?;
        if text.trim().is_empty() {
            return Err(Code::ValidationError.because("it left its copy of the plan empty"));
        }
        validate::check_candidate(base, text, |_| false)?;
        let (own, copy) = (self.proposed_by(self.write.by), self.working_copy(self.write.by));
        let mut changes = wanted_changes(base, &copy, text);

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
        let mut written = Written::default();
        let changes = self.without_forbidden(
            readable(self.clean().rope(), self.turning_into(&wanted).changes),
            &mut written,
        );
        self.propose(changes, author, &mut written)?;
        Ok(written)
    }

    fn without_forbidden(&self, mut changes: Vec<Replacement>, written: &mut Written) -> Vec<Replacement> {
        let check = |changes: &[Replacement]| {
            let placed =
                self.among_suggestions(&Merge { changes: changes.into(), ..Merge::default() }, false);
            self.check_locks(&placed)?;
            self.write.section.map_or(Ok(()), |section| self.check_within(section, &placed))
        };
        if check(&changes).is_ok() {
            return changes;
        }
        let mut allowed = Vec::new();
        for change in changes.drain(..) {
            let Err(refusal) = check(std::slice::from_ref(&change)) else {
                allowed.push(change);
                continue;
            };
            let why =
                if refusal.code == Code::Locked { "locked" } else { "outside the section that you named" };
            let line = self.clean().rope().char_to_line(change.range.from) + 1;
            let [old, new] = [text::slice(self.clean().rope(), change.range), change.text]
                .map(|words| text::excerpt(words.trim(), SHOWN_CHARS));
            let what = match (old.is_empty(), new.is_empty()) {
                (true, _) => format!("added “{new}”"),
                (_, true) => format!("removed “{old}”"),
                _ => format!("changed “{old}” to “{new}”"),
            };
            written.left_out.push(format!("Left out, since line {line} is {why}: it would have {what}."));
        }
        allowed
    }
}
