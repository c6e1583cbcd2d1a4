//! What changed between two texts: lines first, then words inside the changed lines.

use std::{fmt, ops::Range};

use imara_diff::{Algorithm, Diff, InternedInput};

use super::{Bytes, CodePoints, Replacement};

/// A word diff is quadratic at worst, so a larger hunk is replaced whole.
const LARGEST_WORD_HUNK: usize = 64 << 10;
/// The bytes that one call may compare word by word.
const WORD_BUDGET: usize = 384 << 10;
const CONTEXT_LINES: u32 = 3;

/// A stretch of the old text and what stands in its place in the new one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hunk {
    pub old: Bytes,
    pub new: Bytes,
}

impl Hunk {
    fn within(self, outer: &Hunk) -> Self {
        let shift = |inner: Bytes, by: usize| inner.start + by..inner.end + by;
        Self { old: shift(self.old, outer.old.start), new: shift(self.new, outer.new.start) }
    }
}

/// The replacements, in order and in whole words, that turn `old` into `new`.
pub fn replacements(old: &str, new: &str) -> Vec<Replacement> {
    replacements_in(old, new, &[Hunk { old: 0..old.len(), new: 0..new.len() }])
}

/// Like [`replacements`], where all outside `parts` is known to be equal.
pub fn replacements_in(old: &str, new: &str, parts: &[Hunk]) -> Vec<Replacement> {
    let mut positions = CodePoints::new(old);
    let replace = |hunk: Hunk| Replacement::new(positions.range(&hunk.old), &new[hunk.new]);
    hunks_in(old, new, parts).into_iter().map(replace).collect()
}

/// The changed words of each part.
pub fn hunks_in(old: &str, new: &str, parts: &[Hunk]) -> Vec<Hunk> {
    let mut budget = WORD_BUDGET;
    let mut found: Vec<Hunk> = Vec::new();
    for lines in parts.iter().flat_map(|part| compare(old, new, part, |text| text.split_inclusive('\n'))) {
        let hunk = trim(&old[lines.old.clone()], &new[lines.new.clone()]).within(&lines);
        let size = hunk.old.len() + hunk.new.len();
        if hunk.old.is_empty() || hunk.new.is_empty() || size > budget.min(2 * LARGEST_WORD_HUNK) {
            found.push(hunk);
            continue;
        }
        budget -= size;
        for next in compare(old, new, &hunk, words) {
            match found.last_mut() {
                // Matching the spaces between changed words would only chop up a phrase.
                Some(last) if &old[last.old.end..next.old.start] == " " => {
                    (last.old.end, last.new.end) = (next.old.end, next.new.end);
                }
                _ => found.push(next),
            }
        }
    }
    found
}

fn compare<'a, Tokens: Iterator<Item = &'a str>>(
    old: &'a str,
    new: &'a str,
    part: &Hunk,
    split: impl Fn(&'a str) -> Tokens,
) -> Vec<Hunk> {
    let (old, new) = (&old[part.old.clone()], &new[part.new.clone()]);
    if old == new {
        return Vec::new();
    }
    let mut input = InternedInput::default();
    input.update_before(split(old));
    input.update_after(split(new));
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_no_heuristic(&input);
    let starts = |tokens: &[imara_diff::Token]| -> Vec<usize> {
        let ends = tokens.iter().scan(0, |end, &token| {
            *end += input.interner[token].len();
            Some(*end)
        });
        std::iter::once(0).chain(ends).collect()
    };
    let (before, after) = (starts(&input.before), starts(&input.after));
    let bytes =
        |starts: &[usize], tokens: Range<u32>| starts[tokens.start as usize]..starts[tokens.end as usize];
    (diff.hunks())
        .map(|hunk| Hunk { old: bytes(&before, hunk.before), new: bytes(&after, hunk.after) }.within(part))
        .collect()
}

/// What is left of both texts without the whole words that they start and end with alike.
pub fn trim(old: &str, new: &str) -> Hunk {
    let between_words = |text: &str, at: usize| {
        text.is_char_boundary(at)
            && !matches!((text[..at].chars().next_back(), text[at..].chars().next()), (Some(a), Some(b)) if joined(a, b))
    };
    let mut head = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count();
    while !(between_words(old, head) && between_words(new, head)) {
        head -= 1;
    }
    let mut tail =
        old[head..].bytes().rev().zip(new[head..].bytes().rev()).take_while(|(a, b)| a == b).count();
    while !(between_words(old, old.len() - tail) && between_words(new, new.len() - tail)) {
        tail -= 1;
    }
    Hunk { old: head..old.len() - tail, new: head..new.len() - tail }
}

/// Words, and every other character by itself.
pub fn words(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut characters = text.char_indices();
        let (_, mut last) = characters.next()?;
        let end = characters.find(|&(_, next)| !joined(std::mem::replace(&mut last, next), next));
        let word;
        (word, text) = text.split_at(end.map_or(text.len(), |(at, _)| at));
        Some(word)
    })
}

