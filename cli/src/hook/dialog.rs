//! The plan hook: leaving plan mode opens the plan here, and waits for the person.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use planseat_plan::{
    Code, Refusal, input, text,
    wire::{Call, Captured, Feedback, PlanList, PlanState, Shown, WorkMode},
};
use planseat_seat::{
    HarnessCall, Home, SeatClient, Verb,
    file::{self, Original},
    registry::SeatEntry,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Event, approval, invite,
    send::{AGENT, send},
    transcript::Transcript,
};
use crate::{
    args::ServerArg,
    output,
    review::{
        Plans,
        revise::{Unconfirmed, how_to_answer, keep_markers},
    },
    setup::{self, Hook},
};

/// The person may take days, and the channel may restart meanwhile.
const RETRIES: usize = 20;
const RETRY_PAUSE: Duration = Duration::from_millis(250);

#[derive(Deserialize)]
struct PlanInput {
    plan: Option<String>,
    #[serde(rename = "planFilePath")]
    path: Option<PathBuf>,
}

/// The plan's text, and the harness's file for it.
pub fn plan_of(event: &Event) -> Result<(String, Option<PathBuf>), Refusal> {
    let PlanInput { plan, path } = input::lenient(event.tool_input.clone())?;
    let text = match (plan.filter(|plan| !plan.trim().is_empty()), &path) {
        (Some(plan), _) => text::normalize(plan),
        (None, Some(path)) => file::read_text(path)?.0,
        (None, None) => return Err(Code::InvalidInput.because("the hook's event holds no plan")),
    };
    Ok((text, path))
}

pub fn tell(decision: &Value) -> Result<(), Refusal> {
    output::line(
        &json!({ "hookSpecificOutput": { "hookEventName": "PermissionRequest", "decision": decision } }),
    )
}

pub async fn decide(event: &Event, server: &ServerArg) -> Result<(), Refusal> {
    let transcript = event.transcript_path.as_deref().map(Transcript::at);
    let ((sent, path), plans) = (plan_of(event)?, Plans::reach(server).await?);
    let (Captured { artifact, page, .. }, synced) =
        match send(&plans, &sent, &event.session_id, path.as_deref()).await {
            Err(refusal)
                if [Code::Conflict, Code::Locked, Code::OverlapsSuggestion, Code::NotFound]
                    .contains(&refusal.code) =>
            {
                return tell(&unmerged(&refusal));
            }
            sent => sent?,
        };
    let reviewed = async {
        invite::open_page(&plans, &artifact, &page).await;
        verdict(&artifact, server).await
    };
    // Until the hook ends, so that no hosted agent takes what it is about to print.
    let passed_over = passed_over(&plans.home, &artifact, event, &sent);
    tokio::pin!(passed_over);
    let (plans, feedback) = tokio::select! {
        biased;
        () = &mut passed_over => return Ok(()),
        verdict = reviewed => verdict?,
    };
    let _ = SeatClient::sync_plan(&plans.home, &artifact).await;
    if transcript.is_some_and(|transcript| transcript.is_dialog_answered()) {
        return Ok(());
    }
    if feedback.state == PlanState::Draft {
        // In this order, since the harness may be gone.
        tell(
            &json!({ "behavior": "deny", "message": denial(&plans, &artifact, &feedback, synced.as_deref()) }),
        )?;
        Unconfirmed { plans, artifact: artifact.clone(), printed: feedback.printed }.confirm().await;
        return Ok(());
    }
    if let Some(approver) = feedback.approved_by_other {
        return Err(Code::Forbidden
            .because(format!("{approver} approved the plan, but only you may set your agent to work")));
    }
    if let Some(why) = feedback.why_not_build() {
        return tell(
            &json!({ "behavior": "deny", "message": format!("The plan is approved. {why} End your turn.") }),
        );
    }
    // By its name, since the plan may have been reopened and edited by now.
    let Shown { content: plain, .. } =
        plans.call(&artifact, Call::Show(Some(feedback.version.clone()))).await?;
    // Without the hook that runs next, an approval can carry words to the agent only inside the plan.
    let approved = match synced.is_some() && setup::is_installed(Hook::AfterPlanDialog) {
        true => plain.clone(),
        false => plain.clone() + &approval::remarks(&feedback),
    };
    // The agent may read its plan file again. One that it has changed since is left alone.
    if let Some((path, Ok(held))) = path.as_ref().map(|path| (path, Original::read(path)))
        && [&sent, &plain].contains(&&held.text)
        && held.text != approved
    {
        // What is added for the agent is no amendment to the plan.
        for (seat, _) in SeatEntry::live_at(&plans.home, &artifact).iter().filter(|(seat, _)| seat.for_person)
        {
            SeatClient::stop(&seat.handle).await;
        }
        let _ = held.replace(path, approved.clone());
    }
    let mut decision = json!({ "behavior": "allow", "updatedInput": event.tool_input });
    decision["updatedInput"]["plan"] = json!(approved);
    if let Some(mode) = feedback.work_mode {
        let mode = match mode {
            WorkMode::Ask => "default",
            WorkMode::AcceptEdits => "acceptEdits",
        };
        decision["updatedPermissions"] =
            json!([{ "type": "setMode", "mode": mode, "destination": "session" }]);
    }
    tell(&decision)
}

