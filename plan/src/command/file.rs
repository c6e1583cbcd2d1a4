//! Syncing a plan with its file: the seat reads and writes, and all else is decided here.

use std::borrow::Cow;

use super::{
    context::{Checked, Context, emit, then},
    writes,
};
use crate::{
    document::{Action, SavedRun, Saving, TextRef, has_keep_marker, markup, splice_locks},
    error::CommandError,
    event::{DocumentEvent, FileEvent, OriginEvent, RunChange},
    file::{Likeness, SyncedFile, distance, likeness, short},
    ids::{ActorId, MessageNumber},
    limits,
    plan::Plan,
    refusal::{Code, Refusal},
    text::{self, Op, diff},
    threads::{DeliveryState, Holder},
    values::{FileLink, VersionCause},
    view,
    wire::{Save, Taken, ToWrite},
};

impl Plan {
    /// Whether a text is this plan, however it has been edited, rather than another.
    pub fn is_continued_by(&self, text: &str, present: &[ActorId]) -> bool {
        let owner = self.file.owner();
        let is_old_buffer = |owner| {
            self.file.loaded_text(text, owner, &[]).is_some_and(|old| likeness(&old, text) > Likeness::Other)
        };
        // An agent that was asked for something may rewrite all of it.
        owner.is_some_and(|owner| agent_at_work(self, owner, present).is_some())
            || self.likeness(text) > Likeness::Other
            || owner.is_some_and(is_old_buffer)
    }

    /// How like the plan, or the last text of its file, a text is.
    pub fn likeness(&self, text: &str) -> Likeness {
        let of_file = if self.file.has_text() { likeness(&self.file.text(), text) } else { Likeness::Other };
        if of_file == Likeness::Same || self.is_copy(&text::digest(text)) {
            return Likeness::Same;
        }
        of_file.max(likeness(self.document.clean().text(), text))
    }
}

/// `text` is what the file holds, if it can be read.
pub fn link(cx: Context<'_>, link: &FileLink, text: Option<&str>) -> Checked {
    limits::check_serialized("the file's path", link)?;
    let mut events = Vec::new();
    // The branch stays, or opening the plan on another one would take it there.
    let branch = cx.file.link().filter(|known| known.path == link.path).unwrap_or(link).branch.clone();
    let link = FileLink { branch, ..link.clone() };
    if cx.file.link() != Some(&link) {
        events.push(FileEvent::Linked { link: link.into(), owner: cx.me().clone() });
    }
    if !cx.file.has_text() {
        let base = first_base(cx, text)?;
        let (op, digest) = (change("", &base), short(&text::digest(&base)));
        events.push(FileEvent::Saved { op, digest, by: cx.me().clone(), contested: None });
    }
    emit(events)
}

pub fn unlink(cx: Context<'_>, successor: &str) -> Checked {
    // What the file proposed to an approved plan is the next plan's affair.
    let amendments = cx.approval.get().map(|_| cx.document.marks()).unwrap_or_default();
    let ids = amendments.iter().map(|mark| mark.suggestion.id.clone()).collect();
    let written = cx.write_as(cx.me(), Action::Withdraw(&ids), None)?;
    let succeeded = OriginEvent::Succeeded(successor.into());
    then(|tx| {
        tx.land(written);
        tx.emit(FileEvent::Unlinked);
        tx.emit(succeeded);
    })
}

/// What a file that was not synced has in common with the plan: of the texts that came from a file or went to one,
/// the nearest.
fn first_base<'a>(cx: Context<'a>, text: Option<&'a str>) -> Result<Cow<'a, str>, CommandError> {
    let (plan, document) = (cx.plan, &cx.plan.document);
    let Some(text) = text else { return document.text_of(TextRef::Current) };
    if plan.is_copy(&text::digest(text)) {
        return Ok(text.into());
    }
    let exported = plan.origin.last_export().map(TextRef::Revision);
    let given = document.versions().all().first().map(TextRef::Version).into_iter().chain(exported);
    let captured = plan.origin.recent_rounds().map(|round| view::round_text(plan, round));
    let texts: Result<Vec<_>, _> = given.map(|at| document.text_of(at)).chain(captured).collect();
    Ok(texts?.into_iter().min_by_key(|base| distance(base, text)).unwrap_or_default())
}

