//! Lands resolved changes in a run, and tells its card what they did.

use std::{cell::LazyCell, collections::HashSet, ops::Deref};

use super::{
    action::{Action, Landing, Proposal, SavedRun, Written},
    changes::Changes,
    staged::Staged,
    validate,
};
use crate::{
    document::state::Document,
    event::{Cause, DocumentEvent, RunChange},
    ids::Label,
    limits,
    refusal::{Code, Refusal},
    text::{self, Op, Range, Replacement, diff, markdown},
    values::{RunState, Step},
};

const MOST_REMOVED_SECTIONS: usize = 50;

impl Staged<'_> {
    pub(super) fn land(&mut self, changes: &Changes, landing: &Landing<'_>) -> Result<Written, Refusal> {
        let write = self.write;
        let open = self.runs().open_of(write.by).map(|run| (run.number, run.label.clone()));
        let (open, prefix) = match *landing {
            Landing::Suggest { author, id } => {
                return self.suggest(&self.apart_from_locks(&changes.replacements), author, id);
            }
            Landing::Apply => (open, "apply"),
            Landing::Reviewed { prefix, .. } => (None, prefix),
            Landing::Saved(SavedRun::Own) => (open, "file"),
            Landing::Saved(SavedRun::Continued(run)) => {
                (open.or_else(|| Some((run, self.runs().get(run)?.label.clone()))), "file")
            }
        };
        let (open, label) = open.unzip();
        let mut written = Written { run: label, ..Written::default() };
        if changes.replacements.is_empty() {
            return Ok(written);
        }
        let op = Op::replacing(self.len(), &changes.replacements);
        self.check_size(&op)?;
        let before = LazyCell::new(|| self.marked());
        let after = LazyCell::new(|| op.applied_to(&before));
        let is_verbatim = matches!(write.action, Action::Change(Proposal::Restore(_), _) | Action::Save(_));
        if !is_verbatim && validate::adds_markup(&before, &after, |id| self.suggestions().knows(id)) {
            return Err(Code::MarkupInText
                .because("the text adds suggestion markup")
                .hint("Make suggestions with `suggest`."));
        }
        if let Landing::Apply = landing {
            let names =
                [self.revision(), self.revision().next()].map(|revision| format!("revision {revision}"));
            written.diff =
                text::unified_by(&op, [&names[0], &names[1]], &before, &after, limits::MESSAGE_BYTES);
            written.ranges = op.splices().iter().map(|splice| splice.new).collect();
        }
        let effect = self.effect(&changes.replacements, &after);
        let run = open.unwrap_or(self.runs().next_number());
        if open.is_none() {
            let label = Label::Text(format!("{prefix}-{}", run.0));
            (written.run, written.is_own_run) = (Some(label.clone()), true);
            let (actor, request) = (write.by.clone(), write.request);
            self.emit([DocumentEvent::RunOpened { label, actor, request, state: RunState::Done }]);
        }
        self.edit(write.by, changes, Cause::Wrote(Some(run)))?;
        self.emit(changes.span().map(|span| self.beside_own_write(span, write.by)).unwrap_or_default());
        self.emit([DocumentEvent::Run(run, effect)]);
        if matches!(landing, Landing::Saved(_)) && self.runs().get(run).is_none_or(|run| !run.in_file) {
            self.emit([DocumentEvent::Run(run, RunChange::InFile)]);
        }
        if let Landing::Reviewed { step, .. } = *landing {
            let steps = RunChange::Steps(vec![Step { text: step.into(), done: true }]);
            self.emit([steps, RunChange::Reviewed].map(|change| DocumentEvent::Run(run, change)));
        }
        Ok(written)
    }
}

impl Document {
    /// What changes do, for their run's card. `after` is the text with them made, which is seldom read.
    pub(super) fn effect(&self, changes: &[Replacement], after: &impl Deref<Target = String>) -> RunChange {
        let removed: Vec<String> = changes.iter().map(|change| self.slice(change.range)).collect();
        let may_lose_heading = removed.iter().any(|text| text.contains(['#', '\n']));
        RunChange::Wrote {
            words_added: changes.iter().map(|change| diff::word_count(&change.text)).sum(),
            words_removed: removed.iter().map(|text| diff::word_count(text)).sum(),
            removed_sections: if may_lose_heading {
                self.sections_removed_by(changes, after)
            } else {
                Vec::new()
            },
        }
    }

    /// A section is removed when its heading is gone along with most of its text. A heading that
    /// is only renamed or moved does not count.
    fn sections_removed_by(
        &self,
        changes: &[Replacement],
        after: &impl Deref<Target = String>,
    ) -> Vec<String> {
        let deleted = |range: Range| -> usize {
            let from = changes.partition_point(|change| change.range.to <= range.from);
            let inside = changes[from..].iter().take_while(|change| change.range.from < range.to);
            inside.map(|change| change.range.shared_len(range)).sum()
        };
        let clean = self.clean();
        let is_gutted = |heading: &&markdown::Heading| {
            let section = clean.section_to_marked(heading.section);
            deleted(clean.to_marked(heading.line)) > 0 && 2 * deleted(section) > section.len()
        };
        let gutted: Vec<_> = clean.outline().headings.iter().filter(is_gutted).collect();
        if gutted.is_empty() {
            return Vec::new();
        }
        let kept: HashSet<&str> = (after.lines().zip(after.lines().skip(1).chain([""])))
            .filter(|(line, next)| {
                line.trim_start().starts_with('#') || next.starts_with("==") || next.starts_with("--")
            })
            .map(|(line, _)| markdown::bare(line))
            .collect();
        let gone = gutted.into_iter().filter(|heading| !kept.contains(heading.source.as_str()));
        gone.map(|heading| heading.title.clone()).take(MOST_REMOVED_SECTIONS).collect()
    }
}
