//! The changed words between two versions of one block. Spaces are never matched in place of words, so
//! new wrapping or padding shows as hunks of its own.

use imara_diff::InternedInput;

use crate::{
    Bytes,
    diff::{self, Hunk},
};

/// The bytes that one merge may compare word by word.
pub const BUDGET: usize = 1 << 20;
/// A word diff is quadratic at worst, so a larger stretch is replaced whole.
const LARGEST_STRETCH: usize = 64 << 10;
/// Larger blocks are compared by lines first.
const LARGE: usize = 16 << 10;

pub fn between(old: &str, new: &str, budget: &mut usize) -> Vec<Hunk> {
    let whole = Hunk { old: 0..old.len(), new: 0..new.len() };
    let is_code = old.starts_with("```") || old.starts_with("~~~") || old.starts_with("---\n");
    let stretches = if is_code || whole.size() > LARGE {
        diff::compare(old, new, &diff::differing_lines(old, new), diff::short_lines)
    } else {
        vec![whole]
    };
    let mut hunks = Vec::new();
    for stretch in stretches.into_iter().flat_map(|stretch| line_by_line(old, new, stretch)) {
        let (old, new) = (&old[stretch.old.clone()], &new[stretch.new.clone()]);
        if old.is_empty() || new.is_empty() || stretch.size() > LARGEST_STRETCH.min(*budget) {
            hunks.push(diff::trim(old, new).within(&stretch));
        } else {
            *budget -= stretch.size();
            hunks.extend(by_words(old, new).into_iter().map(|hunk| hunk.within(&stretch)));
        }
    }
    hunks.retain(|hunk| hunk.size() > 0);
    hunks
}

/// Splits a large stretch in which each line was changed a little.
fn line_by_line(old: &str, new: &str, stretch: Hunk) -> Vec<Hunk> {
    let (olds, news) = (&old[stretch.old.clone()], &new[stretch.new.clone()]);
    if stretch.size() <= LARGE || diff::lines(olds).count() != diff::lines(news).count() {
        return vec![stretch];
    }
    let mut line = Hunk { old: 0..0, new: 0..0 };
    let pair = |(old, new): (&str, &str)| {
        line =
            Hunk { old: line.old.end..line.old.end + old.len(), new: line.new.end..line.new.end + new.len() };
        line.clone().within(&stretch)
    };
    diff::lines(olds).zip(diff::lines(news)).map(pair).collect()
}

fn by_words(old: &str, new: &str) -> Vec<Hunk> {
    let (olds, news) = (words(old), words(new));
    let mut input = InternedInput::default();
    input.update_before(olds.iter().map(|word| &old[word.clone()]));
    input.update_after(news.iter().map(|word| &new[word.clone()]));
    let mut diff = diff::of_tokens(&input);
    diff.postprocess_no_heuristic(&input);
    let kept_olds = (0..).zip(olds).filter(|(at, _)| !diff.is_removed(*at)).map(|(_, word)| word);
    let kept_news = (0..).zip(news).filter(|(at, _)| !diff.is_added(*at)).map(|(_, word)| word);
    let (mut hunks, mut done) = (Vec::new(), (0, 0));
    for (before, after) in kept_olds.zip(kept_news).chain([(old.len()..old.len(), new.len()..new.len())]) {
        let gap = Hunk { old: done.0..before.start, new: done.1..after.start };
        let (old, new) = (&old[gap.old.clone()], &new[gap.new.clone()]);
        if old != new {
            hunks.push(without_shared_space(old, new).within(&gap));
        }
        done = (before.end, after.end);
    }
    hunks
}

/// Without spaces, and without the `>` that carries a quotation over a line break.
fn words(text: &str) -> Vec<Bytes> {
    let (mut words, mut end, mut starts_line) = (Vec::new(), 0, false);
    for word in diff::words(text) {
        end += word.len();
        let is_space = word.trim_ascii().is_empty() || (starts_line && word == ">");
        starts_line = word == "\n" || (starts_line && is_space);
        words.extend((!is_space).then_some(end - word.len()..end));
    }
    words
}

/// A run of space is taken off whole or not at all.
fn without_shared_space(old: &str, new: &str) -> Hunk {
    fn leading(text: &str) -> &str {
        &text[..text.len() - text.trim_ascii_start().len()]
    }
    fn trailing(text: &str) -> &str {
        &text[text.trim_ascii_end().len()..]
    }
    let head = if leading(old) == leading(new) { leading(old).len() } else { 0 };
    let tail =
        if trailing(&old[head..]) == trailing(&new[head..]) { trailing(&old[head..]).len() } else { 0 };
    Hunk { old: head..old.len() - tail, new: head..new.len() - tail }
}

/// Where a position of the old text is in the new one: before and after what was put in just there.
pub fn map(hunks: &[Hunk], position: usize) -> Bytes {
    let passed = hunks.partition_point(|hunk| hunk.old.end <= position);
    match (hunks[..passed].last(), hunks.get(passed)) {
        (_, Some(around)) if around.old.start < position => around.new.clone(),
        (Some(last), _) if last.old.start == position => last.new.clone(),
        (last, _) => {
            let mapped = last.map_or(position, |last| last.new.end + position - last.old.end);
            mapped..mapped
        }
    }
}