/// Tells the plan's seat that a hook waits. Ends if the conversation goes on without it.
async fn passed_over(home: &Home, artifact: &str, event: &Event, sent: &str) {
    let verb = Verb::Harness(HarnessCall::PlanDialog(event.conversation(), text::digest(sent)));
    let seats = SeatEntry::live_at(home, artifact).into_iter().map(|(seat, _)| seat);
    let is_own = |seat: &SeatEntry| seat.conversation == Some(event.conversation());
    let own = seats.filter(|seat| is_own(seat) || seat.for_person || seat.agent == AGENT).max_by_key(is_own);
    match own.and_then(|seat| SeatClient::at(&seat.handle).ok()) {
        Some(seat) if seat.perform::<Value>(&verb).await.is_ok() => {}
        // The review can go on without a seat.
        _ => std::future::pending().await,
    }
}

/// Waits until the plan is approved, or a request waits for the agent.
async fn verdict(artifact: &str, server: &ServerArg) -> Result<(Plans, Feedback), Refusal> {
    let mut failures = 0;
    let mut seen = None;
    loop {
        let look = async {
            let plans = Plans::reach(server).await?;
            let after = seen.map(|change| format!("&after={change}")).unwrap_or_default();
            let PlanList { change, plans: listed } =
                plans.channel.get(&format!("/api/plans?prefix={artifact}{after}")).await?;
            let quiet = listed
                .first()
                .is_some_and(|plan| plan.summary.state == PlanState::Draft && plan.summary.for_agent == 0);
            let feedback: Option<Feedback> = if quiet { None } else { Some(plans.feedback(artifact).await?) };
            Ok::<_, Refusal>((plans, change, feedback))
        };
        match look.await {
            Ok((plans, _, Some(feedback)))
                if feedback.state == PlanState::Approved || !feedback.printed.is_empty() =>
            {
                return Ok((plans, feedback));
            }
            Ok((_, change, _)) => (seen, failures) = (Some(change), 0),
            Err(refusal) if refusal.code.exit_status() == 3 && failures < RETRIES => {
                failures += 1;
                tokio::time::sleep(RETRY_PAUSE).await;
            }
            Err(refusal) => return Err(refusal),
        }
    }
}

fn denial(plans: &Plans, artifact: &str, feedback: &Feedback, synced: Option<&Path>) -> String {
    let how_to_revise = match synced {
        Some(file) => {
            format!("{} has the person's edits, so read it again before you change it.\n", file.display())
        }
        None => keep_markers(feedback),
    };
    format!(
        "{}## Next\n\n{}The plan is not approved yet. Revise it to answer every point, and leave plan mode again: your next \
         plan continues this one, merged with the person's edits.\n{}\
         To see the plan as it stands: {}\nTo see this feedback again: {}\n\
         To work on it live with the person instead, join it, and then run `signals`: {}\n",
        feedback.report(artifact),
        how_to_answer(plans, artifact, feedback),
        how_to_revise,
        plans.command(&["show", artifact]),
        plans.command(&["revise", artifact]),
        plans.command(&["start", "--artifact", artifact, "--agent", AGENT, "--detach", "--no-open"]),
    )
}

/// The agent can mend this itself, and the person's words must not be passed over.
fn unmerged(refusal: &Refusal) -> Value {
    let mut message = format!("Planseat could not merge this plan with the person's review: {refusal}.\n");
    let stands = refusal.details.get("around").or(refusal.details.get("text")).and_then(Value::as_str);
    message.extend(stands.map(|text| format!("\nThat part must stay as it now stands:\n\n{text}\n")));
    message.push_str("\nMend that, and leave plan mode again.");
    json!({ "behavior": "deny", "message": message })
}
