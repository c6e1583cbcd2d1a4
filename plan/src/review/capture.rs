//! A capture: an agent with no seat sends the whole plan again, and it merges with the person's edits.

use serde::{Deserialize, Serialize};

use super::version::Moment;
use crate::{
    Code, Event, Halt, Plan, Refusal, RequestNumber,
    command::Transaction,
    limits,
    text::{self, Edges, Mapping, Op, Replacement, diff},
    wire::{ActorKind, Capture, Outcome, Reply, RequestKind, VersionCause},
    write::rebase,
};

/// The text that an agent sent last. Feedback is whatever has happened since.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Round {
    /// How many captures came before it.
    pub number: u32,
    /// An index into the plan's versions.
    pub version: usize,
    /// The digest of the text as it was sent; empty for the starting draft.
    digest: String,
    /// From that version's text to the text as it was sent, if a merge made them differ.
    pub unmerge: Option<Op>,
    /// How many runs and rejections the plan had.
    pub runs: usize,
    pub rejections: usize,
}

/// Carries changes to the clean text over to the text with its suggestions.
pub fn among_suggestions(mut changes: Vec<Replacement>, settling: &Op) -> Vec<Replacement> {
    let back = Mapping::back_over(settling);
    changes.iter_mut().for_each(|change| change.range = back.range(change.range, Edges::Closed));
    changes
}

impl Plan {
    /// The plan as its agent last sent it.
    pub(super) fn round_text(&self) -> Result<String, Halt> {
        let text =
            self.text_of(self.versions.get(self.round.version).map_or(Moment::Current, Moment::Version))?;
        Ok(self.round.unmerge.as_ref().map_or_else(|| text.clone(), |op| op.applied_to(&text)))
    }

    /// What a captured text changes at the head.
    fn captured_changes(&self, document: &str, parent: Option<Moment<'_>>) -> Result<Vec<Replacement>, Halt> {
        let base = parent.map_or_else(|| self.round_text(), |parent| self.text_of(parent))?;
        let (head, settling) = self.settled_text(false);
        let mine = diff::replacements_in(&base, document, &self.unpinned(&base, document, false)?);
        let merged = rebase::merge(mine, &base, &head).map_err(|conflict| {
            let now = format!("r{}", self.revision);
            let hint = format!("Keep the person's wording. To change it on purpose, start from the text that `planseat show` gives for {now}, and capture with --parent {now}.");
            conflict.with("parent", now).hint(hint)
        })?;
        let changes = among_suggestions(merged, &settling);
        self.check_clear_of_suggestions(&changes)?;
        self.check_locks(&changes)?;
        Ok(changes)
    }
}

impl Transaction<'_> {
    /// Gives the version's name.
    pub fn capture(&mut self, capture: &Capture) -> Result<String, Halt> {
        if self.caller.actor.kind != ActorKind::Agent || self.agent(self.me()).is_some() {
            return Err(Code::Forbidden.because("a capture comes from `planseat capture`").into());
        }
        limits::check_plan(capture.text.len())?;
        let parent = capture.parent.as_deref().map(|name| self.moment(name)).transpose()?;
        let document = if capture.splice { self.splice_locks(&capture.text)? } else { capture.text.clone() };
        let digest = text::digest(&document);
        let is_latest = self.versions.last().is_some_and(|latest| latest.record.hash == digest);
        let is_repeat =
            digest == self.round.digest && !matches!(parent, Some(Moment::Revision(_) | Moment::Current));
        if !is_latest {
            self.check_editable()?;
        }
        let changes =
            if is_latest || is_repeat { Vec::new() } else { self.captured_changes(&document, parent)? };
        self.check_overwrite(&changes)?;

        if let Some(title) = capture.title.as_ref().filter(|title| self.source.title.as_ref() != Some(title))
        {
            self.emit(Event::Titled(title.clone()));
        }
        self.rewrite(&changes, "capture", "Captured a new version".into());
        let fresh = !is_latest && !is_repeat;
        if fresh {
            self.make_version(VersionCause::Capture);
        }
        let known = self.round.digest == digest || (self.round.number == 0 && self.versions.len() == 1);
        if fresh || !known {
            self.begin_round(&document, digest, fresh);
        }
        let version = if is_repeat && !is_latest {
            self.versions.get(self.round.version)
        } else {
            self.versions.last()
        };
        let name = version.map(|version| version.name()).unwrap_or_default();
        self.close_carried_requests(&name, fresh);
        Ok(name)
    }

    fn begin_round(&mut self, document: &str, digest: String, merged: bool) {
        let unmerge = merged.then(|| self.settled_text(false).0).filter(|head| head != document);
        let round = Round {
            // The same text again answers no comment.
            number: self.round.number + u32::from(merged),
            version: self.versions.len().saturating_sub(1),
            digest,
            unmerge: unmerge
                .map(|head| Op::replacing(head.chars().count(), &diff::replacements(&head, document))),
            runs: self.runs.len(),
            rejections: if merged { self.rejections.len() } else { self.round.rejections },
        };
        self.emit(Event::Round(round.into()));
    }

    /// A new text answers the reviews that waited, and any text answers what a hook handed over.
    fn close_carried_requests(&mut self, version: &str, fresh: bool) {
        let carried: Vec<RequestNumber> = (self.requests.iter())
            .filter(|request| request.is_open() && request.claim.is_none())
            .filter(|request| {
                Some(request.record.number) <= self.handed_through
                    || (fresh && request.record.kind == RequestKind::Review)
            })
            .map(|request| request.record.number)
            .collect();
        let (text, outcome) = match fresh {
            true => (format!("Sent {version}"), Outcome::Changed),
            false => ("Sent the plan again, unchanged".into(), Outcome::Answered),
        };
        for number in carried {
            self.close_with(
                number,
                Reply { text: text.clone(), outcome, choices: Vec::new(), at: self.now() },
            );
        }
    }

    /// The requests up to this one went to an agent as feedback; its next capture answers them.
    pub fn hand_over(&mut self, through: RequestNumber) -> Result<(), Refusal> {
        self.request(through).ok_or_else(|| Code::NotFound.because("there is no such request"))?;
        self.emit(Event::HandedOver(through));
        Ok(())
    }
}
