//! The state of a document, and how its events fold into it.

use std::{borrow::Cow, collections::BTreeMap, sync::Arc};

use ropey::Rope;
use serde::{Deserialize, Serialize};

use super::{
    anchors::Anchors,
    clean::{Clean, CleanCache},
    damage::Damages,
    history::{History, MOST_EDITS_BEHIND, Since, stale},
    locks::{Lock, whole_lines},
    markup,
    provenance::Provenance,
    runs::Runs,
    suggestions::{Mark, Suggestions},
    versions::{TextRef, Version, Versions},
};
use crate::{
    error::CommandError,
    event::{AnchorKey, Cause, DocumentEvent, Edit},
    ids::{ActorId, Label, MessageNumber, Revision, Stamp, Time},
    limits::TITLE_WITHIN_CHARS,
    refusal::{Code, Refusal},
    text::{self, Mapping, Op, Range, coalesce, markdown::Outline},
    values::{SuggestionState, VersionCause},
};

/// Edits this recent are likely to be in memory.
const NEAR_EDITS: u64 = 32;
/// Enough for a usual first line.
const FIRST_LINE_CHARS: usize = 200;

/// Only [`Self::apply`] changes it. Everything else reads it, or works out the events of a change.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Document {
    #[serde(with = "text::rope_as_string")]
    text: Rope,
    revision: Revision,
    stamp: Stamp,
    /// The last edit was a client's own.
    was_typed: bool,
    /// The most code points that the text has ever had.
    longest: usize,
    provenance: Provenance,
    anchors: Anchors,
    suggestions: Suggestions,
    damages: Damages,
    locks: BTreeMap<String, Lock>,
    runs: Runs,
    versions: Versions,
    #[serde(skip)]
    history: History,
    #[serde(skip)]
    clean: CleanCache,
}

impl Document {
    /// `position` is that of the event's entry in the log.
    pub(crate) fn apply(&mut self, event: &DocumentEvent, at: Time, position: u64) {
        match event {
            DocumentEvent::Created(text) => {
                (self.text, self.clean) = (Rope::from_str(text), CleanCache::default());
                self.longest = self.text.len_chars();
                self.provenance = Provenance::of_draft(self.longest);
                self.note_snapshot(position);
            }
            DocumentEvent::Edited(edit) => self.edit(edit),
            DocumentEvent::Snapshot(_) => self.note_snapshot(position),
            DocumentEvent::Anchored(key, range) => self.anchors.set(key.clone(), *range),
            DocumentEvent::Suggested(new) => {
                let anchor = self.suggestions.add(*new.clone(), &self.text, at);
                self.place_suggestion(&new.id, Some(anchor));
            }
            DocumentEvent::Situated(id, setting) => {
                let key = AnchorKey::Suggestion(id.clone());
                let situate = |anchor| self.suggestions.situate(id, setting.as_deref().cloned(), anchor);
                if let Some(anchor) = self.anchors.get(&key).and_then(situate) {
                    self.anchors.set(key, anchor);
                }
            }
            DocumentEvent::Linked(ids) => self.suggestions.link(ids),
            DocumentEvent::Outdated(id, is_outdated) => self.suggestions.set_outdated(id, *is_outdated),
            DocumentEvent::Damaged(id) => {
                self.suggestions.set_state(id, SuggestionState::Damaged);
                self.note_damage(id);
            }
            DocumentEvent::Copied { id, pieces } => {
                let anchor = self.anchors.get(&AnchorKey::Suggestion(id.clone()));
                let anchor = self.suggestions.add_copies(id, pieces.clone(), anchor);
                self.place_suggestion(id, anchor);
                self.note_damage(id);
            }
            DocumentEvent::Settled(id, verdict) => {
                self.damages.end(id, self.revision);
                self.suggestions.settle(id, *verdict, self.revision, self.was_typed);
                self.place_suggestion(id, None);
            }
            DocumentEvent::Rejected(rejection) => self.suggestions.add_rejection(*rejection.clone(), at),
            DocumentEvent::Locked { id, by, range } => {
                self.locks.insert(id.to_string(), Lock { id: id.clone(), by: by.clone(), at });
                self.anchors.set(AnchorKey::Lock(id.clone()), *range);
            }
            DocumentEvent::Unlocked(id) => {
                self.locks.remove(&*id.as_text());
                self.anchors.remove(&AnchorKey::Lock(id.clone()));
            }
            DocumentEvent::RunOpened { label, actor, request, state } => {
                self.runs.open(label.clone(), actor.clone(), *request, *state, at)
            }
            DocumentEvent::Run(number, change) => self.runs.change(*number, change.clone()),
            DocumentEvent::Version { hash, cause, by, hidden } => {
                self.versions.add(hash.clone(), self.revision, *cause, by.clone(), hidden.clone(), at)
            }
        }
    }

