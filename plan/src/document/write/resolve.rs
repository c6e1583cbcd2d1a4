//! Works out what a proposal changes at the head.

use super::{
    action::{Landing, Proposal},
    rebase::{self, readable},
    validate,
};
use crate::{
    document::{markup, state::Document, suggestions::Mark},
    error::CommandError,
    ids::Revision,
    limits,
    refusal::{Code, Refusal},
    text::{
        self, Bytes, Range, Replacement,
        diff::{self, Hunk},
    },
};

impl Document {
    /// The replacements are in order and apart.
    pub(super) fn resolve(
        &self,
        proposal: &Proposal<'_>,
        landing: &Landing<'_>,
    ) -> Result<Vec<Replacement>, CommandError> {
        let suggests = matches!(landing, Landing::Suggest { .. });
        if let Proposal::Range { base, rebase: false, .. } | Proposal::Document { base, rebase: false, .. } =
            proposal
        {
            self.check_current(*base)?;
        }
        let mut changes = match *proposal {
            Proposal::Range { base, range, text, .. } => {
                self.at_range(base, Replacement::new(range, text))?
            }
            Proposal::Document { base, text, .. } => {
                limits::check_plan(text.len())?;
                self.merge_marked(&String::from(self.text_at(base)?), base, text, suggests)?
            }
            Proposal::Candidate { base, text } => self.merge_candidate(base, text, suggests)?,
            Proposal::Quotes(edits) => {
                let mut changes = self.narrow(self.find_quotes(edits)?, suggests);
                changes.iter_mut().for_each(|change| self.slide_to_line_start(change));
                changes
            }
            Proposal::Selection { range, digest, text } => {
                self.narrow(vec![self.at_selection(Replacement::new(range, text), digest)?], suggests)
            }
            Proposal::Capture { base, text } => {
                let changes = diff::replacements_in(base, text, &self.unpinned(base, text, false)?);
                self.among_suggestions(rebase::merge(changes, base, self.clean().text())?)
            }
            Proposal::Restore(text) => self.among_suggestions(diff::replacements(self.clean().text(), text)),
        };
        changes
            .retain(|change| self.text().slice(change.range.from..change.range.to) != change.text.as_str());
        changes.sort_by_key(|change| change.range);
        if let Some(pair) = changes.windows(2).find(|pair| pair[1].range.from < pair[0].range.to) {
            let shared = text::excerpt(&self.slice(pair[0].range), 80);
            let refusal = Code::InvalidInput.because(format!("two edits overlap at {shared:?}"));
            return Err(refusal.hint("Join them into one edit.").into());
        }
        Ok(changes)
    }

