//! The operations behind the text. Memory holds a bounded tail; the rest is fetched on demand.

use std::{collections::BTreeMap, ops::RangeInclusive, sync::Arc};

use ropey::{Rope, str_utils::char_to_byte_idx};

use crate::{
    error::CommandError,
    event::{DocumentEvent, Edit, Entry, Event},
    ids::Revision,
    refusal::{Code, Refusal},
    text::{self, Edges, Op, Range, Replacement, Splice},
};

/// A client that is further behind than this must start afresh.
pub const MOST_EDITS_BEHIND: u64 = 100_000;
const TAIL_EDITS: usize = 256;
const TAIL_BYTES: usize = 1 << 20;

impl Edit {
    /// The bytes that it inserts and deletes.
    pub(crate) fn weight(&self) -> usize {
        self.removed.len() + self.op.inserted_bytes()
    }

    fn inverse(&self) -> Op {
        let mut rest = self.removed.as_str();
        let restore = |splice: Splice<'_>| {
            let removed;
            (removed, rest) = rest.split_at(char_to_byte_idx(rest, splice.old.len()));
            Replacement::new(splice.new, removed)
        };
        let restore: Vec<Replacement> = self.op.splices().into_iter().map(restore).collect();
        Op::replacing(self.op.target_len(), &restore)
    }
}

#[derive(Clone, Debug, Default)]
pub struct History {
    edits: BTreeMap<Revision, Arc<Edit>>,
    bytes: usize,
    /// By their positions in the log.
    snapshots: BTreeMap<u64, Rope>,
}

impl History {
    pub fn remember(&mut self, edit: Arc<Edit>) {
        self.bytes += edit.weight();
        if let Some(known) = self.edits.insert(edit.revision, edit) {
            self.bytes -= known.weight();
        }
    }

    /// False if the entry holds no snapshot.
    pub fn remember_snapshot(&mut self, position: u64, entry: &Entry) -> bool {
        let text = entry.events.iter().find_map(|event| match event {
            Event::Document(DocumentEvent::Created(text) | DocumentEvent::Snapshot(text)) => {
                Some(Rope::from_str(text))
            }
            _ => None,
        });
        text.map(|text| self.keep_snapshot(position, text)).is_some()
    }

    pub(super) fn keep_snapshot(&mut self, position: u64, text: Rope) {
        self.snapshots.insert(position, text);
    }

    pub(crate) fn snapshot(&self, position: u64) -> Result<Rope, CommandError> {
        self.snapshots.get(&position).cloned().ok_or(CommandError::NeedsSnapshot(position))
    }

    /// Call only when every entry is in the store.
    pub fn trim(&mut self) {
        self.snapshots.clear();
        while (self.edits.len() > TAIL_EDITS || self.bytes > TAIL_BYTES)
            && let Some((_, oldest)) = self.edits.pop_first()
        {
            self.bytes -= oldest.weight();
        }
    }

    /// The edits that produced each of these revisions.
    pub(crate) fn each(
        &self,
        revisions: impl IntoIterator<Item = Revision>,
    ) -> Result<Vec<Arc<Edit>>, CommandError> {
        let mut found = Vec::new();
        let mut missing: Vec<RangeInclusive<Revision>> = Vec::new();
        for revision in revisions {
            match (self.edits.get(&revision), missing.last_mut()) {
                (Some(edit), _) => found.push(edit.clone()),
                (None, Some(span)) if span.end().next() == revision => *span = *span.start()..=revision,
                (None, _) => missing.push(revision..=revision),
            }
        }
        if missing.is_empty() { Ok(found) } else { Err(CommandError::NeedsHistory(missing)) }
    }
}

/// The history is a cache of the log, and no part of a plan's state.
impl PartialEq for History {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// The way from an earlier revision to the head.
pub struct Since {
    pub edits: Vec<Arc<Edit>>,
    /// The length of the text at the earlier revision.
    pub base_len: usize,
}

impl Since {
    pub fn ops(&self) -> Vec<&Op> {
        self.edits.iter().map(|edit| &edit.op).collect()
    }

    /// Checks a range of the earlier text, and tells where it is now.
    pub fn locate(&self, mut range: Range) -> Result<Range, Refusal> {
        range.check_within(self.base_len)?;
        text::carry(&self.ops(), [&mut range], Edges::Closed);
        Ok(range)
    }

    /// The earlier text.
    pub fn rewind(&self, head: &Rope) -> Rope {
        let mut text = head.clone();
        self.edits.iter().rev().for_each(|edit| edit.inverse().apply(&mut text));
        text
    }
}

pub fn stale(given: Revision, current: Revision) -> Refusal {
    let ahead = if given > current { ", and has never reached that one" } else { "" };
    Code::StaleRevision
        .because(format!("stale revision {given}: the plan is at revision {current}{ahead}"))
        .with("revision", current)
}
