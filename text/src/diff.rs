//! What changed between two texts: lines first, then words inside the changed lines.

use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};

use crate::{Bytes, CodePoints, Replacement};

/// A word diff is quadratic at worst, so a larger hunk is replaced whole.
const LARGEST_WORD_HUNK: usize = 64 << 10;
/// The bytes that one call may compare word by word.
const WORD_BUDGET: usize = 384 << 10;
/// Past the budget, rewritten lines with only blank lines between them are joined up to this size.
const JOINED_BYTES: usize = 16 << 10;
/// A longer line is compared clause by clause.
const LONGEST_LINE: usize = 4 << 10;
/// Histogram reads best, but slows with the number of changes.
const MOST_HISTOGRAM_TOKENS: usize = 4_096;

/// A stretch of the old text and what stands in its place in the new one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hunk {
    pub old: Bytes,
    pub new: Bytes,
}

impl Hunk {
    /// The bytes of both stretches.
    pub(crate) fn size(&self) -> usize {
        self.old.len() + self.new.len()
    }

    pub(crate) fn within(self, outer: &Hunk) -> Self {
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
    replacements_of(old, new, &hunks_in(old, new, parts))
}

/// Hunks, counted in code points and with their new text.
pub fn replacements_of(old: &str, new: &str, hunks: &[Hunk]) -> Vec<Replacement> {
    let mut positions = CodePoints::new(old);
    hunks.iter().map(|hunk| Replacement::new(positions.range(&hunk.old), &new[hunk.new.clone()])).collect()
}

/// The changed words of each part.
pub fn hunks_in(old: &str, new: &str, parts: &[Hunk]) -> Vec<Hunk> {
    let trimmed = |lines: Hunk| trim(&old[lines.old.clone()], &new[lines.new.clone()]).within(&lines);
    let changed: Vec<(usize, Hunk)> = (parts.iter().enumerate())
        .flat_map(|(index, part)| {
            let lines = differing_lines(&old[part.old.clone()], &new[part.new.clone()]).within(part);
            compare(old, new, &lines, short_lines).into_iter().map(move |hunk| (index, trimmed(hunk)))
        })
        .collect();
    // In so great a rewrite, nobody reads word by word.
    let sweeping = changed.iter().map(|(_, hunk)| hunk.size()).sum::<usize>() > 2 * WORD_BUDGET;
    let mut budget = if sweeping { WORD_BUDGET / 8 } else { WORD_BUDGET };
    let mut found: Vec<Hunk> = Vec::new();
    let mut coarse_part = None;
    for (part, hunk) in changed {
        if hunk.size() > budget.min(2 * LARGEST_WORD_HUNK) {
            match found.last_mut().filter(|_| coarse_part.replace(part) == Some(part)) {
                Some(last)
                    if last.size() < JOINED_BYTES
                        && !old[last.old.end..hunk.old.start].contains(char::is_alphanumeric) =>
                {
                    (last.old.end, last.new.end) = (hunk.old.end, hunk.new.end)
                }
                _ => found.push(hunk),
            }
            continue;
        }
        coarse_part = None;
        if hunk.old.is_empty() || hunk.new.is_empty() {
            found.push(hunk);
            continue;
        }
        budget -= hunk.size();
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

pub(crate) fn short_lines(text: &str) -> impl Iterator<Item = &str> {
    lines(text).flat_map(|line| {
        let (short, long) = if line.len() > LONGEST_LINE { (None, line) } else { (Some(line), "") };
        short.into_iter().chain(long.split_inclusive(['.', ',', ';', '。', '，']))
    })
}

/// Each with its line break.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1).chain([text.len()]);
    ends.map(move |end| &text[std::mem::replace(&mut start, end)..end]).filter(|line| !line.is_empty())
}

/// What is left of both texts without the whole lines that they start and end with alike.
pub(crate) fn differing_lines(old: &str, new: &str) -> Hunk {
    let (old, new) = (old.as_bytes(), new.as_bytes());
    let head = memchr::memrchr(b'\n', &old[..shared_start(old, new)]).map_or(0, |at| at + 1);
    let tail = shared_end(&old[head..], &new[head..]);
    let starts_line = |text: &[u8]| text[head..text.len() - tail].last().is_none_or(|byte| *byte == b'\n');
    let tail = match starts_line(old) && starts_line(new) {
        true => tail,
        false => memchr::memchr(b'\n', &old[old.len() - tail..]).map_or(0, |at| tail - at - 1),
    };
    Hunk { old: head..old.len() - tail, new: head..new.len() - tail }
}

/// Whole blocks compare many times faster than single bytes.
const BLOCK: usize = 256;

fn shared_start(old: &[u8], new: &[u8]) -> usize {
    let blocks =
        BLOCK * old.chunks_exact(BLOCK).zip(new.chunks_exact(BLOCK)).take_while(|(a, b)| a == b).count();
    blocks + old[blocks..].iter().zip(&new[blocks..]).take_while(|(a, b)| a == b).count()
}

fn shared_end(old: &[u8], new: &[u8]) -> usize {
    let blocks =
        BLOCK * old.rchunks_exact(BLOCK).zip(new.rchunks_exact(BLOCK)).take_while(|(a, b)| a == b).count();
    blocks + old.iter().rev().zip(new.iter().rev()).skip(blocks).take_while(|(a, b)| a == b).count()
}

pub(crate) fn of_tokens<T>(input: &InternedInput<T>) -> Diff {
    let few = input.before.len() + input.after.len() <= MOST_HISTOGRAM_TOKENS;
    Diff::compute(if few { Algorithm::Histogram } else { Algorithm::Myers }, input)
}

pub(crate) fn compare<'a, Tokens: Iterator<Item = &'a str>>(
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
    let mut diff = of_tokens(&input);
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
    let mut head = shared_start(old.as_bytes(), new.as_bytes());
    while !(between_words(old, head) && between_words(new, head)) {
        head -= 1;
    }
    let mut tail = shared_end(&old.as_bytes()[head..], &new.as_bytes()[head..]);
    while !(between_words(old, old.len() - tail) && between_words(new, new.len() - tail)) {
        tail -= 1;
    }
    Hunk { old: head..old.len() - tail, new: head..new.len() - tail }
}

/// Words, and every other character by itself.
pub fn words(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        // Plain letters are passed over without decoding them, up to the last.
        let plain = text.bytes().take_while(u8::is_ascii_alphanumeric).count().saturating_sub(1);
        let mut characters = text[plain..].char_indices();
        let (_, mut last) = characters.next()?;
        let end = characters.find(|&(_, next)| !joined(std::mem::replace(&mut last, next), next));
        let word;
        (word, text) = text.split_at(end.map_or(text.len(), |(at, _)| plain + at));
        Some(word)
    })
}

