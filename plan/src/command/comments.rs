//! Comments, and sending them to the agent as one request.

use super::{
    code,
    context::{Checked, Context, emit, then},
    order,
    post::{self, NewRequest},
};
use crate::{
    event::{Content, Post, Prompt, Review, ThreadEvent},
    ids::{Label, MessageNumber, Revision},
    limits,
    refusal::{Code, Refusal},
    text::{self, Range},
    threads::Comment,
    values::{CodePlace, CommentState, QuotedEdit, RequestKind, Verdict, VersionCause},
    view,
    wire::{AgentComment, CommentForm, NewComment, Submit},
};

/// What a comment is about. With nothing, it is the whole plan.
#[derive(Default)]
struct Subject {
    range: Option<Range>,
    code: Option<CodePlace>,
    verdict: Option<Verdict>,
}

fn check_words(text: &str) -> Result<(), Refusal> {
    if text.trim().is_empty() {
        return Err(Code::InvalidInput.because("the comment is empty"));
    }
    limits::check_message("the comment", text)
}

fn open(cx: Context<'_>, id: Label, Subject { range, code, verdict }: Subject, text: String) -> Checked {
    code::check_place(code.as_ref(), range.is_some() && cx.is_person())?;
    check_words(&text)?;
    if cx.threads.comment_named(&id).is_ok() {
        return Err(Code::DuplicateId.because(format!("there is already a comment {id}")).into());
    }
    if cx.threads.open_comment_count() >= limits::LIST_ITEMS {
        let message = format!("this plan has {} open comments, which is the limit", limits::LIST_ITEMS);
        return Err(Code::TooLarge.because(message).hint("Resolve some.").into());
    }
    let quote = range.map(|range| text::excerpt(&cx.document.clean_slice(range), limits::QUOTE_CHARS));
    let content = Content::Comment { id, quote, code, verdict, by_agent: !cx.is_person() };
    let message = Post { thread: None, from: cx.me().clone(), text, content };
    then(move |tx| {
        post::post(tx, message, range);
    })
}

pub fn add(cx: Context<'_>, NewComment { id, range, code, text }: NewComment, revision: Revision) -> Checked {
    let range = match range {
        Some(range) => Some(cx.document.since(revision)?.locate(range)?),
        None => None,
    };
    open(cx, id, Subject { range, code, verdict: None }, text)
}

/// For an agent with a seat or without. Gives the comment's id.
pub fn add_as_agent(cx: Context<'_>, input: &AgentComment) -> Checked<Label> {
    cx.working_or_seatless()?;
    let (mut id, text) = (cx.threads.fresh_comment_id("comment"), input.text.clone());
    let subject = Subject { range: None, code: input.place()?, verdict: input.verdict };
    let change = match input.form()? {
        CommentForm::Reply(to) => {
            id = to.clone();
            reply(cx, to, text)
        }
        CommentForm::OnPlan => open(cx, id.clone(), subject, text),
        CommentForm::OnQuote(quote) => {
            let (section, occurrence) = (input.section.clone(), input.occurrence);
            let edit = QuotedEdit { quote: quote.into(), text: String::new(), section, occurrence };
            let range = cx.document.find_passage(&edit)?;
            open(cx, id.clone(), Subject { range, ..subject }, text)
        }
    }?;
    then(|tx| {
        change(tx);
        id
    })
}

fn say(cx: Context<'_>, comment: &Comment, text: String, content: Content) -> Checked {
    emit([ThreadEvent::Posted(
        Post { thread: Some(comment.number), from: cx.me().clone(), text, content }.into(),
    )])
}

pub fn reply(cx: Context<'_>, id: &Label, text: String) -> Checked {
    let comment = cx.threads.comment_named(id)?;
    check_reply(comment, &text)?;
    say(cx, comment, text, Content::Reply { by_agent: !cx.is_person(), changes: Vec::new() })
}

pub fn check_reply(comment: &Comment, text: &str) -> Result<(), Refusal> {
    limits::check_count("replies", comment.replies.len() + 1)?;
    check_words(text)
}

fn own<'a>(cx: Context<'a>, id: &Label) -> Result<&'a Comment, Refusal> {
    let comment = cx.plan.threads.comment_named(id)?;
    if comment.author != *cx.me() {
        return Err(Code::Forbidden
            .because(format!("comment {id} is someone else's"))
            .hint("Reply to it, or resolve it."));
    }
    Ok(comment)
}

pub fn edit(cx: Context<'_>, id: &Label, text: String) -> Checked {
    let comment = own(cx, id)?;
    check_words(&text)?;
    say(cx, comment, text, Content::Correction)
}

pub fn delete(cx: Context<'_>, id: &Label) -> Checked {
    emit([ThreadEvent::Comment(own(cx, id)?.number, CommentState::Deleted)])
}

pub fn resolve(cx: Context<'_>, id: &Label, resolved: bool) -> Checked {
    let comment = cx.threads.comment_named(id)?;
    if comment.is_open() != resolved {
        return then(|_| {});
    }
    emit([ThreadEvent::Comment(
        comment.number,
        if resolved { CommentState::Resolved } else { CommentState::Unsent },
    )])
}

/// Makes one request that carries the comments. Of a draft, it also carries the person's edits, and makes a version.
pub fn submit(cx: Context<'_>, Submit { note, ids }: Submit) -> Checked {
    let mut comments: Vec<MessageNumber> = match &ids {
        Some(ids) => {
            limits::check_list("comments", ids)?;
            ids.iter().map(|id| Ok(cx.threads.comment_named(id)?.number)).collect::<Result<_, Refusal>>()?
        }
        None => cx
            .threads
            .open_comments()
            .filter(|it| it.state == CommentState::Unsent)
            .map(|it| it.number)
            .collect(),
    };
    comments.sort_unstable();
    comments.dedup();
    let note = note.filter(|note| !note.trim().is_empty());
    let summary = match (comments.len(), &note) {
        (0, None) => "Sent their edits".into(),
        (0, Some(_)) => "Sent a note".into(),
        (1, _) => "Sent 1 comment".into(),
        (count, _) => format!("Sent {count} comments"),
    };
    let post_note = note
        .clone()
        .map(|note| open(cx, cx.threads.fresh_comment_id("note"), Subject::default(), note))
        .transpose()?;
    comments.extend(note.as_ref().map(|_| cx.threads.next_number()));
    let is_draft = cx.approval.get().is_none();
    if comments.is_empty() && !is_draft {
        return Err(Code::InvalidInput.because("there is no comment to send").into());
    }
    let edits = if is_draft { view::describe_edits(&cx)? } else { String::new() };
    let review = Some(Review { comments, note, edits });
    let prompt = Prompt { review, ..Prompt::new(cx.threads.fresh_request_id("review"), RequestKind::Review) };
    let request = post::check_deliverable(cx, NewRequest::new(cx, summary, prompt))?;
    then(move |tx| {
        post_note.into_iter().for_each(|post_note| post_note(tx));
        let number = post::post_request(tx, request);
        order::take_as_answer(tx, number);
        if is_draft {
            tx.make_version(VersionCause::Submit);
        }
    })
}
