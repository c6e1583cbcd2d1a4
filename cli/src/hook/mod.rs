//! `planseat hook claude-code`: one command for all of Claude Code's hooks.

mod approval;
mod dialog;
mod invite;
mod send;
mod tools;
mod transcript;
mod turn;

use std::{path::PathBuf, process::ExitCode};

use clap::Args;
use planseat_plan::{Code, Refusal};
use planseat_seat::{Conversation, file};
use serde::Deserialize;
use serde_json::Value;

use crate::{args::ServerArg, conversation, setup::CLAUDE_TOOL};

/// Answer a harness's hook. `planseat setup claude-code` installs it
#[derive(Args)]
#[command(
    after_help = "It reads the hook's event on standard input. On leaving plan mode it waits for the person's decision,\nand at the end of a turn for their next request."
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
    hook_event_name: Option<String>,
    cwd: Option<PathBuf>,
    transcript_path: Option<PathBuf>,
    permission_mode: Option<String>,
    tool_name: Option<String>,
    #[serde(default)]
    tool_input: Value,
    #[serde(default)]
    tool_response: Value,
}

impl Event {
    fn conversation(&self) -> Conversation {
        Conversation::ClaudeCode(self.session_id.clone())
    }
}

/// On a failure it prints no decision, so the harness asks the person itself.
pub async fn run(HookArgs { server, .. }: HookArgs) -> Result<ExitCode, Refusal> {
    // The harness gives exit status 2 a meaning of its own.
    answer(&server).await.map_err(|refusal| Refusal { code: Code::HookFailed, ..refusal })
}

async fn answer(server: &ServerArg) -> Result<ExitCode, Refusal> {
    let event: Event = serde_json::from_str(&file::read_text(file::STDIN.as_ref())?.0)
        .map_err(|error| Code::InvalidInput.because(format!("the hook's event is unreadable: {error}")))?;
    let _ = event.cwd.as_ref().map(std::env::set_current_dir);
    let name = event.hook_event_name.as_deref().unwrap_or("PermissionRequest");
    let tool = event.tool_name.as_deref().unwrap_or("ExitPlanMode");
    match (name, tool, tool.strip_prefix(CLAUDE_TOOL)) {
        _ if conversation::is_hosted() => {}
        ("Stop", ..) => return turn::wait_for_request(&event).await,
        ("SessionEnd", ..) => turn::end_hooks(&event).await?,
        ("PreToolUse", _, Some(_)) => tools::name_conversation(&event)?,
        ("PermissionRequest", _, Some(tool)) => tools::allow_in_plan_mode(&event, tool)?,
        ("PreToolUse", "ExitPlanMode", _) => invite::show_url(&event, server).await?,
        ("PermissionRequest", "ExitPlanMode", _) => dialog::decide(&event, server).await?,
        ("PostToolUse", "ExitPlanMode", _) => approval::pass_on(&event).await?,
        _ => {}
    }
    Ok(ExitCode::SUCCESS)
}
