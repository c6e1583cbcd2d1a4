//! Works out what a proposal changes at the head.

use super::{action::Proposal, changes::Changes, placing::readable};
use crate::{
    document::{locks::whole_lines, markup, state::Document},
    error::CommandError,
    ids::Revision,
    limits,
    refusal::{Code, Refusal},
    text::{
        self, Op, Range, Replacement, diff,
        merge::{Merge, Neighbours, merge},
    },
    values::{QuotedEdit, Seen},
};

/// Quoted edits further apart than this are not compared for blocks that they move.
const FURTHEST_MOVE: usize = 256 << 10;

impl Document {
    /// `suggests` says that the changes will land as suggestions.
    pub(super) fn resolve(&self, proposal: &Proposal<'_>, suggests: bool) -> Result<Changes, CommandError> {
        if let Proposal::Range { base, rebase: false, .. } | Proposal::Document { base, rebase: false, .. } =
            proposal
        {
            self.check_current(*base)?;
        }
        let joined = |changes: Changes| match suggests {
            true => readable(self.text(), changes.replacements).into(),
            false => changes,
        };
        let mut changes = match *proposal {
            Proposal::Range { base, range, text, .. } => {
                joined(self.at_range(base, Replacement::new(range, text), suggests)?)
            }
            Proposal::Document { base, text, .. } => {
                limits::check_plan(text.len())?;
                joined(self.merge_marked(base, [&String::from(self.text_at(base)?), text], suggests)?)
            }
            Proposal::Candidate { base, text } => {
                limits::check_plan(text.len())?;
                joined(self.merge_candidate(base, text, suggests)?)
            }
            Proposal::Quotes(edits) => self.at_quotes(edits, suggests)?,
            Proposal::Selection { range, seen, text } => {
                self.at_selection(Replacement::new(range, text), seen, suggests)?
            }
            Proposal::Capture { base, text } => self.merge_clean(base, text, false)?,
            Proposal::Restore(text) => self.among_suggestions(&self.turning_into(text), true),
        };
        if changes.moves.is_empty() {
            let stands = |change: &Replacement| {
                self.text().slice(change.range.from..change.range.to) == change.text.as_str()
            };
            changes.replacements.retain(|change| !stands(change));
        }
        self.check_apart(&changes.replacements)?;
        Ok(changes)
    }

    /// What makes the clean text this one.
    pub(super) fn turning_into(&self, text: &str) -> Merge {
        merge(self.clean().text(), self.clean().text(), text)
    }

    fn check_apart(&self, changes: &[Replacement]) -> Result<(), Refusal> {
        let Some(pair) = changes.windows(2).find(|pair| pair[1].range.from < pair[0].range.to) else {
            return Ok(());
        };
        let shared = text::excerpt(&self.slice(pair[0].range), 80);
        Err(Code::InvalidInput
            .because(format!("two edits overlap at {shared:?}"))
            .hint("Join them into one edit."))
    }

    fn at_range(&self, base: Revision, change: Replacement, suggests: bool) -> Result<Changes, CommandError> {
        limits::check_plan(change.text.len())?;
        let since = self.since(base)?;
        let located = since.locate(change.range)?;
        if change.range.is_empty() && change.text.is_empty() {
            return Err(Code::InvalidInput.because("the range and the text are both empty").into());
        }
        let direct = Changes::from(vec![Replacement::new(located, &change.text)]);
        self.check_clear_of_suggestions(&direct)?;
        // With a character more on each side, to see what was typed at its edges.
        let (then, Range { from, to }) = (since.rewind(self.text()), change.range);
        let around = Range::new(from.saturating_sub(1), since.base_len.min(to + 1));
        let is_untouched = self.clean_slice(since.locate(around)?) == text::slice(&then, around)
            || self.slice(since.locate(around)?) == text::slice(&then, around);
        let still_suits = || {
            let [was, now] = [(&then, change.range), (self.text(), located)].map(|(text, range)| {
                let far = range.widened(Neighbours::REACH);
                let sides = [
                    Range::new(far.from, range.from),
                    range,
                    Range::new(range.to, far.to.min(text.len_chars())),
                ];
                let [before, own, after] = sides.map(|it| text::slice(text, it));
                Neighbours::of(&before, &own, &after)
            });
            was.suit(&now, &self.slice(located), &change.text)
        };
        let changes = if is_untouched && still_suits() && located.len() == change.range.len() {
            direct
        } else {
            let then = String::from(then);
            let text = Op::replacing(since.base_len, [&change]).applied_to(&then);
            self.merge_marked(base, [&then, &text], suggests)?
        };
        let fenced = |position: usize| {
            self.clean().outline().fences.iter().any(|fence| {
                let range = self.clean().to_marked(fence.range);
                range.overlaps(Range::at(position)) || (!fence.closed && position == range.to)
            })
        };
        match changes.replacements.iter().find(|change| fenced(change.range.from) || fenced(change.range.to))
        {
            Some(change) => Err(Code::InCodeFence
                .because(format!("range {} is in a fenced code block", change.range))
                .into()),
            None => Ok(changes),
        }
    }

