//! The `todos` in front matter, which is where Cursor keeps a plan's checklist.
//!
//! A tick must change one word and no other byte, so the lines are read where they stand.

use planseat_text::Bytes;

use crate::{Mark, file::lines};

const STATUSES: [(Mark, &str); 4] = [
    (Mark::Todo, "pending"),
    (Mark::Doing, "in_progress"),
    (Mark::Done, "completed"),
    (Mark::Dropped, "cancelled"),
];

/// A `name: value` of one todo.
pub struct Property {
    pub line: usize,
    pub span: Bytes,
    pub name: Bytes,
    /// Without quotes. It may run over several lines.
    pub value: Bytes,
}

pub struct Todo {
    pub id: Option<Bytes>,
    pub content: Property,
    pub mark: Mark,
    pub status_at: usize,
}

pub fn status_of(mark: Mark) -> Option<&'static str> {
    STATUSES.iter().find(|(known, _)| *known == mark).map(|(_, word)| *word)
}

pub fn status_word(rest: &str) -> &str {
    rest.split(|c: char| !c.is_ascii_alphabetic() && !matches!(c, '_' | '-')).next().unwrap_or_default()
}

fn mark_of(rest: &str) -> Option<Mark> {
    let word = status_word(rest).to_ascii_lowercase().replace('-', "_");
    STATUSES.iter().find(|(_, known)| *known == word).map(|(mark, _)| *mark)
}

fn unquoted(text: &str, value: Bytes) -> Bytes {
    let written = &text[value.clone()];
    // `>-` and the like only say that the value follows on the next lines.
    let written =
        written.strip_prefix(['>', '|']).map_or(written, |rest| rest.trim_start_matches(['-', '+']));
    let start = value.end - written.trim_start().len();
    match written.trim_start().as_bytes() {
        [open @ (b'"' | b'\''), .., close] if open == close => start + 1..value.end - 1,
        _ => start..value.end,
    }
}

/// The properties of each item under `todos:`.
fn items(front_matter: &str) -> Vec<Vec<Property>> {
    let listed = (1..).zip(lines(front_matter));
    let listed = listed.skip_while(|(_, span)| front_matter[span.clone()].trim_end() != "todos:").skip(1);
    let (mut items, mut column): (Vec<Vec<Property>>, _) = (Vec::new(), usize::MAX);
    for (line, span) in listed {
        let whole = front_matter[span.clone()].trim_end();
        let (mut rest, end) = (whole.trim_start(), span.start + whole.len());
        let indent = whole.len() - rest.len();
        if rest.is_empty() || rest.starts_with('#') {
            continue;
        }
        match rest.strip_prefix("- ").filter(|_| indent < column) {
            Some(first) => {
                rest = first.trim_start();
                column = whole.len() - rest.len();
                items.push(Vec::new());
            }
            None if indent == 0 => break,
            None => {}
        }
        let Some(item) = items.last_mut() else { continue };
        match (rest.split_once(':').filter(|_| whole.len() - rest.len() == column), item.last_mut()) {
            (Some((name, value)), _) => {
                let name = end - rest.len()..end - rest.len() + name.len();
                item.push(Property { line, span, name, value: end - value.trim_start().len()..end });
            }
            (None, Some(continued)) if indent > column => continued.value.end = end,
            _ => {}
        }
    }
    items
}

pub fn read(front_matter: &str) -> impl Iterator<Item = Todo> {
    items(front_matter).into_iter().filter_map(|mut item| {
        let mut take = |name: &str| {
            let found = item.remove(item.iter().position(|it| front_matter[it.name.clone()] == *name)?);
            Some(Property { value: unquoted(front_matter, found.value.clone()), ..found })
        };
        let (id, content, status) = (take("id").map(|id| id.value), take("content")?, take("status")?.value);
        Some(Todo { id, content, mark: mark_of(&front_matter[status.clone()])?, status_at: status.start })
    })
}
