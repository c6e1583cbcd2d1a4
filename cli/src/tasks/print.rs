//! Answers as text for a person.

use planseat_plan::tasks::{Branch, Change, FileSummary, Found, Node};

use super::request::Answer;

pub fn text(answer: &Answer) -> String {
    let lines = match answer {
        Answer::Summaries(summaries) => {
            columns(summaries.iter().map(|summary| (&*summary.file, progress(summary))).collect())
        }
        Answer::Tree(tree) => {
            let mut rows = Vec::new();
            branches(&tree.children, 0, &mut rows);
            or_say(columns(rows), "No tasks.")
        }
        Answer::Found(found) => or_say(listing(found), "No tasks."),
        Answer::Problems(problems) => {
            or_say(problems.iter().map(ToString::to_string).collect(), "No problems.")
        }
        Answer::Change(change) => changed(change),
    };
    let mut text = String::new();
    for line in lines {
        // A file from someone else must not steer the terminal.
        text.extend(line.chars().map(|c| if c.is_control() && c != '\t' { '\u{fffd}' } else { c }));
        text.push('\n');
    }
    text
}

fn or_say(lines: Vec<String>, nothing: &str) -> Vec<String> {
    if lines.is_empty() { vec![nothing.into()] } else { lines }
}

fn columns(rows: Vec<(&str, String)>) -> Vec<String> {
    let width = rows.iter().map(|(first, _)| first.chars().count()).max().unwrap_or_default();
    rows.into_iter().map(|(first, rest)| format!("{first:width$}  {rest}")).collect()
}

fn progress(summary: &FileSummary) -> String {
    let errors = if summary.errors == 1 { "error" } else { "errors" };
    let counts = [
        (summary.ready, "ready"),
        (summary.waiting, "waiting"),
        (summary.late, "late"),
        (summary.errors, errors),
    ];
    let rest = counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!(", {count} {what}"));
    format!("{} of {} done{}", summary.done, summary.total, rest.collect::<String>())
}

fn describe(node: &Node) -> String {
    let mut line = node.status.map(|status| format!("[{}] ", status.mark().sign())).unwrap_or_default();
    line += &node.label;
    let mut note = |sign: &str, word: &str| line.extend([" ", sign, word]);
    node.key.iter().for_each(|key| note("^", key));
    node.people.iter().for_each(|person| note("@", person));
    node.tags.iter().for_each(|tag| note("#", tag));
    for name in ["risk", "est", "due"] {
        node.fields.get(name).iter().for_each(|value| note(name, &format!(":{value}")));
    }
    if node.optional {
        line += " (optional)";
    }
    if !node.waiting_on.is_empty() {
        line += &format!(" (waits for ^{})", node.waiting_on.join(", ^"));
    }
    line
}

fn listing(found: &[Found]) -> Vec<String> {
    let row = |found: &Found| match found.path.last() {
        Some(above) => format!("{}  · {above}", describe(&found.node)),
        None => describe(&found.node),
    };
    columns(found.iter().map(|found| (&*found.reference, row(found))).collect())
}

fn branches<'a>(all: &'a [Branch], depth: usize, rows: &mut Vec<(&'a str, String)>) {
    let margin = "  ".repeat(depth);
    for Branch { reference, node, children, .. } in all {
        rows.push((reference, format!("{margin}{}", describe(node))));
        rows.extend(
            node.answer
                .iter()
                .flat_map(|answer| answer.lines())
                .map(|line| ("", format!("{margin}  = {line}"))),
        );
        branches(children, depth + 1, rows);
    }
}

fn changed(change: &Change) -> Vec<String> {
    let mut lines = or_say(change.diff.lines().map(Into::into).collect(), "Nothing to change.");
    if !change.no_longer_waiting.is_empty() {
        lines.extend([String::new(), "No longer waiting:".into()]);
        lines.extend(listing(&change.no_longer_waiting));
    }
    lines
}
