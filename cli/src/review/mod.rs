//! The commands of review rounds. None needs a seat, and none waits.

pub mod capture;
mod code;
mod list;
mod plans;
pub mod revise;
mod salvage;
mod seatless;

use std::io::IsTerminal;

use clap::Subcommand;
use planseat_plan::{
    Code, Refusal,
    wire::{Between, Call, ListedPlan},
};
use planseat_seat::{channel::ChannelClient, registry::FileEntry};
use serde_json::{Value, json};

pub use self::{
    list::list,
    plans::{PlanArgs, Plans},
    seatless::Target,
};
use crate::{args::ServerArg, output};

#[derive(Subcommand)]
pub enum ReviewArgs {
    /// Send a plan, or its next version, for review. No seat is needed
    #[command(after_help = "Example:\n  planseat capture --file plan.md")]
    Capture(capture::CaptureArgs),
    /// Print the person's feedback since the last capture, and the next command
    #[command(after_help = "Example:\n  planseat revise ID")]
    Revise(PlanArgs),
    /// List your plans, newest first
    #[command(after_help = "Example:\n  planseat list")]
    List {
        #[command(flatten)]
        server: ServerArg,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Print a plan's text, without suggestions
    #[command(after_help = concat!(refs!(), "Example:\n  planseat show ID v1"))]
    Show {
        #[command(flatten)]
        plan: PlanArgs,
        /// By default, the current text
        #[arg(value_name = "REF")]
        version: Option<String>,
    },
    /// Print what changed between two versions; by default, the latest change
    #[command(after_help = concat!(refs!(), "Example:\n  planseat diff ID v1 latest"))]
    Diff {
        #[command(flatten)]
        plan: PlanArgs,
        #[arg(value_name = "REF")]
        from: Option<String>,
        /// By default, the current text
        #[arg(value_name = "REF")]
        to: Option<String>,
    },
    /// Delete a plan with all its history, for good
    #[command(after_help = "Example:\n  planseat delete ID")]
    Delete(PlanArgs),
    /// Print what can still be read of a damaged plan
    #[command(after_help = "Example:\n  planseat salvage ID > saved.md")]
    Salvage(PlanArgs),
}

macro_rules! refs {
    () => {
        "A REF is v2, 2, latest, prev, ~1, a hash prefix, current, or r57 for a revision.\n\n"
    };
}
use refs;

/// One field of a result as text, or with `json` all of it.
async fn text_of(plan: &PlanArgs, call: Call, field: &str) -> Result<String, Refusal> {
    let plans = Plans::reach(&plan.server).await?;
    let mut result: Value = plans.call(&plans.in_step(&plan.artifact).await?, call).await?;
    Ok(match result[field].take() {
        Value::String(text) if !plan.json => text,
        whole => {
            result[field] = whole;
            format!("{result}\n")
        }
    })
}

pub async fn show(plan: &PlanArgs, version: Option<String>) -> Result<String, Refusal> {
    text_of(plan, Call::Show(version), "content").await
}

pub async fn diff(plan: &PlanArgs, between: Between) -> Result<String, Refusal> {
    text_of(plan, Call::Diff(between), "diff").await
}

pub async fn run(args: ReviewArgs) -> Result<(), Refusal> {
    let text = match args {
        ReviewArgs::Capture(args) => return output::line(&args.run().await?),
        ReviewArgs::Revise(plan) => {
            let (text, feedback) = revise::revise(&plan).await?;
            output::whole(text.as_bytes())?;
            feedback.confirm().await;
            return Ok(());
        }
        ReviewArgs::List { server, json } => list(server, json).await?,
        ReviewArgs::Show { plan, version } => show(&plan, version).await?,
        ReviewArgs::Diff { plan, from, to } => {
            let diff = diff(&plan, Between { from, to }).await?;
            return if plan.json { output::prose(&diff) } else { output::diff(&diff) };
        }
        ReviewArgs::Salvage(plan) => return salvage::run(&plan).await,
        ReviewArgs::Delete(plan) => delete(&plan).await?,
    };
    output::prose(&text)
}

async fn delete(plan: &PlanArgs) -> Result<String, Refusal> {
    let plans = Plans::reach(&plan.server).await?;
    let ListedPlan { artifact, summary, .. } = plans.find(&plan.artifact).await?;
    if std::io::stdin().is_terminal() && !plan.json {
        output::prose(&format!("Delete \"{}\" ({artifact}) with all its history? [y/N] ", summary.title))?;
        let answer = std::io::stdin().lines().next().and_then(Result::ok).unwrap_or_default();
        if !["y", "yes"].contains(&answer.trim().to_lowercase().as_str()) {
            return Err(Code::Forbidden.because("nothing was deleted").hint("Answer y to delete it."));
        }
    }
    plans.channel.delete::<String>(&ChannelClient::plan_path(&artifact, "")?).await?;
    planseat_seat::work::forget(&plans.home, &artifact);
    let entry = summary.path.as_ref().and_then(|path| FileEntry::of(&plans.home, path.as_ref()));
    entry.iter().filter(|entry| entry.artifact == artifact).for_each(|entry| entry.forget(&plans.home));
    Ok(match plan.json {
        true => format!("{}\n", json!({ "ok": true, "artifact": artifact })),
        false => format!("Deleted \"{}\" ({artifact}).\n", summary.title),
    })
}
