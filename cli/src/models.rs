//! `planseat models`

use std::num::NonZeroU16;

use clap::{Args, Subcommand};
use planseat_plan::{Code, Refusal};
use planseat_seat::{
    Home,
    ghost::Trial,
    model::{Alias, AliasName, Api, Config},
};
use serde_json::{Value, json};

use crate::output;

const EXAMPLES: &str = "\
Examples:
  planseat models add local --api llama-cpp --url http://127.0.0.1:8080
  planseat models add fast --api mistral-fim --url https://api.mistral.ai/v1 --model codestral-latest --key-env MISTRAL_API_KEY
  planseat models test fast
  planseat start --file plan.md --model @fast";

/// List, add and test the models that write ghost text
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct ModelsArgs {
    #[command(subcommand)]
    action: Option<Action>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Action {
    /// List the aliases, and what is wrong with any of them (the default)
    List,
    /// Write an alias into config.toml
    #[command(after_help = EXAMPLES)]
    Add(AddArgs),
    /// Ask a model for one ghost text, and time it
    Test { name: AliasName },
}

#[derive(Args)]
struct AddArgs {
    /// The alias, such as fast
    name: AliasName,
    /// openai-chat, openai-completions, anthropic, ollama, llama-cpp or mistral-fim
    #[arg(long)]
    api: Api,
    /// The server's address
    #[arg(long)]
    url: String,
    /// The provider's name for the model; llama-cpp needs none
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// The environment variable that holds the key
    #[arg(long, value_name = "VARIABLE")]
    key_env: Option<String>,
    /// How long to wait for text [default: 10]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<NonZeroU16>,
    /// Replace an alias of this name
    #[arg(long)]
    force: bool,
}

/// The same facts, for a person and for a program.
struct Report {
    text: String,
    json: Value,
}

pub async fn run(args: ModelsArgs) -> Result<(), Refusal> {
    let config = Config::load(&Home::find()?.config_file())?;
    let report = match args.action.unwrap_or(Action::List) {
        Action::List => list(&config),
        Action::Add(args) => add(&config, args)?,
        Action::Test { name } => test(&config, &name).await?,
    };
    output::report(args.json, &report.json, &report.text)
}

fn list(config: &Config) -> Report {
    let path = config.path().display();
    let width = config.aliases().map(|(name, _)| name.len()).max().unwrap_or_default();
    let (mut text, mut models) = (String::new(), Vec::new());
    for (name, alias) in config.aliases() {
        let (summary, model) = match alias {
            Ok(alias) => {
                let (api, url, problem) = (alias.api, alias.shown_url(), alias.key_problem());
                let note = problem.as_ref().map(|problem| format!("({problem})")).unwrap_or_default();
                let summary = format!("{api}  {url}  {}  {note}", alias.model);
                (
                    summary,
                    json!({"name": name, "api": api, "url": url, "model": alias.model, "problem": problem}),
                )
            }
            Err(problem) => (format!("({problem})"), json!({"name": name, "problem": problem.to_string()})),
        };
        text += &format!("{name:width$}  {}\n", summary.trim_end());
        models.push(model);
    }
    text += &match models.len() {
        0 => format!("No models in {path} yet.\n\n{EXAMPLES}\n"),
        _ => format!("\nFrom {path}\n"),
    };
    Report { text, json: json!({"config": path.to_string(), "models": models}) }
}

fn add(config: &Config, args: AddArgs) -> Result<Report, Refusal> {
    let AddArgs { name, api, url, model, key_env, timeout, force } = args;
    let alias =
        Alias { api, url, model: model.unwrap_or_default(), key_env, timeout, extra: Default::default() };
    config.add(&name, &alias, force)?;
    let path = config.path().display();
    Ok(Report {
        text: format!("Added {name} to {path}. Try it with `planseat models test {name}`.\n"),
        json: json!({"name": name.to_string(), "config": path.to_string()}),
    })
}

async fn test(config: &Config, name: &AliasName) -> Result<Report, Refusal> {
    let trial = Trial::of(&config.model(name)?).await;
    let Trial { first_token, whole, ghost } =
        trial.map_err(|fault| Code::ModelFailed.because(format!("{name}: {fault}")))?;
    let (first, whole, typed) = (first_token.as_millis(), whole.as_millis(), Trial::TYPED);
    Ok(Report {
        text: format!("{name}: first token in {first} ms, all in {whole} ms\n{typed}[{ghost}]\n"),
        json: json!({"name": name.to_string(), "first_token_ms": first, "whole_ms": whole, "text": ghost}),
    })
}