    fn at_quotes(&self, edits: &[QuotedEdit], suggests: bool) -> Result<Changes, Refusal> {
        let mut changes = Vec::new();
        for (edit, (place, change)) in edits.iter().zip(self.find_quotes(edits)?) {
            changes
                .extend(self.after_paragraph(place, &edit.quote, &edit.text).unwrap_or_else(|| vec![change]));
        }
        changes.retain(|change| !change.range.is_empty() || !change.text.is_empty());
        changes.sort_by_key(|change| change.range);
        self.check_apart(&changes)?;
        Ok(self.narrow(changes, suggests))
    }

    fn at_selection(
        &self,
        change: Replacement,
        seen: Option<&Seen>,
        suggests: bool,
    ) -> Result<Changes, Refusal> {
        self.check_clear_of_suggestions(&vec![change.clone()].into())?;
        let (place, old) = (change.range, self.slice(change.range));
        let hint = "Write against the text as it now stands, addressing it with `edits`.";
        let (digest, neighbours) = match seen {
            Some(Seen::InPlace { digest, neighbours }) => (Some(digest), Some(neighbours)),
            Some(Seen::Digest(digest)) => (Some(digest), None),
            None => (None, None),
        };
        if digest != Some(&text::digest(&old)) {
            return Err(self.conflict(place).hint(hint));
        }
        let is_beside_edit =
            neighbours.is_some_and(|it| !it.suit(&self.neighbours(place), &old, &change.text));
        let changes = self.after_paragraph(place, &old, &change.text).unwrap_or_else(|| vec![change]);
        // New blocks that go further down do not mind what is beside the selection.
        if is_beside_edit && changes.first().is_some_and(|first| place.contains(first.range)) {
            return Err(self.conflict(whole_lines(self.text(), place)).hint(hint));
        }
        Ok(self.narrow(changes, suggests))
    }

    /// A direct write touches only the words that change, and moves the blocks that move. A suggestion
    /// stays in one piece, unless that piece would cover a delimiter.
    fn narrow(&self, changes: Vec<Replacement>, suggests: bool) -> Changes {
        if !suggests && let Some(moving) = self.moving(&changes) {
            return moving;
        }
        let narrow = |change: Replacement| {
            let old = self.slice(change.range);
            if suggests && markup::delimiter_in(&old).is_none() {
                return vec![change];
            }
            let mut words = diff::replacements(&old, &change.text);
            words.iter_mut().for_each(|word| word.range = word.range.offset_by(change.range.from));
            words
        };
        let mut changes: Vec<Replacement> = changes.into_iter().flat_map(narrow).collect();
        self.slide_to_line_starts(&mut changes);
        if suggests { changes } else { self.past_line_ends(changes) }.into()
    }

    /// The changes as a comparison of blocks states them, if that finds any moved.
    fn moving(&self, changes: &[Replacement]) -> Option<Changes> {
        let span = Range::new(changes.first()?.range.from, changes.last()?.range.to);
        let spans_lines = self.text().char_to_line(span.from) != self.text().char_to_line(span.to);
        let replaces =
            changes.iter().any(|it| !it.range.is_empty()) && changes.iter().any(|it| !it.text.is_empty());
        let is_clear = || self.marks_in_the_way(&changes.to_vec().into()).is_empty();
        if !spans_lines || !replaces || span.len() > FURTHEST_MOVE || !is_clear() {
            return None;
        }
        let clean = self.clean();
        let mut window = whole_lines(clean.rope(), clean.to_clean(span));
        window.to = clean.rope().len_chars().min(window.to + 1);
        let in_window = |change: &Replacement| {
            let range = clean.to_clean(change.range);
            Replacement::new(Range::sized(range.from - window.from, range.len()), &change.text)
        };
        let old = text::slice(clean.rope(), window);
        let new =
            Op::replacing(window.len(), &changes.iter().map(in_window).collect::<Vec<_>>()).applied_to(&old);
        let mut merge = merge(&old, &old, &new);
        let moved = merge.moves.iter_mut().flat_map(|it| [&mut it.from, &mut it.to]);
        moved
            .chain(merge.changes.iter_mut().map(|it| &mut it.range))
            .for_each(|it| *it = it.offset_by(window.from));
        let changes = (!merge.moves.is_empty()).then(|| self.among_suggestions(&merge, true));
        changes
            .filter(|changes| self.marks_in_the_way(changes).is_empty() && self.check_locks(changes).is_ok())
    }
}
