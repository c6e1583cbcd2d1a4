//! Finds the plan that a file belongs to, or makes one.

use std::sync::Arc;

use planseat_plan::{
    ActorId, Code, Command, Likeness, Plan, Refusal, text,
    wire::{Access, Draft, FileRequest, Opened},
};
use rand::seq::IndexedRandom;

use crate::{channel::Channel, principal::Principal, store::Row};

/// No look-alikes and no vowels, since ids are read aloud and typed as prefixes.
const ID_ALPHABET: &[u8] = b"bcdfghjkmnpqrstvwxz23456789";
const ID_LEN: usize = 12;
/// Of the plans that came from one path, and of those that a client names.
const MOST_CANDIDATES: usize = 8;
/// Of those that have lost their files. They are looked at only if the file has no plan.
const MOST_MISSING: usize = 100;

/// Why a plan may be a file's, from the weakest reason to the strongest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    None,
    /// It came from this path, and the text could be an edit of it.
    Edited,
    /// Its own file is gone, and this one is like it.
    Moved,
    /// The text is one that it started from or gave out.
    Copy,
    /// It is synced with this path, and the file has not been replaced.
    Synced,
}

struct Candidate {
    artifact: String,
    fit: Fit,
    /// It is synced with this path.
    has_file: bool,
}

/// A file, and the plans that may be its.
struct Search<'a> {
    path: Option<&'a str>,
    identity: Option<String>,
    text: Option<&'a str>,
    known: &'a [String],
    missing: &'a [String],
}

impl Channel {
    /// The person's own plans, with the file's last one first. Those that are synced with another file are left out.
    async fn candidates(&self, person: &Principal, search: Search<'_>) -> Result<Vec<Candidate>, Refusal> {
        let mut artifacts: Vec<String> = search.known.iter().take(MOST_CANDIDATES).cloned().collect();
        if let Some(identity) = &search.identity {
            artifacts.extend(self.store.plans_at(identity, person.account(), MOST_CANDIDATES).await?);
        }
        let at_path = artifacts.len();
        artifacts.extend(search.missing.iter().take(MOST_MISSING).cloned());
        let (path, text): (Option<Arc<str>>, Option<Arc<str>>) =
            (search.path.map(Into::into), search.text.filter(|text| !text.trim().is_empty()).map(Into::into));
        let digest = search.text.map(text::digest).unwrap_or_default();
        let mut found: Vec<Candidate> = Vec::new();
        for (index, artifact) in artifacts.into_iter().enumerate() {
            if index >= at_path && found.iter().any(|candidate| candidate.fit >= Fit::Moved) {
                break;
            }
            let allowed =
                self.authorize(person.clone(), &artifact).await.is_ok_and(|it| it.access == Access::Owner);
            if !allowed || found.iter().any(|candidate| candidate.artifact == artifact) {
                continue;
            }
            let present = self.agents_at(&artifact).await;
            let (path, text, digest, is_missing) =
                (path.clone(), text.clone(), digest.clone(), search.missing.contains(&artifact));
            let is_from_here = index < at_path;
            let judge = move |plan: &Plan| {
                let (linked, likeness) = (plan.file_link(), || text.as_ref().map(|text| plan.likeness(text)));
                let has_file = linked.is_some_and(|link| Some(link.path.as_str()) == path.as_deref());
                let fit = match linked {
                    Some(_) if has_file => {
                        let is_continued =
                            text.as_ref().is_none_or(|text| plan.is_continued_by(text, &present));
                        if is_continued { Fit::Synced } else { Fit::None }
                    }
                    _ if is_missing
                        && (linked.is_some() || !is_from_here)
                        && likeness() == Some(Likeness::Same) =>
                    {
                        Fit::Moved
                    }
                    _ if linked.is_some() || !is_from_here => return None,
                    _ if plan.is_copy(&digest) => Fit::Copy,
                    _ if likeness() > Some(Likeness::Other) => Fit::Edited,
                    _ => Fit::None,
                };
                Some((fit, has_file))
            };
            let judged = match self.rooms.handle(&artifact).inspect(judge).await {
                // Another file's damaged plan must not keep this file from opening.
                Err(Refusal { code: Code::StoreFailed, .. }) if !is_from_here => None,
                judged => judged?,
            };
            found.extend(judged.map(|(fit, has_file)| Candidate { artifact, fit, has_file }));
        }
        found.sort_by_key(|candidate| !candidate.has_file);
        Ok(found)
    }

