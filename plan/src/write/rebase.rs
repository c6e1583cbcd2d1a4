//! Carries changes made against an earlier text over the edits since.

use ropey::Rope;

use crate::{
    Code, Plan, Refusal,
    history::Since,
    text::{self, Edges, Range, Replacement},
};

/// How much of the contested text a conflict shows.
const SHOWN_CHARS: usize = 4_000;

impl Plan {
    /// Refuses if someone has changed the very text that a change replaces. A change that is
    /// already there is dropped.
    pub(super) fn rebase(
        &self,
        changes: Vec<Replacement>,
        base: &Rope,
        since: &Since,
    ) -> Result<Vec<Replacement>, Refusal> {
        if since.edits.is_empty() {
            return Ok(changes);
        }
        let mut targets: Vec<Range> = changes.iter().map(|change| change.range).collect();
        let mut with_edges = targets.clone();
        let mut neighbours: Vec<Range> = targets
            .iter()
            .map(|range| Range::new(range.from.saturating_sub(1), since.base_len.min(range.to + 1)))
            .collect();
        since.carry(targets.iter_mut().chain(&mut neighbours), Edges::Closed);
        since.carry(&mut with_edges, Edges::Open);

        let mut carried = Vec::new();
        for (index, change) in changes.into_iter().enumerate() {
            let target = targets[index];
            if self.slice(with_edges[index]) == change.text {
                continue;
            }
            let swallowed = change.range.is_empty()
                && change.range.from > 0
                && change.range.to < since.base_len
                && neighbours[index].is_empty();
            if swallowed || self.slice(target) != text::slice(base, change.range) {
                return Err(self
                    .conflict(target)
                    .with("was", text::excerpt(&text::slice(base, change.range), SHOWN_CHARS)));
            }
            carried.push(Replacement { range: target, ..change });
        }
        Ok(carried)
    }

    pub(super) fn conflict(&self, range: Range) -> Refusal {
        let now = text::excerpt(&self.slice(range), SHOWN_CHARS);
        let line = self.text.char_to_line(range.from);
        let lines = Range::new(
            self.text.line_to_char(line),
            self.text.line_to_char(self.text.char_to_line(range.to) + 1),
        );
        let fate = if now.is_empty() {
            "it has been deleted".into()
        } else {
            format!("it now reads {:?}", text::excerpt(&now, 200))
        };
        Code::Conflict
            .because(format!("someone has changed the text being replaced, on line {}: {fate}", line + 1))
            .with("text", now)
            .with("around", text::excerpt(&self.slice(lines), SHOWN_CHARS))
            .with("range", range)
            .with("revision", self.revision)
    }
}
