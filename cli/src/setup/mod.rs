//! `planseat setup`: puts the skill, the MCP entry, the allow rules and the hooks in a harness's files.

mod allowed;
mod change;
mod claude;
mod harness;
mod json;
mod names;
mod servers;
mod skill;
mod toml;

use clap::Args;
use planseat_plan::{Code, Refusal};
use planseat_seat::{Home, file, program_name};

pub use self::{allowed::PLAN_TOOLS, claude::Hook, harness::Harness, names::CLAUDE_TOOL};
use self::{change::Change, harness::Files, names::NAME};
use crate::{output, preapproved};

/// Teach a coding agent to use Planseat: install its skill, MCP entry, allow rules and hooks
#[derive(Args)]
#[command(after_help = "Example:\n  planseat setup claude-code")]
pub struct SetupArgs {
    #[arg(value_name = "claude-code|codex|cursor|opencode|gemini", hide_possible_values = true)]
    harness: Harness,
    /// For all your projects, not only the one in this folder
    #[arg(long)]
    user: bool,
    /// Take out all that setup put in
    #[arg(long)]
    remove: bool,
    /// Do not open the plan in Planseat when Claude Code leaves plan mode
    #[arg(long)]
    no_plan_hook: bool,
    /// The default for Claude Code
    #[arg(long, hide = true, conflicts_with = "no_plan_hook")]
    plan_hook: bool,
}

pub fn run(SetupArgs { harness, user, remove, no_plan_hook, plan_hook }: SetupArgs) -> Result<(), Refusal> {
    let files = harness.files(user)?;
    if plan_hook && files.settings.is_none() {
        return Err(Code::InvalidInput
            .because("only claude-code has a plan hook")
            .hint("Leave out --plan-hook."));
    }
    let program = program()?;
    let wanted = (!remove).then_some(program.as_str());

    // Every file is read before any is written, so that a broken one leaves them all as they were.
    let mut changes = changes(harness, files, wanted, !no_plan_hook)?;
    let kept_skill = changes.first().filter(|skill| !skill::is_ours(skill.before())).map(Change::name);
    changes.retain(Change::is_needed);

    let mut report = String::new();
    let written = changes.iter().try_for_each(|change| change.write().map(|()| report += &change.describe()));
    if let Some(name) = kept_skill {
        report += &format!("Kept {name}, which is your own. Delete it to let setup manage it.\n");
    }
    if changes.is_empty() {
        report += "Nothing to change.\n";
    } else if !remove && written.is_ok() {
        report += &format!("{}\n{}\n", harness.allows(), harness.next_step(user));
        if program != NAME && !user {
            report += "These files name planseat by its path on this machine. Before you commit them, put it on \
                       your PATH and run setup again.\n";
        }
    }
    let printed = output::bytes(report.as_bytes());
    written.and(printed)
}

/// One for each file, the skill's first. `program` is None to take everything out.
fn changes(
    harness: Harness,
    files: Files,
    program: Option<&str>,
    plan_hook: bool,
) -> Result<Vec<Change>, Refusal> {
    let skill = Change::of(files.skill, |text| Ok(skill::edit(text, program)));
    let servers = Change::of(files.servers, |text| harness.edit_servers(text, program));
    let settings =
        files.settings.map(|it| Change::of(it, |text| claude::edit_settings(text, program, plan_hook)));
    [skill, servers].into_iter().chain(settings).collect()
}

/// How a harness's files compare with what `setup` would write.
pub enum State {
    Absent,
    Current,
    Outdated { file: String, has_plan_hook: bool },
}

pub fn state(harness: Harness, user: bool) -> Result<State, Refusal> {
    let removals = changes(harness, harness.files(user)?, None, false)?;
    if !removals.iter().any(|removal| removal.is_needed() && removal.before().contains(NAME)) {
        return Ok(State::Absent);
    }
    let settings = removals.last().map(|settings| settings.before().to_owned());
    let has_plan_hook =
        !matches!(harness, Harness::ClaudeCode) || Hook::PlanDialog.is_in(settings.as_slice());
    let updates = changes(harness, harness.files(user)?, Some(&program()?), has_plan_hook)?;
    let outdated = updates.iter().find(|update| update.is_needed());
    Ok(outdated.map_or(State::Current, |update| State::Outdated { file: update.name(), has_plan_hook }))
}

/// The MCP entry alone, to paste into a harness's file.
pub fn snippet(harness: Harness) -> Result<String, Refusal> {
    (harness.edit_servers("", Some(&program()?)))
        .map_err(|cause| Code::InvalidInput.because(cause.to_string()))
}

/// Whether Claude Code runs this hook, in a conversation that began in this folder or above it.
pub fn is_installed(hook: Hook) -> bool {
    let here =
        std::env::var_os("CLAUDE_PROJECT_DIR").map_or_else(|| file::real_path(".".as_ref()), Into::into);
    // A shell may have moved down since. The settings of a folder above count only if their variable shows it.
    let levels = if std::env::var_os(preapproved::VARIABLE).is_some() { usize::MAX } else { 1 };
    let folders =
        here.ancestors().take(levels).filter(|folder| Some(*folder) != std::env::home_dir().as_deref());
    let projects = folders.flat_map(|folder| {
        ["settings.local.json", "settings.json"].map(|name| folder.join(".claude").join(name))
    });
    let users = Harness::ClaudeCode.files(true).ok().and_then(|files| Some(files.settings?.path));
    let texts = projects.chain(users).filter_map(|path| Some(file::Original::read(&path).ok()?.text));
    hook.is_in(&texts.collect::<Vec<_>>())
}

fn program() -> Result<String, Refusal> {
    Ok(program_name(Home::find()?.program()))
}
