//! `planseat doctor`: checks each part, and says how to mend what is wrong.

mod finding;
mod programs;
mod running;
mod store;

use std::process::ExitCode;

use clap::Args;
use planseat_plan::Refusal;
use planseat_seat::Home;
use serde_json::json;

use self::finding::{Finding, Level};
use crate::output;

/// Check the channel, the store, the browser and your agents. It starts nothing, and changes nothing
#[derive(Args)]
#[command(after_help = "It exits with 1 if it finds a problem.\n\nExample:\n  planseat doctor")]
pub struct DoctorArgs {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(DoctorArgs { json }: DoctorArgs) -> Result<ExitCode, Refusal> {
    let home = Home::find()?;
    // Side by side, since each may have to wait for something that is silent.
    let (channel, seats, servers, store) = tokio::join!(
        running::channel(&home),
        running::seats(&home),
        running::servers(&home),
        store::check(&home)
    );
    let parts = [
        ("program", programs::own(&home)),
        ("channel", vec![channel]),
        ("seat", seats),
        ("server", servers),
        ("store", store),
        ("browser", vec![programs::browser()]),
        ("git", vec![programs::git()]),
        ("setup", programs::harnesses(&home)),
        ("agents", programs::agents(&home)),
        ("models", programs::models(&home)),
    ];
    let findings: Vec<(&str, Finding)> =
        parts.into_iter().flat_map(|(part, found)| found.into_iter().map(move |it| (part, it))).collect();
    let problems = findings.iter().filter(|(_, finding)| finding.level == Level::Problem).count();
    let mut text: String = findings.iter().map(|(part, finding)| finding.lines(part)).collect();
    text += &match problems {
        0 => "\nNo problem was found.\n".into(),
        1 => "\n1 problem was found.\n".into(),
        _ => format!("\n{problems} problems were found.\n"),
    };
    let check = |(part, Finding { level, message, fix }): &(&str, Finding)| json!({ "part": part, "status": level.name(), "message": message, "fix": fix });
    let checks: Vec<_> = findings.iter().map(check).collect();
    output::report(json, &json!({ "ok": problems == 0, "checks": checks }), &text)?;
    Ok(if problems == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
