//! The part of a plan that a model is shown. Its cost does not grow with the plan.

use planseat_plan::{
    text::{
        Range, excerpt,
        markdown::{Heading, Outline},
    },
    wire::SuggestionRecord,
};
use ropey::Rope;

use super::words;

// In bytes, which follow a model's tokens more closely than characters do.
const LEAST_BEFORE: usize = 1536;
const MOST_AFTER: usize = 512;
/// The window's start moves in steps, so that a prompt mostly begins like the one before it.
const STEP: usize = 1024;
const HEADING_REACH: usize = 96 * 1024;
const TITLE_REACH: usize = 4 * 1024;
const LONGEST_HEADING: usize = 120;

#[derive(Clone, Debug, PartialEq)]
pub struct Window {
    /// The title and the open sections' headings, as far as they lie above `before`.
    pub(super) headings: String,
    pub(super) before: String,
    pub(super) after: String,
    pub(super) in_code: bool,
}

impl Window {
    /// Open suggestions read as if rejected. None where ghost text has no place: outside the text,
    /// inside a suggestion or a word, or in a plan with nothing in it.
    pub fn at<'a>(
        text: &Rope,
        position: usize,
        suggestions: impl IntoIterator<Item = &'a SuggestionRecord>,
    ) -> Option<Self> {
        let caret = text.try_char_to_byte(position).ok()?;
        let suggestions: Vec<_> = suggestions.into_iter().collect();
        if suggestions.iter().any(|suggestion| suggestion.range.overlaps(Range::at(position))) {
            return None;
        }
        let plain = Plain::new(text, suggestions);
        let start = line_start_near(text, caret.saturating_sub(LEAST_BEFORE) / STEP * STEP);
        let (before, after) = (plain.read(start, caret), plain.read(caret, caret + MOST_AFTER));
        if words::run_together(&before, &after) || start == 0 && before.trim().is_empty() {
            return None;
        }
        let reach = line_start_near(text, start.saturating_sub(HEADING_REACH));
        let above = skeleton(&plain.read(reach, start));
        // The last letter stands for what is about to be typed.
        let outline = Outline::of(&[&above, &before, "x"].concat());
        let cut = above.chars().count();
        let typed = Range::sized(cut + before.chars().count(), 1);
        let in_code = outline.fences.last().is_some_and(|fence| fence.range.contains(typed));

        let top = Outline::of(&plain.read(0, TITLE_REACH.min(reach)));
        let mut earlier = top
            .headings
            .iter()
            .take(1)
            .chain(outline.headings.iter().filter(|heading| heading.line.from < cut));
        let title = earlier.next();
        let open = earlier.filter(|heading| heading.section.to > cut);
        Some(Self { headings: title.into_iter().chain(open).map(written).collect(), before, after, in_code })
    }

    pub(super) fn line_before(&self) -> &str {
        self.before.rsplit('\n').next().unwrap_or_default()
    }

    pub(super) fn line_after(&self) -> &str {
        self.after.split('\n').next().unwrap_or_default()
    }
}

/// Only the lines that can make or hide a heading, which spares the parser most of the text.
fn skeleton(markdown: &str) -> String {
    let (mut kept, mut dropped) = (String::new(), "");
    for line in markdown.split_inclusive('\n') {
        match line.trim_ascii_start().as_bytes() {
            // An underline makes a heading of the line above it.
            [b'=', b'=', ..] | [b'-', b'-', ..] => kept.extend([dropped, line]),
            [b'#', ..]
            | [b'`', b'`', ..]
            | [b'~', b'~', ..]
            | [_, b' ', b'`', b'`', ..]
            | [_, _, b' ', b'`', b'`', ..] => kept += line,
            _ => {
                dropped = line;
                continue;
            }
        }
        dropped = "";
    }
    kept + "\n"
}

fn written(heading: &Heading) -> String {
    format!("{} {}\n\n", "#".repeat(heading.level.into()), excerpt(&heading.source, LONGEST_HEADING))
}

