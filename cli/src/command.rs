//! The command line.

use std::ffi::OsString;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand, error::ErrorKind};
use planseat_plan::{Code, Refusal};
use planseat_seat::channel::names_file;

use crate::{
    agents, check, completions, doctor, export, help, hook, mcp, models, open, review, serve, setup, start,
    status, tasks, team, verbs, work,
};

/// Edit a markdown plan live with a coding agent.
#[derive(Parser)]
#[command(
    name = "planseat",
    version,
    after_help = "\
To open a plan yourself:
  planseat plan.md

Example:
  planseat start --file plan.md --sync
  planseat signals
  planseat respond --input '{\"request\":\"q1\",\"text\":\"Done.\",\"replace\":\"Retry with backoff\"}' --next"
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    Open(open::OpenArgs),
    Start(start::StartArgs),
    #[command(flatten)]
    Verb(verbs::VerbArgs),
    Export(export::ExportArgs),
    Check(check::CheckArgs),
    Work(work::WorkArgs),
    #[command(flatten)]
    Review(review::ReviewArgs),
    Hook(hook::HookArgs),
    Agents(agents::AgentsArgs),
    Models(models::ModelsArgs),
    Status(status::StatusArgs),
    Doctor(doctor::DoctorArgs),
    Setup(setup::SetupArgs),
    Tasks(tasks::TasksArgs),
    Mcp(mcp::McpArgs),
    Completions(completions::CompletionsArgs),
    Serve(serve::ServeArgs),
    #[command(flatten)]
    Team(team::TeamArgs),
}

/// None if there are no arguments. A file's name in place of a command stands for `open`.
pub fn parse(mut arguments: Vec<OsString>) -> Result<Option<Command>, clap::Error> {
    if arguments.get(1).is_some_and(|first| first == crate::preapproved::ASK) {
        arguments.remove(1);
    }
    if arguments.len() < 2 {
        return Ok(None);
    }
    let program = Cli::command();
    let first = arguments[1..].iter().map(|word| word.to_string_lossy()).find(|word| !word.starts_with('-'));
    if first
        .is_some_and(|word| word != "help" && program.find_subcommand(&*word).is_none() && names_file(&word))
    {
        arguments.insert(1, "open".into());
    }
    let is_general = arguments[1] == "help" || arguments[1].as_encoded_bytes().starts_with(b"-");
    let program = if is_general { help::grouped(program) } else { program };
    Ok(Some(Cli::from_arg_matches(&program.try_get_matches_from(arguments)?)?.command))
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
            let advice = advice
                .replace(
                    "Usage: planseat <COMMAND>",
                    "To open a plan, give its file's whole name, such as plan.md",
                )
                .replace("\n\nUsage:", ". Usage:")
                .replace("\n\n", ". ");
            let line = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
            Err(Code::InvalidInput.because(line(cause.trim_start_matches("error: "))).hint(line(&advice)))
        }
    }
}
