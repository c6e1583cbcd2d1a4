//! What a rewritten plan must not newly break.

use std::{borrow::Cow, collections::HashMap};

use serde::Serialize;

use crate::{
    document::markup,
    refusal::{Code, Refusal},
    text::{CodePoints, Mapping, Op, Range, diff, markdown::Outline},
};

#[derive(Serialize)]
struct Problem {
    line: usize,
    problem: String,
}

pub fn check_candidate(
    base: &str,
    candidate: &str,
    is_suggestion: impl Fn(&str) -> bool,
) -> Result<(), Refusal> {
    let (before, after) = (Flaws::of(base), Flaws::of(candidate));
    let mut problems = Vec::new();
    let mut report = |problem: &str, lines: &[usize]| {
        problems.extend(lines.iter().map(|&line| Problem { line, problem: problem.into() }))
    };
    for (problem, before, after) in [
        ("a code fence is never closed", before.open_fences, after.open_fences),
        ("a conflict marker", before.conflict_markers, after.conflict_markers),
        ("hand-written suggestion markup", before.marks, after.marks),
    ] {
        if after.len() > before.len() {
            report(problem, &after);
        }
    }
    let kept: HashMap<&str, markup::Found<'_>> =
        markup::scan(candidate).into_iter().map(|mark| (mark.id, mark)).collect();
    for mark in markup::scan(base).into_iter().filter(|mark| is_suggestion(mark.id)) {
        if !candidate.contains(&base[mark.whole.clone()]) {
            let line = kept
                .get(mark.id)
                .map_or(line_at(base, mark.whole.start), |left| line_at(candidate, left.whole.start));
            report(&format!("the markup of suggestion {} is damaged or gone", mark.id), &[line]);
        }
    }
    if problems.is_empty() {
        return Ok(());
    }
    problems.truncate(50);
    let listed: Vec<String> = problems.iter().map(|it| format!("line {}: {}", it.line, it.problem)).collect();
    let lines: Vec<usize> = problems.iter().map(|it| it.line).collect();
    Err(Code::ValidationError
        .because(format!("the candidate is broken: {}", listed.join("; ")))
        .with("lines", lines)
        .with("problems", problems))
}

/// Git puts its markers into code blocks too, so only those that the base has are let through.
pub fn check_no_conflict_markers(base: &str, text: &str) -> Result<(), Refusal> {
    let conflicts = |text: &str| -> Vec<usize> {
        let starts = memchr::memmem::find_iter(text.as_bytes(), "<<<<<<< ");
        let starts = starts.filter(|start| *start == 0 || text.as_bytes()[start - 1] == b'\n');
        let last_end = text.rfind("\n>>>>>>> ").unwrap_or_default();
        starts.filter(|start| *start < last_end).collect()
    };
    match conflicts(text) {
        found if found.len() > conflicts(base).len() => {
            let message = format!("it holds conflict markers, from line {}", line_at(text, found[0]));
            Err(Code::ValidationError.because(message).hint("Resolve the conflict in the file."))
        }
        _ => Ok(()),
    }
}

/// A rewritten plan holds each suggestion of its base once, as it was, and no other.
pub fn check_marks_kept(base: &str, text: &str, is_suggestion: impl Fn(&str) -> bool) -> Result<(), Refusal> {
    let [mut old, mut new] = [base, text].map(|text| -> Vec<(&str, &str)> {
        let marks = markup::scan(text).into_iter().filter(|mark| is_suggestion(mark.id));
        marks.map(|mark| (mark.id, &text[mark.whole])).collect()
    });
    old.sort_unstable();
    new.sort_unstable();
    let differs = (0..old.len().max(new.len())).find(|index| old.get(*index) != new.get(*index));
    let Some((id, _)) = differs.and_then(|index| old.get(index).into_iter().chain(new.get(index)).min())
    else {
        return Ok(());
    };
    Err(Code::MarkupInText
        .because(format!("the document changes, repeats or drops suggestion {id}"))
        .hint("Keep each pending suggestion exactly as `planseat read` prints it.")
        .with("id", id))
}

/// A rewritten plan leaves the broken markup of its base as it was. Gives both texts without it.
pub fn without_damage<'a>(
    base: &'a str,
    text: &'a str,
    damaged: &[Range],
) -> Result<[Cow<'a, str>; 2], Refusal> {
    if damaged.is_empty() {
        return Ok([base, text].map(Cow::from));
    }
    let changes = diff::replacements(base, text);
    if changes.iter().any(|change| change.range.overlaps_any(damaged)) {
        return Err(Code::MarkupInText
            .because("the document changes or moves the markup of a damaged suggestion")
            .hint("Keep it exactly as `planseat read` prints it, until the person has discarded it."));
    }
    let op = Op::replacing(base.chars().count(), &changes);
    let old = Op::deleting(op.base_len(), damaged.iter().copied()).applied_to(base);
    let new = Op::deleting(op.target_len(), Mapping::of(&op).pieces(damaged)).applied_to(text);
    Ok([old, new].map(Cow::from))
}

/// Whether `after` has more CriticMarkup outside code than `before`, or more copies of a real
/// suggestion's trailer anywhere.
pub fn adds_markup(before: &str, after: &str, is_suggestion: impl Fn(&str) -> bool) -> bool {
    let trailers = |text| markup::scan(text).iter().filter(|mark| is_suggestion(mark.id)).count();
    let marks = |text| marks_outside_code(text, &Outline::of(text)).len();
    let is = markup::bare_marks(after).len();
    is > 0
        && is > markup::bare_marks(before).len()
        && (trailers(after) > trailers(before) || marks(after) > marks(before))
}

fn marks_outside_code(text: &str, outline: &Outline) -> Vec<usize> {
    let mut positions = CodePoints::new(text);
    markup::bare_marks(text)
        .into_iter()
        .map(|start| positions.at(start))
        .filter(|&start| !outline.in_code(start))
        .collect()
}

/// Line numbers, from 1.
struct Flaws {
    open_fences: Vec<usize>,
    conflict_markers: Vec<usize>,
    marks: Vec<usize>,
}

impl Flaws {
    fn of(text: &str) -> Self {
        let outline = Outline::of(text);
        let mut positions = CodePoints::new(text);
        let mut starts = Vec::new();
        let mut conflict_markers = Vec::new();
        let mut byte = 0;
        for (index, line) in text.split_inclusive('\n').enumerate() {
            starts.push(positions.at(byte));
            byte += line.len();
            // `=======` alone also underlines a heading.
            let marker = ["<<<<<<<", ">>>>>>>"].iter().any(|marker| {
                line.strip_prefix(marker).is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '\n']))
            });
            if marker && !outline.in_code(starts[index]) {
                conflict_markers.push(index + 1);
            }
        }
        let line = |position: usize| starts.partition_point(|&start| start <= position);
        Self {
            open_fences: outline
                .fences
                .iter()
                .filter(|fence| !fence.closed)
                .map(|fence| line(fence.range.from))
                .collect(),
            conflict_markers,
            marks: marks_outside_code(text, &outline).into_iter().map(line).collect(),
        }
    }
}

fn line_at(text: &str, byte: usize) -> usize {
    text[..byte].matches('\n').count() + 1
}
