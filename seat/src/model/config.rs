//! The aliases in the user's `config.toml`.

use std::path::Path;

use planseat_plan::{Code, Refusal};
use toml_edit::{DocumentMut, Item, Table};

use super::{Alias, AliasName, ConfigError, Model, config_error::invalid};
use crate::{Home, config::ConfigFile};

const SECTION: &str = "models";

#[derive(Debug)]
pub struct Config {
    file: ConfigFile,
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
        let file = ConfigFile::load(path)?;
        Ok(Self { models: file.section(SECTION)?, file })
    }

    pub fn path(&self) -> &Path {
        self.file.path()
    }

    pub fn aliases(&self) -> impl Iterator<Item = (String, Result<Alias, ConfigError>)> {
        self.models.keys().map(|written| match written.parse::<AliasName>() {
            Ok(name) => (name.to_string(), self.alias(&name)),
            Err(problem) => (written.clone(), Err(self.file.malformed(problem).into())),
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
        let fields: DocumentMut = fields.parse().map_err(|error| invalid(name, error))?;
        let fields = Item::Table(fields.into_table().into_inline_table().into_table());
        let mut section = Table::new();
        section.set_implicit(true);
        Ok(self.file.change(|document| {
            document.entry(SECTION).or_insert(Item::Table(section))[written.unwrap_or(name.bare())] = fields;
        })?)
    }

    fn written_name(&self, name: &AliasName) -> Option<&str> {
        self.models.keys().map(String::as_str).find(|written| written.parse().as_ref() == Ok(name))
    }

    fn alias(&self, name: &AliasName) -> Result<Alias, ConfigError> {
        let Some(fields) = self.written_name(name).and_then(|written| self.models.get(written)) else {
            let known = self.models.keys().filter_map(|written| written.parse::<AliasName>().ok());
            let known = known.map(|name| name.to_string()).collect();
            return Err(ConfigError::Unknown { path: self.path().into(), name: name.clone(), known });
        };
        if !fields.is_table() {
            return Err(invalid(name, "it is not a table; its fields go under a line like [models.fast]"));
        }
        let alias: Alias = fields.clone().try_into().map_err(|error| invalid(name, error))?;
        alias.checked_url().map_err(|problem| invalid(name, problem))?;
        Ok(alias)
    }
}
