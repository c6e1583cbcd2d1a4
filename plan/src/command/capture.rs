//! Whole texts that leave the plan and come back: exports, and captures by an agent with no seat.

use std::borrow::Cow;

use super::{
    answers,
    context::{Checked, Context, Transaction, then},
};
use crate::{
    document::{Action, Landing, Proposal, TextRef, Written, splice_locks},
    error::CommandError,
    event::{Answer, DocumentEvent, OriginEvent, Round, RunChange},
    file::{self, distance},
    ids::MessageNumber,
    limits,
    refusal::{Code, Refusal},
    text::{self, Op, diff},
    threads::{DeliveryState, Holder, Request},
    values::{Outcome, VersionCause},
    view,
    wire::{Capture, Export, Exported, HtmlBody, Pending, Role},
};

fn text_with(cx: Context<'_>, pending: Pending) -> String {
    let document = &cx.document;
    match pending {
        // An approved plan's text is what was approved.
        _ if cx.approval.get().is_some() => document.clean().text().into(),
        Pending::Keep => document.marked().into_owned(),
        Pending::Reject => document.clean().text().into(),
        Pending::Accept => document.all_accepted().applied_to(&document.marked()),
    }
}

/// It lists the open suggestions, and so never keeps their markup.
pub fn html(cx: Context<'_>, pending: Pending) -> Result<HtmlBody, Refusal> {
    if cx.roster.agent(cx.me()).is_some_and(|agent| agent.role != Role::Primary) {
        return Err(Code::Forbidden
            .because("only the primary agent and people may read all of a plan's threads")
            .hint("Export it with `--artifact`, or from the page."));
    }
    let text = text_with(cx, if pending == Pending::Keep { Pending::Reject } else { pending });
    Ok(view::html_body(&cx, &cx.caller.actor, &text))
}

pub fn export(cx: Context<'_>, export: &Export) -> Checked<Exported> {
    if export.overwrites.as_ref().is_some_and(|digest| !cx.is_copy(digest)) {
        return Err(Code::FileExists
            .because("the file holds something other than this plan's draft or an earlier export")
            .hint("To merge its changes and keep it in step from then on, run `planseat FILE`. Or choose another path.")
            .into());
    }
    let text = text_with(cx, export.pending);
    // Digest it as it will be read back.
    let format = cx.origin.source().format;
    let digest = text::decode("the export", &format.encode(text.clone()))
        .map_or_else(|_| text::digest(&text), |(read, _)| text::digest(&read));
    let events = [OriginEvent::Exported(digest.clone()), OriginEvent::ExportedAt(cx.revision())];
    let exported = (!cx.origin.has_copy(&digest)).then_some(events);
    then(move |tx| {
        tx.emit_all(exported.into_iter().flatten());
        Exported { text, format, revision: tx.revision() }
    })
}

/// Merges the text with the person's edits. Gives the version's name.
pub fn capture(cx: Context<'_>, capture: &Capture) -> Checked<String> {
    if !matches!(cx.working_or_seatless(), Ok(None)) {
        return Err(Code::Forbidden.because("a capture comes from `planseat capture`").into());
    }
    limits::check_plan(capture.text.len())?;
    let (document, round) = (&cx.document, cx.origin.round());
    let parent = capture.parent.as_deref().map(|name| document.text_ref(name)).transpose()?;
    let text = match capture.splice {
        true => splice_locks(&capture.text, &document.clean_locks(), document.clean().rope())?,
        false => capture.text.clone(),
    };
    let digest = text::digest(&text);
    // With a parent that is no version, the agent has seen what the person did since, and means the text.
    let is_latest = document.versions().latest().is_some_and(|latest| latest.hash == digest)
        && (matches!(parent, None | Some(TextRef::Version(_))) || document.clean().digest() == digest);
    let is_repeat = digest == round.digest
        && parent.is_none_or(
            |parent| matches!(parent, TextRef::Version(it) if it.number as usize <= round.version + 1),
        );
    // A synced file's text is in the plan already, as a save.
    let saved = file::short(&text::digest(&capture.text));
    let is_saved = cx.file.link().is_some_and(|link| Some(&link.path) == capture.path.as_ref())
        && cx.file.has_held(&saved);
    if !is_latest && !is_saved {
        cx.approval.check_editable()?;
    }
    let written = match is_saved {
        true if cx.approval.get().is_some() => None,
        true => Some(settle_saves(cx, &saved)?).filter(|it| digest != round.digest || !it.events.is_empty()),
        false => (!is_latest && !is_repeat).then(|| merge(cx, &text, parent)).transpose()?,
    };
    let titled = capture.title.clone().filter(|title| cx.origin.source().title.as_ref() != Some(title));
    let answered: Vec<MessageNumber> = cx
        .threads
        .open_requests()
        .filter(|request| is_answered_by_capture(cx, *request))
        .map(|request| request.number)
        .collect();
    let repeated = (is_repeat && !is_latest).then_some(round.version);
    // The first capture of a file that was already open sends it for review.
    let is_known = round.digest == digest && (round.by.is_some() || !is_saved);
    then(move |tx| {
        tx.emit_all(titled.map(OriginEvent::Titled));
        let is_new = written.map(|written| tx.land(written)).is_some();
        if is_new {
            tx.make_version(VersionCause::Capture);
        }
        let versions = tx.document.versions();
        let name = repeated
            .map_or(versions.latest(), |index| versions.all().get(index))
            .map(|it| it.name())
            .unwrap_or_default();
        let (reply, outcome) = match is_new {
            true => (format!("Sent {name}"), Outcome::Changed),
            false => ("Sent the plan again, unchanged".into(), Outcome::Answered),
        };
        // Like a capture's own run, those of the saves that it sends wait for no review.
        let runs = tx.document.runs().unreviewed().iter().filter_map(|run| tx.document.runs().get(*run));
        let sent: Vec<_> = runs
            .filter(|run| {
                run.in_file && (run.actor == *tx.me() || run.request.is_some_and(|it| answered.contains(&it)))
            })
            .map(|run| run.number)
            .collect();
        tx.emit_all(sent.into_iter().map(|run| DocumentEvent::Run(run, RunChange::Reviewed)));
        for request in answered {
            answers::answer(
                tx,
                reply.clone(),
                Answer { request, outcome, choices: Vec::new(), response: None },
            );
        }
        if is_new || !is_known {
            begin_round(tx, &text, digest, is_new);
        }
        name
    })
}

