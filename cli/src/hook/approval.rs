//! The hook after Claude has left plan mode, whether the person approved in the page or in the terminal.

use std::path::Path;

use planseat_plan::{
    Code, Refusal, text,
    wire::{Call, Declined, Feedback, PlanState, Shown},
};
use planseat_seat::{
    Home, SeatClient, Verb, Waited, file,
    registry::{FileEntry, SeatEntry},
};
use serde_json::{Value, json};

use super::{Event, turn};
use crate::{args::ServerArg, output, review::Plans};

/// What the approver said beside the plan, as sections of markdown.
pub fn remarks(feedback: &Feedback) -> String {
    let note =
        feedback.approval_note.as_ref().map(|note| format!("\n\n## Note from the approver\n\n{note}\n"));
    let reasons: String =
        feedback.rejections.iter().filter(|it| it.reason.is_some()).map(Declined::describe).collect();
    let reasons =
        (!reasons.is_empty()).then(|| format!("\n\n## Suggestions that were rejected\n\n{reasons}"));
    note.into_iter().chain(reasons).collect()
}

pub async fn pass_on(event: &Event) -> Result<(), Refusal> {
    turn::end_hooks(event).await?;
    let (home, given) = (Home::find()?, &event.tool_response);
    let path = given["filePath"].as_str().or(event.tool_input["planFilePath"].as_str());
    let Some(FileEntry { path, artifact, server, .. }) =
        path.and_then(|path| FileEntry::synced(&home, &file::real_path(Path::new(path))))
    else {
        return Ok(());
    };
    // An empty name stands for the user's own channel.
    let plans = Plans::reach(&ServerArg { server: Some(server.unwrap_or_default()) }).await?;
    let mut context = String::new();
    let mut open_in_page = None;
    if plans.find(&artifact).await?.summary.state == PlanState::Draft {
        match plans.call::<Value>(&artifact, Call::ApproveInHarness).await {
            Err(refusal) if refusal.code == Code::ApprovalBlocked => open_in_page = Some(refusal),
            approved => drop(approved?),
        }
        let _ = SeatClient::sync_plan(&home, &artifact).await;
        let Shown { content, .. } = plans.call(&artifact, Call::Show(None)).await?;
        if given["plan"].as_str().is_none_or(|plan| text::normalize(plan.into()).trim() != content.trim()) {
            let show = plans.command(&["show", &artifact]);
            context += &format!(
                "The person has edited the plan in Planseat. Before you build, read {} again, or run `{show}`.",
                path.display()
            );
        }
    }
    let feedback = plans.feedback(&artifact).await?;
    context += &remarks(&feedback);
    context.extend(feedback.images.iter().map(|image| format!("\n{}", image.describe())));
    let mut result = json!({});
    if open_in_page.is_some() {
        let revise = plans.command(&["revise", &artifact]);
        context +=
            &format!("\n\nSome of the person's review is still open. Before you build, read it: {revise}");
        result["systemMessage"] = json!(
            "Planseat still shows this plan as a draft: a suggestion, comment or request there is open."
        );
    }
    if !context.is_empty() {
        result["hookSpecificOutput"] =
            json!({ "hookEventName": "PostToolUse", "additionalContext": context.trim() });
        output::line(&result)?;
    }
    let seats = SeatEntry::live_at(&home, &artifact).into_iter().map(|(seat, _)| seat);
    for seat in seats.filter(|seat| seat.conversation == Some(event.conversation())) {
        let _ = take_approval(&seat.handle).await;
    }
    Ok(())
}

/// Claude has heard of the approval, and must not be woken for it. It is also the plan's agent from now on.
async fn take_approval(handle: &Path) -> Result<(), Refusal> {
    let seat = SeatClient::at(handle)?;
    while let Waited { line, ack: Some(ack) } = seat.perform(&Verb::Fetch).await?
        && let Some(kind) = line["kind"].as_str()
        && (kind.starts_with("run.") || ["plan.reopened", "plan.approved"].contains(&kind))
    {
        seat.perform::<Value>(&Verb::Printed(ack)).await?;
    }
    Ok(())
}
