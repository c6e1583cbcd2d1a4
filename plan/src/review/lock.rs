//! Locks: lines that no agent may change.

use std::collections::BTreeSet;

use ropey::Rope;

use super::prose::name_lines;
use crate::{
    Code, Event, Halt, Label, Plan, Refusal, Revision,
    command::Transaction,
    limits,
    text::{self, Edges, Mapping, Range, Replacement},
    wire::LockRecord,
};

const MARKER: (&str, &str) = ("[[planseat:keep ", "]]");

pub fn keep_marker(id: &Label) -> String {
    format!("{}{id}{}", MARKER.0, MARKER.1)
}

fn kept_by(line: &str) -> Option<&str> {
    Some(line.trim().strip_prefix(MARKER.0)?.strip_suffix(MARKER.1)?.trim())
}

pub fn has_keep_marker(text: &str) -> bool {
    text.lines().any(|line| kept_by(line).is_some())
}

/// The lines that a range touches, without the last one's line break.
pub fn whole_lines(text: &Rope, range: Range) -> Range {
    let after = text.line_to_char(text.char_to_line(range.to) + 1);
    let ends_line = after > range.to && text.char(after - 1) == '\n';
    Range::new(text.line_to_char(text.char_to_line(range.from)), after - usize::from(ends_line))
}

impl Plan {
    /// A lock whose text the person has deleted holds nothing.
    pub(crate) fn live_locks(&self) -> impl Iterator<Item = &LockRecord> {
        self.locks.iter().filter(|lock| !lock.range.is_empty())
    }

    /// Each lock with its lines in the text without suggestions, and that text.
    pub(crate) fn clean_locks(&self) -> (Vec<(&LockRecord, Range)>, Rope) {
        if self.locks.is_empty() {
            return Default::default();
        }
        let (clean, op) = self.settled_text(false);
        let (clean, mapping) = (Rope::from(clean), Mapping::of(&op));
        let mut locks: Vec<_> = self
            .live_locks()
            .map(|lock| (lock, whole_lines(&clean, mapping.range(lock.range, Edges::Closed))))
            .collect();
        locks.sort_by_key(|(_, lines)| *lines);
        (locks, clean)
    }

    /// The changes must be in order.
    pub(crate) fn check_locks(&self, changes: &[Replacement]) -> Result<(), Refusal> {
        let breaks_line = |character: Option<char>| character.is_none_or(|character| character == '\n');
        for lock in self.live_locks() {
            // Blank lines at its ends are shared with whatever is written next to it.
            let mut lines = whole_lines(&self.text, lock.range);
            lines.to -= self
                .text
                .slice(lines.from..lines.to)
                .chars_at(lines.len())
                .reversed()
                .take_while(|c| *c == '\n')
                .count();
            lines.from += self.text.slice(lines.from..lines.to).chars().take_while(|c| *c == '\n').count();
            let alters = |Replacement { range, text }: &Replacement| {
                let before =
                    || text.chars().next_back().or_else(|| self.text.get_char(range.from.checked_sub(1)?));
                let after = || text.chars().next().or_else(|| self.text.get_char(range.to));
                range.overlaps(lines)
                    || (range.to == lines.from && !breaks_line(before()))
                    || (range.from == lines.to && !breaks_line(after()))
            };
            let near = &changes[changes.partition_point(|change| change.range.to < lines.from)..];
            if near.iter().take_while(|change| change.range.from <= lines.to).any(alters) {
                let lines_named =
                    name_lines([lines.from, lines.to].map(|position| self.text.char_to_line(position) + 1));
                let message = format!("the write changes {lines_named}, which lock {} holds", lock.id);
                return Err(Code::Locked
                    .because(message)
                    .with("lock", &lock.id)
                    .with("text", text::excerpt(&self.slice(lines), 4_000)));
            }
        }
        Ok(())
    }

    /// Puts each lock's lines in place of its keep marker. Every lock needs exactly one.
    pub(super) fn splice_locks(&self, document: &str) -> Result<String, Refusal> {
        let (locks, clean) = self.clean_locks();
        let names = || locks.iter().map(|(lock, _)| &lock.id).collect::<Vec<_>>();
        let mut used = BTreeSet::new();
        let mut spliced = String::with_capacity(document.len());
        for (index, line) in document.split_inclusive('\n').enumerate() {
            let Some(name) = kept_by(line) else {
                spliced.push_str(line);
                continue;
            };
            let at_fault = |fault: &str| {
                format!("line {}: the keep marker for {} {fault}", index + 1, text::excerpt(name, 64))
            };
            let Some((_, lines)) = locks.iter().find(|(lock, _)| lock.id.as_text() == name) else {
                return Err(Code::NotFound
                    .because(at_fault("names no lock"))
                    .hint("Use the markers that `planseat revise` lists.")
                    .with("locks", names()));
            };
            if !used.insert(name) {
                return Err(Code::Locked
                    .because(at_fault("is repeated"))
                    .hint("Keep one marker for each lock."));
            }
            spliced.push_str(&text::slice(&clean, *lines));
            spliced.extend(line.ends_with('\n').then_some('\n'));
            limits::check_plan(spliced.len())?;
        }
        // A lock inside another is kept by the outer one's marker.
        let is_kept = |lines: Range| {
            locks
                .iter()
                .any(|(other, outer)| outer.contains(lines) && used.contains(other.id.as_text().as_ref()))
        };
        match locks.iter().find(|(_, lines)| !is_kept(*lines)) {
            Some((lock, _)) => Err(Code::Locked
                .because(format!("the keep marker for lock {} is missing", lock.id))
                .hint(format!("Put a line that holds only {} in place of its lines.", keep_marker(&lock.id)))
                .with("lock", &lock.id)),
            None => Ok(spliced),
        }
    }
}

impl Transaction<'_> {
    pub fn lock(&mut self, id: Label, range: Range, revision: Revision) -> Result<(), Halt> {
        let mut range = self.since(revision)?.locate(range)?;
        // A selection that ends with a line break does not reach into the next line.
        range.to -= usize::from(!range.is_empty() && self.text.char(range.to - 1) == '\n');
        let range = whole_lines(&self.text, range);
        if range.is_empty() {
            return Err(Code::BadRange
                .because("there is no text on that line to lock")
                .hint("Select some text.")
                .into());
        }
        if self.live_locks().any(|lock| lock.id == id) {
            return Err(Code::DuplicateId.because(format!("there is already a lock {id}")).into());
        }
        let mut locks: Vec<LockRecord> = self.live_locks().cloned().collect();
        locks.push(LockRecord { id, range, by: self.me().clone(), at: self.now() });
        limits::check_list("locks", &locks)?;
        self.emit(Event::Locks(locks));
        Ok(())
    }

    pub fn unlock(&mut self, id: &Label) -> Result<(), Refusal> {
        if !self.locks.iter().any(|lock| lock.id == *id) {
            return Err(Code::NotFound.because(format!("there is no lock {id}")));
        }
        self.emit(Event::Locks(self.live_locks().filter(|lock| lock.id != *id).cloned().collect()));
        Ok(())
    }
}
