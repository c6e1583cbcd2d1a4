//! Where a change is stated, when several places give the same text or the writer named too little.

use ropey::Rope;

use crate::{
    document::{clean::Clean, locks::whole_lines, markup, state::Document},
    text::{
        self, CodePoints, Range, Replacement, diff,
        markdown::Outline,
        merge::{Opening, ends_paragraph},
    },
};

/// Suggestions further apart than this are never joined.
const WIDEST_GAP: usize = 24;

impl Document {
    /// A new block after the words that an agent quoted takes over nothing that follows them, which the person
    /// may have just added. `text` is to replace `quote`, which stands at `place`. None if it adds no block, or
    /// if the block belongs right there.
    pub(super) fn after_paragraph(&self, place: Range, quote: &str, text: &str) -> Option<Vec<Replacement>> {
        // The line breaks that both end with are no part of the change.
        let (whole, quote) = (quote, quote.trim_end_matches('\n'));
        let text = text.strip_suffix(&whole[quote.len()..])?;
        let old = self.slice(place);
        let old = if whole.ends_with('\n') { old.trim_end() } else { &old };
        let (words, block) = text.split_at(text.match_indices('\n').nth(quote.matches('\n').count())?.0);
        // Where the quote's last words are in the new lines, the agent splits the paragraph on purpose.
        let last_word = quote.split_whitespace().next_back()?;
        // It also does where it stops at a list's number, or rewrites up to words that nobody has typed since.
        let end = place.from + old.chars().count();
        let is_marker = !quote.rsplit('\n').next()?.contains(char::is_alphabetic);
        let goes_on = self.text().get_char(end).is_some_and(|next| next != '\n');
        let splits = !words.trim_end().ends_with(last_word)
            && (block.ends_with(last_word) || (goes_on && (is_marker || !self.is_typed_at(end))));
        let last_line = block.trim_end_matches('\n').rsplit('\n').next().unwrap_or_default();
        if splits || !last_line.contains(char::is_alphanumeric) || !ends_paragraph(&block[1..]) {
            return None;
        }
        let clean = self.clean();
        let quoted = clean.to_clean(Range::new(place.from, end)).to;
        let parts =
            Some(placed(clean, quoted, block)).filter(|parts| parts.iter().any(|it| it.0 > quoted))?;
        let changed = Some(diff::trim(old, words)).filter(|_| words != quote).map(|changed| {
            let range = CodePoints::new(old).range(&changed.old);
            Replacement::new(range.offset_by(place.from), &words[changed.new])
        });
        let insertion = |(at, text): (usize, &str)| Replacement::new(clean.to_marked(Range::at(at)), text);
        Some(changed.into_iter().chain(parts.into_iter().map(insertion)).collect())
    }

    fn is_typed_at(&self, position: usize) -> bool {
        let credit = self.provenance().credits().find(|(range, ..)| range.to > position);
        credit.is_some_and(|(_, author, run)| author.is_some() && run.is_none())
    }

    /// New lines that begin like the next one go before it, not after its first characters.
    /// The changes must be in order.
    pub(super) fn slide_to_line_starts(&self, changes: &mut [Replacement]) {
        let mut done = None;
        for change in changes {
            let start = self.text().line_to_char(self.text().char_to_line(change.range.from));
            let is_first_on_line = done.replace(change.range.to).is_none_or(|done| done <= start);
            if !is_first_on_line || !change.range.is_empty() || !change.text.contains('\n') {
                continue;
            }
            let begun = self.slice(Range::new(start, change.range.from));
            if let Some(lines) = change.text.strip_suffix(&begun).filter(|lines| lines.ends_with('\n')) {
                *change = Replacement::new(Range::at(start), format!("{begun}{lines}"));
            }
        }
    }

