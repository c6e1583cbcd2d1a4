//! Merges a whole text, written against an earlier one, into the head.

use ropey::Rope;

use super::{changes::Changes, validate};
use crate::{
    document::{locks::whole_lines, markup, numbers, state::Document},
    error::CommandError,
    ids::Revision,
    refusal::{Code, Refusal},
    text::{
        self, Bytes, Op, Range,
        diff::{self, Hunk},
        merge::{Conflict, Merge, merge},
    },
};

/// How much of the contested text a conflict shows.
const SHOWN_CHARS: usize = 4_000;

impl Document {
    /// Both texts are clean. `suggests` says that the changes become suggestions, which move nothing.
    pub(super) fn merge_clean(&self, base: &str, text: &str, suggests: bool) -> Result<Changes, Refusal> {
        let head = self.clean().text();
        let merge = merge(base, head, text);
        if let Some(conflict) = merge.conflicts.first() {
            return Err(self.contested(base, conflict));
        }
        let changes = self.among_suggestions(&merge, !suggests);
        if merge.moves.is_empty() {
            return Ok(self.past_line_ends(changes.replacements).into());
        } else if self.check_locks(&changes).is_ok() {
            return Ok(changes);
        }
        // Of two blocks that change places, either can be the one that stays.
        let merged = Op::replacing(self.clean().rope().len_chars(), &merge.changes).applied_to(head);
        let changes = diff::replacements_in(head, &merged, &self.unpinned(head, &merged, false));
        Ok(self.among_suggestions(&Merge { changes, ..Merge::default() }, false))
    }

    /// Shows what the person changed: the contested text, or else their nearest edit, which made it unsure.
    fn contested(&self, base: &str, conflict: &Conflict) -> Refusal {
        let (clean, old) = (self.clean(), Rope::from_str(base));
        let (mut was, mut now) = (conflict.base, conflict.current);
        let stands = text::slice(clean.rope(), now);
        if (was.is_empty() || !stands.trim().is_empty()) && text::slice(&old, was).contains(stands.trim()) {
            let edits = Op::replacing(old.len_chars(), &diff::replacements(base, clean.text()));
            let splices = edits.splices();
            let distance = |old: Range| old.from.saturating_sub(was.to) + was.from.saturating_sub(old.to);
            // A deletion from the contested text shows by itself.
            if let Some(edit) = splices.iter().min_by_key(|edit| distance(edit.old))
                && (was.len() == now.len() || !now.contains(edit.new))
            {
                (was, now) = (whole_lines(&old, edit.old), whole_lines(clean.rope(), edit.new));
            }
        }
        let was = text::slice(&old, was);
        let line = text::slice(&old, whole_lines(&old, Range::at(conflict.base.from)));
        let count = |text: &str| text.lines().filter(|it| *it == line).count();
        let has_moved = !line.trim().is_empty() && count(clean.text()) >= count(base);
        conflict_in(clean.rope(), now, has_moved)
            .with("range", clean.to_marked(now))
            .with("revision", self.revision())
            .with("was", text::excerpt(&was, SHOWN_CHARS))
    }

    /// Both texts hold the suggestions that were open at the revision, whose text `base` is.
    pub(super) fn merge_marked(
        &self,
        revision: Revision,
        [base, text]: [&str; 2],
        suggests: bool,
    ) -> Result<Changes, CommandError> {
        let is_known = |id: &str| self.suggestions().knows(id);
        validate::check_marks_kept(base, text, is_known)?;
        let whole = validate::without_damage(base, text, &self.damaged_at(revision)?)?;
        let [old, new] = whole.each_ref().map(|text| self.without_marks(text));
        let changes = self.merge_clean(&old, &new, suggests)?;
        if self.marks_in_the_way(&changes).is_empty() || base != self.marked() {
            return Ok(changes);
        }
        Ok(diff::replacements_in(base, text, &self.unpinned(base, text, true)).into())
    }

    pub(super) fn merge_candidate(
        &self,
        revision: Revision,
        text: &str,
        suggests: bool,
    ) -> Result<Changes, CommandError> {
        let base = String::from(self.text_at(revision)?);
        validate::check_candidate(&base, text, |id| self.suggestions().knows(id))?;
        self.merge_marked(revision, [&base, text], suggests).map_err(|error| match error {
            CommandError::Refused(refusal) if refusal.code == Code::Conflict => {
                Refusal { details: refusal.details, ..Code::SourceMoved.because(refusal.message) }.into()
            }
            other => other,
        })
    }

    pub(super) fn conflict(&self, range: Range) -> Refusal {
        conflict_in(self.text(), range, false).with("range", range).with("revision", self.revision())
    }

    /// Pairs up the stretches between suggestions and locks, so that no diff can cut through one
    /// that the document has kept. `marked` says whether the texts hold suggestions.
    fn unpinned(&self, base: &str, document: &str, marked: bool) -> Vec<Hunk> {
        let marks = markup::scan(base).into_iter().filter(|mark| marked && self.suggestions().knows(mark.id));
        let mut pins: Vec<Bytes> = marks.map(|mark| mark.whole).collect();
        for (_, lines) in self.clean_locks() {
            let locked = format!("\n{}\n", text::slice(self.clean().rope(), lines).trim_matches('\n'));
            for piece in numbers::between_numbers(&locked).filter(|piece| !piece.trim().is_empty()) {
                let only = |text: &str| text.find(piece).filter(|start| text.rfind(piece) == Some(*start));
                let pin = |start| start + usize::from(piece.starts_with('\n'))..start + piece.len();
                pins.extend(only(document).and(only(base)).map(pin));
            }
        }
        pins.sort_by_key(|bytes| bytes.start);

        let mut parts = Vec::new();
        let (mut old, mut new) = (0, 0);
        for Bytes { start, end } in pins {
            if start >= old
                && let Some(found) =
                    memchr::memmem::find(&document.as_bytes()[new..], &base.as_bytes()[start..end])
            {
                parts.push(Hunk { old: old..start, new: new..new + found });
                (old, new) = (end, new + found + end - start);
            }
        }
        parts.push(Hunk { old: old..base.len(), new: new..document.len() });
        parts
    }
}

pub(super) fn conflict_in(head: &Rope, range: Range, has_moved: bool) -> Refusal {
    let (now, line) = (text::excerpt(&text::slice(head, range), SHOWN_CHARS), head.char_to_line(range.from));
    let lines = Range::new(head.line_to_char(line), head.line_to_char(head.char_to_line(range.to) + 1));
    let fate = match now.is_empty() {
        true if has_moved => "it has been moved".into(),
        true => "it has been deleted".into(),
        false => format!("it now reads {:?}", text::excerpt(&now, 200)),
    };
    Code::Conflict
        .because(format!("someone has changed the text being replaced, on line {}: {fate}", line + 1))
        .with("text", now)
        .with("around", text::excerpt(&text::slice(head, lines), SHOWN_CHARS))
}
