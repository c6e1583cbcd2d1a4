//! The user's `config.toml`. No file in a project is ever read in its place, so a cloned repository can neither
//! send a key elsewhere nor name a program to run.

use std::path::{Path, PathBuf};

use planseat_plan::{Code, Refusal};
use toml_edit::DocumentMut;

use crate::file::{self, Original};

#[derive(Debug)]
pub struct ConfigFile {
    path: PathBuf,
    original: Original,
    /// Left unparsed, so that one faulty entry does not stop the others.
    settings: toml::Table,
}

impl ConfigFile {
    /// A missing file has no settings.
    pub fn load(path: &Path) -> Result<Self, Refusal> {
        let mut config =
            Self { path: path.into(), original: Original::read(path)?, settings: toml::Table::new() };
        let source = &config.original.text;
        // The parser's own rendering quotes the line, on which someone may have pasted a key.
        config.settings = toml::from_str(source).map_err(|error| {
            let read = error.span().and_then(|span| source.get(..span.start)).unwrap_or_default();
            config.malformed(&format!("line {}: {}", read.split('\n').count(), error.message()))
        })?;
        Ok(config)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn get(&self, key: &str) -> Option<&toml::Value> {
        self.settings.get(key)
    }

    /// The entries under a heading such as `[models.fast]`.
    pub(crate) fn section(&self, name: &str) -> Result<toml::Table, Refusal> {
        match self.get(name) {
            None => Ok(toml::Table::new()),
            Some(toml::Value::Table(entries)) => Ok(entries.clone()),
            Some(_) => Err(self.malformed(&format!("`{name}` is not a table"))),
        }
    }

    /// Keeps the rest of the file, comments included.
    pub(crate) fn change(&self, change: impl FnOnce(&mut DocumentMut)) -> Result<(), Refusal> {
        let parsed = self.original.text.parse();
        let mut document = parsed.map_err(|error: toml_edit::TomlError| self.malformed(error.message()))?;
        change(&mut document);
        if self.original.bytes().is_none() {
            file::create_private(&self.path)?;
        }
        let before = self.original.bytes().unwrap_or_default();
        file::replace(&self.path, Some(before), &self.original.encode(document.to_string()))
    }

    pub(crate) fn malformed(&self, problem: &str) -> Refusal {
        Code::InvalidInput
            .because(format!("{}: {problem}", self.path.display()))
            .hint("Correct that; `planseat models` and `planseat agents` check the file.")
    }
}
