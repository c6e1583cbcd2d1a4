//! `planseat open`, and `planseat FILE`.

use clap::Args;
use planseat_plan::{Code, Refusal};
use planseat_seat::{
    Home, Start, Started, browser,
    channel::{ChannelClient, names_file},
    shell_line, sync,
};
use serde_json::json;

use crate::{args::ServerArg, output, review::Plans};

/// Open a file's plan and keep the two in step. With no argument, open the list of your plans
#[derive(Args)]
#[command(
    after_help = "The word `open` can be left out before a file.\n\nExample:\n  planseat docs/plans/retry.md"
)]
pub struct OpenArgs {
    /// A markdown file, or a plan's id
    #[arg(value_name = "FILE|ID")]
    plan: Option<String>,
    /// Run this agent when nobody else answers; see `planseat agents`
    #[arg(long, value_name = "NAME", requires = "plan")]
    answer_with: Option<String>,
    /// Begin a new plan even if this file already has one
    #[arg(long, requires = "plan")]
    new: bool,
    /// Give the plan a new URL. The old one then opens nothing
    #[arg(long, requires = "plan", conflicts_with = "new")]
    new_url: bool,
    #[command(flatten)]
    server: ServerArg,
    /// Only print the URL
    #[arg(long)]
    no_open: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(
    OpenArgs { plan, answer_with, new, new_url, server, no_open, json }: OpenArgs,
) -> Result<(), Refusal> {
    let (home, mut start) = (Home::find()?, Start { for_person: true, new, answer_with, ..Start::default() });
    start.server.clone_from(&server.server);
    if let Some(name) = plan.as_deref().filter(|_| new_url) {
        replace_url(name, &server).await?;
    }
    let url = match plan {
        Some(file) if names_file(&file) => {
            let started = sync::open(&home, &Start { file: Some(file.clone().into()), ..start }).await?;
            output::report(json, &started, &format!("{}\n", started.url))?;
            if !json {
                output::remark(&describe(&started, &file));
            }
            started.url
        }
        _ if start.answer_with.is_some() => {
            return Err(Code::InvalidInput.because("--answer-with needs the plan's file"));
        }
        plan => {
            let plans = Plans::reach(&server).await?;
            let page = match plan {
                Some(prefix) => {
                    let plan = plans.find(&prefix).await?;
                    if let Some(file) = plan.summary.file {
                        sync::resume(&home, &plans.channel, file.path.as_ref(), &plan.artifact).await?;
                    }
                    plan.page
                }
                // A link that signs the browser in once, and never the token itself.
                None if plans.channel.is_team => plans.channel.post("/api/me/link", &()).await?,
                None => format!("/#token={}", plans.channel.token),
            };
            let url = format!("{}{page}", plans.channel.url);
            output::report(json, &json!({ "url": url }), &format!("{url}\n"))?;
            url
        }
    };
    if !no_open && browser::is_wanted() {
        browser::open(&home, &url).await;
    }
    Ok(())
}

async fn replace_url(name: &str, server: &ServerArg) -> Result<String, Refusal> {
    let plans = Plans::reach(server).await?;
    if plans.channel.is_team {
        let refusal = Code::InvalidInput.because("on a team server a plan's URL holds no secret");
        return Err(refusal.hint("`planseat share` changes who may open it."));
    }
    plans.channel.post(&ChannelClient::plan_path(&plans.find(name).await?.artifact, "/new-page")?, &()).await
}

/// What a person should know besides the URL.
fn describe(Started { arrival, file, .. }: &Started, name: &str) -> String {
    let mut lines = Vec::new();
    if let Some(previous) = arrival.previous.as_ref().filter(|_| !arrival.resumed) {
        lines.push(format!("This is a new plan. The file's last one is kept: planseat open {previous}"));
    }
    lines.extend(file.iter().map(|file| match &file.problem {
        Some(problem) => problem.clone(),
        None => format!(
            "The page and {name} now stay in step. To end that: {}",
            shell_line(["planseat", "stop", "--handle", name])
        ),
    }));
    lines.extend(
        arrival.skipped_images.iter().map(|image| format!("{} is not shown: {}", image.path, image.reason)),
    );
    lines.join("\n")
}
