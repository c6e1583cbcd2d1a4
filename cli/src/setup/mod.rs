//! `planseat setup`: puts the skill, the MCP entry and the plan hook in a harness's files.

mod change;
mod harness;
mod json;
mod names;
mod skill;
mod toml;

use clap::Args;
use planseat_plan::{Code, Refusal};
use planseat_seat::{Home, program_name, shell_line};

pub use self::harness::Harness;
use self::{
    change::Change,
    names::{HOOK, NAME},
};
use crate::output;

/// Teach a coding agent to use Planseat: install its skill and its MCP entry
#[derive(Args)]
#[command(after_help = "Example:\n  planseat setup claude-code --plan-hook")]
pub struct SetupArgs {
    harness: Harness,
    /// For all your projects, not only the one in this folder
    #[arg(long)]
    user: bool,
    /// Take out all that setup put in, the plan hook included
    #[arg(long)]
    remove: bool,
    /// Also open the plan in Planseat whenever Claude Code leaves plan mode
    #[arg(long)]
    plan_hook: bool,
}

pub fn run(SetupArgs { harness, user, remove, plan_hook }: SetupArgs) -> Result<(), Refusal> {
    let files = harness.files(user)?;
    if plan_hook && files.hooks.is_none() {
        return Err(Code::InvalidInput
            .because("only claude-code has a plan hook")
            .hint("Leave out --plan-hook."));
    }
    let program = program()?;
    let wanted = (!remove).then_some(program.as_str());

    // Every file is read before any is written, so that a broken one leaves them all as they were.
    let skill = Change::of(files.skill, |text| Ok(skill::edit(text, wanted)))?;
    let kept_skill = (!skill::is_ours(skill.before())).then(|| skill.name());
    let mut changes = vec![skill, Change::of(files.servers, |text| harness.edit_servers(text, wanted))?];
    if let Some(hooks) = files.hooks.filter(|_| plan_hook || remove) {
        let command = wanted.map(|program| shell_line([program].into_iter().chain(HOOK)));
        changes.push(Change::of(hooks, |text| json::edit_hook(text, command.as_deref()))?);
    }
    changes.retain(Change::is_needed);

    let mut report = String::new();
    let written = changes.iter().try_for_each(|change| change.write().map(|()| report += &change.describe()));
    if let Some(name) = kept_skill {
        report += &format!("Kept {name}, which is your own. Delete it to let setup manage it.\n");
    }
    if changes.is_empty() {
        report += "Nothing to change.\n";
    } else if !remove && written.is_ok() {
        report += &format!("{}\n", harness.next_step(user));
        if program != NAME && !user {
            report += "These files name planseat by its path on this machine. Before you commit them, put it on \
                       your PATH and run setup again.\n";
        }
    }
    let printed = output::bytes(report.as_bytes());
    written.and(printed)
}

/// The MCP entry alone, to paste into a harness's file.
pub fn snippet(harness: Harness) -> Result<String, Refusal> {
    (harness.edit_servers("", Some(&program()?)))
        .map_err(|cause| Code::InvalidInput.because(cause.to_string()))
}

fn program() -> Result<String, Refusal> {
    Ok(program_name(Home::find()?.program()))
}
