//! Diffs as `patch` reads them.

use std::{fmt, ops::Range};

use imara_diff::{InternedInput, Token};
use ropey::str_utils::char_to_byte_idx;

use crate::{
    Op,
    diff::{Hunk, differing_lines, lines, of_tokens},
};

const CONTEXT_LINES: usize = 3;
const LEFT_OUT: &str = "\\ The rest of this diff is left out\n";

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
    let Hunk { old: was, new: is } = differing_lines(old, new);
    let mut input = InternedInput::default();
    input.update_before(lines(&old[was.clone()]));
    input.update_after(lines(&new[is]));
    let mut diff = of_tokens(&input);
    diff.postprocess_lines(&input);

    let above = old[..was.start].split_inclusive('\n').rev().take(CONTEXT_LINES).collect::<Vec<_>>();
    let side = |tokens: &[Token]| -> Vec<&str> {
        let inner = tokens.iter().map(|token| input.interner[*token]);
        above.iter().rev().copied().chain(inner).chain(lines(&old[was.end..]).take(CONTEXT_LINES)).collect()
    };
    let sides = Sides {
        old: side(&input.before),
        new: side(&input.after),
        skipped: memchr::memchr_iter(b'\n', &old.as_bytes()[..was.start]).count() - above.len(),
    };
    let shifted = |lines: Range<u32>| above.len() + lines.start as usize..above.len() + lines.end as usize;
    let hunks: Vec<Hunk> =
        diff.hunks().map(|hunk| Hunk { old: shifted(hunk.before), new: shifted(hunk.after) }).collect();
    let mut out = Capped(format!("--- {}\n+++ {}\n", names[0], names[1]), limit);
    if sides.write(&mut out, &hunks).is_err() {
        out.0.truncate(out.0.rfind('\n').map_or(0, |end| end + 1));
        out.0.push_str(LEFT_OUT);
    }
    out.0
}

/// Like [`unified`], for the texts before and after an operation. It compares only as far as it prints.
pub fn unified_by(op: &Op, names: [&str; 2], old: &str, new: &str, limit: usize) -> String {
    let mut changed = 0;
    let enough = op.splices().into_iter().find(|splice| {
        changed += splice.old.len() + splice.new.len();
        changed > 2 * limit
    });
    let start = enough.map(|last| {
        let (old, new) =
            (&old[..char_to_byte_idx(old, last.old.to)], &new[..char_to_byte_idx(new, last.new.to)]);
        unified(names, old, new, limit)
    });
    start.filter(|start| start.ends_with(LEFT_OUT)).unwrap_or_else(|| unified(names, old, new, limit))
}

/// The lines from the first change to the last, with their context.
struct Sides<'a> {
    old: Vec<&'a str>,
    new: Vec<&'a str>,
    /// How many lines come before them.
    skipped: usize,
}

impl Sides<'_> {
    /// The hunks count lines. The library's own printer takes only whole texts.
    fn write(&self, out: &mut impl fmt::Write, hunks: &[Hunk]) -> fmt::Result {
        for group in hunks.chunk_by(|one, next| next.old.start - one.old.end <= 2 * CONTEXT_LINES) {
            let (first, last) = (&group[0], &group[group.len() - 1]);
            let lead = first.old.start.min(CONTEXT_LINES);
            let trail = (self.old.len() - last.old.end).min(CONTEXT_LINES);
            let span = |first: &Range<usize>, last: &Range<usize>| {
                let len = lead + last.end - first.start + trail;
                format!("{},{len}", self.skipped + first.start - lead + usize::from(len > 0))
            };
            writeln!(out, "@@ -{} +{} @@", span(&first.old, &last.old), span(&first.new, &last.new))?;
            let mut lines = |sign: char, lines: &[&str]| {
                lines.iter().try_for_each(|line| {
                    let missing = if line.ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" };
                    write!(out, "{sign}{line}{missing}")
                })
            };
            let mut done = first.old.start - lead;
            for hunk in group {
                lines(' ', &self.old[done..hunk.old.start])?;
                lines('-', &self.old[hunk.old.clone()])?;
                lines('+', &self.new[hunk.new.clone()])?;
                done = hunk.old.end;
            }
            lines(' ', &self.old[done..done + trail])?;
        }
        Ok(())
    }
}
