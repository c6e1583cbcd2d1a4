//! Two common cases that need no parsing, so that a small change to a large plan costs little.

use memchr::memmem;

use super::count;
use crate::{
    Bytes,
    diff::{self, Hunk},
};

/// With more changed places than this, the blocks are compared.
const MOST_PLACES: usize = 32;

/// The changed lines, if each stays in its place and keeps most of its words.
pub fn reworded_lines(old: &str, new: &str) -> Option<Vec<Hunk>> {
    let line_end =
        |text: &str, start: usize| text[start..].find('\n').map_or(text.len(), |at| start + at + 1);
    let (mut lines, mut removed, mut added) = (Vec::new(), Vec::new(), Vec::new());
    let mut rest = Hunk { old: 0..old.len(), new: 0..new.len() };
    loop {
        rest = diff::differing_lines(&old[rest.old.clone()], &new[rest.new.clone()]).within(&rest);
        if rest.size() == 0 {
            // Like lines that exchange words may have changed places.
            let exchanges = |words: &&str| !words.is_empty() && added.contains(words);
            return (!removed.iter().any(exchanges)).then_some(lines);
        }
        if rest.old.is_empty() || rest.new.is_empty() || lines.len() == MOST_PLACES {
            return None;
        }
        let line = Hunk {
            old: rest.old.start..line_end(old, rest.old.start),
            new: rest.new.start..line_end(new, rest.new.start),
        };
        let changed = diff::trim(&old[line.old.clone()], &new[line.new.clone()]).within(&line);
        if 2 * changed.size() > line.size() {
            return None;
        }
        removed.push(&old[changed.old]);
        added.push(&new[changed.new]);
        rest = Hunk { old: line.old.end..rest.old.end, new: line.new.end..rest.new.end };
        lines.push(line);
    }
}

/// The merged text, if the current text still has each section that the proposal changes, once and as it was.
pub fn in_untouched_sections(base: &str, current: &str, proposed: &str) -> Option<String> {
    let hunks = reworded_lines(base, proposed).unwrap_or_else(|| {
        diff::compare(base, proposed, &diff::differing_lines(base, proposed), diff::lines)
    });
    let mut sections: Vec<Hunk> = Vec::new();
    for hunk in Some(hunks).filter(|hunks| hunks.len() <= MOST_PLACES)? {
        // The current side may have added the same block somewhere else.
        let mut added = proposed[hunk.new.clone()].lines().filter(|line| !line.trim().is_empty()).take(4);
        if added.any(|line| count(current, line) > count(base, line)) {
            return None;
        }
        let around = sections_around(base, &hunk.old);
        let end = hunk.new.end + around.end - hunk.old.end;
        match sections.last_mut() {
            Some(last) if around.start < last.old.end => (last.old.end, last.new.end) = (around.end, end),
            _ => {
                let start = hunk.new.start - (hunk.old.start - around.start);
                sections.push(Hunk { old: around, new: start..end });
            }
        }
    }
    let (mut merged, mut done) = (String::with_capacity(current.len()), 0);
    for Hunk { old, new } in sections {
        // Where a side has copied a section, the same lines need not be the same section.
        let is_copied = |side: &str, part: &str| !part.is_empty() && count(side, part) > count(base, part);
        let (own, next) = base[old.clone()].split_at(base[old.clone()].rfind("\n#").unwrap_or(0));
        if is_copied(current, own) || (!own.is_empty() && is_copied(proposed, next)) {
            return None;
        }
        let finder = memmem::Finder::new(&base[old.clone()]);
        let only = |text: &str| {
            let found = finder.find(text.as_bytes())?;
            finder.find(text.as_bytes().get(found + 1..)?).is_none().then_some(found)
        };
        let start = only(base).and(only(current))?;
        let (starts_text, ends_text) = (start == 0, start + old.len() == current.len());
        if (old.start == 0 && !starts_text) || (old.end == base.len() && !ends_text) {
            return None;
        }
        merged.extend([current.get(done..start)?, &proposed[new]]);
        done = start + old.len();
    }
    Some(merged + &current[done..])
}

/// From the heading before these lines to the end of the heading after them.
fn sections_around(text: &str, lines: &Bytes) -> Bytes {
    let start = memmem::rfind(&text.as_bytes()[..lines.start], b"\n#").unwrap_or(0);
    let from = lines.end.saturating_sub(1);
    let heading = memmem::find(&text.as_bytes()[from..], b"\n#").map(|at| from + at + 1);
    start..heading.and_then(|at| Some(at + text[at..].find('\n')? + 1)).unwrap_or(text.len())
}