    /// The changes must be in order.
    pub(super) fn marks_touched_by(&self, changes: &[Replacement]) -> Vec<Mark<'_>> {
        let ranges: Vec<Range> = changes.iter().map(|change| change.range).collect();
        let mut marks = self.marks_where(|anchor| anchor.overlaps_any(&ranges));
        marks.retain(|mark| mark.layout.range.overlaps_any(&ranges));
        marks
    }

    pub(super) fn check_clear_of_suggestions(&self, changes: &[Replacement]) -> Result<(), Refusal> {
        let Some(id) = self.marks_touched_by(changes).first().map(|mark| &mark.suggestion.id) else {
            return Ok(());
        };
        Err(Code::OverlapsSuggestion
            .because(format!("the write overlaps pending suggestion {id}"))
            .with("id", id))
    }

    pub(super) fn conflict(&self, range: Range) -> Refusal {
        rebase::conflict(self.text(), range).with("revision", self.revision())
    }

    /// Carries changes to the clean text over to the marked text.
    fn among_suggestions(&self, mut changes: Vec<Replacement>) -> Vec<Replacement> {
        changes.iter_mut().for_each(|change| change.range = self.clean().to_marked(change.range));
        changes
    }

    fn at_range(&self, base: Revision, change: Replacement) -> Result<Vec<Replacement>, CommandError> {
        limits::check_plan(change.text.len())?;
        let since = self.since(base)?;
        change.range.check_within(since.base_len)?;
        if change.range.is_empty() && change.text.is_empty() {
            return Err(Code::InvalidInput.because("the range and the text are both empty").into());
        }
        let changes = rebase::carry(vec![change], &since.rewind(self.text()), &since.ops(), self.text())
            .map_err(|conflict| conflict.with("revision", self.revision()))?;
        self.check_clear_of_suggestions(&changes)?;
        let fenced = |position: usize| {
            self.clean().outline().fences.iter().any(|fence| {
                let range = self.clean().to_marked(fence.range);
                range.overlaps(Range::at(position)) || (!fence.closed && position == range.to)
            })
        };
        match changes.iter().find(|change| fenced(change.range.from) || fenced(change.range.to)) {
            Some(change) => Err(Code::InCodeFence
                .because(format!("range {} is in a fenced code block", change.range))
                .into()),
            None => Ok(changes),
        }
    }

    fn at_selection(&self, change: Replacement, digest: Option<&str>) -> Result<Replacement, Refusal> {
        self.check_clear_of_suggestions(std::slice::from_ref(&change))?;
        if digest != Some(&text::digest(&self.slice(change.range))) {
            let hint = "Write against the text as it now stands, addressing it with `edits`.";
            return Err(self.conflict(change.range).hint(hint));
        }
        Ok(change)
    }

    /// New lines that begin like the next one go before it, not after its first characters.
    fn slide_to_line_start(&self, change: &mut Replacement) {
        let start = self.text().line_to_char(self.text().char_to_line(change.range.from));
        let begun = self.slice(Range::new(start, change.range.from));
        if let Some(lines) =
            change.text.strip_suffix(&begun).filter(|lines| change.range.is_empty() && lines.ends_with('\n'))
        {
            *change = Replacement::new(Range::at(start), format!("{begun}{lines}"));
        }
    }

    /// A direct write touches only the words that change. A suggestion stays in one piece, unless
    /// that piece would hold a delimiter.
    fn narrow(&self, changes: Vec<Replacement>, suggests: bool) -> Vec<Replacement> {
        let narrow = |change: Replacement| {
            let old = self.slice(change.range);
            if suggests && markup::delimiter_in(&old).or(markup::delimiter_in(&change.text)).is_none() {
                return vec![change];
            }
            let mut words = diff::replacements(&old, &change.text);
            words.iter_mut().for_each(|word| word.range = word.range.offset_by(change.range.from));
            words
        };
        changes.into_iter().flat_map(narrow).collect()
    }

    fn merge_candidate(
        &self,
        revision: Revision,
        text: &str,
        suggests: bool,
    ) -> Result<Vec<Replacement>, CommandError> {
        limits::check_plan(text.len())?;
        let base = String::from(self.text_at(revision)?);
        validate::check_candidate(&base, text, |id| self.suggestions().knows(id))?;
        Ok(self.merge_marked(&base, revision, text, suggests).map_err(|refusal| match refusal.code {
            Code::Conflict => {
                Refusal { details: refusal.details, ..Code::SourceMoved.because(refusal.message) }
            }
            _ => refusal,
        })?)
    }

    /// `base` is the marked text at `revision`.
    fn merge_marked(
        &self,
        base: &str,
        revision: Revision,
        text: &str,
        suggests: bool,
    ) -> Result<Vec<Replacement>, Refusal> {
        let mut changes = diff::replacements_in(base, text, &self.unpinned(base, text, true)?);
        if revision != self.revision() {
            changes = rebase::merge(changes, base, &self.marked())
                .map_err(|conflict| conflict.with("revision", self.revision()))?;
        }
        Ok(if suggests { readable(self.text(), changes) } else { changes })
    }

    /// Pairs up the stretches between suggestions and locks, so that no diff can cut through one
    /// that the document has kept. `marked` says whether the texts hold suggestions.
    fn unpinned(&self, base: &str, document: &str, marked: bool) -> Result<Vec<Hunk>, Refusal> {
        let marks = markup::scan(base).into_iter().filter(|mark| marked && self.suggestions().knows(mark.id));
        let mut pins: Vec<(Bytes, Option<&str>)> = marks.map(|mark| (mark.whole, Some(mark.id))).collect();
        for (_, lines) in self.clean_locks() {
            let locked = format!("\n{}\n", text::slice(self.clean().rope(), lines).trim_matches('\n'));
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