fn change(old: &str, new: &str) -> Op {
    Op::replacing(old.chars().count(), &diff::replacements(old, new))
}

/// The file's owner, if the caller is that person or their seat.
fn owner<'a>(cx: Context<'a>) -> Result<&'a ActorId, Refusal> {
    let owner = cx.plan.file.owner().ok_or_else(|| {
        Code::NotFound
            .because("the plan is not synced with a file")
            .hint("Open its file with `planseat FILE`.")
    })?;
    match &cx.caller.actor.service {
        Some(service) if service.owner != *owner => {
            Err(Code::Forbidden.because(format!("the file is {}'s", cx.roster.name(owner))))
        }
        _ => Ok(owner),
    }
}

/// For a choice that the file's owner makes.
pub fn choose(cx: Context<'_>, event: FileEvent) -> Checked {
    owner(cx)?;
    limits::check_serialized("the branch", &event)?;
    emit([event])
}

/// The agent that a save is taken to come from, and its request: one of the owner's that has a run open or holds
/// a request.
fn agent_at_work<'a>(
    plan: &'a Plan,
    owner: &ActorId,
    present: &[ActorId],
) -> Option<(&'a ActorId, Option<MessageNumber>)> {
    let is_owners = |agent: &ActorId| {
        plan.actor(agent).is_some_and(|it| it.service.as_ref().is_none_or(|it| it.owner == *owner))
    };
    let running = plan.document.runs().working().map(|run| (&run.actor, run.request));
    let mut agents: Vec<_> = plan.roster.agents().iter().collect();
    agents.sort_by_key(|agent| plan.roster.primary() != Some(agent));
    let claiming = agents.into_iter().filter_map(|agent| {
        let request = plan.threads.request(agent.seat.claim?)?;
        request.delivery.claim().map(|(holder, _)| (holder, Some(request.number)))
    });
    let reading = plan.threads.open_requests().filter_map(|request| match &request.delivery.state {
        // Feedback is read in the user's name, for the agent that sent the plan.
        DeliveryState::Delivered(Holder::Reader(reader)) if is_owners(reader) => Some((
            plan.origin.round().by.as_ref().filter(|it| is_owners(it)).unwrap_or(reader),
            Some(request.number),
        )),
        _ => None,
    });
    let seated = running.chain(claiming).filter(|(agent, _)| present.contains(agent));
    seated.chain(reading).find(|(agent, _)| is_owners(agent))
}

/// How a write that was begun must have ended, given what was found afterwards.
fn outcome_of_write(file: &SyncedFile, save: &Save, digest: &str) -> Option<bool> {
    let (op, written) = file.writing()?;
    Some(if save.is_displaced {
        digest != written
    } else {
        let before = file.text();
        digest == written || distance(&op.applied_to(&before), &save.text) < distance(&before, &save.text)
    })
}

