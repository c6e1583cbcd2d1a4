//! What a synced plan knows of its file: where it is, the text that it holds, and the texts before that.

mod buffer;
mod likeness;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

pub use buffer::Saver;
pub use likeness::{Difference, Likeness, distance, likeness};
use ropey::Rope;
use serde::{Deserialize, Serialize};

use crate::{
    event::{Contested, FileEvent},
    ids::{ActorId, Label},
    text::{self, Op},
    values::FileLink,
};

/// How far back an old buffer is recognised.
const MOST_STEPS: usize = 2_000;
const MOST_STEP_BYTES: usize = 2 << 20;
const MOST_CONTESTED: usize = 64;
/// One digest is kept for each text that the file has held.
const DIGEST_CHARS: usize = 16;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SyncedFile {
    /// With its owner.
    link: Option<(FileLink, ActorId)>,
    #[serde(with = "text::rope_as_string")]
    text: Rope,
    digest: String,
    /// Newest first.
    steps: VecDeque<Step>,
    step_bytes: usize,
    /// The digest of each text that it has held, and whether the plan ever agreed with that.
    held: BTreeMap<String, bool>,
    /// The write that a seat has begun, with the digest of its text.
    writing: Option<(Op, String, Option<ActorId>)>,
    recreate: bool,
    /// The last saves that left suggestions, each after its digest and who made it.
    contested: VecDeque<(String, ActorId, Contested)>,
    /// The suggestions of those that only take back what an old buffer lacked.
    taken_back: BTreeSet<Label>,
}

/// One change of the file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Step {
    /// Leads to the text before it.
    back: Op,
    /// Of the text after it.
    digest: String,
    /// Who saved it, or the agent whose change alone a seat wrote.
    by: Option<ActorId>,
    is_save: bool,
}

/// Shortens a [`text::digest`] to what is kept of it here.
pub fn short(digest: &str) -> String {
    digest.chars().take(DIGEST_CHARS).collect()
}

impl SyncedFile {
    pub fn apply(&mut self, event: &FileEvent) {
        match event {
            FileEvent::Linked { link, owner } => self.link = Some((FileLink::clone(link), owner.clone())),
            FileEvent::Unlinked => self.link = None,
            FileEvent::Branch(branch) => {
                self.link.iter_mut().for_each(|(link, _)| link.branch.clone_from(branch))
            }
            FileEvent::Saved { op, digest, by, contested } => {
                self.advance(op, digest, Some(by.clone()), true, contested.is_none());
                if let Some(left) = contested {
                    self.contested.push_back((digest.clone(), by.clone(), left.clone()));
                    self.contested.drain(..self.contested.len().saturating_sub(MOST_CONTESTED));
                    self.taken_back =
                        self.contested.iter().flat_map(|(.., left)| &left.taken_back).cloned().collect();
                }
            }
            FileEvent::Writing { op, digest, by } => {
                self.writing = Some((op.clone(), digest.clone(), by.clone()))
            }
            FileEvent::Written => {
                if let Some((op, digest, by)) = self.writing.take() {
                    self.advance(&op, &digest, by, false, true);
                }
            }
            FileEvent::NotWritten => self.writing = None,
            FileEvent::Recreate => self.recreate = true,
        }
    }

    fn advance(&mut self, op: &Op, digest: &str, by: Option<ActorId>, is_save: bool, is_agreed: bool) {
        if self.has_text() {
            let back = op.inverse(&self.text);
            self.step_bytes += back.inserted_bytes();
            self.steps.push_front(Step { back, digest: digest.into(), by, is_save });
        }
        while self.steps.len() > MOST_STEPS || (self.steps.len() > 1 && self.step_bytes > MOST_STEP_BYTES) {
            self.step_bytes -= self.steps.pop_back().map_or(0, |step| step.back.inserted_bytes());
        }
        op.apply(&mut self.text);
        (self.digest, self.recreate) = (digest.into(), false);
        *self.held.entry(digest.into()).or_default() |= is_agreed;
    }

    pub fn link(&self) -> Option<&FileLink> {
        self.link.as_ref().map(|(link, _)| link)
    }

    pub fn owner(&self) -> Option<&ActorId> {
        self.link.as_ref().map(|(_, owner)| owner)
    }

    /// False until the plan is first synced.
    pub fn has_text(&self) -> bool {
        !self.digest.is_empty()
    }

    pub fn text(&self) -> String {
        String::from(&self.text)
    }

    pub fn digest(&self) -> &str {
        &self.digest
    }

    pub fn has_agreed_on(&self, digest: &str) -> bool {
        self.held.get(digest) == Some(&true)
    }

    pub fn has_held(&self, digest: &str) -> bool {
        self.held.contains_key(digest)
    }

    /// What was left by the saves of a text, and by anyone's that is named.
    pub fn left_by(&self, digest: &str, saver: Option<&ActorId>) -> impl Iterator<Item = &Contested> {
        let saves = self.contested.iter().filter(move |(saved, by, _)| saved == digest || Some(by) == saver);
        saves.map(|(.., left)| left)
    }

    pub fn taken_back(&self) -> &BTreeSet<Label> {
        &self.taken_back
    }

    pub fn writing(&self) -> Option<(&Op, &str)> {
        self.writing.as_ref().map(|(op, digest, _)| (op, digest.as_str()))
    }

    pub fn wants_recreating(&self) -> bool {
        self.recreate
    }
}
