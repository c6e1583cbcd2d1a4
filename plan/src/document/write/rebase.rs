//! The three-way merge: carries changes made against an earlier text over the edits since.

use std::collections::HashSet;

use ropey::Rope;

use crate::{
    document::markup,
    refusal::{Code, Refusal},
    text::{self, Edges, Op, Range, Replacement, diff},
};

/// How much of the contested text a conflict shows.
const SHOWN_CHARS: usize = 4_000;

/// Suggestions further apart than this are never joined.
const WIDEST_GAP: usize = 24;
/// Shorter texts can be alike by chance.
const TELLING_BYTES: usize = 16;
/// The share of letter pairs above which two texts say the same thing.
const ALIKE: f64 = 0.6;

/// `ops` lead from `base` to `head`. Refuses if they changed the very text that a change replaces.
/// What is already there is not written again.
pub fn carry(
    changes: Vec<Replacement>,
    base: &Rope,
    ops: &[&Op],
    head: &Rope,
) -> Result<Vec<Replacement>, Refusal> {
    if ops.is_empty() {
        return Ok(changes);
    }
    let len = base.len_chars();
    let mut targets: Vec<Range> = changes.iter().map(|change| change.range).collect();
    let mut with_edges = targets.clone();
    let mut neighbours: Vec<Range> =
        targets.iter().map(|range| Range::new(range.from.saturating_sub(1), len.min(range.to + 1))).collect();
    text::carry(ops, targets.iter_mut().chain(&mut neighbours), Edges::Closed);
    text::carry(ops, &mut with_edges, Edges::Open);

    let mut carried = Vec::new();
    for (index, Replacement { range, text }) in changes.into_iter().enumerate() {
        let (target, there) = (targets[index], text::slice(head, with_edges[index]));
        if there == text {
            continue;
        }
        let swallowed = range.is_empty() && range.from > 0 && range.to < len && neighbours[index].is_empty();
        let was = text::slice(base, range);
        if swallowed || text::slice(head, target) != was {
            return Err(conflict(head, target).with("was", text::excerpt(&was, SHOWN_CHARS)));
        }
        if range.is_empty() && !there.trim().is_empty() {
            carried.extend(
                beside(text, &there, with_edges[index], head)
                    .ok_or_else(|| conflict(head, with_edges[index]))?,
            );
        } else {
            carried.push(Replacement { range: target, text });
        }
    }
    Ok(carried)
}

/// Both sides inserted at one point, where `theirs` now stands `at`. Unrelated texts both stay, and
/// shared text stays once. None if they are two wordings of the same thing.
fn beside(mine: String, theirs: &str, at: Range, head: &Rope) -> Option<Vec<Replacement>> {
    let insert = |position, text: &str| Replacement::new(Range::at(position), text);
    let shared = diff::trim(theirs, &mine);
    if shared.new.is_empty() && !mine.trim().is_empty() {
        return Some(Vec::new());
    }
    let whole_words = shared.old.is_empty();
    if let Some((before, after)) =
        mine.split_once(theirs).filter(|_| whole_words || theirs.len() >= TELLING_BYTES)
    {
        let parts = [insert(at.from, before), insert(at.to, after)];
        return Some(parts.into_iter().filter(|part| !part.text.is_empty()).collect());
    }
    let lines: HashSet<&str> = theirs.lines().filter(|line| line.contains(char::is_alphanumeric)).collect();
    let alike = mine.lines().any(|line| lines.contains(line))
        || strsim::sorensen_dice(&text::excerpt(theirs, SHOWN_CHARS), &text::excerpt(&mine, SHOWN_CHARS))
            > ALIKE;
    let starts_line = at.from == 0 || head.char(at.from - 1) == '\n';
    let ends_line = head.get_char(at.to).is_none_or(|next| next == '\n');
    // Words stay on the line that they were added to, and new lines stay whole.
    let insertion = match starts_line {
        true if theirs.ends_with('\n') || mine.starts_with('\n') => insert(at.to, &mine),
        true if mine.ends_with('\n') => insert(at.from, &mine),
        true if ends_line => insert(at.to, &format!("\n{mine}")),
        false if theirs.starts_with('\n') && !mine.starts_with('\n') => insert(at.from, &mine),
        _ => insert(at.to, &mine),
    };
    (!alike).then(|| vec![insertion])
}

/// Merges the changes of a rewritten document. The other side is read off the texts, not off its
/// keystrokes, so that both are aligned alike. A reworded phrase conflicts as a whole.
pub fn merge(changes: Vec<Replacement>, base: &str, head: &str) -> Result<Vec<Replacement>, Refusal> {
    if base == head {
        return Ok(changes);
    }
    let theirs = Op::replacing(base.chars().count(), &diff::replacements(base, head));
    let (base, head) = (Rope::from_str(base), Rope::from_str(head));
    carry(readable(&base, changes.clone()), &base, &[&theirs], &head)?;
    carry(changes, &base, &[&theirs], &head)
}

pub fn conflict(head: &Rope, range: Range) -> Refusal {
    let now = text::excerpt(&text::slice(head, range), SHOWN_CHARS);
    let line = head.char_to_line(range.from);
    let lines = Range::new(head.line_to_char(line), head.line_to_char(head.char_to_line(range.to) + 1));
    let fate = if now.is_empty() {
        "it has been deleted".into()
    } else {
        format!("it now reads {:?}", text::excerpt(&now, 200))
    };
    Code::Conflict
        .because(format!("someone has changed the text being replaced, on line {}: {fate}", line + 1))
        .with("text", now)
        .with("around", text::excerpt(&text::slice(head, lines), SHOWN_CHARS))
        .with("range", range)
}

/// Joins changes on one line that only a few unchanged words separate, so that a reworded
/// phrase is one suggestion.
pub fn readable(base: &Rope, changes: Vec<Replacement>) -> Vec<Replacement> {
    let size = |change: &Replacement| change.range.len().max(change.text.len().min(WIDEST_GAP));
    let mut joined: Vec<Replacement> = Vec::new();
    for change in changes {
        if let Some(last) = joined.last_mut()
            && last.range.to <= change.range.from
            && change.range.from - last.range.to <= size(last).max(size(&change)).clamp(3, WIDEST_GAP)
            && let gap = text::slice(base, Range::new(last.range.to, change.range.from))
            && !gap.contains('\n')
            && markup::delimiter_in(&gap).is_none()
        {
            last.range.to = change.range.to;
            last.text.extend([gap, change.text]);
        } else {
            joined.push(change);
        }
    }
    joined
}
