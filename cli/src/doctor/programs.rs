//! Checks of the programs that Planseat works with, and of their settings.

use clap::ValueEnum;
use planseat_plan::{Refusal, wire::Hostable};
use planseat_seat::{
    Home,
    browser::{self, Opener},
    hosted::{Agent, Catalog},
    model::Config,
    program_name,
};

use super::finding::Finding;
use crate::setup::{self, Harness, State};

pub fn own(home: &Home) -> Vec<Finding> {
    let version = format!("version {} at {}", env!("CARGO_PKG_VERSION"), home.program().display());
    let other = which::which("planseat").ok().filter(|_| program_name(home.program()) != "planseat");
    let other = other.filter(|path| !planseat_seat::is_launcher(path)).map(|path| {
        let message = format!("`planseat` on your PATH is another copy, {}", path.display());
        Finding::note(message, "Your agent may run that one. Remove it, or replace it with this one.")
    });
    [Finding::ok(version)].into_iter().chain(other).collect()
}

pub fn browser() -> Finding {
    const BY_HAND: &str = "Open the URL that Planseat prints, or set BROWSER to your browser's command.";
    match browser::opener() {
        Opener::Program(program) => Finding::ok(format!("pages open with {}", program.display())),
        Opener::Unwanted(variable) => Finding::note(
            format!("no page opens by itself, since {variable} is set"),
            "Open the URL that Planseat prints. Over SSH, forward its port with `ssh -L` first.",
        ),
        Opener::NoDisplay => Finding::note("there is no desktop to open a page on", BY_HAND),
        Opener::Missing(program) => Finding::note(format!("`{program}` is not installed"), BY_HAND),
        Opener::WrongVariable(value) => Finding::problem(
            format!("BROWSER is {value:?}, which names no program"),
            "Set it to your browser's command, or unset it.",
        ),
    }
}

pub fn git() -> Finding {
    match which::which("git") {
        Ok(path) => Finding::ok(format!("it is at {}", path.display())),
        Err(_) => Finding::note("it is not installed", "Install it to see code and changes beside a plan."),
    }
}

pub fn harnesses(home: &Home) -> Vec<Finding> {
    let catalog = Catalog::load(home).ok();
    let mut findings = Vec::new();
    for harness in Harness::value_variants() {
        let name = harness.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default();
        let scopes = [(false, "this folder", ""), (true, "all your projects", " --user")];
        let found = scopes.map(|(user, scope, flag)| match setup::state(*harness, user) {
            Ok(State::Absent) => None,
            Ok(State::Current) => Some(Finding::ok(format!("{name} is set up for {scope}"))),
            Ok(State::Outdated { file, has_plan_hook }) => {
                let hook = if has_plan_hook { "" } else { " --no-plan-hook" };
                Some(Finding::problem(
                    format!("{file} is incomplete, or is for another version or copy of Planseat"),
                    format!("Run `planseat setup {name}{flag}{hook}`."),
                ))
            }
            Err(refusal) => Some(refusal.into()),
        });
        let agent = catalog.as_ref().and_then(|catalog| catalog.agent(&name).ok());
        if found.iter().all(Option::is_none) && agent.is_some_and(|it| it.describe().problem.is_none()) {
            let fix =
                format!("To begin plans from its terminal, run `planseat setup {name}` in your project.");
            findings.push(Finding::note(format!("{name} is installed, but is not set up here"), fix));
        }
        findings.extend(found.into_iter().flatten());
    }
    if findings.is_empty() {
        findings.push(Finding::note(
            "no agent is set up here",
            "`planseat setup --help` lists those that can be.",
        ));
    }
    findings
}

pub fn agents(home: &Home) -> Vec<Finding> {
    look_at_agents(home).unwrap_or_else(|refusal| vec![refusal.into()])
}

fn look_at_agents(home: &Home) -> Result<Vec<Finding>, Refusal> {
    let catalog = Catalog::load(home)?;
    let (chosen, config) = (catalog.remembered()?, catalog.path().display());
    let look = |agent: &Agent| match agent.describe() {
        Hostable { name, problem: None, .. } => {
            Some(Finding::ok(format!("{name} can run; `planseat agents test {name}` also tries its sign-in")))
        }
        Hostable { name, problem: Some(problem), .. }
            if !agent.is_known() || chosen.as_ref() == Some(&name) =>
        {
            let fix = format!("Install it, or change `{name}` in {config}.");
            Some(Finding::problem(format!("{name} cannot run: {problem}"), fix))
        }
        _ => None,
    };
    let mut findings: Vec<Finding> = catalog.agents.iter().filter_map(look).collect();
    if findings.is_empty() {
        let fix =
            "Install one of those that `planseat agents` lists, so that requests in the page are answered.";
        findings.push(Finding::note("no agent that Planseat can run is installed", fix));
    }
    Ok(findings)
}

/// A file that cannot be read at all is reported with the agents.
pub fn models(home: &Home) -> Vec<Finding> {
    let Ok(config) = Config::load(&home.config_file()) else { return Vec::new() };
    let look = |(name, alias)| match alias {
        Ok(alias) => match planseat_seat::model::Alias::key_problem(&alias) {
            Some(problem) => Finding::note(format!("{name}: {problem}"), "Set it where the seat is started."),
            None => Finding::ok(format!("{name} is configured; `planseat models test {name}` tries it")),
        },
        Err(error) => Refusal::from(error).into(),
    };
    config.aliases().map(look).collect()
}