    fn edit(&mut self, edit: &Arc<Edit>) {
        let mapping = Mapping::of(&edit.op);
        let touched = self.anchors.follow(&self.text, &mapping);
        if let Some((edited, _)) = mapping.span() {
            self.clean.note_change(edited, self.len());
        }
        edit.op.apply(&mut self.text);
        self.was_typed = matches!(edit.cause, Cause::Typed(..));
        (self.revision, self.stamp) = (edit.revision, edit.stamp);
        self.longest = self.longest.max(edit.op.target_len());
        self.provenance.follow(edit, &mapping);
        self.runs.note_edit(edit);
        for (key, before) in touched {
            if let AnchorKey::Suggestion(id) = &key {
                let anchor = self.suggestions.follow(id, before, &mapping, self.was_typed);
                self.place_suggestion(id, anchor);
            }
        }
        self.versions.note_edit(edit.weight());
        self.history.remember(edit.clone());
    }

    fn place_suggestion(&mut self, id: &Label, anchor: Option<Range>) {
        let key = AnchorKey::Suggestion(id.clone());
        for range in self.anchors.get(&key).into_iter().chain(anchor) {
            self.clean.note_change(range, self.len());
        }
        match anchor {
            Some(anchor) => self.anchors.set(key, anchor),
            None => self.anchors.remove(&key),
        }
    }

    fn note_damage(&mut self, id: &Label) {
        let pieces = self.mark(id).map(|mark| mark.layout.without_old().collect()).unwrap_or_default();
        self.damages.begin(id, pieces, self.revision);
    }

    fn note_snapshot(&mut self, position: u64) {
        self.versions.note_snapshot(self.revision, position);
        self.history.keep_snapshot(position, self.text.clone());
    }

    pub(crate) fn history(&mut self) -> &mut History {
        &mut self.history
    }
}

/// The present.
impl Document {
    /// With its suggestions' markup.
    pub fn text(&self) -> &Rope {
        &self.text
    }

    pub fn revision(&self) -> Revision {
        self.revision
    }

    /// The most code points that the text has ever had.
    pub fn longest(&self) -> usize {
        self.longest
    }

    pub(crate) fn stamp(&self) -> Stamp {
        self.stamp
    }

    pub(super) fn was_typed(&self) -> bool {
        self.was_typed
    }

    pub(crate) fn len(&self) -> usize {
        self.text.len_chars()
    }

    pub(crate) fn slice(&self, range: Range) -> String {
        text::slice(&self.text, range)
    }

    /// The text of a suggestion's half; empty if there is none.
    pub(crate) fn half(&self, half: Option<Range>) -> String {
        half.map(|range| self.slice(range)).unwrap_or_default()
    }

    pub(crate) fn provenance(&self) -> &Provenance {
        &self.provenance
    }

    pub(crate) fn suggestions(&self) -> &Suggestions {
        &self.suggestions
    }

    pub(crate) fn runs(&self) -> &Runs {
        &self.runs
    }

    pub(crate) fn versions(&self) -> &Versions {
        &self.versions
    }

    pub(super) fn damages(&self) -> &Damages {
        &self.damages
    }

    pub(super) fn anchors(&self) -> &Anchors {
        &self.anchors
    }

    pub(crate) fn anchor_of(&self, message: MessageNumber) -> Option<Range> {
        self.anchors.get(&AnchorKey::Message(message))
    }

    pub(crate) fn clean(&self) -> &Clean {
        self.clean.get_or_make(&self.text, |range| {
            let hidden = hidden_by(&self.marks_where(|anchor| anchor.overlaps(range)));
            let inside = hidden.into_iter().filter(|it| it.shared_len(range) > 0);
            inside.map(|it| Range::new(it.from.max(range.from), it.to.min(range.to))).collect()
        })
    }

