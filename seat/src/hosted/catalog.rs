//! The agents that this user can run: the known ones, and those in their `config.toml`.

use std::{
    num::NonZeroU32,
    path::{Path, PathBuf},
    time::Duration,
};

use planseat_plan::{Code, Refusal, wire::Hostable};
use serde::Deserialize;

use super::known::{KNOWN, Known};
use crate::{Home, config::ConfigFile, shell_line};

const CHOICE: &str = "answer_with";
/// In place of an agent's name.
pub const NOBODY: &str = "nobody";
const TIMEOUT: Duration = Duration::from_secs(120);
const IDLE: Duration = Duration::from_secs(10 * 60);
const NAME_CHARS: usize = 40;

#[derive(Clone)]
pub struct Agent {
    pub name: String,
    pub title: String,
    /// As the user would type it.
    pub(super) command: Vec<String>,
    /// Where the command's first word is, or why it cannot run.
    pub(super) program: Result<PathBuf, String>,
    pub(super) known: Option<&'static Known>,
    pub(super) downloads: bool,
    /// How long it may be silent in a turn.
    pub(super) timeout: Duration,
    /// How long its program stays with nothing to do.
    pub(super) idle: Duration,
}

/// Times are in seconds.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    command: Vec<String>,
    timeout: Option<NonZeroU32>,
    idle: Option<NonZeroU32>,
}

pub struct Catalog {
    config: ConfigFile,
    pub agents: Vec<Agent>,
}

/// The folders of `PATH` that are relative would be looked up in a repository.
pub(super) fn installed(program: &str) -> Option<PathBuf> {
    let folders =
        std::env::split_paths(&std::env::var_os("PATH")?).filter(|it| it.is_absolute()).collect::<Vec<_>>();
    which::which_in_global(program, std::env::join_paths(folders).ok()).ok()?.next()
}

fn missing(program: &str) -> String {
    format!("`{program}` is not installed, or not on the PATH")
}

impl Agent {
    fn new(name: &str, command: Vec<String>, program: Result<PathBuf, String>) -> Self {
        let title = KNOWN.iter().find(|known| known.name == name).map_or(name, |known| known.title).into();
        let (known, downloads) = (Known::run_by(&command), command.first().is_some_and(|it| it == "npx"));
        Self { name: name.into(), title, command, program, known, downloads, timeout: TIMEOUT, idle: IDLE }
    }

    pub(super) fn unusable(name: &str, problem: String) -> Self {
        Self::new(name, Vec::new(), Err(problem))
    }

    fn known(known: &Known) -> Self {
        let command = match &known.adapter {
            None => [&[known.program], known.arguments].concat(),
            Some(adapter) if installed(adapter.program).is_some() => vec![adapter.program],
            Some(adapter) => vec!["npx", "--yes", adapter.package],
        };
        let find = |program: &str| installed(program).ok_or_else(|| missing(program));
        let program = find(known.program).and_then(|_| find(command[0]));
        Self::new(known.name, command.into_iter().map(String::from).collect(), program)
    }

    /// A relative path starts in the folder of the configuration.
    fn configured(name: &str, fields: toml::Value, folder: &Path) -> Self {
        let is_plain = |it: char| it.is_alphanumeric() || "-_.".contains(it);
        if name == NOBODY || !name.chars().all(is_plain) || !(1..=NAME_CHARS).contains(&name.chars().count())
        {
            let problem =
                format!("a name is up to {NAME_CHARS} letters, digits and dashes, and not `{NOBODY}`");
            return Self::unusable(name, problem);
        }
        let Entry { command, timeout, idle } = match fields.try_into() {
            Ok(entry) => entry,
            Err(error) => {
                let example = r#"command = ["program", "argument"]"#;
                return Self::unusable(
                    name,
                    format!("its entry is not like `{example}`: {}", error.message()),
                );
            }
        };
        let Some(word) = command.first() else { return Self::unusable(name, "its command is empty".into()) };
        let home = word.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
        let program = match Path::new(word).components().count() {
            1 => installed(word).ok_or_else(|| missing(word)),
            _ => {
                let path = home.unwrap_or_else(|| folder.join(word));
                which::which(&path).map_err(|_| format!("there is no program at {}", path.display()))
            }
        };
        let seconds =
            |given: Option<NonZeroU32>, usual| given.map_or(usual, |it| Duration::from_secs(it.get().into()));
        Self {
            timeout: seconds(timeout, TIMEOUT),
            idle: seconds(idle, IDLE),
            ..Self::new(name, command, program)
        }
    }

    /// Whether it is one of those that need no configuration.
    pub fn is_known(&self) -> bool {
        self.known.is_some()
    }

    pub fn describe(&self) -> Hostable {
        Hostable {
            name: self.name.clone(),
            title: self.title.clone(),
            command: shell_line(self.command.iter().map(String::as_str)),
            downloads: self.downloads,
            problem: self.program.clone().err(),
        }
    }
}

impl Catalog {
    /// A configured agent takes the place of a known one with its name.
    pub fn load(home: &Home) -> Result<Self, Refusal> {
        let config = ConfigFile::load(&home.config_file())?;
        if config.get("agent").is_some() {
            return Err(config.malformed("`agent` is no setting; an agent's heading is `[agents.NAME]`"));
        }
        let (entries, folder) = (config.section("agents")?, config.path().parent().unwrap_or(config.path()));
        let known = KNOWN.iter().filter(|known| !entries.contains_key(known.name)).map(Agent::known);
        let mut agents: Vec<Agent> = known.collect();
        agents.extend(entries.into_iter().map(|(name, fields)| Agent::configured(&name, fields, folder)));
        Ok(Self { config, agents })
    }

    pub fn path(&self) -> &Path {
        self.config.path()
    }

    /// Its title will do too, and so will the name of a known agent's program.
    pub fn agent(&self, name: &str) -> Result<&Agent, Refusal> {
        let is_like = |agent: &&Agent| {
            agent.title.eq_ignore_ascii_case(name)
                || KNOWN.iter().any(|it| it.name == agent.name && it.program.eq_ignore_ascii_case(name))
        };
        let mut agents = self.agents.iter();
        agents.clone().find(|agent| agent.name == name).or_else(|| agents.find(is_like)).ok_or_else(|| {
            let names: Vec<&str> = self.agents.iter().map(|agent| agent.name.as_str()).collect();
            Code::InvalidInput.because(format!("there is no agent {name:?}")).hint(format!(
                "Use one of these: {}. Or add it to {}, as `planseat agents --help` shows.",
                names.join(", "),
                self.path().display()
            ))
        })
    }

    /// The name of the agent that `name` means, or [`NOBODY`].
    pub(crate) fn choice_of(&self, name: &str) -> Result<String, Refusal> {
        if name == NOBODY { Ok(name.into()) } else { Ok(self.agent(name)?.name.clone()) }
    }

    /// Who answers when nobody else does. None until the person has said.
    pub fn remembered(&self) -> Result<Option<String>, Refusal> {
        let Some(value) = self.config.get(CHOICE) else { return Ok(None) };
        self.choice_of(value.as_str().unwrap_or_default()).map(Some).map_err(|unknown| Refusal {
            message: self.config.malformed(&format!("`{CHOICE}` names no agent")).message,
            ..unknown
        })
    }

    pub(crate) fn remember(&self, name: &str) -> Result<(), Refusal> {
        self.config.change(|document| document[CHOICE] = toml_edit::value(name))
    }
}
