//! A text in which all list items have the same marker, so that an item reads the same wherever it is moved.

use ropey::Rope;

use crate::text::Range;

const MARKER: &str = "1. ";

/// It has the lines of its source, which differ only at their starts.
pub struct Uniform {
    source: Rope,
    pub text: Rope,
    pub flat: String,
}

impl Uniform {
    pub fn of(source: &str) -> Self {
        let flat: String = source.split_inclusive('\n').flat_map(start_and_words).collect();
        Self { source: source.into(), text: flat.as_str().into(), flat }
    }

    /// Whether a text has the start of a line in it, which a move may change.
    pub fn matters(source: &str) -> bool {
        source.contains('\n') || start_and_words(source)[0] == MARKER
    }

    /// Where a range of the source is here.
    pub fn range(&self, range: Range) -> Range {
        carried(range, &self.source, &self.text)
    }

    pub fn source_range(&self, range: Range) -> Range {
        carried(range, &self.text, &self.source)
    }
}

/// A text that was cut out of a plan may begin after the digits of a number.
fn start_and_words(line: &str) -> [&str; 2] {
    let rest = line.trim_start_matches([' ', '\t', '>']);
    let numbered = rest.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(['.', ')']);
    match numbered.or_else(|| rest.strip_prefix(['-', '*', '+'])).and_then(|it| it.strip_prefix(' ')) {
        Some(words) => [MARKER, words],
        None => [if rest.len() < line.len() { " " } else { "" }, rest],
    }
}

/// The start of a line stays that, and any other position keeps its distance from the line's end.
fn carried(range: Range, from: &Rope, to: &Rope) -> Range {
    let [start, end] = [range.from, range.to].map(|position| {
        let line = from.char_to_line(position);
        let (start, rest) = (to.line_to_char(line), from.line_to_char(line + 1) - position);
        let is_start = position == from.line_to_char(line);
        if is_start { start } else { start.max(to.line_to_char(line + 1).saturating_sub(rest)) }
    });
    Range::new(start, end)
}
