//! What people have changed in the plan, apart from what agents wrote.

use std::{cell::LazyCell, collections::BTreeSet};

use ropey::Rope;

use super::{prose, remarks, texts::round_text};
use crate::{
    document::{Deletion, TextRef, whole_lines},
    error::CommandError,
    ids::{Revision, RunNumber},
    plan::Plan,
    text::{self, Range, Replacement, diff::Hunk, reworded},
    wire::Rewrite,
};

/// A request's diff is cut here, so that no harness cuts the request.
const SINCE_BYTES: usize = 8 << 10;
/// A diff may place a deletion this far from where it was made, as when a list item goes from between two others.
const SLIDE: usize = 8;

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
    let undone: Vec<Replacement> = (by_people(plan, &base, &old, revision, 0).into_iter())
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
    let revision =
        plan.document.versions().all().get(round.version).map_or(plan.revision(), |it| it.revision);
    for [was, now] in by_people(plan, &base, &old, revision, round.runs) {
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

/// Each place where the clean text differs from that of an older revision, in both. The first `old_runs` runs are in
/// the older.
fn by_people(plan: &Plan, base: &str, old: &Rope, revision: Revision, old_runs: usize) -> Vec<[Range; 2]> {
    let clean = plan.document.clean();
    let by_agents = LazyCell::new(|| stretches_by_agents(plan, revision, old_runs));
    let is_by_people = |hunk: &Hunk, now: Range| {
        let marked = clean.to_marked(now);
        let next = &by_agents[by_agents.partition_point(|it| it.range.to + SLIDE < marked.to)..];
        let mut near = next.iter().take_while(|it| it.range.from <= marked.from + SLIDE);
        if now.is_empty() {
            let deleted = base[hunk.old.clone()].trim().chars().count();
            return near.map(|it| it.deleted).sum::<usize>() < deleted.max(1);
        }
        !near.any(|it| it.range.contains(marked))
    };
    let place = |hunk: Hunk| {
        let [was, now] = [(old, &hunk.old), (clean.rope(), &hunk.new)]
            .map(|(text, bytes)| Range::new(text.byte_to_char(bytes.start), text.byte_to_char(bytes.end)));
        is_by_people(&hunk, now).then_some([was, now])
    };
    reworded(base, clean.text()).into_iter().filter_map(place).collect()
}

/// Text that agents have written and that still stands, or a point, with how much they have deleted there.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Stretch {
    range: Range,
    deleted: usize,
}

/// In order. Deletions count only after the revision.
fn stretches_by_agents(plan: &Plan, revision: Revision, old_runs: usize) -> Vec<Stretch> {
    let (document, is_agent) = (&plan.document, |actor| plan.roster.is_agent(actor));
    let runs = document.runs().all().iter().skip(old_runs);
    let runs: BTreeSet<RunNumber> = runs.filter(|run| is_agent(&run.actor)).map(|run| run.number).collect();
    let accepts: BTreeSet<Revision> =
        document.suggestions().acceptances().filter(|(by, _)| is_agent(by)).map(|(_, at)| at).collect();
    let written = (document.provenance().credits())
        .filter(|(_, author, run)| {
            run.map_or_else(|| author.is_some_and(is_agent), |run| runs.contains(&run))
        })
        .map(|(range, ..)| Stretch { range, deleted: 0 });
    let deleted = (document.provenance().deletions())
        .filter(|(.., Deletion(at, run))| {
            *at > revision && run.map_or(accepts.contains(at), |run| runs.contains(&run))
        })
        .map(|(position, deleted, _)| Stretch { range: Range::at(position), deleted });
    let mut stretches: Vec<Stretch> = written.chain(deleted).collect();
    stretches.sort_unstable();
    stretches.dedup_by(|next, last| {
        let joins = next.range.from <= last.range.to + 1;
        if joins {
            (last.range.to, last.deleted) = (last.range.to.max(next.range.to), last.deleted + next.deleted);
        }
        joins
    });
    stretches
}
