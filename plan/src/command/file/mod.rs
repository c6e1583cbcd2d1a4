//! Syncing a plan with its file: the seat reads and writes, and all else is decided here.

mod save;
mod saver;

use std::borrow::Cow;

pub use save::save;

use super::{
    amendments,
    context::{Checked, Context, emit, then},
};
use crate::{
    document::TextRef,
    error::CommandError,
    event::FileEvent,
    file::{Difference, distance, short},
    ids::{ActorId, Revision},
    limits,
    refusal::{Code, Refusal},
    text::{self, Op},
    values::FileLink,
    view,
    wire::ToWrite,
};

/// A verb makes no more edits than this.
const MOST_EDITS_BY_AGENT: u64 = 8;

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
    Difference::of(old, new).op()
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

/// The write is noted before it is made, so that a seat that dies in it leaves no doubt about the file's text.
pub fn write(cx: Context<'_>, over: Option<&str>, since: Option<Revision>) -> Checked<ToWrite> {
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
    let is_amended = over.is_some()
        && cx.approval.get().is_some()
        && document.suggestions().open_count() > amendments::unsaved(&cx).len();
    // Marks that the file came with stay in it until there is something else to write.
    let is_same = || held == clean.text() || document.without_marks(&held) == clean.text();
    if is_amended || (over.is_some() && is_same()) {
        return then(move |_| ToWrite { op: None, revision, is_amended });
    }
    let op = change(&held, clean.text());
    let for_seat = if over.is_some() { op.clone() } else { change("", clean.text()) };
    let since = since.filter(|since| (1..=MOST_EDITS_BY_AGENT).contains(&revision.0.saturating_sub(since.0)));
    let edits =
        since.map(|since| document.since(since)).transpose()?.map(|since| since.edits).unwrap_or_default();
    let by = edits.first().map(|first| first.by.clone());
    let by = by.filter(|by| cx.roster.is_agent(by) && edits.iter().all(|edit| edit.by == *by));
    let writing = FileEvent::Writing { op, digest: short(clean.digest()), by };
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