    /// New lines at the end of a line go after its line break, so that a caret there stays on its line.
    pub(super) fn past_line_ends(&self, changes: Vec<Replacement>) -> Vec<Replacement> {
        let mut placed = Vec::new();
        let mut changes = changes.into_iter().peekable();
        while let Some(mut change) = changes.next() {
            let end = change.range.to;
            let is_free = changes.peek().is_none_or(|next| next.range.from > end);
            let lines = (change.text.find('\n'))
                .filter(|_| is_free && self.text().get_char(end) == Some('\n'))
                .filter(|_| {
                    end > 0 && self.text().char(end - 1) != '\n' && !self.slice(change.range).contains('\n')
                })
                .map(|start| {
                    Replacement::new(Range::at(end + 1), format!("{}\n", &change.text.split_off(start)[1..]))
                });
            placed.extend([change].into_iter().chain(lines));
        }
        placed
    }
}

/// Where new lines go that were written for this position. They begin with a line break. Those before their
/// first heading follow the paragraph and what is indented under it, and the others follow the section.
fn placed<'a>(clean: &Clean, quoted: usize, block: &'a str) -> Vec<(usize, &'a str)> {
    let plan = clean.rope();
    if clean.outline().in_code(quoted) {
        return vec![(whole_lines(plan, Range::at(quoted)).to, block)];
    }
    let (headings, len) = (Outline::of(block).headings, block.trim_end().chars().count());
    let first = headings.first().and_then(|heading| block.char_indices().nth(heading.line.from));
    let (lines, sections) = block.split_at(first.map_or(block.len(), |(at, _)| block[..at].trim_end().len()));
    let indent = lines.lines().find_map(Opening::of).map_or(0, |opening| opening.indent);
    let end = end_of_children(plan, quoted, indent);
    // A heading with nothing under it is meant for the text that follows.
    let has_body = headings.last().is_some_and(|last| last.line.to < len);
    let Some(level) = headings.iter().map(|heading| heading.level).min().filter(|_| has_body) else {
        return vec![(end, block)];
    };
    let next = clean.outline().headings.iter().find(|it| it.line.from >= end && it.level <= level);
    let next = next.map_or(plan.len_chars(), |heading| heading.line.from);
    let blank = plan.chars_at(next).reversed().take_while(|c| c.is_whitespace()).count();
    match whole_lines(plan, Range::at(end.max(next - blank))).to {
        last if last == end || lines.is_empty() => vec![(last, block)],
        last => vec![(end, lines), (last, sections)],
    }
}

/// The end of the paragraph at a position, or of the last block after it that is indented more than this.
fn end_of_children(plan: &Rope, position: usize, indent: usize) -> usize {
    let mut last = plan.char_to_line(position);
    for (number, line) in (last + 1..).zip(plan.lines_at(last + 1).map(String::from)) {
        let Some(opening) = Opening::of(&line) else { continue };
        if opening.indent <= indent && (number > last + 1 || ends_paragraph(&line)) {
            break;
        }
        last = number;
    }
    whole_lines(plan, Range::at(plan.line_to_char(last))).to
}

/// Joins changes on one line that only a few unchanged words separate, so that a reworded
/// phrase is one suggestion.
pub fn readable(base: &Rope, changes: Vec<Replacement>) -> Vec<Replacement> {
    let size = |change: &Replacement| change.range.len().max(change.text.len().min(WIDEST_GAP));
    let mut joined: Vec<Replacement> = Vec::new();
    for change in changes {
        if let Some(last) = joined.last_mut()
            && last.range.to <= change.range.from
            && change.range.from - last.range.to <= size(last).max(size(&change)).clamp(3, WIDEST_GAP)
            && let gap = text::slice(base, Range::new(last.range.to, change.range.from))
            && !gap.contains('\n')
            && markup::delimiter_in(&gap).is_none()
        {
            last.range.to = change.range.to;
            last.text.extend([gap, change.text]);
        } else {
            joined.push(change);
        }
    }
    // One that runs on from a task's mark takes the whole box, half of which could not be read.
    for change in joined.iter_mut().filter(|it| it.range.from > 0 && it.range.len() > 1) {
        if base.char(change.range.from - 1) == '[' && base.char(change.range.from + 1) == ']' {
            change.range.from -= 1;
            change.text.insert(0, '[');
        }
    }
    joined
}
