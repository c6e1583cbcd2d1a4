//! The `planseat` binary: arguments and output. The rules of a plan are elsewhere.

mod agents;
mod args;
mod check;
mod command;
mod completions;
mod conversation;
mod doctor;
mod export;
mod help;
mod hook;
mod mcp;
mod models;
mod open;
mod output;
mod preapproved;
mod review;
mod serve;
mod setup;
mod start;
mod status;
mod tasks;
mod team;
mod tree;
mod verbs;
mod waiting;
mod work;

use std::process::ExitCode;

use clap::CommandFactory;
use command::{Cli, Command};
use planseat_plan::{Code, Refusal};

fn main() -> ExitCode {
    planseat_seat::platform::keep_streams_from_children();
    let outcome = match planseat_seat::channel::start_orphan() {
        Some(started) => started.map(succeeded),
        None => match command::parse(std::env::args_os().collect()) {
            Ok(Some(command)) => run(command),
            Ok(None) => output::prose(help::SHORT).map(succeeded),
            Err(usage) => command::explain(&usage).map(succeeded),
        },
    };
    outcome.unwrap_or_else(|refusal| output::fail(&refusal))
}

fn succeeded((): ()) -> ExitCode {
    ExitCode::SUCCESS
}

fn run(command: Command) -> Result<ExitCode, Refusal> {
    let mut builder = match command {
        Command::Serve(_) => tokio::runtime::Builder::new_multi_thread(),
        _ => tokio::runtime::Builder::new_current_thread(),
    };
    // For one person's plans, waking a second thread costs more than it saves.
    if matches!(&command, Command::Serve(serve) if serve.is_local()) {
        builder.worker_threads(1);
    }
    // A sandbox that denies sockets must not keep an agent from its task list, or from checking its plan.
    let is_listing = matches!(&command, Command::Tasks(tasks) if tasks.needs_only_files());
    if !is_listing && !matches!(command, Command::Check(_)) {
        builder.enable_all();
    }
    let runtime = builder.build().map_err(|error| {
        let denied = error.kind() == std::io::ErrorKind::PermissionDenied;
        (if denied { Code::Sandboxed } else { Code::IoError })
            .because(format!("cannot set up for sockets: {error}"))
    })?;
    let outcome = runtime.block_on(async {
        match command {
            Command::Open(open) => open::run(open).await,
            Command::Start(start) => start::run(start).await,
            Command::Verb(verb) => verbs::run(verb).await,
            Command::Export(export) => export::run(export).await,
            Command::Agents(agents) => agents::run(agents).await,
            Command::Models(models) => models::run(models).await,
            Command::Status(status) => status::run(status).await,
            Command::Setup(setup) => setup::run(setup),
            Command::Completions(completions) => completions::run(completions, Cli::command()),
            Command::Mcp(mcp) => mcp::run(mcp).await,
            Command::Tasks(tasks) => tasks::run(tasks).await,
            Command::Review(review) => review::run(review).await,
            Command::Work(args) => work::run(args).await,
            Command::Check(check) => return check::run(check),
            Command::Doctor(doctor) => return doctor::run(doctor).await,
            Command::Hook(hook) => return hook::run(hook).await,
            Command::Serve(serve) => serve::run(serve).await,
            Command::Team(team) => team::run(team).await,
        }
        .map(succeeded)
    });
    runtime.shutdown_background();
    outcome
}
