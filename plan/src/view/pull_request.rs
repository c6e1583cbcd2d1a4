//! What was planned, amended and left out, as markdown to paste into a pull request.

use super::summary::title;
use crate::{
    limits,
    plan::Plan,
    refusal::Refusal,
    tasks::{Status, TaskRow, one_line},
    text::{self, Range},
    values::{Amendment, Verdict},
    wire::Departures,
};

/// Hosts limit the length of a pull request's text.
const MOST_ITEMS: usize = 50;
const LINE_CHARS: usize = 300;
const LEAD_CHARS: usize = 800;

pub fn pull_request(
    plan: &Plan,
    Departures { untouched, unplanned }: &Departures,
) -> Result<String, Refusal> {
    let approved = plan.approval.check_approved("be summed up")?;
    limits::check_plan(untouched.iter().chain(unplanned).map(String::len).sum())?;
    let rows = plan.board.progress().map_or(&[][..], |progress| &progress.rows);
    let tasks: Vec<&TaskRow> =
        rows.iter().filter(|row| !matches!(row.status, Status::Question | Status::Answered)).collect();
    let planned = match tasks.is_empty() {
        true => list(sections(plan)),
        false => list(tasks.iter().map(|task| {
            let mark = if task.status == Status::Done { 'x' } else { ' ' };
            format!("{}- [{mark}] {}", "  ".repeat(task.depth), line(&task.label))
        })),
    };
    let amended =
        list(approved.amendments.chunk_by(|a, b| a.reason.is_some() && a.reason == b.reason).map(amended));
    let files = |paths: &[String]| list(paths.iter().map(|path| format!("- `{}`", line(path))));
    let file = plan.file.link().map(|link| format!("The plan is in `{}`.", link.name));
    let parts = [
        ("Planned", planned),
        ("Amended", Some(amended).filter(|it| !it.is_empty()).unwrap_or("Nothing.".into())),
        ("Left out", list(tasks.iter().filter_map(|task| unfinished(task)))),
        // A plan also names files that it only uses, so these are not said to be left out.
        ("Named in the plan, and not changed", files(untouched)),
        ("Changed, and not planned", files(unplanned)),
        ("Open findings, in an agent's opinion", list(findings(plan))),
    ];
    let parts = parts.into_iter().filter(|(_, items)| !items.is_empty());
    let blocks = [format!("## {}", line(&title(plan)))].into_iter().chain(lead(plan)).chain(file);
    let blocks = blocks.chain(parts.map(|(heading, items)| format!("### {heading}\n\n{items}")));
    Ok(blocks.collect::<Vec<_>>().join("\n\n") + "\n")
}

fn line(words: &str) -> String {
    text::excerpt(&one_line(words), LINE_CHARS)
}

fn list(items: impl Iterator<Item = String>) -> String {
    let mut items: Vec<String> = items.collect();
    let more = items.len().saturating_sub(MOST_ITEMS);
    items.truncate(MOST_ITEMS);
    items.extend((more > 0).then(|| format!("- and {more} more")));
    items.join("\n")
}

/// The first paragraph of prose after the first heading.
fn lead(plan: &Plan) -> Option<String> {
    let clean = plan.document.clean();
    let outline = clean.outline();
    let start = outline.headings.first().map_or(0, |heading| heading.line.to);
    let end = outline.fences.iter().map(|fence| fence.range.from).find(|from| *from >= start);
    let text = text::slice(clean.rope(), Range::new(start, end.unwrap_or(clean.rope().len_chars())));
    let mut blocks = text.split("\n\n").map(|block| block.trim_matches('\n'));
    blocks.find(|block| block.starts_with(char::is_alphabetic)).map(|block| text::excerpt(block, LEAD_CHARS))
}

/// The headings of the top level below the title.
fn sections(plan: &Plan) -> impl Iterator<Item = String> {
    let headings = plan.document.clean().outline().headings.get(1..).unwrap_or_default();
    let top = headings.iter().map(|heading| heading.level).min();
    headings
        .iter()
        .filter(move |it| Some(it.level) == top && !it.is_non_goals())
        .map(|it| format!("- {}", line(&it.source)))
}

/// They share one reason.
fn amended(places: &[Amendment]) -> String {
    let change = |Amendment { section, old, new, .. }: &Amendment| {
        let what = match [old, new].map(|half| line(half)) {
            [old, new] if old.is_empty() && new.is_empty() => "changed the layout".into(),
            [old, new] if old.is_empty() => format!("added “{new}”"),
            [old, new] if new.is_empty() => format!("removed “{old}”"),
            [old, new] => format!("“{old}” became “{new}”"),
        };
        section.as_ref().map_or(what.clone(), |section| format!("{}: {what}", line(section)))
    };
    let changes = places.iter().take(MOST_ITEMS).map(change).collect::<Vec<_>>().join("; ");
    let reason =
        places.first().and_then(|it| it.reason.as_deref()).map(|it| format!(" Reason: {}", one_line(it)));
    format!("- {changes}.{}", reason.unwrap_or_default())
}

fn unfinished(task: &TaskRow) -> Option<String> {
    let state = match task.status {
        Status::Done => return None,
        Status::Doing => "begun",
        Status::Dropped => "dropped",
        Status::Later => "left for later",
        _ => "not done",
    };
    Some(format!("- {} ({state})", line(&task.label)))
}

fn findings(plan: &Plan) -> impl Iterator<Item = String> {
    plan.threads.open_comments().filter_map(|finding| {
        let verdict = match finding.verdict? {
            Verdict::Kept => return None,
            Verdict::Broken => "Broken",
            Verdict::NotDone => "Not done",
        };
        let quote = finding.quote.as_ref().map(|quote| format!(" “{}”", line(quote))).unwrap_or_default();
        let place =
            finding.code.as_ref().map(|it| format!(" (`{}:{}`)", it.path, it.lines[0])).unwrap_or_default();
        Some(format!(
            "- {verdict}:{quote} {}{place}",
            line(plan.threads.wording(finding, plan.threads.next_number()))
        ))
    })
}
