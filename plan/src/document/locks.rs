//! Locks: lines that no agent may change.

use std::collections::BTreeSet;

use ropey::{Rope, RopeSlice};
use serde::{Deserialize, Serialize};

use super::numbers;
use crate::{
    ids::{ActorId, Label, Time},
    limits,
    refusal::{Code, Refusal},
    text::{self, Mapping, Range, Replacement},
};

/// Text that is typed further than this after a lock is not at the end of its section.
const FURTHEST_GROWTH: usize = 2_000;
const MARKER: (&str, &str) = ("[[planseat:keep ", "]]");

/// It covers the whole lines that its anchor touches.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lock {
    pub id: Label,
    pub by: ActorId,
    pub at: Time,
}

pub fn keep_marker(id: &Label) -> String {
    format!("{}{id}{}", MARKER.0, MARKER.1)
}

fn kept_by(line: &str) -> Option<&str> {
    Some(line.trim().strip_prefix(MARKER.0)?.strip_suffix(MARKER.1)?.trim())
}

pub fn has_keep_marker(text: &str) -> bool {
    text.lines().any(|line| kept_by(line).is_some())
}

pub fn name_lines([first, last]: [usize; 2]) -> String {
    if first == last { format!("line {first}") } else { format!("lines {first}-{last}") }
}

/// The lines that a range touches, without the last one's line break.
pub fn whole_lines(text: &Rope, range: Range) -> Range {
    let after = text.line_to_char(text.char_to_line(range.to) + 1);
    let ends_line = after > range.to && text.char(after - 1) == '\n';
    Range::new(text.line_to_char(text.char_to_line(range.from)), after - usize::from(ends_line))
}

/// The lines that a lock holds. Blank ones at its ends are shared with whatever is written next to it.
pub fn locked_lines(text: &Rope, anchor: Range) -> Range {
    let mut lines = whole_lines(text, anchor);
    lines.to -= text.chars_at(lines.to).reversed().take(lines.len()).take_while(|c| *c == '\n').count();
    lines.from += text.chars_at(lines.from).take(lines.len()).take_while(|c| *c == '\n').count();
    lines
}

fn heading_level(line: RopeSlice<'_>) -> Option<usize> {
    let level = line.chars().take_while(|c| *c == '#').count();
    ((1..=6).contains(&level) && line.get_char(level).is_none_or(char::is_whitespace)).then_some(level)
}

/// A lock on a whole section takes in the lines that the person adds at the section's end.
pub fn grown_section(text: &Rope, anchor: Range, typed: &Mapping<'_>) -> Option<Range> {
    let next = typed.splices().partition_point(|splice| splice.new.to <= anchor.to);
    let new = typed.splices().get(next).map(|splice| splice.new).filter(|new| !new.is_empty())?;
    if anchor.is_empty() || new.from > anchor.to + FURTHEST_GROWTH {
        return None;
    }
    let lines = locked_lines(text, anchor);
    let level = heading_level(text.line(text.char_to_line(lines.from)))?;
    let (mut start, mut end) = (text.line_to_char(text.char_to_line(lines.to) + 1), None);
    for line in text.lines_at(text.char_to_line(lines.to) + 1) {
        if heading_level(line).is_some_and(|next| next <= level) {
            break;
        }
        // The first `#` of a subsection's heading reads as the end of the section.
        for (position, character) in (start..).zip(line.chars()).filter(|(_, c)| !c.is_whitespace()) {
            if character != '#' && !new.contains(Range::sized(position, 1)) {
                return None;
            }
            end = Some(position + 1);
        }
        start += line.len_chars();
    }
    Some(Range::new(anchor.from, end?))
}

impl Lock {
    /// Refuses changes to its lines, other than to their list numbers. They must be in order.
    pub(super) fn check(&self, plan: &Rope, anchor: Range, changes: &[Replacement]) -> Result<(), Refusal> {
        let breaks_line = |character: Option<char>| character.is_none_or(|character| character == '\n');
        let lines = locked_lines(plan, anchor);
        let alters = |Replacement { range, text }: &Replacement| {
            let before = || text.chars().next_back().or_else(|| plan.get_char(range.from.checked_sub(1)?));
            let after = || text.chars().next().or_else(|| plan.get_char(range.to));
            range.overlaps(lines)
                || (range.to == lines.from && !breaks_line(before()))
                || (range.from == lines.to && !breaks_line(after()))
        };
        let near = &changes[changes.partition_point(|change| change.range.to < lines.from)..];
        let mut near = near.iter().take_while(|change| change.range.from <= lines.to);
        if !near.any(|change| alters(change) && !numbers::renumbers(plan, change)) {
            return Ok(());
        }
        let named = name_lines([lines.from, lines.to].map(|position| plan.char_to_line(position) + 1));
        Err(Code::Locked
            .because(format!("the write changes {named}, which lock {} holds", self.id))
            .with("lock", &self.id)
            .with("text", text::excerpt(&text::slice(plan, lines), 4_000)))
    }
}

/// Puts each lock's lines of the clean text in place of its keep marker. Every lock needs exactly one.
pub fn splice_locks(document: &str, locks: &[(&Lock, Range)], clean: &Rope) -> Result<String, Refusal> {
    let names = || locks.iter().map(|(lock, _)| &lock.id).collect::<Vec<_>>();
    let mut used = BTreeSet::new();
    let mut spliced = String::with_capacity(document.len());
    let mut below = document;
    for (index, line) in document.split_inclusive('\n').enumerate() {
        below = &below[line.len()..];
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
            return Err(Code::Locked.because(at_fault("is repeated")).hint("Keep one marker for each lock."));
        }
        spliced.push_str(&numbers::in_sequence(&spliced, &text::slice(clean, *lines), below));
        spliced.extend(line.ends_with('\n').then_some('\n'));
        limits::check_plan(spliced.len())?;
    }
    // A lock inside another is kept by the outer one's marker.
    let is_kept = |lines: Range| {
        locks.iter().any(|(other, outer)| outer.contains(lines) && used.contains(other.id.as_text().as_ref()))
    };
    match locks.iter().find(|(_, lines)| !is_kept(*lines)) {
        Some((lock, _)) => Err(Code::Locked
            .because(format!("the keep marker for lock {} is missing", lock.id))
            .hint(format!("Put a line that holds only {} in place of its lines.", keep_marker(&lock.id)))
            .with("lock", &lock.id)),
        None => Ok(spliced),
    }
}
