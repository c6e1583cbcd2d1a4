//! Where a change is stated, when several places give the same text or the writer named too little.

use ropey::Rope;

use crate::{
    document::{markup, state::Document},
    text::{self, CodePoints, Range, Replacement, diff, merge::ends_paragraph},
};

/// Suggestions further apart than this are never joined.
const WIDEST_GAP: usize = 24;

impl Document {
    /// A new block after the words that an agent quoted goes after their whole paragraph, which the person
    /// may have gone on typing. `text` is to replace `quote`, which stands at `place`. None if it adds no
    /// block, or if the paragraph ends there.
    pub(super) fn after_paragraph(&self, place: Range, quote: &str, text: &str) -> Option<Vec<Replacement>> {
        let ends_line = quote.ends_with('\n');
        let (words, block) = match ends_line {
            true => (
                quote,
                text.strip_prefix(quote)
                    .filter(|_| self.text().get_char(place.to.wrapping_sub(1)) != Some('\n'))?,
            ),
            false => text.split_at(text.match_indices('\n').nth(quote.matches('\n').count())?.0),
        };
        // Where the quote's last words are in the new lines, the agent splits the paragraph on purpose.
        let last_word = quote.split_whitespace().next_back().unwrap_or_default();
        let splits =
            !words.trim_end().ends_with(last_word) && !last_word.is_empty() && block.ends_with(last_word);
        let last_line = block.trim_end_matches('\n').rsplit('\n').next().unwrap_or_default();
        if splits
            || !last_line.contains(char::is_alphanumeric)
            || !ends_paragraph(&block[usize::from(!ends_line)..])
        {
            return None;
        }
        let (clean, plan) = (self.clean(), self.clean().rope());
        let quoted = clean.to_clean(place).to;
        let (line, in_code) = (plan.char_to_line(quoted), || clean.outline().in_code(quoted));
        let further =
            plan.lines_at(line + 1).take_while(|line| !ends_paragraph(&String::from(*line)) && !in_code());
        let next = plan.line_to_char(line + further.count() + 1);
        let has_break = next > quoted && plan.char(next - 1) == '\n';
        let (end, block) = match (ends_line, has_break) {
            (true, false) => (next, format!("\n{block}")),
            (true, true) => (next, block.into()),
            (false, _) => (next - usize::from(has_break), block.into()),
        };
        let end = clean.to_marked(Range::at(Some(end).filter(|end| *end > quoted)?)).to;
        let old = self.slice(place);
        let changed = Some(diff::trim(&old, words)).filter(|_| words != quote).map(|changed| {
            let range = CodePoints::new(&old).range(&changed.old);
            Replacement::new(range.offset_by(place.from), &words[changed.new])
        });
        Some(changed.into_iter().chain([Replacement::new(Range::at(end), block)]).collect())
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
    joined
}
