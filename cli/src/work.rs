//! `planseat work`

use clap::Args;
use planseat_plan::{Refusal, wire::FileChange};
use planseat_seat::{
    Home, Verb,
    work::{ReportedFile, WorkReport},
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{args::SeatArg, output, waiting::Waiting};

/// Show what has changed in the working tree since the plan was approved, beside the plan
#[derive(Args)]
#[command(after_help = "Example:\n  planseat work --json")]
pub struct WorkArgs {
    #[command(flatten)]
    seat: SeatArg,
    #[command(flatten)]
    options: WorkOptions,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Args, Deserialize, JsonSchema)]
pub struct WorkOptions {
    /// Give each file's unified diff too
    #[arg(long)]
    #[serde(default)]
    diff: bool,
}

impl WorkOptions {
    pub const ABOUT: &str = "The files changed since the plan was approved, each with the `sections` of the plan that \
        name it (none means unplanned), and the planned files that are `untouched`.";

    pub fn verb(self) -> Verb {
        Verb::Work { diff: self.diff }
    }
}

pub async fn run(WorkArgs { seat, options, json }: WorkArgs) -> Result<(), Refusal> {
    let report: WorkReport = seat.find()?.perform(&options.verb()).await?;
    let mut text = describe(&report);
    if let Some(waiting) = report.waiting {
        text += &format!("\n{}\n", Waiting::by_command(waiting, &Home::find()?, seat.handle.as_deref()).hint);
    }
    output::report(json, &report, &text)
}

fn describe(WorkReport { files, untouched, notices, .. }: &WorkReport) -> String {
    let lines =
        files.iter().fold((0, 0), |(added, removed), file| (added + file.added, removed + file.removed));
    let mut text = match (files.len(), lines) {
        (0, _) => "Nothing has changed since the approval.\n".into(),
        (1, (added, removed)) => format!("1 file has changed since the approval: +{added} -{removed}\n"),
        (count, (added, removed)) => {
            format!("{count} files have changed since the approval: +{added} -{removed}\n")
        }
    };
    text.extend(notices.iter().map(|notice| format!("{notice}\n")));
    let mut group = |heading: &str, rows: String| {
        text.extend((!rows.is_empty()).then(|| format!("\n{heading}:\n{rows}")))
    };
    let those = |wanted: fn(&&ReportedFile) -> bool| files.iter().filter(wanted).map(row).collect();
    group("Named only as a non-goal", those(|file| file.non_goal));
    group("Not in the plan", those(|file| file.sections.is_empty() && !file.generated));
    group("In the plan", those(|file| !file.sections.is_empty() && !file.non_goal));
    group("Lock files and generated files", those(|file| file.sections.is_empty() && file.generated));
    group("Planned, and not touched yet", untouched.iter().map(|path| format!("  {path}\n")).collect());
    text.extend(files.iter().filter_map(|file| Some(format!("\n{}", file.diff.as_ref()?))));
    text
}

fn row(ReportedFile { path, change, added, removed, sections, from, note, .. }: &ReportedFile) -> String {
    let change = match change {
        FileChange::Added => "added",
        FileChange::Modified => "modified",
        FileChange::Deleted => "deleted",
        FileChange::Renamed => "renamed",
    };
    let from = from.as_ref().map(|from| format!("{from} -> ")).unwrap_or_default();
    let sections = if sections.is_empty() { String::new() } else { format!("  ({})", sections.join("; ")) };
    let note = note.as_ref().map(|note| format!("  {note}")).unwrap_or_default();
    format!("  {change:<8}  {from}{path}  +{added} -{removed}{sections}{note}\n")
}
