//! Where a user's data and configuration live.

use std::{
    fs,
    path::{Path, PathBuf},
};

use directories::ProjectDirs;
use planseat_plan::{Code, Refusal};

use crate::file;

#[derive(Clone, Debug)]
pub struct Home {
    data: PathBuf,
    config: PathBuf,
    /// The program that serves as the user's channel.
    program: PathBuf,
}

impl Home {
    pub const VARIABLE: &str = "PLANSEAT_HOME";

    /// `PLANSEAT_HOME`, or the platform's folders.
    pub fn find() -> Result<Self, Refusal> {
        let lost =
            |error| Code::IoError.because(format!("cannot tell where this program or its home is: {error}"));
        let program = std::env::current_exe().map_err(lost)?;
        if let Some(folder) = std::env::var_os(Self::VARIABLE).filter(|folder| !folder.is_empty()) {
            return Ok(Self::at(&std::path::absolute(folder).map_err(lost)?, program));
        }
        let folders = ProjectDirs::from("", "", "planseat").ok_or_else(|| {
            Code::IoError.because("this user has no home folder").hint("Set PLANSEAT_HOME.")
        })?;
        Ok(Self { data: folders.data_local_dir().into(), config: folders.config_dir().into(), program })
    }

    pub fn at(folder: &Path, program: PathBuf) -> Self {
        Self { data: folder.into(), config: folder.into(), program }
    }

    pub fn program(&self) -> &Path {
        &self.program
    }

    pub fn folder(&self) -> &Path {
        &self.data
    }

    pub fn config_file(&self) -> PathBuf {
        self.config.join("config.toml")
    }

    /// The SQLite store, made if need be. SQLite gives its other files the permissions of this one.
    pub fn store(&self) -> Result<PathBuf, Refusal> {
        file::create_private(&self.store_path()).map(|_| self.store_path())
    }

    pub fn store_path(&self) -> PathBuf {
        self.data.join("plans.sqlite")
    }

    /// Opens a file in the data folder, making both if need be, for the owner alone.
    pub fn open(&self, name: &str) -> Result<(fs::File, PathBuf), Refusal> {
        let path = self.data.join(name);
        Ok((file::create_private(&path)?, path))
    }
}
