//! Versions: the clean text at notable moments, addressed by content.
//!
//! A version is only a revision and what to leave out of it. Its text comes from the log.

use serde::{Deserialize, Serialize};

use crate::{
    ids::{ActorId, Revision, Time},
    refusal::{Code, Refusal},
    text::{self, Range},
    values::VersionCause,
};

/// A version this many edits after the last snapshot takes another.
const SNAPSHOT_EDITS: u64 = 1_000;
/// So does one after edits that together are this many times as large as the text.
const SNAPSHOT_WEIGHT: usize = 8;
/// Typing takes one after as many edits, or in a large plan after one for this many bytes of it.
const SNAPSHOT_BYTES_PER_EDIT: u64 = 100;
const SHORTEST_HASH: usize = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Version {
    pub number: u32,
    pub hash: String,
    pub revision: Revision,
    pub cause: VersionCause,
    pub by: Option<ActorId>,
    pub at: Time,
    /// The markup and proposed text of the suggestions that were open.
    pub(super) hidden: Vec<Range>,
}

/// What a REF names.
#[derive(Clone, Copy)]
pub enum TextRef<'a> {
    Version(&'a Version),
    Revision(Revision),
    Current,
}

impl Version {
    pub fn name(&self) -> String {
        format!("v{}", self.number)
    }
}

impl TextRef<'_> {
    pub fn name(self) -> String {
        match self {
            Self::Version(version) => version.name(),
            Self::Revision(revision) => format!("r{revision}"),
            Self::Current => "current".into(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Versions {
    all: Vec<Version>,
    /// The entries of the log that hold the whole text: their revisions and positions.
    snapshots: Vec<(Revision, u64)>,
    /// The bytes inserted and deleted since the last of them.
    weight_since_snapshot: usize,
}

impl Versions {
    pub(super) fn add(
        &mut self,
        hash: String,
        revision: Revision,
        cause: VersionCause,
        by: Option<ActorId>,
        hidden: Vec<Range>,
        at: Time,
    ) {
        self.all.push(Version { number: self.all.len() as u32 + 1, hash, revision, cause, by, at, hidden });
    }

    pub(super) fn note_edit(&mut self, weight: usize) {
        self.weight_since_snapshot += weight;
    }

    pub(super) fn note_snapshot(&mut self, revision: Revision, position: u64) {
        self.snapshots.push((revision, position));
        self.weight_since_snapshot = 0;
    }

    pub fn all(&self) -> &[Version] {
        &self.all
    }

    pub fn latest(&self) -> Option<&Version> {
        self.all.last()
    }

    /// The last one at or before a revision.
    pub(super) fn snapshot_before(&self, revision: Revision) -> Option<(Revision, u64)> {
        self.snapshots.iter().rfind(|(at, _)| *at <= revision).copied()
    }

    fn edits_since_snapshot(&self, head: Revision) -> u64 {
        head.0 - self.snapshots.last().map_or(0, |(revision, _)| revision.0)
    }

    pub(super) fn is_snapshot_due_with_version(&self, head: Revision, bytes: usize) -> bool {
        self.edits_since_snapshot(head) > SNAPSHOT_EDITS
            || self.weight_since_snapshot > SNAPSHOT_WEIGHT * bytes.max(16 << 10)
    }

    /// Keeps every revision near a snapshot, at a cost per edit that does not grow with the plan.
    pub(super) fn is_snapshot_due_with_typing(&self, head: Revision, bytes: usize) -> bool {
        self.edits_since_snapshot(head) > SNAPSHOT_EDITS.max(bytes as u64 / SNAPSHOT_BYTES_PER_EDIT)
    }

    pub(super) fn find(&self, name: &str, head: Revision) -> Result<TextRef<'_>, Refusal> {
        let back = |steps: usize| self.all.iter().nth_back(steps);
        let numbered = |digits: &str| self.all.get(digits.parse::<usize>().ok()?.checked_sub(1)?);
        let found = match name {
            "current" => return Ok(TextRef::Current),
            "latest" => back(0),
            "prev" => back(1),
            _ => match name.split_at_checked(1) {
                Some(("~", steps)) => steps.parse().ok().and_then(back),
                Some(("v" | "V", digits)) => numbered(digits),
                Some(("r", digits))
                    if let Ok(revision) = digits.parse()
                        && Revision(revision) <= head =>
                {
                    return Ok(TextRef::Revision(Revision(revision)));
                }
                _ => numbered(name).map_or_else(|| self.hashed(name), |version| Ok(Some(version)))?,
            },
        };
        found.map(TextRef::Version).ok_or_else(|| {
            let names: Vec<String> = self.all.iter().map(Version::name).collect();
            let known = if names.len() > 12 { format!("v1 to v{}", names.len()) } else { names.join(", ") };
            Code::NotFound
                .because(format!("there is no version {:?}; the plan has {known}", text::excerpt(name, 80)))
                .hint("Name one as v2, 2, latest, prev, ~1 or a hash prefix, or say `current`.")
        })
    }

    fn hashed(&self, prefix: &str) -> Result<Option<&Version>, Refusal> {
        let starts = |version: &&Version| prefix.len() >= SHORTEST_HASH && version.hash.starts_with(prefix);
        let found: Vec<&Version> = self.all.iter().filter(starts).collect();
        if found.iter().any(|version| version.hash != found[0].hash) {
            let names: Vec<String> = found.iter().map(|version| version.name()).collect();
            return Err(Code::InvalidInput
                .because(format!("{prefix} starts the hashes of {}", names.join(", ")))
                .hint("Give more of it."));
        }
        Ok(found.last().copied())
    }
}
