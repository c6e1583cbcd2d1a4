//! Which of a save's changes cannot land.

use std::collections::HashSet;

use ropey::Rope;

use super::staged::Staged;
use crate::text::{
    self, Edges, Mapping, Op, Range, Replacement,
    merge::{Conflict, Merge, carried, ends_paragraph},
};

/// Of a paragraph's lines.
const FURTHEST_START: usize = 200;

impl Staged<'_> {
    /// Takes out of a merge what conflicts or has a lock or a suggestion in its way, with all else that it changes in
    /// the same blocks: half of a rewritten sentence would say what nobody wrote. Gives that in order.
    pub(super) fn take_out_contested(&self, merged: &mut Merge, restores: bool) -> Vec<Replacement> {
        let (mut is_held, plan) = (self.held(merged, restores), self.clean().rope());
        let mut contested: Vec<Replacement> = merged.conflicts.iter().map(Conflict::accepted).collect();
        if contested.is_empty() && !is_held.contains(&true) {
            return contested;
        }
        let block =
            |change: &Replacement| block_of(plan, change, self.clean().outline().in_code(change.range.from));
        let held =
            merged.changes.iter().zip(&is_held).filter(|(_, is_held)| **is_held).map(|(change, _)| change);
        let blocks: HashSet<usize> = contested.iter().chain(held).filter_map(block).collect();
        for (change, is_held) in merged.changes.iter().zip(&mut is_held) {
            *is_held |= block(change).is_some_and(|start| blocks.contains(&start));
        }
        if is_held.contains(&true) {
            hold_both_halves(merged, plan, &mut is_held);
        }
        let mut is_held = is_held.into_iter();
        contested.extend(merged.changes.extract_if(.., |_| is_held.next() == Some(true)));
        contested.sort_by_key(|change| change.range);

        // One decision for each block, unless that would close a suggestion between its changes.
        let marks: Vec<Range> = self.marks().iter().map(|mark| self.covered_by(mark)).collect();
        contested.dedup_by(|next, last| {
            let gap = Range::new(last.range.to, next.range.from.max(last.range.to));
            let joins = block(next).is_some_and(|it| Some(it) == block(last))
                && !marks.iter().any(|it| gap.contains(*it));
            if joins {
                last.text.extend([text::slice(plan, gap), std::mem::take(&mut next.text)]);
                last.range.to = next.range.to;
            }
            joins
        });
        contested
    }

    /// For each change, whether it is not allowed.
    fn held(&self, merged: &Merge, restores: bool) -> Vec<bool> {
        let is_allowed = |merged: &Merge| match restores {
            true => self.check_clear_of_suggestions(&self.placed(merged)).is_ok(),
            false => self.check_allowed(&self.placed(merged), self.write).is_ok(),
        };
        let mut is_held = vec![false; merged.changes.len()];
        let mut parts = Vec::from_iter((!is_allowed(merged)).then_some(0..merged.changes.len()));
        while let Some(part) = parts.pop() {
            match part.len() {
                _ if is_allowed(&Merge {
                    changes: merged.changes[part.clone()].to_vec(),
                    ..Merge::default()
                }) => {}
                1 => is_held[part.start] = true,
                len => parts.extend([part.start..part.start + len / 2, part.start + len / 2..part.end]),
            }
        }
        is_held
    }
}

/// Half a move would leave its words there twice. The other moves land as plain changes.
fn hold_both_halves(merged: &mut Merge, plan: &Rope, is_held: &mut [bool]) {
    let removed: Vec<String> = merged.changes.iter().map(|change| text::slice(plan, change.range)).collect();
    let texts: Vec<[&str; 2]> =
        removed.iter().zip(&merged.changes).map(|(old, it)| [old, it.text.as_str()]).collect();
    for (from, to) in carried(&texts) {
        let is_either = is_held[from] || is_held[to];
        (is_held[from], is_held[to]) = (is_either, is_either);
    }
    let op = Op::replacing(plan.len_chars(), &merged.changes);
    let mapping = Mapping::of(&op);
    for moved in std::mem::take(&mut merged.moves) {
        let is_half = |change: &Replacement| {
            change.range.overlaps(moved.from) || mapping.range(change.range, Edges::Open).overlaps(moved.to)
        };
        let halves: Vec<usize> = (0..is_held.len()).filter(|it| is_half(&merged.changes[*it])).collect();
        if halves.iter().any(|half| is_held[*half]) {
            halves.into_iter().for_each(|half| is_held[half] = true);
        }
    }
}

/// The first line of the paragraph, item, row or line of code whose words a change is to. None if it adds or
/// removes whole lines.
fn block_of(plan: &Rope, Replacement { range, text }: &Replacement, in_code: bool) -> Option<usize> {
    let (line, lines) = (plan.char_to_line(range.from), [text::slice(plan, *range), text.clone()]);
    let is_at_start = plan.line_to_char(line) == range.from;
    let is_whole =
        |it: &String| it.is_empty() || if is_at_start { it.ends_with('\n') } else { it.starts_with('\n') };
    if lines.iter().all(is_whole) {
        return None;
    }
    let starts_block = |line: &usize| {
        let [above, own] = [line.saturating_sub(1), *line].map(|it| String::from(plan.line(it)));
        in_code || *line == 0 || above.trim().is_empty() || above.starts_with('#') || ends_paragraph(&own)
    };
    (line.saturating_sub(FURTHEST_START)..=line).rev().find(starts_block).or(Some(line))
}
