//! The command line.

use clap::{Parser, Subcommand, error::ErrorKind};
use planseat_plan::{Code, Refusal};

use crate::{
    completions, export, hook, mcp, models, review, serve, setup, start, status, tasks, team, verbs,
};

/// Edit a markdown plan live with a coding agent.
#[derive(Parser)]
#[command(
    name = "planseat",
    version,
    after_help = "\
Example:
  planseat start --file plan.md --detach
  planseat signals
  planseat respond --input '{\"request\":\"q1\",\"text\":\"Done.\",\"replace\":\"Retry with backoff\"}' --next"
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    Start(start::StartArgs),
    #[command(flatten)]
    Verb(verbs::VerbArgs),
    Export(export::ExportArgs),
    #[command(flatten)]
    Review(review::ReviewArgs),
    Hook(hook::HookArgs),
    Models(models::ModelsArgs),
    Status(status::StatusArgs),
    Setup(setup::SetupArgs),
    Tasks(tasks::TasksArgs),
    Mcp(mcp::McpArgs),
    Completions(completions::CompletionsArgs),
    Serve(serve::ServeArgs),
    #[command(flatten)]
    Team(team::TeamArgs),
}

/// Prints help or the version; anything else is bad usage.
pub fn explain(error: &clap::Error) -> Result<(), Refusal> {
    match error.kind() {
        ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => {
            let _ = error.print();
            Ok(())
        }
        ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => {
            Err(Code::InvalidInput.because("a command is missing").hint("Add --help to list the commands."))
        }
        _ => {
            let text = error.to_string();
            let (cause, advice) = text.split_once("\n\n").unwrap_or((&text, "Add --help for the usage."));
            let line = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
            Err(Code::InvalidInput.because(line(cause.trim_start_matches("error: "))).hint(line(advice)))
        }
    }
}
