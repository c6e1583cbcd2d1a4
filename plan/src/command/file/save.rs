//! Takes in a text that a seat has found in the file.

use std::borrow::Cow;

use super::{change, owner, saver::agent_at_work};
use crate::{
    command::{
        amendments,
        context::{Checked, Context, then},
        writes,
    },
    document::{Action, SavedRun, Saving, has_keep_marker, splice_locks},
    event::{Contested, DocumentEvent, FileEvent, RunChange},
    file::{Difference, Saver, SyncedFile, distance, short},
    ids::{ActorId, MessageNumber},
    limits,
    refusal::Code,
    text,
    values::VersionCause,
    wire::{Save, Taken},
};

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
    let saver = Saver { by, is_agent: agent.is_some(), unread: &save.unread };
    let is_meant = save.is_from_git || is_meant(cx, &file, &saver, &digest);
    let (latest, amends) = (file.text(), cx.approval.get().is_some());
    let difference = Difference::of(&latest, &save.text);
    let loaded = match is_meant {
        true => None,
        // Saving the same buffer again is a habit, and no decision.
        false if !amends && file.has_held(&digest) => Some(save.text.clone()),
        false => file.loaded_text(&difference, &saver),
    };
    let name = cx.file.link().and_then(|link| link.name.rsplit('/').next());
    let author =
        writes::author_named(if agent.is_some() { cx.roster.name(by) } else { name.unwrap_or_default() });
    let spliced = (has_keep_marker(&save.text))
        .then(|| splice_locks(&save.text, &cx.document.clean_locks(), cx.document.clean().rope()).ok())
        .flatten();
    let unsaved = amendments::unsaved(&cx);
    let saving = Saving {
        base: loaded.as_ref().unwrap_or(&latest),
        newer: loaded.is_some().then_some(&latest),
        text: spliced.as_ref().unwrap_or(&save.text),
        author: &author,
        run: saved_run(cx, agent),
        restores: is_meant && agent.is_none(),
        amends,
        unsaved: &unsaved,
    };
    let written = cx.write_as(by, Action::Save(saving), request)?;

    let (by, contested) = (by.clone(), written.contested.clone());
    events.push(FileEvent::Saved { op: difference.op(), digest, by: by.clone(), contested });
    if let Some(text) = written_over {
        let writing = FileEvent::Writing {
            op: change(&save.text, &text),
            digest: short(&text::digest(&text)),
            by: None,
        };
        events.extend([writing, FileEvent::Written]);
    }
    let (is_by_agent, fixed) = (agent.is_some(), save.is_agents_fix.then(|| cx.revision()));
    let is_contested = written.contested.as_ref().is_some_and(|left| *left != Contested::default());
    then(move |tx| {
        tx.emit_all(events);
        if is_meant && !amends && !written.events.is_empty() {
            tx.emit_all(tx.document.versioning(VersionCause::Replaced, Some(by.clone())));
        }
        let written = writes::land_for(tx, written, request);
        fixed.into_iter().for_each(|before| tx.keep_seen(tx.me(), before));
        if is_by_agent && written.run.is_some() && tx.document.runs().open_of(&by).is_none() {
            tx.emit_all(tx.document.versioning(VersionCause::Run, Some(by)));
        } else if !is_by_agent && written.is_own_run {
            let run = tx.document.runs().all().last().map(|run| run.number);
            tx.emit_all(run.map(|run| DocumentEvent::Run(run, RunChange::Reviewed)));
        }
        if is_contested && !amends { Taken::Contested } else { Taken::Merged }
    })
}

/// Whether a save brings back an earlier text of the file on purpose.
fn is_meant(cx: Context<'_>, file: &SyncedFile, saver: &Saver<'_>, digest: &str) -> bool {
    // An agent with no seat sends the text that it remembers, as a capture does.
    let has_looked = || file.unread_count(saver.unread) == 0 && cx.roster.agent(saver.by).is_some();
    file.has_agreed_on(digest) && (!saver.is_agent || has_looked())
}

/// All that an agent saves for one request is one run, until the person has dealt with it.
fn saved_run(cx: Context<'_>, agent: Option<(&ActorId, Option<MessageNumber>)>) -> SavedRun {
    let Some((agent, request @ Some(_))) = agent else { return SavedRun::Own };
    let last = cx.document.runs().all().iter().rev().find(|run| run.actor == *agent);
    let continues = last.filter(|run| run.in_file && run.request == request && !run.reviewed);
    continues.map_or(SavedRun::Own, |run| SavedRun::Continued(run.number))
}
