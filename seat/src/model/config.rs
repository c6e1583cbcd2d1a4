//! The aliases in the user's `config.toml`. No file in a project is ever read for them, so a
//! cloned repository cannot send a key elsewhere.

use std::path::{Path, PathBuf};

use planseat_plan::{Code, Refusal};
use serde::Deserialize;
use toml_edit::{DocumentMut, Item, Table};

use super::{Alias, AliasName, ConfigError, Model, config_error::invalid};
use crate::{
    Home,
    file::{self, Original},
};

const SECTION: &str = "models";

#[derive(Debug)]
pub struct Config {
    path: PathBuf,
    original: Original,
    /// Left unparsed, so that one faulty alias does not stop the others.
    models: toml::Table,
}

#[derive(Deserialize)]
struct Sections {
    #[serde(default)]
    models: toml::Table,
}

impl Model {
    /// The model that a flag such as `--model @fast` names in the user's configuration.
    pub fn named(home: &Home, alias: &str) -> Result<Self, Refusal> {
        let name = alias.parse().map_err(|problem: &str| Code::InvalidInput.because(problem))?;
        Ok(Config::load(&home.config_file())?.model(&name)?)
    }
}

impl Config {
    /// A missing file has no aliases.
    pub fn load(path: &Path) -> Result<Self, ConfigError> {
        let original = Original::read(path)?;
        let source = &original.text;
        // The parser's own rendering quotes the line, on which someone may have pasted a key.
        let Sections { models } = toml::from_str(source).map_err(|error| {
            let read = error.span().and_then(|span| source.get(..span.start)).unwrap_or_default();
            let problem = format!("line {}: {}", read.split('\n').count(), error.message());
            ConfigError::Malformed { path: path.into(), problem }
        })?;
        Ok(Self { path: path.into(), original, models })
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
        let mut document = self.document(&self.original.text)?;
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
        if self.original.bytes().is_none() {
            file::create_private(&self.path)?;
        }
        file::replace(
            &self.path,
            Some(self.original.bytes().unwrap_or_default()),
            &self.original.encode(source),
        )
    }

    fn malformed(&self, problem: &str) -> ConfigError {
        ConfigError::Malformed { path: self.path.clone(), problem: problem.into() }
    }
}