    /// The text with its suggestions' markup, in one piece.
    pub(crate) fn marked(&self) -> Cow<'_, str> {
        match self.suggestions.open_count() {
            0 => self.clean().text().into(),
            _ => String::from(&self.text).into(),
        }
    }

    /// A stretch of the text as it would be with its suggestions rejected, at a cost that does not grow with the plan.
    pub(crate) fn clean_slice(&self, range: Range) -> String {
        self.shown(&[range]).slice(range)
    }

    /// The first heading with any words, if it is near the top.
    pub(crate) fn first_heading(&self) -> Option<&str> {
        let start = |len: usize| self.clean_slice(Range::new(0, self.len().min(len)));
        let first =
            |text: &str| Outline::of(text).headings.into_iter().map(|it| it.title).find(|it| !it.is_empty());
        let in_first_line = || first(start(FIRST_LINE_CHARS).split_once('\n')?.0);
        // Brackets may be a link that is defined further down.
        let find =
            || in_first_line().filter(|it| !it.contains('[')).or_else(|| first(&start(TITLE_WITHIN_CHARS)));
        self.clean.first_heading.get_or_init(find).as_deref()
    }

    /// The open suggestions, in the order of the text.
    pub(crate) fn marks(&self) -> Vec<Mark<'_>> {
        self.marks_where(|_| true)
    }

    /// Those whose anchors overlap any of these ranges, which must be in order and apart.
    pub(crate) fn marks_in(&self, ranges: &[Range]) -> Vec<Mark<'_>> {
        let Some((first, last)) = ranges.first().zip(ranges.last()) else { return Vec::new() };
        let all = Range::new(first.from, last.to);
        self.marks_where(|anchor| anchor.overlaps(all) && anchor.overlaps_any(ranges))
    }

    /// Those whose anchors are wanted.
    pub(crate) fn marks_where(&self, wanted: impl Fn(Range) -> bool) -> Vec<Mark<'_>> {
        let anchors = self.anchors.iter().filter(|(_, anchor)| wanted(*anchor));
        let mut marks: Vec<Mark> = anchors
            .filter_map(|(key, anchor)| match key {
                AnchorKey::Suggestion(id) => Some(self.suggestions.get(&id.as_text())?.at(anchor)),
                _ => None,
            })
            .collect();
        marks.sort_by(|a, b| (a.layout.range, &a.suggestion.id).cmp(&(b.layout.range, &b.suggestion.id)));
        marks
    }

    pub(crate) fn mark(&self, id: &Label) -> Result<Mark<'_>, Refusal> {
        match (self.suggestions.get(&id.as_text()), self.anchors.get(&AnchorKey::Suggestion(id.clone()))) {
            (Some(suggestion), Some(anchor)) => Ok(suggestion.at(anchor)),
            (Some(_), None) => Err(Code::NotFound.because(format!("suggestion {id} is already settled"))),
            (None, _) => Err(Code::NotFound.because(format!("suggestion {id} does not exist"))),
        }
    }

    /// The operation that takes these suggestions out, and leaves their old text.
    pub(crate) fn rejecting(&self, marks: &[Mark<'_>]) -> Op {
        Op::deleting(self.len(), hidden_by(marks))
    }

    /// With its range, which is empty once the person has deleted its text.
    pub(crate) fn lock(&self, id: &Label) -> Option<(&Lock, Range)> {
        Some((self.locks.get(&*id.as_text())?, self.anchors.get(&AnchorKey::Lock(id.clone()))?))
    }

    /// Those that hold any text, oldest first.
    pub(crate) fn locks(&self) -> Vec<(&Lock, Range)> {
        let locks = self.locks.values().filter_map(|lock| self.lock(&lock.id));
        let mut locks: Vec<_> = locks.filter(|(_, range)| !range.is_empty()).collect();
        locks.sort_by_key(|(lock, _)| lock.at);
        locks
    }

    /// Counts those that hold nothing too.
    pub(crate) fn lock_count(&self) -> usize {
        self.locks.len()
    }

    /// Each lock with its lines in the clean text, in order.
    pub(crate) fn clean_locks(&self) -> Vec<(&Lock, Range)> {
        let lines = |range| whole_lines(self.clean().rope(), self.clean().to_clean(range));
        let mut locks: Vec<_> = self.locks().into_iter().map(|(lock, range)| (lock, lines(range))).collect();
        locks.sort_by_key(|(_, lines)| *lines);
        locks
    }
}

