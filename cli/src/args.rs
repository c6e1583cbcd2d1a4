//! The command line.

use std::path::{Path, PathBuf};

use clap::{Args, Parser, Subcommand, error::ErrorKind};
use planseat_plan::{Code, Refusal, input};
use planseat_seat::{SeatClient, file};
use serde::de::DeserializeOwned;

use crate::{export, models, serve, start, verbs};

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
    Review(crate::review::ReviewArgs),
    Hook(crate::hook::HookArgs),
    Models(models::ModelsArgs),
    Status(crate::status::StatusArgs),
    Setup(crate::setup::SetupArgs),
    Tasks(crate::tasks::TasksArgs),
    Mcp(crate::mcp::McpArgs),
    Completions(crate::completions::CompletionsArgs),
    Serve(serve::ServeArgs),
    #[command(flatten)]
    Team(crate::team::TeamArgs),
}

#[derive(Args)]
pub struct SeatArg {
    /// The seat's handle; by default the only live one in this folder [env: PLANSEAT_HANDLE]
    #[arg(long, value_name = "PATH")]
    pub handle: Option<PathBuf>,
}

impl SeatArg {
    pub fn find(&self) -> Result<SeatClient, Refusal> {
        SeatClient::find(self.handle.as_deref())
    }
}

#[derive(Args)]
pub struct InputArgs {
    #[command(flatten)]
    pub seat: SeatArg,
    /// JSON, or - for standard input, or @path
    #[arg(long, value_name = "JSON")]
    pub input: String,
}

pub fn read_input<T: DeserializeOwned>(argument: &str) -> Result<T, Refusal> {
    let text = match argument.strip_prefix('@').or((argument == file::STDIN).then_some(argument)) {
        Some(path) => file::read_text(Path::new(path))?.0,
        None => planseat_plan::text::normalize(argument.into()),
    };
    planseat_plan::limits::check_json(text.as_bytes())?;
    let json: serde_json::Value = serde_json::from_str(&text)
        .map_err(|error| Code::InvalidInput.because(format!("--input is not valid JSON: {error}")))?;
    if !json.is_object() {
        return Err(Code::InvalidInput.because("--input must be a JSON object"));
    }
    input::strict(json)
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
