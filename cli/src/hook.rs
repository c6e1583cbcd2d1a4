//! `planseat hook claude-code`: leaving plan mode opens the plan here, and waits for the person.

use std::{
    io::Write,
    path::{Path, PathBuf},
    time::Duration,
};

use clap::Args;
use planseat_plan::{
    Code, Refusal, has_keep_marker, input, text,
    wire::{Call, CaptureRequest, Captured, Declined, Feedback, PlanList, PlanState, Shown},
};
use planseat_seat::{
    SeatClient, Start, Started, browser, draft_of,
    file::{self, Original},
    registry::{FileEntry, SeatEntry},
    sync,
};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    args::ServerArg,
    output,
    review::{
        Plans,
        revise::{Unconfirmed, how_to_answer, keep_markers},
    },
};

const AGENT: &str = "Claude";
/// The person may take days, and the channel may restart meanwhile.
const RETRIES: usize = 20;
const RETRY_PAUSE: Duration = Duration::from_millis(250);

/// Answer a harness's plan hook. `planseat setup claude-code --plan-hook` installs it
#[derive(Args)]
#[command(
    after_help = "It reads the hook's event on standard input, prints the page's URL on standard error, and waits\nfor the person's decision."
)]
pub struct HookArgs {
    #[arg(value_parser = ["claude-code"])]
    harness: String,
    #[command(flatten)]
    server: ServerArg,
}

#[derive(Deserialize)]
struct Event {
    session_id: String,
    cwd: Option<PathBuf>,
    tool_input: Value,
}

#[derive(Deserialize)]
struct PlanInput {
    plan: Option<String>,
    #[serde(rename = "planFilePath")]
    path: Option<PathBuf>,
}

/// On a failure it prints no decision, so the harness asks the person itself.
pub async fn run(HookArgs { server, .. }: HookArgs) -> Result<(), Refusal> {
    // The harness gives exit status 2 a meaning of its own.
    decide(&server).await.map_err(|refusal| Refusal { code: Code::HookFailed, ..refusal })
}

fn tell(decision: &Value) -> Result<(), Refusal> {
    output::line(
        &json!({ "hookSpecificOutput": { "hookEventName": "PermissionRequest", "decision": decision } }),
    )
}

async fn decide(server: &ServerArg) -> Result<(), Refusal> {
    let event = serde_json::from_str(&file::read_text(file::STDIN.as_ref())?.0);
    let Event { session_id, cwd, mut tool_input } = event
        .map_err(|error| Code::InvalidInput.because(format!("the hook's event is unreadable: {error}")))?;
    let PlanInput { plan, path } = input::lenient(tool_input.clone())?;
    let sent = match (plan.filter(|plan| !plan.trim().is_empty()), &path) {
        (Some(plan), _) => text::normalize(plan),
        (None, Some(path)) => file::read_text(path)?.0,
        (None, None) => return Err(Code::InvalidInput.because("the hook's event holds no plan")),
    };
    let _ = cwd.map(std::env::set_current_dir);
    let plans = Plans::reach(server).await?;
    let synced = open_plan_file(&plans, server, path.as_deref(), &sent).await?;
    let mut draft = draft_of(sent.clone())?;
    match synced.as_ref().and_then(|started| started.file.as_ref()) {
        Some(file) => draft.source.path = Some(file.path.clone()),
        None => draft.source.key = Some(format!("claude-code:{session_id}")),
    }
    let request = CaptureRequest {
        artifact: synced.as_ref().map(|started| started.artifact.clone()),
        draft,
        parent: None,
        splice: has_keep_marker(&sent),
        continues: true,
        agent: AGENT.into(),
    };
    let Captured { artifact, page, created, .. } = match plans.capture(&request).await {
        Ok((captured, _)) => captured,
        Err(refusal)
            if [Code::Conflict, Code::Locked, Code::OverlapsSuggestion, Code::NotFound]
                .contains(&refusal.code) =>
        {
            return tell(&unmerged(&refusal));
        }
        Err(refusal) => return Err(refusal),
    };
    let url = format!("{}{page}", plans.channel.url);
    let _ = writeln!(std::io::stderr(), "Review the plan at {url}");
    if (created || synced.as_ref().is_some_and(|started| !started.arrival.resumed)) && browser::is_wanted() {
        browser::open(&plans.home, &artifact, &url);
    }

    let (plans, feedback) = verdict(&artifact, server).await?;
    SeatClient::sync_plan(&plans.home, &artifact).await;
    if feedback.state == PlanState::Draft {
        // In this order, since the harness may be gone.
        tell(
            &json!({ "behavior": "deny", "message": denial(&plans, &artifact, &feedback, synced.as_ref()) }),
        )?;
        Unconfirmed { plans, artifact, printed: feedback.printed }.confirm().await;
        return Ok(());
    }
    if let Some(approver) = feedback.approved_by_other {
        return Err(Code::Forbidden
            .because(format!("{approver} approved the plan, but only you may set your agent to work")));
    }
    // By its name, since the plan may have been reopened and edited by now.
    let Shown { content: mut approved, .. } =
        plans.call(&artifact, Call::Show(Some(feedback.version))).await?;
    let plain = approved.clone();
    // An approval can carry words to the agent only inside the plan.
    approved.extend(feedback.approval_note.map(|note| format!("\n\n## Note from the approver\n\n{note}\n")));
    let reasons: String =
        feedback.rejections.iter().filter(|it| it.reason.is_some()).map(Declined::describe).collect();
    approved
        .extend((!reasons.is_empty()).then(|| format!("\n\n## Suggestions that were rejected\n\n{reasons}")));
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
    tool_input["plan"] = json!(approved);
    tell(&json!({ "behavior": "allow", "updatedInput": tool_input }))
}

/// Syncs the harness's plan file, if that is where the plan is. A plan that was approved is followed by a new one.
async fn open_plan_file(
    plans: &Plans,
    server: &ServerArg,
    path: Option<&Path>,
    sent: &str,
) -> Result<Option<Started>, Refusal> {
    let is_synced =
        |path: &Path| FileEntry::of(&plans.home, &file::real_path(path)).is_some_and(|it| it.is_synced);
    let holds_plan = |path: &&Path| {
        sync::is_markdown(path) && Original::read(path).is_ok_and(|held| held.text == sent || is_synced(path))
    };
    let Some(path) = path.filter(holds_plan) else { return Ok(None) };
    let start = Start {
        file: Some(path.into()),
        server: server.server.clone(),
        for_person: true,
        ..Start::default()
    };
    let started = sync::open(&plans.home, &start).await?;
    Ok(Some(match plans.find(&started.artifact).await?.summary.state {
        PlanState::Draft => started,
        PlanState::Approved => sync::open(&plans.home, &Start { new: true, ..start }).await?,
    }))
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
            let feedback: Option<Feedback> =
                if quiet { None } else { Some(plans.call(artifact, Call::Feedback).await?) };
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

fn denial(plans: &Plans, artifact: &str, feedback: &Feedback, synced: Option<&Started>) -> String {
    let how_to_revise = match synced.and_then(|started| started.file.as_ref()) {
        Some(file) => {
            format!("{} has the person's edits, so read it again before you change it.\n", file.path)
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
