//! What people have changed in the plan, apart from what agents wrote.

use std::collections::BTreeSet;

use ropey::Rope;

use super::{prose, remarks, texts::round_text};
use crate::{
    document::{TextRef, whole_lines},
    error::CommandError,
    ids::{Revision, RunNumber},
    plan::Plan,
    text::{self, Range, Replacement, reworded},
    wire::Rewrite,
};

/// A request's diff is cut here, so that no harness cuts the request.
const SINCE_BYTES: usize = 8 << 10;

/// The person's own edits, for a review to carry.
pub fn describe_edits(plan: &Plan) -> Result<String, CommandError> {
    Ok(prose::edits(&rewrites(plan)?))
}

/// A diff of people's changes after a revision. None if there are none.
pub fn since(plan: &Plan, revision: Revision) -> Result<Option<String>, CommandError> {
    if revision >= plan.revision() {
        return Ok(None);
    }
    let (base, now) = (plan.document.text_of(TextRef::Revision(revision))?, plan.document.clean().text());
    let old = Rope::from_str(&base);
    let undone: Vec<Replacement> = (by_people(plan, &base, &old, 0).into_iter())
        .map(|[was, now]| Replacement::new(now, text::slice(&old, was)))
        .collect();
    let diff = || text::unified(["as you saw it", "now"], &text::replaced(now, &undone), now, SINCE_BYTES);
    Ok((!undone.is_empty()).then(diff))
}

/// The lines that differ from what the agent sent last.
pub(super) fn rewrites(plan: &Plan) -> Result<Vec<Rewrite>, CommandError> {
    let (round, clean) = (plan.origin.round(), plan.document.clean());
    let base = round_text(plan, round)?;
    let (old, new) = (Rope::from_str(&base), clean.rope());
    let is_whole_lines = |text: &Rope, range: Range| {
        range.from == text.line_to_char(text.char_to_line(range.from))
            && (range.is_empty() || text.char(range.to - 1) == '\n')
    };
    let mut found: Vec<[Range; 2]> = Vec::new();
    for [was, now] in by_people(plan, &base, &old, round.runs) {
        let lines = match is_whole_lines(&old, was) && is_whole_lines(new, now) {
            true => [was, now],
            false => [whole_lines(&old, was), whole_lines(new, now)],
        };
        match found.last_mut() {
            Some([was, now]) if lines[1].from <= now.to => {
                (was.to, now.to) = (lines[0].to.max(was.to), lines[1].to.max(now.to))
            }
            _ => found.push(lines),
        }
    }
    let shown = |text: &Rope, range| text::slice(text, range).trim_matches('\n').to_owned();
    let rewrite = |[was, now]: [Range; 2]| Rewrite {
        place: remarks::place(clean, now),
        was: shown(&old, was),
        now: shown(new, now),
    };
    Ok(found.into_iter().map(rewrite).collect())
}

/// Each place where the clean text differs from an older one, in both. The first `old_runs` runs are in the older.
fn by_people(plan: &Plan, base: &str, old: &Rope, old_runs: usize) -> Vec<[Range; 2]> {
    let (clean, by_agents) = (plan.document.clean(), written_by_agents(plan, old_runs));
    let places = reworded(base, clean.text()).into_iter().map(|hunk| {
        [(old, hunk.old), (clean.rope(), hunk.new)]
            .map(|(text, bytes)| Range::new(text.byte_to_char(bytes.start), text.byte_to_char(bytes.end)))
    });
    let is_by_people = |[_, now]: &[Range; 2]| {
        let marked = clean.to_marked(*now);
        let next = by_agents.partition_point(|written| written.to < marked.to);
        !by_agents.get(next).is_some_and(|written| written.contains(marked))
    };
    places.filter(is_by_people).collect()
}

/// What agents have written and still stands, and the points where they deleted, in order.
fn written_by_agents(plan: &Plan, old_runs: usize) -> Vec<Range> {
    let (provenance, runs) = (plan.document.provenance(), plan.document.runs().all().iter().skip(old_runs));
    let runs: BTreeSet<RunNumber> =
        runs.filter(|run| plan.roster.is_agent(&run.actor)).map(|run| run.number).collect();
    let suggested = (provenance.credits())
        .filter(|(_, author, run)| run.is_none() && author.is_some_and(|author| plan.roster.is_agent(author)))
        .map(|(range, ..)| range);
    let mut written: Vec<Range> =
        provenance.footprints(&runs).into_values().flatten().chain(suggested).collect();
    written.sort_unstable();
    written.dedup_by(|next, last| {
        let joins = next.from <= last.to + 1;
        last.to = if joins { last.to.max(next.to) } else { last.to };
        joins
    });
    written
}