    /// For a draft that is read once. `may_resume` says whether a plan will do that it belongs to.
    pub(crate) async fn resume_or_create(
        &self,
        person: &Principal,
        draft: Draft,
        known: &[String],
        may_resume: impl FnOnce(&Plan) -> bool + Send + 'static,
    ) -> Result<Opened, Refusal> {
        let _alone = self.creating.lock().await;
        let (path, identity, text) =
            (draft.source.path.as_deref(), draft.source.identity(), Some(&*draft.text));
        let search = Search { path, identity, text, known, missing: &[] };
        let candidates = self.candidates(person, search).await?;
        if let Some(best) = best(&candidates, Fit::Copy)
            && self.rooms.handle(&best).inspect(may_resume).await?
        {
            return self.opened(best, true, None).await;
        }
        let artifact = self.create(person, draft).await?;
        let previous = candidates.into_iter().next().map(|candidate| candidate.artifact);
        if let Some(previous) = &previous
            && let Err(refusal) =
                self.as_owner(person, previous, Command::Succeed(self.page(&artifact))).await
        {
            tracing::warn!(%previous, %refusal, "the previous plan does not link to the new one");
        }
        self.opened(artifact, false, previous).await
    }

    /// Syncs a file with its plan from now on.
    pub(crate) async fn open_file(
        &self,
        person: &Principal,
        request: FileRequest,
    ) -> Result<Opened, Refusal> {
        let FileRequest { link, draft, artifact, new, known, missing, only_known } = request;
        let _alone = self.creating.lock().await;
        let text = draft.as_ref().map(|draft| draft.text.clone());
        let search = Search {
            path: Some(&link.path),
            identity: Some(link.path.clone()),
            text: text.as_deref(),
            known: &known,
            missing: &missing,
        };
        let candidates = self.candidates(person, search).await?;
        let found = match artifact {
            Some(prefix) => {
                let named = self.authorize(person.clone(), &prefix).await?;
                named.access.check(Access::Owner).map(|()| Some(named.artifact))?
            }
            None => best(&candidates, if only_known { Fit::Copy } else { Fit::Edited }).filter(|_| !new),
        };
        let (resumed, artifact) = match (found, draft) {
            (Some(artifact), _) => (true, artifact),
            (None, Some(draft)) if !only_known => (false, self.create(person, draft).await?),
            (None, _) => return Err(Code::NotFound.because("no plan is synced with this file")),
        };
        self.as_owner(person, &artifact, Command::Arrive).await?;
        self.as_owner(person, &artifact, Command::LinkFile(link.into(), text)).await?;
        let mut others = candidates.into_iter().filter(|other| other.artifact != artifact);
        let previous = others.next().filter(|other| other.has_file || !resumed).map(|other| other.artifact);
        if let Some(previous) = &previous {
            self.as_owner(person, &artifact, Command::Follow(self.page(previous))).await?;
            self.as_owner(person, previous, Command::UnlinkFile(self.page(&artifact))).await?;
        }
        self.opened(artifact, resumed, previous).await
    }

    pub(crate) async fn opened(
        &self,
        artifact: String,
        resumed: bool,
        previous: Option<String>,
    ) -> Result<Opened, Refusal> {
        let present = self.agents_at(&artifact).await;
        let waiting =
            self.rooms.handle(&artifact).inspect(move |plan| plan.waiting_for_agent(&present)).await?;
        Ok(Opened { page: self.page(&artifact), artifact, resumed, previous, waiting })
    }

    async fn agents_at(&self, artifact: &str) -> Vec<ActorId> {
        let seats = self.rooms.attendance(artifact).await.map(|it| it.seats).unwrap_or_default();
        seats.into_iter().map(|seat| seat.actor).collect()
    }

    async fn as_owner(&self, person: &Principal, artifact: &str, command: Command) -> Result<(), Refusal> {
        self.rooms.handle(artifact).execute(person.actor.clone(), Access::Owner, command).await.map(drop)
    }

    pub(crate) async fn create(&self, person: &Principal, draft: Draft) -> Result<String, Refusal> {
        let identity = draft.source.identity();
        let (plan, entry) = Plan::create(draft, crate::clock::now())?;
        let artifact: String = (0..ID_LEN)
            .filter_map(|_| ID_ALPHABET.choose(&mut rand::rng()))
            .map(|&byte| char::from(byte))
            .collect();
        self.store
            .create(&artifact, person.account(), identity, Row::of(&entry, None)?, &plan.summary(&[]))
            .await?;
        Ok(artifact)
    }
}

/// The first of those that fit best, and at least so well.
fn best(candidates: &[Candidate], least: Fit) -> Option<String> {
    let best = candidates.iter().rev().max_by_key(|candidate| candidate.fit)?;
    (best.fit >= least).then(|| best.artifact.clone())
}
