//! Versions: the plan's clean text at notable moments, addressed by content.
//!
//! A version is only a revision and what to leave out of it. Its text comes from the log: backwards
//! from the head, or forwards from a snapshot, whichever is nearer.

use ropey::Rope;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    ActorId, Code, Event, Halt, Plan, Refusal, Revision, Time,
    command::Transaction,
    suggestion::markup,
    text::{self, Op, Range, diff},
    wire::{Between, SuggestionState, VersionCause, VersionRecord},
};

/// A version this many edits after the last snapshot takes another.
const SNAPSHOT_EDITS: u64 = 1_000;
/// So does one after edits that together outweigh the text this many times.
const SNAPSHOT_WEIGHT: usize = 8;
/// Typing takes one after as many edits, or in a large plan after one for this many bytes of it.
const SNAPSHOT_BYTES_PER_EDIT: u64 = 100;
/// Edits this recent are likely to be in memory.
const NEAR_EDITS: u64 = 32;
const SHORTEST_HASH: usize = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Version {
    pub record: VersionRecord,
    /// The markup and proposed text of the suggestions that were pending.
    hidden: Vec<Range>,
}

/// An entry of the log that holds the whole text.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub revision: Revision,
    pub position: u64,
}

/// What a REF names.
#[derive(Clone, Copy)]
pub enum Moment<'a> {
    Version(&'a Version),
    Revision(Revision),
    Current,
}

impl Version {
    pub fn name(&self) -> String {
        format!("v{}", self.record.number)
    }
}

impl Moment<'_> {
    pub fn name(self) -> String {
        match self {
            Self::Version(version) => version.name(),
            Self::Revision(revision) => format!("r{revision}"),
            Self::Current => "current".into(),
        }
    }
}

impl Plan {
    /// None if the text is the latest version's.
    pub(crate) fn next_version(&self, cause: VersionCause, by: Option<ActorId>, at: Time) -> Option<Version> {
        if self.versions.last().is_some_and(|latest| latest.record.revision == self.revision) {
            return None;
        }
        let (clean, op) = self.settled_text(false);
        let hash = text::digest(&clean);
        let number = self.versions.len() as u32 + 1;
        self.versions.last().is_none_or(|latest| latest.record.hash != hash).then(|| Version {
            record: VersionRecord { number, hash, revision: self.revision, cause, by, at },
            hidden: op.splices().iter().map(|splice| splice.old).collect(),
        })
    }

    /// The name of the newest version with this digest, or else of the latest.
    pub fn version_name(&self, digest: &str) -> String {
        let found = self.versions.iter().rfind(|version| version.record.hash == digest);
        found.or(self.versions.last()).map(Version::name).unwrap_or_default()
    }

