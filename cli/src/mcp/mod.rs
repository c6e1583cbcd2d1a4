//! `planseat mcp`: the verbs as tools on standard input and output.

mod caller;
mod files;
mod hosted;
mod input;
mod outbox;
mod review;
mod seats;
mod server;
mod tasks;
mod tool;
mod tools;
mod transport;
mod verbs;

use std::{path::PathBuf, sync::Arc};

use clap::Args;
use planseat_plan::{Code, Refusal};
use planseat_seat::{Home, platform};
use rmcp::{ServiceExt, service::ServerInitializeError};

pub use self::caller::SESSION_FIELD;
use self::{
    outbox::Outbox,
    seats::Seats,
    server::{INSTRUCTIONS, Server},
    transport::Stdio,
};
use crate::{
    output,
    setup::{self, Harness},
};

/// Serve the verbs as MCP tools on standard input and output. Its seats end with it
#[derive(Args)]
#[command(after_help = "Example:\n  planseat mcp --config")]
pub struct McpArgs {
    /// Print the entry that registers this server with a harness, and serve nothing
    #[arg(long, value_name = "HARNESS", num_args = 0..=1, default_missing_value = "claude-code")]
    config: Option<Harness>,
    /// Print how an agent should keep the task list, and serve nothing
    #[arg(long, conflicts_with = "config")]
    instructions: bool,
    /// Keep those instructions as a marked block in this file, such as AGENTS.md
    #[arg(long, value_name = "FILE", requires = "instructions")]
    write: Option<PathBuf>,
    /// Serve only the tools of the hosted agent with this handle
    #[arg(long, hide = true, value_name = "HANDLE")]
    hosted: Option<PathBuf>,
    #[command(flatten)]
    tasks: tasks::TaskFlags,
}

pub async fn run(args: McpArgs) -> Result<(), Refusal> {
    if let Some(harness) = args.config {
        return output::bytes(setup::snippet(harness)?.as_bytes());
    }
    if args.instructions {
        return crate::tasks::instructions::run(args.write.as_deref());
    }
    let of_tasks = tasks::tools(args.tasks);
    match args.hosted {
        Some(handle) => serve(hosted::tools(handle, of_tasks), hosted::INSTRUCTIONS).await,
        None => {
            serve(tools::all().into_iter().chain(review::tools()).chain(of_tasks).collect(), INSTRUCTIONS)
                .await
        }
    }
}

async fn serve(tools: Vec<tool::Tool>, instructions: &'static str) -> Result<(), Refusal> {
    let interrupted = platform::interruption()
        .map_err(|error| Code::IoError.because(format!("cannot listen for signals: {error}")))?;
    let (seats, outbox) = (Arc::new(Seats::new(Home::find()?)), Arc::new(Outbox::default()));
    let server = Server { tools, instructions, seats: seats.clone(), outbox: outbox.clone() };
    let outcome = match server.serve(Stdio::new(outbox, interrupted)).await {
        Ok(running) => {
            running.waiting().await.map(drop).map_err(|error| Code::IoError.because(error.to_string()))
        }
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(Code::InvalidInput
            .because(format!("the MCP client did not introduce itself: {error}"))
            .hint("An agent's harness runs this command; `planseat setup` registers it.")),
    };
    seats.leave_all();
    outcome
}
