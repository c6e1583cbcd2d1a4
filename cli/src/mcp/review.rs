//! The tools of review rounds, which give the same text as their commands.

use std::path::PathBuf;

use planseat_plan::{
    Code, Refusal,
    wire::{AgentComment, Between, Call},
};
use planseat_seat::{Verb, draft_of, file::off_thread, read_draft};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::tool::{Tool, ToolContext};
use crate::{
    args::ServerArg,
    check, preapproved,
    review::{self, PlanArgs, Target, capture::CaptureOptions},
};

#[derive(Deserialize, JsonSchema)]
struct Text {
    /// The markdown file.
    file: Option<PathBuf>,
    /// The whole plan, in place of a file.
    text: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Version {
    /// v2, 2, latest, prev, ~1 or a hash prefix; by default the current text.
    version: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Listing {
    #[serde(flatten)]
    server: ServerArg,
    /// Give JSON.
    #[serde(default)]
    json: bool,
}

#[derive(Deserialize, JsonSchema)]
struct CommentFlags {
    /// The `handle` that `start` gave; needed only with several seats.
    handle: Option<PathBuf>,
    #[serde(flatten)]
    target: Target,
}

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::with_flags(
            "capture",
            "Send a plan, or its next version, for the person to review later. It needs no seat and waits for nothing. Tell them the `url`.",
            capture,
        ),
        // Not read-only: what it gives counts as delivered, and the next capture closes that.
        Tool::new("revise", "The person's feedback since your last capture, and what to do next.", revise),
        Tool::with_flags("comment", "Comment on the plan, on lines of code or on both, or reply to a comment.", comment),
        Tool::with_flags(
            "show",
            "A plan's text, without suggestions.",
            |plan: PlanArgs, Version { version }, _| async move { review::show(&plan, version).await },
        )
        .read_only(),
        Tool::with_flags(
            "diff",
            "A unified diff of a plan.",
            |plan: PlanArgs, between: Between, _| async move { review::diff(&plan, between).await },
        )
        .read_only(),
        Tool::new(
"check",
"Check the files, lines and names that a plan mentions against the code. Fix each that is `missing` or `stale`.",
|text: Text, _| check(text),
).read_only(),
Tool::new("list", "The user's plans, newest first.", |Listing { server, json }, _| {
            review::list(server, json)
        })
        .read_only(),
    ]
}

async fn capture(
    Text { file, text }: Text,
    options: CaptureOptions,
    context: ToolContext,
) -> Result<Value, Refusal> {
    if context.caller.is_preapproved() && options.begins_on_named_server() {
        return Err(preapproved::refusal("--server", "capture"));
    }
    let draft = match (file, text) {
        (Some(path), None) => read_draft(&path)?,
        (None, Some(text)) => draft_of(text)?,
        _ => return Err(Code::InvalidInput.because("give either `file` or `text`")),
    };
    options.send(draft).await
}

async fn check(Text { file, text }: Text) -> Result<Value, Refusal> {
    let work = move || match (file, text) {
        (Some(path), None) => preapproved::check_plan_file(&path).and_then(|()| check::of_file(&path)),
        (None, Some(text)) => check::of_text(&text, None),
        _ => Err(Code::InvalidInput.because("give either `file` or `text`")),
    };
    Ok(json!(off_thread(work).await??))
}

async fn revise(plan: PlanArgs, context: ToolContext) -> Result<String, Refusal> {
    let (text, feedback) = review::revise::revise(&plan).await?;
    context.outbox.offer_feedback(context.request.id, feedback);
    Ok(text)
}

async fn comment(flags: CommentFlags, comment: AgentComment, context: ToolContext) -> Result<Value, Refusal> {
    if flags.target.is_seatless() {
        return flags.target.call(Call::Comment(comment)).await;
    }
    context.seats.find(flags.handle.as_deref())?.perform(Verb::Call(Call::Comment(comment))).await
}