    pub(crate) fn moment(&self, name: &str) -> Result<Moment<'_>, Refusal> {
        let back = |steps: usize| self.versions.iter().nth_back(steps);
        let numbered = |digits: &str| self.versions.get(digits.parse::<usize>().ok()?.checked_sub(1)?);
        let found = match name {
            "current" => return Ok(Moment::Current),
            "latest" => back(0),
            "prev" => back(1),
            _ => match name.split_at_checked(1) {
                Some(("~", steps)) => steps.parse().ok().and_then(back),
                Some(("v" | "V", digits)) => numbered(digits),
                Some(("r", digits))
                    if let Ok(revision) = digits.parse()
                        && Revision(revision) <= self.revision =>
                {
                    return Ok(Moment::Revision(Revision(revision)));
                }
                _ => numbered(name).map_or_else(|| self.hashed(name), |version| Ok(Some(version)))?,
            },
        };
        found.map(Moment::Version).ok_or_else(|| {
            let names: Vec<String> = self.versions.iter().map(Version::name).collect();
            let known = if names.len() > 12 { format!("v1 to v{}", names.len()) } else { names.join(", ") };
            Code::NotFound
                .because(format!("there is no version {:?}; the plan has {known}", text::excerpt(name, 80)))
                .hint("Name one as v2, 2, latest, prev, ~1 or a hash prefix, or say `current`.")
        })
    }

    fn hashed(&self, prefix: &str) -> Result<Option<&Version>, Refusal> {
        let starts =
            |version: &&Version| prefix.len() >= SHORTEST_HASH && version.record.hash.starts_with(prefix);
        let found: Vec<&Version> = self.versions.iter().filter(starts).collect();
        if found.iter().any(|version| version.record.hash != found[0].record.hash) {
            let names: Vec<String> = found.iter().map(|version| version.name()).collect();
            return Err(Code::InvalidInput
                .because(format!("{prefix} starts the hashes of {}", names.join(", ")))
                .hint("Give more of it."));
        }
        Ok(found.last().copied())
    }

    /// Without suggestions.
    pub(crate) fn text_of(&self, moment: Moment<'_>) -> Result<String, Halt> {
        Ok(match moment {
            Moment::Current => self.settled_text(false).0,
            Moment::Version(version) => {
                let text = self.text_at(version.record.revision)?;
                Op::deleting(text.len_chars(), version.hidden.iter().copied()).applied_to(&String::from(text))
            }
            Moment::Revision(revision) if revision == self.revision => self.settled_text(false).0,
            // The anchors of that time are gone, so its marks are told by their trailers.
            Moment::Revision(revision) => {
                let text = String::from(self.text_at(revision)?);
                let (mut clean, mut done) = (String::new(), 0);
                for mark in markup::scan(&text).into_iter().filter(|mark| self.knows_suggestion(mark.id)) {
                    clean.extend([&text[done..mark.whole.start], mark.old.map_or("", |old| &text[old])]);
                    done = mark.whole.end;
                }
                clean + &text[done..]
            }
        })
    }

    /// With the suggestions of that time.
    pub(crate) fn text_at(&self, revision: Revision) -> Result<Rope, Halt> {
        self.check_reached(revision)?;
        let behind = self.revision.0 - revision.0;
        match self.snapshots.iter().rfind(|snapshot| snapshot.revision <= revision) {
            Some(snapshot) if behind > NEAR_EDITS && revision.0 - snapshot.revision.0 < behind => {
                let mut text = self.history.snapshot(snapshot.position)?;
                let edits = self.history.each((snapshot.revision.0 + 1..=revision.0).map(Revision))?;
                edits.iter().for_each(|edit| edit.op.apply(&mut text));
                Ok(text)
            }
            _ => Ok(self.since(revision)?.rewind(&self.text)),
        }
    }

    pub(crate) fn show(&self, name: Option<&str>) -> Result<Value, Halt> {
        let moment = self.moment(name.unwrap_or("current"))?;
        let text = self.text_of(moment)?;
        let version = match moment {
            Moment::Version(version) => Some(version),
            _ => self.versions.last().filter(|latest| latest.record.hash == text::digest(&text)),
        };
        Ok(
            json!({ "ref": moment.name(), "version": version.map(Version::name), "state": self.state(), "content": text }),
        )
    }

    /// The names and texts at both ends. With neither given: what changed since the latest
    /// version, or if nothing did, what that version changed.
    pub(crate) fn ends(&self, between: &Between) -> Result<[(String, String); 2], Halt> {
        let end = |name: &str| {
            self.moment(name)
                .map_err(Halt::from)
                .and_then(|moment| Ok((moment.name(), self.text_of(moment)?)))
        };
        let to = end(between.to.as_deref().unwrap_or("current"))?;
        let from = end(between.from.as_deref().unwrap_or("latest"))?;
        let unmoved = between.from.is_none() && from.1 == to.1 && self.versions.len() > 1;
        Ok(if unmoved { [end("prev")?, from] } else { [from, to] })
    }

    pub(crate) fn diff(&self, between: &Between) -> Result<Value, Halt> {
        let [(from, old), (to, new)] = self.ends(between)?;
        Ok(json!({ "diff": text::unified([&from, &to], &old, &new, usize::MAX), "from": from, "to": to }))
    }
}

impl Transaction<'_> {
    /// The same text as the latest version's makes no new one.
    pub fn make_version(&mut self, cause: VersionCause) {
        let Some(version) = self.next_version(cause, Some(self.me().clone()), self.now()) else { return };
        if self.edits_since_snapshot() > SNAPSHOT_EDITS
            || self.weight_since_snapshot > SNAPSHOT_WEIGHT * self.text.len_bytes().max(16 << 10)
        {
            self.emit(Event::Snapshot(String::from(&self.text)));
        }
        self.emit(Event::Version(version.into()));
    }

    /// Keeps every revision near a snapshot, at a cost per edit that does not grow with the plan.
    pub fn snapshot_if_due(&mut self) {
        if self.edits_since_snapshot()
            > SNAPSHOT_EDITS.max(self.text.len_bytes() as u64 / SNAPSHOT_BYTES_PER_EDIT)
        {
            self.emit(Event::Snapshot(String::from(&self.text)));
        }
    }

    fn edits_since_snapshot(&self) -> u64 {
        self.revision.0 - self.snapshots.last().map_or(0, |snapshot| snapshot.revision.0)
    }

    /// Brings back an earlier text as a new change, which is a run that can be undone. Suggestions
    /// in the way are rejected.
    pub fn restore(&mut self, name: &str) -> Result<(), Halt> {
        self.check_editable()?;
        let moment = self.moment(name)?;
        let (name, wanted) = (moment.name(), self.text_of(moment)?);
        let mut changes = self.changes_toward(&wanted);
        self.check_size(&Op::replacing(self.text.len_chars(), &changes))?;
        loop {
            let in_the_way: Vec<_> = self.suggestions_touched_by(&changes).cloned().collect();
            if in_the_way.is_empty() {
                break;
            }
            self.settle(in_the_way, SuggestionState::Rejected);
            changes = self.changes_toward(&wanted);
        }
        self.rewrite(&changes, "restore", format!("Restored {name}"));
        self.make_version(VersionCause::Restore);
        Ok(())
    }

    fn changes_toward(&self, wanted: &str) -> Vec<text::Replacement> {
        let (clean, op) = self.settled_text(false);
        super::capture::among_suggestions(diff::replacements(&clean, wanted), &op)
    }
}