/// Runs of letters and digits, with `don't` and `well-kept` as one, and each Chinese or Japanese character.
pub fn word_count(text: &str) -> usize {
    // It looks at bytes and has no branches, so that the compiler can count many at a time.
    let letter = |byte: u8| byte.is_ascii_alphanumeric() | !byte.is_ascii();
    let joins = |byte: u8| (byte == b'\'') | (byte == b'-') | (byte == b'_') | (byte == b'.');
    let starts = |((&first, &second), &byte): ((&u8, &u8), &u8)| {
        let goes_on = letter(second) | (joins(second) & letter(first));
        u32::from((letter(byte) & !goes_on) | (0xe3..=0xe9).contains(&byte))
    };
    let padded = [b"  ", text.as_bytes()].concat();
    padded.iter().zip(&padded[1..]).zip(&padded[2..]).map(starts).sum::<u32>() as usize
}

/// Chinese and Japanese are written without spaces, so each of their characters counts as a word.
pub fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{2e80}'..='\u{9fff}' | '\u{ff00}'..='\u{ffef}')
}

/// Whether two neighbouring characters belong to one word or one emoji.
pub(crate) fn joined(first: char, second: char) -> bool {
    const JOINER: char = '\u{200d}';
    let spaced = |c: char| (c.is_alphanumeric() || c == '_') && !is_unspaced(c);
    let modifier = matches!(second, '\u{300}'..='\u{36f}' | JOINER | '\u{fe0f}' | '\u{1f3fb}'..='\u{1f3ff}');
    (spaced(first) && spaced(second)) || modifier || first == JOINER
}
