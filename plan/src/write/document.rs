//! A whole rewritten plan, merged three ways with the edits since it was read.

use ropey::Rope;

use super::validate;
use crate::{
    Code, Halt, Plan, Refusal, Revision, limits,
    suggestion::{delimiter_in, markup},
    text::{
        self, Bytes, Range, Replacement,
        diff::{self, Hunk},
    },
    wire::{Candidate, Mode},
};

/// Suggestions further apart than this are never joined.
const WIDEST_GAP: usize = 24;

impl Plan {
    pub(super) fn merge_document(
        &self,
        revision: Revision,
        document: &str,
        mode: Mode,
    ) -> Result<Vec<Replacement>, Halt> {
        limits::check_plan(document.len())?;
        Ok(self.merge(&String::from(self.text_at(revision)?), revision, document, mode)?)
    }

    pub(super) fn merge_candidate(
        &self,
        candidate: &Candidate,
        mode: Mode,
    ) -> Result<Vec<Replacement>, Halt> {
        let Candidate { revision, document } = candidate;
        limits::check_plan(document.len())?;
        let base = String::from(self.text_at(*revision)?);
        validate::check_candidate(&base, document, |id| self.knows_suggestion(id))?;
        Ok(self.merge(&base, *revision, document, mode).map_err(|refusal| match refusal.code {
            Code::Conflict => {
                Refusal { details: refusal.details, ..Code::SourceMoved.because(refusal.message) }
            }
            _ => refusal,
        })?)
    }

    /// `base` is the text at `revision`.
    fn merge(
        &self,
        base: &str,
        revision: Revision,
        document: &str,
        mode: Mode,
    ) -> Result<Vec<Replacement>, Refusal> {
        let mut changes = diff::replacements_in(base, document, &self.unpinned(base, document, true)?);
        if revision != self.revision {
            changes = super::rebase::merge(changes, base, &String::from(&self.text))
                .map_err(|conflict| conflict.with("revision", self.revision))?;
        }
        Ok(if mode == Mode::Suggest { readable(&self.text, changes) } else { changes })
    }

    /// Pairs up the stretches between suggestions and locks, so that no diff can cut through one
    /// that the document has kept. `marked` says whether the texts hold suggestions.
    pub(crate) fn unpinned(&self, base: &str, document: &str, marked: bool) -> Result<Vec<Hunk>, Refusal> {
        let marks = markup::scan(base).into_iter().filter(|mark| marked && self.knows_suggestion(mark.id));
        let mut pins: Vec<(Bytes, Option<&str>)> = marks.map(|mark| (mark.whole, Some(mark.id))).collect();
        let (locks, clean) = self.clean_locks();
        for locked in locks
            .into_iter()
            .map(|(_, lines)| format!("\n{}\n", text::slice(&clean, lines).trim_matches('\n')))
        {
            let only = |text: &str| text.find(&locked).filter(|start| text.rfind(&locked) == Some(*start));
            pins.extend(only(document).and(only(base)).map(|start| (start + 1..start + locked.len(), None)));
        }
        pins.sort_by_key(|(bytes, _)| bytes.start);

        let mut parts = Vec::new();
        let (mut old, mut new) = (0, 0);
        for (Bytes { start, end }, suggestion) in pins {
            match (
                memchr::memmem::find(&document.as_bytes()[new..], &base.as_bytes()[start..end]),
                suggestion,
            ) {
                _ if start < old => {}
                (Some(found), _) => {
                    parts.push(Hunk { old: old..start, new: new..new + found });
                    (old, new) = (end, new + found + end - start);
                }
                (None, Some(id)) => {
                    return Err(Code::MarkupInText
                        .because(format!("the document changes, moves or drops suggestion {id}"))
                        .hint("Keep each pending suggestion exactly as `planseat read` prints it.")
                        .with("id", id));
                }
                (None, None) => {}
            }
        }
        parts.push(Hunk { old: old..base.len(), new: new..document.len() });
        Ok(parts)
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
            && delimiter_in(&gap).is_none()
        {
            last.range.to = change.range.to;
            last.text.extend([gap, change.text]);
        } else {
            joined.push(change);
        }
    }
    joined
}
