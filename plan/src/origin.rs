//! Where a plan came from, and the texts that have left it or come back to it.

use std::collections::{BTreeSet, VecDeque};

use serde::{Deserialize, Serialize};

use crate::{
    event::{OriginEvent, Round},
    ids::Revision,
    values::Source,
};

const EARLIER_ROUNDS: usize = 8;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    source: Source,
    /// The digests of the starting draft, and of every capture and export.
    copies: BTreeSet<String>,
    last_export: Option<Revision>,
    successor: Option<String>,
    predecessor: Option<String>,
    /// The references that a person has called right.
    confirmed: BTreeSet<String>,
    round: Round,
    /// The few rounds before it, newest first.
    earlier: VecDeque<Round>,
}

impl Origin {
    pub fn apply(&mut self, event: &OriginEvent) {
        match event {
            OriginEvent::Started { source, digest } => {
                self.source = Source::clone(source);
                self.round.digest = digest.clone();
                self.copies.insert(digest.clone());
            }
            OriginEvent::Titled(title) => self.source.title = Some(title.clone()),
            OriginEvent::Exported(digest) => drop(self.copies.insert(digest.clone())),
            OriginEvent::Succeeded(page) => self.successor = Some(page.clone()),
            OriginEvent::ExportedAt(revision) => self.last_export = Some(*revision),
            OriginEvent::Preceded(page) => (self.predecessor, self.successor) = (Some(page.clone()), None),
            OriginEvent::Confirmed(text, true) => drop(self.confirmed.insert(text.clone())),
            OriginEvent::Confirmed(text, false) => drop(self.confirmed.remove(text)),
            OriginEvent::Captured(round) => {
                self.copies.insert(round.digest.clone());
                self.earlier.push_front(std::mem::replace(&mut self.round, Round::clone(round)));
                self.earlier.truncate(EARLIER_ROUNDS);
            }
        }
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    pub fn has_copy(&self, digest: &str) -> bool {
        self.copies.contains(digest)
    }

    pub fn successor(&self) -> Option<&str> {
        self.successor.as_deref()
    }

    pub fn predecessor(&self) -> Option<&str> {
        self.predecessor.as_deref()
    }

    pub fn confirmed(&self) -> &BTreeSet<String> {
        &self.confirmed
    }

    pub fn last_export(&self) -> Option<Revision> {
        self.last_export
    }

    pub fn round(&self) -> &Round {
        &self.round
    }

    /// Newest first.
    pub fn recent_rounds(&self) -> impl Iterator<Item = &Round> {
        [&self.round].into_iter().chain(&self.earlier)
    }
}