/// The start of the line that holds this byte, unless the line is very long.
fn line_start_near(text: &Rope, byte: usize) -> usize {
    let start = text.line_to_byte(text.byte_to_line(byte));
    if byte - start <= STEP / 2 { start } else { byte }
}

/// The plan without its suggestions' markup and new text.
struct Plain<'a> {
    text: &'a Rope,
    hidden: Vec<Range>,
}

impl<'a> Plain<'a> {
    fn new(text: &'a Rope, suggestions: Vec<&SuggestionRecord>) -> Self {
        let around_old = |suggestion: &SuggestionRecord| {
            let Range { from, to } = suggestion.range;
            let old = suggestion.old_range.unwrap_or(Range::at(to));
            [Range::new(from, old.from), Range::new(old.to, to)]
        };
        let mut hidden: Vec<_> = suggestions.into_iter().flat_map(around_old).collect();
        hidden.sort_unstable();
        Self { text, hidden }
    }

    fn read(&self, from_byte: usize, to_byte: usize) -> String {
        let position = |byte: usize| self.text.byte_to_char(byte.min(self.text.len_bytes()));
        let (mut from, to) = (position(from_byte), position(to_byte));
        let mut plain = String::new();
        for hidden in self.hidden.iter().chain([&Range::at(to)]) {
            if from < hidden.from.min(to) {
                plain.extend(self.text.slice(from..hidden.from.min(to)).chunks());
            }
            from = from.max(hidden.to);
        }
        plain
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at_end(plan: &str) -> Window {
        Window::at(&plan.into(), plan.chars().count(), &[]).unwrap()
    }

    fn filler(lines: usize) -> String {
        (0..lines).map(|line| format!("Zeile {line} läuft 😎 weiter.\n\n")).collect()
    }

    #[test]
    fn the_title_and_the_open_sections_stand_in_for_what_is_cut() {
        for lines in [200, 20_000] {
            let (far, near) = (filler(lines), filler(200));
            let window = at_end(&format!(
                "---\nkind: plan\n---\n# Title\n\n## Closed\n\n{far}## Open\n\n### Shut\n\n### Inner\n\n\
                 ```sh\n# comment\n```\n\n{near}Then"
            ));
            assert_eq!(window.headings, "# Title\n\n## Open\n\n### Inner\n\n");
            assert!((LEAST_BEFORE..LEAST_BEFORE + 2 * STEP).contains(&window.before.len()));
        }
    }

    #[test]
    fn underlined_headings_count_and_lines_in_fences_do_not() {
        let plan = format!(
            "Title\n=====\n\n1. ```\n   # comment\n   ```\n\nPart\n---\n\ntext\n\n---\n\n{}Then",
            filler(200)
        );
        assert_eq!(at_end(&plan).headings, "# Title\n\n## Part\n\n");
    }

    #[test]
    fn typing_seldom_changes_how_the_window_begins() {
        let mut plan = format!("# Title\n\n{}", filler(300));
        let mut last = at_end(&plan);
        let mut moves = 0;
        for _ in 0..400 {
            plan += "word ";
            let next = at_end(&plan);
            moves += usize::from(next.headings != last.headings || !next.before.starts_with(&last.before));
            last = next;
        }
        assert!((1..=2).contains(&moves), "{moves}");
    }

    #[test]
    fn one_huge_line_is_bounded_too() {
        let window = Window::at(&"数据".repeat(500_000).into(), 500_000, &[]).unwrap();
        assert!(window.before.len() + window.after.len() < 4096);
    }

    #[test]
    fn it_knows_when_the_caret_is_in_a_fence() {
        assert!(at_end("```sh\nls\n").in_code);
        assert!(!at_end("```sh\nls\n```\n").in_code);
    }

    #[test]
    fn there_is_none_inside_a_word_past_the_end_or_in_an_empty_plan() {
        for (plan, position) in [("Back up", 2), ("Back up", 8), ("\n", 1)] {
            assert_eq!(Window::at(&plan.into(), position, &[]), None);
        }
    }
}
