//! What a long `read` says first, so that an agent that gets only its start can find the rest.

use crate::{text::markdown::Heading, wire::IfCut};

/// Somewhat under what the strictest harness passes on whole.
const LONG_BYTES: usize = 8_000;
/// Claude Code keeps 2 KB, which must also hold the hint and a path.
const SECTIONS_BYTES: usize = 1_100;
const HINT: &str = "This result is long, and may reach you cut. If so, do not work from a part: read `file` if it is \
    given, or the copy that `draft` writes, with your own tools. Or `read` one `section` at a time.";

pub fn if_cut(bytes: usize, headings: &[&Heading]) -> Option<IfCut> {
    if bytes < LONG_BYTES {
        return None;
    }
    let down_to = |level: u8| headings.iter().filter(move |it| it.level <= level).map(|it| &it.title);
    let cost = |title: &String| serde_json::json!(title).to_string().len() + 1;
    // A title alone leads nowhere.
    let top = (1..=6).find(|level| down_to(*level).count() > 1).unwrap_or(6);
    let fitting = (top..=6).rev().find(|level| down_to(*level).map(cost).sum::<usize>() <= SECTIONS_BYTES);
    let (level, mut spent) = (fitting.unwrap_or(top), 0);
    let fits = |title: &&String| {
        spent += cost(title);
        spent <= SECTIONS_BYTES
    };
    let sections: Vec<String> = down_to(level).take_while(fits).cloned().collect();
    let sections_left_out = Some(down_to(level).count() - sections.len()).filter(|count| *count > 0);
    Some(IfCut { hint: HINT, sections, sections_left_out })
}