/// Stretches between spaces that hold a letter or digit, and each unspaced character.
pub fn word_count(text: &str) -> usize {
    let count = |stretch: &str| match stretch.is_ascii() {
        true => usize::from(stretch.bytes().any(|byte| byte.is_ascii_alphanumeric())),
        false => stretch.chars().filter(|character| is_unspaced(*character)).count().max(1),
    };
    text.split_ascii_whitespace().map(count).sum()
}

/// Chinese and Japanese are written without spaces, so each of their characters counts as a word.
pub fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{2e80}'..='\u{9fff}' | '\u{ff00}'..='\u{ffef}')
}

/// Whether two neighbouring characters belong to one word or one emoji.
fn joined(first: char, second: char) -> bool {
    const JOINER: char = '\u{200d}';
    let spaced = |c: char| (c.is_alphanumeric() || c == '_') && !is_unspaced(c);
    let modifier = matches!(second, '\u{300}'..='\u{36f}' | JOINER | '\u{fe0f}' | '\u{1f3fb}'..='\u{1f3ff}');
    (spaced(first) && spaced(second)) || modifier || first == JOINER
}

/// A unified diff with headers, or nothing if the texts are equal. Past `limit` bytes it is cut at
/// the end of a line and says so.
pub fn unified(names: [&str; 2], old: &str, new: &str, limit: usize) -> String {
    struct Capped(String, usize);
    impl fmt::Write for Capped {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            if self.0.len() + text.len() > self.1 {
                return Err(fmt::Error);
            }
            self.0.write_str(text)
        }
    }

    if old == new {
        return String::new();
    }
    let input = InternedInput::new(old, new);
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_lines(&input);
    let mut out = Capped(format!("--- {}\n+++ {}\n", names[0], names[1]), limit);
    if write_hunks(&mut out, &input, &diff.hunks().collect::<Vec<_>>()).is_err() {
        out.0.truncate(out.0.rfind('\n').map_or(0, |end| end + 1));
        out.0.push_str("\\ The rest of this diff is left out\n");
    }
    out.0
}

/// The library's own printer misnumbers a first hunk at lines 5 to 7, and hides a missing last line
/// break. `patch` would refuse both.
fn write_hunks(
    out: &mut impl fmt::Write,
    input: &InternedInput<&str>,
    hunks: &[imara_diff::Hunk],
) -> fmt::Result {
    for group in hunks.chunk_by(|one, next| next.before.start - one.before.end <= 2 * CONTEXT_LINES) {
        let (first, last) = (&group[0], &group[group.len() - 1]);
        let lead = first.before.start.min(CONTEXT_LINES);
        let trail = (input.before.len() as u32 - last.before.end).min(CONTEXT_LINES);
        let span = |first: &Range<u32>, last: &Range<u32>| {
            let (start, len) = (first.start - lead, lead + last.end - first.start + trail);
            format!("{},{len}", start + u32::from(len > 0))
        };
        writeln!(out, "@@ -{} +{} @@", span(&first.before, &last.before), span(&first.after, &last.after))?;
        let mut lines = |sign: char, side: &[imara_diff::Token], range: Range<u32>| {
            side[range.start as usize..range.end as usize].iter().try_for_each(|token| {
                let line = input.interner[*token];
                let missing = if line.ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" };
                write!(out, "{sign}{line}{missing}")
            })
        };
        let mut done = first.before.start - lead;
        for hunk in group {
            lines(' ', &input.before, done..hunk.before.start)?;
            lines('-', &input.before, hunk.before.clone())?;
            lines('+', &input.after, hunk.after.clone())?;
            done = hunk.before.end;
        }
        lines(' ', &input.before, done..done + trail)?;
    }
    Ok(())
}
