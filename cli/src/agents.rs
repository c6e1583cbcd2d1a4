//! `planseat agents`

use clap::{Args, Subcommand};
use planseat_plan::{Refusal, wire::Hostable};
use planseat_seat::{
    Home,
    hosted::{Agent, Catalog, Trial, try_agent},
};
use serde_json::json;

use crate::output;

/// List and test the agents that Planseat can run when nobody else answers
#[derive(Args)]
#[command(after_help = "\
Examples:
  planseat agents test codex
  planseat plan.md --answer-with codex

Any program that speaks the Agent Client Protocol can be added to config.toml:
  [agents.goose]
  command = [\"goose\", \"acp\"]")]
pub struct AgentsArgs {
    #[command(subcommand)]
    action: Option<Action>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Action {
    /// List the agents, and whether each can run here (the default)
    List,
    /// Start an agent, and ask it for one word
    Test { name: String },
}

pub async fn run(AgentsArgs { action, json }: AgentsArgs) -> Result<(), Refusal> {
    let catalog = Catalog::load(&Home::find()?)?;
    match action.unwrap_or(Action::List) {
        Action::List => list(&catalog, json),
        Action::Test { name } => test(catalog.agent(&name)?, json).await,
    }
}

fn list(catalog: &Catalog, json: bool) -> Result<(), Refusal> {
    let width = catalog.agents.iter().map(|agent| agent.name.chars().count()).max().unwrap_or_default();
    let (mut text, mut agents, chosen) = (String::new(), Vec::new(), catalog.remembered()?);
    for agent in catalog.agents.iter().map(Agent::describe) {
        let Hostable { name, command, downloads, problem, .. } = &agent;
        text += &match problem {
            Some(problem) => format!("{name:width$}  cannot run: {problem}\n"),
            None if *downloads => {
                format!("{name:width$}  can run:    {command}  (downloads it the first time)\n")
            }
            None => format!("{name:width$}  can run:    {command}\n"),
        };
        let mut listed = json!(agent);
        listed["can_run"] = json!(problem.is_none());
        agents.push(listed);
    }
    let path = catalog.path().display();
    text += &match &chosen {
        Some(name) => format!("\nWhen nobody else answers: {name}. That is `answer_with` in {path}.\n"),
        None => format!("\nThe page offers these when nobody answers. Add others in {path}.\n"),
    };
    output::report(
        json,
        &json!({ "config": path.to_string(), "answer_with": chosen, "agents": agents }),
        &text,
    )
}

async fn test(agent: &Agent, json: bool) -> Result<(), Refusal> {
    if let Hostable { command, problem: None, .. } = agent.describe()
        && !json
    {
        output::remark(&format!("Running {command}"));
    }
    let Trial { started, answered, reply } = try_agent(agent).await?;
    let (name, started, answered) = (&agent.name, started.as_millis(), answered.as_millis());
    let facts = json!({ "name": name, "started_ms": started, "answered_ms": answered, "text": reply });
    output::report(
        json,
        &facts,
        &format!("{name}: started in {started} ms, answered in {answered} ms\n{reply}\n"),
    )
}
