//! A write of several steps, each worked out on the document as the steps before leave it.

use std::{borrow::Cow, ops::Deref};

use super::{
    action::{Write, Written},
    changes::Changes,
};
use crate::{
    document::state::Document,
    event::{Cause, DocumentEvent, Edit},
    ids::ActorId,
    refusal::Refusal,
    text::Op,
};

pub struct Staged<'a> {
    document: Cow<'a, Document>,
    pub write: &'a Write<'a>,
    events: Vec<DocumentEvent>,
    /// How many of the events the document holds. A write of one step never copies it.
    applied: usize,
}

/// The document as it was at the last [`Staged::advance`].
impl Deref for Staged<'_> {
    type Target = Document;

    fn deref(&self) -> &Document {
        &self.document
    }
}

impl<'a> Staged<'a> {
    pub fn new(document: &'a Document, write: &'a Write<'a>) -> Self {
        Self { document: Cow::Borrowed(document), write, events: Vec::new(), applied: 0 }
    }

    pub fn emit(&mut self, events: impl IntoIterator<Item = DocumentEvent>) {
        self.events.extend(events);
    }

    /// Call before a step that must see the ones before it.
    pub fn advance(&mut self) {
        for event in &self.events[self.applied..] {
            self.document.to_mut().apply(event, self.write.now, 0);
        }
        self.applied = self.events.len();
    }

    /// Makes the changes as one edit, and takes along what is attached to the text that they move.
    pub fn edit(&mut self, by: &ActorId, changes: &Changes, cause: Cause) -> Result<(), Refusal> {
        let op = Op::replacing(self.len(), &changes.replacements);
        self.check_size(&op)?;
        let moved = self.moved_anchors(&op, &changes.moves);
        let edit =
            Edit { moves: changes.moves.clone(), ..self.editing(by.clone(), op, cause, self.write.now) };
        self.emit([DocumentEvent::Edited(edit.into())].into_iter().chain(moved));
        Ok(())
    }

    pub fn finish(self, written: Written) -> Written {
        Written { events: self.events, ..written }
    }
}