/// Unlike a save, a capture can be sent again. So what the save of its text contested is refused, and the
/// suggestions that the agent's saves have left are withdrawn.
fn settle_saves(cx: Context<'_>, digest: &str) -> Result<Written, CommandError> {
    let mut own = cx.file.left_by(digest, None).flat_map(|left| &left.own);
    if let Some(conflict) = own.find_map(|id| cx.document.conflict_behind(id)) {
        return Err(conflict
            .hint("The file has the person's wording again. Read it, and work from that.")
            .into());
    }
    let left =
        cx.file.left_by(digest, Some(cx.me())).flat_map(|left| left.own.iter().chain(&left.taken_back));
    cx.write(Action::Withdraw(&left.cloned().collect()), None)
}

fn merge(cx: Context<'_>, text: &str, parent: Option<TextRef<'_>>) -> Result<Written, CommandError> {
    let base: Cow<str> =
        parent.map_or_else(|| default_parent(cx, text), |parent| cx.document.text_of(parent))?;
    let landing = Landing::Reviewed { prefix: "capture", step: "Captured a new version" };
    cx.write(Action::Change(Proposal::Capture { base: &base, text }, landing), None).map_err(|error| match error {
        CommandError::Refused(conflict) if conflict.code == Code::Conflict => {
            let now = format!("r{}", cx.revision());
            let hint = format!(
                "Keep the person's wording. To change it on purpose, start from the text that `planseat show` gives \
                 for {now}, and capture with --parent {now}."
            );
            conflict.with("parent", now).hint(hint).into()
        }
        CommandError::Refused(overlap) if overlap.code == Code::OverlapsSuggestion => overlap
            .hint("Keep that text as `planseat show` prints it, until the person has settled the suggestion.")
            .into(),
        other => other,
    })
}

/// The text that the caller sent last. If another agent has sent one since, the caller may have started from
/// any recent one: it is taken to be the one that is most like its own.
fn default_parent<'a>(cx: Context<'a>, text: &str) -> Result<Cow<'a, str>, CommandError> {
    let last = cx.origin.round();
    if last.by.as_ref().is_none_or(|by| by == cx.me()) {
        return view::round_text(cx.plan, last);
    }
    let texts: Result<Vec<_>, _> =
        cx.plan.origin.recent_rounds().map(|it| view::round_text(cx.plan, it)).collect();
    Ok(texts?.into_iter().min_by_key(|parent| distance(parent, text)).unwrap_or_default())
}

/// A capture answers what `revise` or the hook has shown to the same person's agent, and nothing else.
/// Only tasks answer a request for them.
fn is_answered_by_capture(cx: Context<'_>, request: Request<'_>) -> bool {
    let DeliveryState::Delivered(Holder::Reader(reader)) = &request.delivery.state else { return false };
    let service = cx.caller.actor.service.as_ref();
    !request.is_breakdown() && service.is_none_or(|service| service.owner == *cx.roster.owner(reader))
}

fn begin_round(tx: &mut Transaction<'_>, text: &str, digest: String, is_new: bool) {
    let (document, last) = (&tx.document, tx.origin.round());
    let head = Some(document.clean().text()).filter(|head| is_new && *head != text);
    let round = Round {
        version: document.versions().all().len().saturating_sub(1),
        by: Some(tx.me().clone()),
        digest,
        unmerge: head.map(|head| Op::replacing(head.chars().count(), &diff::replacements(head, text))),
        runs: document.runs().all().len(),
        // The same text again answers no comment and no rejection.
        rejections: if is_new { document.suggestions().rejections().len() } else { last.rejections },
        messages: if is_new { tx.threads.messages().len() } else { last.messages },
    };
    tx.emit(OriginEvent::Captured(round.into()));
}
