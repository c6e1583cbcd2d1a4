//! The numbers of list items, which are form: they change under a lock, and a comment stays on them.

use ropey::Rope;

use crate::text::{self, Range, Replacement, merge::Opening};

/// No indentation and number are longer.
const LONGEST_MARKER: usize = 80;

/// The start of a numbered item.
pub struct Numbered {
    pub line: usize,
    pub digits: Range,
}

impl Numbered {
    /// On the line of this position.
    pub fn at(text: &Rope, position: usize) -> Option<Self> {
        let line = text.line_to_char(text.char_to_line(position));
        let start: String = text.chars_at(line).take(LONGEST_MARKER).collect();
        let digits = Opening::of(&start)?.number?;
        Some(Self { line, digits: Range::new(digits.start, digits.end).offset_by(line) })
    }

    /// Up to the space after its `.`.
    fn marker_end(&self, text: &Rope) -> usize {
        text.len_chars().min(self.digits.to + 2)
    }
}

/// Whether all that a change does is to give an item another number.
pub fn renumbers(text: &Rope, change: &Replacement) -> bool {
    (1..=9).contains(&change.text.len())
        && change.text.bytes().all(|byte| byte.is_ascii_digit())
        && Numbered::at(text, change.range.from).is_some_and(|item| item.digits == change.range)
}

/// A change that ends in an item's marker, as a change to the lines above and one to its number. A diff
/// states a new item 2 as `2` becoming `2. New\n3`. None if it changes more of that line.
pub fn split_at_number(text: &Rope, change: &Replacement) -> Option<Vec<Replacement>> {
    let item = Numbered::at(text, change.range.to)?;
    let (from, end) = (change.range.from, item.marker_end(text));
    // Or as `2. Old\n3. ` becoming `2. `, which begins after a marker that is then this item's.
    let takes_marker = from < item.line && !change.text.contains('\n');
    let start = if takes_marker { text.line_to_char(text.char_to_line(from)) } else { from.min(item.line) };
    if change.range.to == item.line || change.range.to > end {
        return None;
    }
    let [head, tail] = [Range::new(start, from), Range::new(change.range.to, end)];
    let written = [&*text::slice(text, head), &change.text, &text::slice(text, tail)].concat();
    let (above, marker) = written.split_at(written.rfind('\n').map_or(0, |at| at + 1));
    let digits = marker
        .strip_prefix(&text::slice(text, Range::new(item.line, item.digits.from)))?
        .strip_suffix(&text::slice(text, Range::new(item.digits.to, end)))?;
    let number = Some(Replacement::new(item.digits, digits)).filter(|it| renumbers(text, it))?;
    let changes = [Replacement::new(Range::new(start, item.line), above), number];
    Some(changes.into_iter().filter(|it| text::slice(text, it.range) != it.text).collect())
}

/// The text in pieces, without the numbers of its items.
pub fn between_numbers(text: &str) -> impl Iterator<Item = &str> {
    let numbers = text.split_inclusive('\n').scan(0, |next, line| {
        let start = std::mem::replace(next, *next + line.len());
        Some(
            Opening::of(line).and_then(|it| it.number).map(|digits| start + digits.start..start + digits.end),
        )
    });
    let cuts = numbers.flatten().chain(std::iter::once(text.len()..text.len()));
    cuts.scan(0, |done, cut| Some(&text[std::mem::replace(done, cut.end)..cut.start]))
}

/// Lines that are put between two texts, with the numbers that their items have in the list there.
pub fn in_sequence(above: &str, lines: &str, below: &str) -> String {
    let Some(Opening { indent, number: Some(_), .. }) = Opening::of(lines) else { return lines.into() };
    let own = siblings(lines.lines(), indent).count();
    let mut earlier = siblings(above.lines().rev(), indent);
    let (previous, next) = (earlier.next(), siblings(below.lines(), indent).next());
    // Some lists give every item the same number.
    let counts_up = previous != earlier.next() && previous != next;
    let first = match previous {
        Some(previous) => Some(previous + 1).filter(|_| counts_up),
        None => next.and_then(|next| next.checked_sub(own)).filter(|first| *first > 0),
    };
    let Some(first) = first else { return lines.into() };
    let mut numbers = (first..).take(own);
    let renumber = |line: &str| {
        let digits = Opening::of(line).filter(|it| it.indent == indent).and_then(|it| it.number);
        match digits.and_then(|digits| Some((digits, numbers.next()?))) {
            Some((digits, number)) => format!("{}{number}{}", &line[..digits.start], &line[digits.end..]),
            None => line.into(),
        }
    };
    lines.split_inclusive('\n').map(renumber).collect()
}

/// The numbers of the items with this indentation, as far as their list goes.
fn siblings<'a>(lines: impl Iterator<Item = &'a str>, indent: usize) -> impl Iterator<Item = usize> {
    (lines.filter_map(|line| Some((line, Opening::of(line)?))))
        .filter(move |(_, opening)| opening.indent <= indent)
        .map_while(move |(line, opening)| {
            line[opening.number.filter(|_| opening.indent == indent)?].parse().ok()
        })
}