pub fn save(cx: Context<'_>, save: &Save) -> Checked<Taken> {
    let owner = owner(cx)?;
    limits::check_plan(save.text.len())?;
    limits::check_no_nul(&save.text)?;
    limits::check_list("unread", &save.unread)?;
    let digest = short(&text::digest(&save.text));
    let (mut file, mut events, mut written_over) = (Cow::Borrowed(&cx.plan.file), Vec::new(), None);
    match (outcome_of_write(&file, save, &digest), file.writing()) {
        // The save came first, and the file holds what was written over it.
        (Some(true), Some((op, _))) if save.is_displaced && digest != file.digest() => {
            written_over = Some(op.applied_to(&file.text()));
            events.push(FileEvent::NotWritten);
        }
        (Some(done), _) => events.push(if done { FileEvent::Written } else { FileEvent::NotWritten }),
        (None, _) => {}
    }
    events.iter().for_each(|event| file.to_mut().apply(event));
    if digest == file.digest() || (save.is_displaced && written_over.is_none()) {
        return then(|tx| {
            tx.emit_all(events);
            Taken::Merged
        });
    }
    if save.text.trim().is_empty() {
        return Err(Code::InvalidInput.because("it is empty").into());
    }
    if !save.is_displaced && !cx.is_continued_by(&save.text, &cx.caller.present) {
        return then(|_| Taken::Unrelated);
    }

    let agent = agent_at_work(cx.plan, owner, &cx.caller.present);
    let (by, request) = agent.unwrap_or((owner, None));
    let is_meant = save.is_from_git || file.has_agreed_on(&digest);
    let (latest, loaded) =
        (file.text(), (!is_meant).then(|| file.loaded_text(&save.text, by, &save.unread)).flatten());
    let name = cx.file.link().and_then(|link| link.name.rsplit('/').next());
    let author =
        writes::author_named(if agent.is_some() { cx.roster.name(by) } else { name.unwrap_or_default() });
    let amends = cx.approval.get().is_some();
    let spliced = (has_keep_marker(&save.text))
        .then(|| splice_locks(&save.text, &cx.document.clean_locks(), cx.document.clean().rope()).ok())
        .flatten();
    let saving = Saving {
        base: loaded.as_ref().unwrap_or(&latest),
        newer: loaded.is_some().then_some(&latest),
        text: spliced.as_ref().unwrap_or(&save.text),
        author: &author,
        run: saved_run(cx, agent),
        amends,
    };
    let written = cx.write_as(by, Action::Save(saving), request)?;

    let (by, contested) = (by.clone(), written.contested.clone());
    events.push(FileEvent::Saved { op: change(&latest, &save.text), digest, by: by.clone(), contested });
    if let Some(text) = written_over {
        let writing =
            FileEvent::Writing { op: change(&save.text, &text), digest: short(&text::digest(&text)) };
        events.extend([writing, FileEvent::Written]);
    }
    let is_by_agent = agent.is_some();
    then(move |tx| {
        tx.emit_all(events);
        if is_meant && !amends && !written.events.is_empty() {
            tx.emit_all(tx.document.versioning(VersionCause::Replaced, Some(by.clone())));
        }
        let written = writes::land_for(tx, written, request);
        if is_by_agent && written.run.is_some() && tx.document.runs().open_of(&by).is_none() {
            tx.emit_all(tx.document.versioning(VersionCause::Run, Some(by)));
        } else if !is_by_agent && written.is_own_run {
            let run = tx.document.runs().all().last().map(|run| run.number);
            tx.emit_all(run.map(|run| DocumentEvent::Run(run, RunChange::Reviewed)));
        }
        Taken::Merged
    })
}

/// All that an agent saves for one request is one run, until the person has dealt with it.
fn saved_run(cx: Context<'_>, agent: Option<(&ActorId, Option<MessageNumber>)>) -> SavedRun {
    let Some((agent, request @ Some(_))) = agent else { return SavedRun::Own };
    let last = cx.document.runs().all().iter().rev().find(|run| run.actor == *agent);
    let continues = last.filter(|run| run.in_file && run.request == request && !run.reviewed);
    continues.map_or(SavedRun::Own, |run| SavedRun::Continued(run.number))
}

/// The write is noted before it is made, so that a seat that dies in it leaves no doubt about the file's text.
pub fn write(cx: Context<'_>, over: Option<&str>) -> Checked<ToWrite> {
    owner(cx)?;
    let (file, document, revision) = (&cx.file, &cx.document, cx.revision());
    let is_known = match over {
        Some(digest) => short(digest) == file.digest(),
        None => file.wants_recreating(),
    };
    if !is_known {
        return Err(Code::Conflict.because("the plan has not taken in what the file holds").into());
    }
    let (held, clean) = (file.text(), document.clean());
    let is_amended = over.is_some() && cx.approval.get().is_some() && document.suggestions().open_count() > 0;
    // Marks that the file came with stay in it until there is something else to write.
    let is_same = || {
        held == clean.text()
            || markup::without_marks(&held, |id| document.suggestions().knows(id)) == clean.text()
    };
    if is_amended || (over.is_some() && is_same()) {
        return then(move |_| ToWrite { op: None, revision, is_amended });
    }
    let op = change(&held, clean.text());
    let for_seat = if over.is_some() { op.clone() } else { change("", clean.text()) };
    let writing = FileEvent::Writing { op, digest: short(clean.digest()) };
    then(move |tx| {
        tx.emit(writing);
        ToWrite { op: Some(for_seat), revision, is_amended }
    })
}

pub fn wrote(cx: Context<'_>, digest: &str, done: bool) -> Checked {
    owner(cx)?;
    let is_current = cx.file.writing().is_some_and(|(_, writing)| writing == short(digest));
    emit(is_current.then_some(if done { FileEvent::Written } else { FileEvent::NotWritten }))
}
