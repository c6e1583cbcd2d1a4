//! Finding the lines of a comment again after their file has changed, although their text is never stored.

use planseat_plan::{
    Refusal, text,
    wire::{CodeExcerpt, CodePlace},
};

use super::{
    files::{READ_BYTES, text_of},
    tree::CodeTree,
};

const EXCERPT_CHARS: usize = 8_000;
/// Fingerprints are stored, so these must stay as they are.
const BYTE_FACTOR: u32 = 16_777_619;
const LINE_FACTOR: u32 = 2_654_435_761;

/// Of each run of `count` lines, in order. Indentation does not count.
fn fingerprints(text: &str, count: usize) -> Vec<u32> {
    let hash = |line: &str| {
        line.trim().bytes().fold(1, |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(BYTE_FACTOR))
    };
    let mut sums = vec![0_u32];
    for line in text.lines() {
        sums.push(sums[sums.len() - 1].wrapping_mul(LINE_FACTOR).wrapping_add(hash(line)));
    }
    let shift = LINE_FACTOR.wrapping_pow(count.try_into().unwrap_or(u32::MAX));
    let runs = sums.iter().zip(sums.iter().skip(count));
    runs.map(|(before, through)| through.wrapping_sub(before.wrapping_mul(shift))).collect()
}

/// Moves a place to the nearest lines that have its text. False if none do.
fn follow(place: &mut CodePlace, text: &str) -> bool {
    let (start, more) = (place.lines[0].saturating_sub(1), place.lines[1].saturating_sub(place.lines[0]));
    let runs = fingerprints(text, more.saturating_add(1));
    let Some(wanted) = place.fingerprint else {
        place.fingerprint = runs.get(start).copied();
        return true;
    };
    let nearest = (0..runs.len()).filter(|at| runs[*at] == wanted).min_by_key(|at| at.abs_diff(start));
    nearest.inspect(|at| place.lines = [at + 1, at + 1 + more]).is_some()
}

impl CodeTree {
    fn source(&self, path: &str) -> Result<String, Refusal> {
        let (real, name) = self.find(path, None)?;
        text_of(&real, &name, READ_BYTES)
    }

    /// Where the lines are now, with their fingerprint, and whether their text has changed instead.
    pub(crate) fn locate(&self, mut place: CodePlace) -> (CodePlace, bool) {
        let text = self.source(&place.path).unwrap_or_default();
        let changed = !follow(&mut place, &text);
        (place, changed)
    }
}

/// Gives each its lines, where and as they are now. One that may not be read stays without.
pub fn fill_excerpts<'a>(tree: &CodeTree, excerpts: impl IntoIterator<Item = &'a mut CodeExcerpt>) {
    for CodeExcerpt { place, text, changed } in excerpts {
        let source = tree.source(&place.path).ok();
        *changed = !follow(place, source.as_deref().unwrap_or_default());
        place.fingerprint = None;
        let [first, last] = place.lines;
        *text = source.map(|source| {
            let lines: Vec<&str> = source.lines().take(last).skip(first.saturating_sub(1)).collect();
            text::excerpt(&lines.join("\n"), EXCERPT_CHARS)
        });
    }
}
