//! The aliases in the user's `config.toml`. No file in a project is ever read for them, so a
//! cloned repository cannot send a key elsewhere.

use std::path::{Path, PathBuf};

use planseat_plan::{Code, Refusal, text::Format};
use serde::Deserialize;
use toml_edit::{DocumentMut, Item, Table};

use super::{Alias, AliasName, Model};
use crate::file;

const SECTION: &str = "models";

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error(transparent)]
    File(#[from] Refusal),
    #[error("{}: {problem}", path.display())]
    Malformed { path: PathBuf, problem: String },
    #[error("{} has no model {name}; add it with `planseat models add {name} --api API --url URL --model NAME`", path.display())]
    Unknown { path: PathBuf, name: AliasName, known: Vec<String> },
    #[error("{name} is already a model; pass --force to replace it")]
    Taken { name: AliasName },
    #[error("model {name}: {problem}")]
    Invalid { name: AliasName, problem: String },
    #[error("{name} needs a key, but {problem}; export the key in it and try again")]
    NoKey { name: AliasName, problem: String },
}

impl From<ConfigError> for Refusal {
    fn from(error: ConfigError) -> Self {
        let invalid = Code::InvalidInput.because(error.to_string());
        match error {
            ConfigError::File(refusal) => refusal,
            ConfigError::Unknown { known, .. } if !known.is_empty() => {
                invalid.hint(format!("Add it, or use one of these: {}.", known.join(", ")))
            }
            ConfigError::Unknown { .. } => invalid.hint("`planseat models add --help` has examples."),
            ConfigError::Taken { .. } => invalid.hint("`planseat models` lists the names in use."),
            ConfigError::NoKey { .. } => invalid.hint("A seat takes the key from the shell that starts it."),
            ConfigError::Malformed { .. } | ConfigError::Invalid { .. } => {
                invalid.hint("Correct that; `planseat models` shows the file and checks each alias in it.")
            }
        }
    }
}

#[derive(Debug)]
pub struct Config {
    path: PathBuf,
    source: String,
    format: Format,
    /// Left unparsed, so that one faulty alias does not stop the others.
    models: toml::Table,
}

#[derive(Deserialize)]
struct Sections {
    #[serde(default)]
    models: toml::Table,
}

impl Config {
    /// A missing file has no aliases.
    pub fn load(path: &Path) -> Result<Self, ConfigError> {
        let is_missing = path.try_exists().is_ok_and(|exists| !exists);
        let (source, format) = if is_missing { Default::default() } else { file::read_text(path)? };
        // The parser's own rendering quotes the line, on which someone may have pasted a key.
        let Sections { models } = toml::from_str(&source).map_err(|error| {
            let read = error.span().and_then(|span| source.get(..span.start)).unwrap_or_default();
            let problem = format!("line {}: {}", read.split('\n').count(), error.message());
            ConfigError::Malformed { path: path.into(), problem }
        })?;
        Ok(Self { path: path.into(), source, format, models })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn aliases(&self) -> impl Iterator<Item = (String, Result<Alias, ConfigError>)> {
        self.models.keys().map(|written| match written.parse::<AliasName>() {
            Ok(name) => (name.to_string(), self.alias(&name)),
            Err(problem) => (written.clone(), Err(self.malformed(problem))),
        })
    }

    /// The model behind an alias, with its key taken from the environment. Nothing is sent yet.
    pub fn model(&self, name: &AliasName) -> Result<Model, ConfigError> {
        Model::new(name.clone(), self.alias(name)?)
    }

    /// Writes an alias into the file, and keeps the rest of it, comments included.
    pub fn add(&self, name: &AliasName, alias: &Alias, replace: bool) -> Result<(), ConfigError> {
        alias.checked_url().map_err(|problem| invalid(name, problem))?;
        let written = self.written_name(name);
        if written.is_some() && !replace {
            return Err(ConfigError::Taken { name: name.clone() });
        }
        let fields = toml::to_string(alias).map_err(|error| invalid(name, error))?;
        let fields = self.document(&fields)?.into_table().into_inline_table().into_table();
        let mut document = self.document(&self.source)?;
        let mut section = Table::new();
        section.set_implicit(true);
        document
            .entry(SECTION)
            .or_insert(Item::Table(section))
            .as_table_like_mut()
            .ok_or_else(|| self.malformed("`models` is not a table"))?
            .insert(written.unwrap_or(name.bare()), Item::Table(fields));
        Ok(self.save(document.to_string())?)
    }

    fn document(&self, source: &str) -> Result<DocumentMut, ConfigError> {
        source.parse().map_err(|error: toml_edit::TomlError| self.malformed(error.message()))
    }

    fn written_name(&self, name: &AliasName) -> Option<&str> {
        self.models.keys().map(String::as_str).find(|written| written.parse().as_ref() == Ok(name))
    }

    fn alias(&self, name: &AliasName) -> Result<Alias, ConfigError> {
        let Some(fields) = self.written_name(name).and_then(|written| self.models.get(written)) else {
            let known = self.models.keys().filter_map(|written| written.parse::<AliasName>().ok());
            let known = known.map(|name| name.to_string()).collect();
            return Err(ConfigError::Unknown { path: self.path.clone(), name: name.clone(), known });
        };
        if !fields.is_table() {
            return Err(invalid(name, "it is not a table; its fields go under a line like [models.fast]"));
        }
        let alias: Alias = fields.clone().try_into().map_err(|error| invalid(name, error))?;
        alias.checked_url().map_err(|problem| invalid(name, problem))?;
        Ok(alias)
    }

    fn save(&self, source: String) -> Result<(), Refusal> {
        if !self.path.exists() {
            file::create_private(&self.path)?;
        }
        file::replace(&self.path, &self.format.encode(source))
    }

    fn malformed(&self, problem: &str) -> ConfigError {
        ConfigError::Malformed { path: self.path.clone(), problem: problem.into() }
    }
}

pub(super) fn invalid(name: &AliasName, problem: impl ToString) -> ConfigError {
    ConfigError::Invalid { name: name.clone(), problem: problem.to_string().trim().replace('\n', " ") }
}