/// In order and apart.
fn hidden_by(marks: &[Mark<'_>]) -> Vec<Range> {
    let mut hidden: Vec<Range> = marks.iter().flat_map(|mark| mark.layout.without_old()).collect();
    hidden.sort_unstable();
    coalesce(hidden)
}

/// The past.
impl Document {
    pub(crate) fn check_current(&self, revision: Revision) -> Result<(), Refusal> {
        if revision == self.revision { Ok(()) } else { Err(stale(revision, self.revision)) }
    }

    /// Whether a client at this revision can be brought up to date edit by edit.
    pub(crate) fn is_within_reach(&self, revision: Revision) -> bool {
        revision <= self.revision && self.revision.0 - revision.0 <= MOST_EDITS_BEHIND
    }

    pub fn since(&self, revision: Revision) -> Result<Since, CommandError> {
        if !self.is_within_reach(revision) {
            return Err(stale(revision, self.revision).into());
        }
        self.edits_after(revision)
    }

    fn edits_after(&self, revision: Revision) -> Result<Since, CommandError> {
        let edits = self.edits((revision.0 + 1..=self.revision.0).map(Revision))?;
        let base_len = edits.first().map_or(self.len(), |edit| edit.op.base_len());
        Ok(Since { edits, base_len })
    }

    /// The edits that produced these revisions.
    pub(crate) fn edits(
        &self,
        revisions: impl IntoIterator<Item = Revision>,
    ) -> Result<Vec<Arc<Edit>>, CommandError> {
        self.history.each(revisions)
    }

    /// The revision must not be past the head.
    pub(crate) fn stamp_at(&self, revision: Revision) -> Result<Stamp, CommandError> {
        if revision == self.revision {
            return Ok(self.stamp);
        }
        let edits = self.edits((revision.0 > 0).then_some(revision))?;
        Ok(edits.first().map(|edit| edit.stamp).unwrap_or_default())
    }

    /// With the suggestions of that time: backwards from the head, or forwards from a snapshot, whichever is nearer.
    pub(crate) fn text_at(&self, revision: Revision) -> Result<Rope, CommandError> {
        let behind = self.revision.0.checked_sub(revision.0).ok_or_else(|| stale(revision, self.revision))?;
        match self.versions.snapshot_before(revision) {
            Some((start, position)) if behind > NEAR_EDITS && revision.0 - start.0 < behind => {
                let mut text = self.history.snapshot(position)?;
                let edits = self.edits((start.0 + 1..=revision.0).map(Revision))?;
                edits.iter().for_each(|edit| edit.op.apply(&mut text));
                Ok(text)
            }
            _ => Ok(self.edits_after(revision)?.rewind(&self.text)),
        }
    }

    /// Without suggestions.
    pub(crate) fn text_of(&self, at: TextRef<'_>) -> Result<Cow<'_, str>, CommandError> {
        Ok(match at {
            TextRef::Version(version) => {
                String::from(text::without(&self.text_at(version.revision)?, version.hidden.iter().copied()))
                    .into()
            }
            TextRef::Revision(revision) if revision != self.revision => {
                self.clean_at(revision, &self.text_at(revision)?)?.into()
            }
            TextRef::Revision(_) | TextRef::Current => self.clean().text().into(),
        })
    }

    /// `marked` is the text of that revision. Its anchors are gone, so its marks are told by their trailers.
    pub(super) fn clean_at(&self, revision: Revision, marked: &Rope) -> Result<String, CommandError> {
        let text = self.undamaged(revision, marked)?;
        Ok(match self.without_marks(&text) {
            Cow::Owned(clean) => clean,
            Cow::Borrowed(_) => text,
        })
    }

    /// Any text with the marks of this plan's suggestions rejected.
    pub(crate) fn without_marks<'a>(&self, text: &'a str) -> Cow<'a, str> {
        markup::replace_marks(text, |mark| self.suggestions.knows(mark.id).then(|| mark.old_in(text)))
    }

    /// What a REF names.
    pub(crate) fn text_ref(&self, name: &str) -> Result<TextRef<'_>, Refusal> {
        self.versions.find(name, self.revision)
    }

    /// The name of the newest version with this digest, or else of the latest.
    pub fn version_name(&self, digest: &str) -> String {
        let found = self.versions.all().iter().rfind(|version| version.hash == digest);
        found.or(self.versions.latest()).map(Version::name).unwrap_or_default()
    }

    /// The events that make the text a version. There are none if it is the latest version's.
    pub(crate) fn versioning(&self, cause: VersionCause, by: Option<ActorId>) -> Vec<DocumentEvent> {
        let is_latest =
            |latest: &Version| latest.revision == self.revision || latest.hash == self.clean().digest();
        if self.versions.latest().is_some_and(is_latest) {
            return Vec::new();
        }
        let (hash, hidden) = (self.clean().digest().into(), self.clean().hidden().collect());
        let due = self.versions.is_snapshot_due_with_version(self.revision, self.text.len_bytes());
        let snapshot = due.then(|| DocumentEvent::Snapshot(String::from(&self.text)));
        snapshot.into_iter().chain([DocumentEvent::Version { hash, cause, by, hidden }]).collect()
    }
}
