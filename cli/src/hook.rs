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
    SeatClient, Start, browser, draft_of,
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
    let file = path.as_deref().filter(|path| sync::is_markdown(path));
    let (Captured { artifact, page, created, .. }, synced) =
        match send(&plans, &sent, &session_id, file).await {
            Err(refusal)
                if [Code::Conflict, Code::Locked, Code::OverlapsSuggestion, Code::NotFound]
                    .contains(&refusal.code) =>
            {
                return tell(&unmerged(&refusal));
            }
            sent => sent?,
        };
    let url = format!("{}{page}", plans.channel.url);
    let _ = writeln!(std::io::stderr(), "Review the plan at {url}");
    if created && browser::is_wanted() {
        browser::open(&plans.home, &url).await;
    }

    let (plans, feedback) = verdict(&artifact, server).await?;
    SeatClient::sync_plan(&plans.home, &artifact).await;
    if feedback.state == PlanState::Draft {
        // In this order, since the harness may be gone.
        tell(
            &json!({ "behavior": "deny", "message": denial(&plans, &artifact, &feedback, synced.as_deref()) }),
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

/// Sends the conversation's plan for review. Also gives the harness's plan file, if the plan is synced with that.
async fn send(
    plans: &Plans,
    text: &str,
    session: &str,
    file: Option<&Path>,
) -> Result<(Captured, Option<PathBuf>), Refusal> {
    let request = |artifact: Option<String>, file: Option<&Path>| {
        let mut draft = draft_of(text.into())?;
        draft.source.path = file.map(|path| path.to_string_lossy().into());
        draft.source.key = Some(format!("claude-code:{session}"));
        let splice = has_keep_marker(text);
        Ok::<_, Refusal>(CaptureRequest {
            artifact,
            draft,
            parent: None,
            splice,
            continues: true,
            agent: AGENT.into(),
        })
    };
    let file = file.map(file::real_path);
    let start =
        Start { file: file.clone(), server: plans.channel.server(), for_person: true, ..Start::default() };
    if file.as_deref().and_then(|path| FileEntry::synced(&plans.home, path)).is_some() {
        let plan = plans.find(&sync::open(&plans.home, &start).await?.artifact).await?;
        if plan.summary.state == PlanState::Draft {
            let (captured, _) = plans.capture(&request(Some(plan.artifact), file.as_deref())?).await?;
            // The seat may have begun this plan by itself, when the file was replaced.
            return Ok((Captured { created: captured.version == "v1", ..captured }, file));
        }
    }
    let (captured, _) = plans.capture(&request(None, None)?).await?;
    let start = Start { artifact: Some(captured.artifact.clone()), ..start };
    let holds_text =
        file.as_deref().is_some_and(|path| Original::read(path).is_ok_and(|held| held.text == text));
    // The review can go on without the file.
    if !holds_text || sync::open(&plans.home, &start).await.is_err() {
        return Ok((captured, None));
    }
    // Now it is known whose saves are coming.
    plans.capture(&request(start.artifact, file.as_deref())?).await?;
    Ok((captured, file))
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
