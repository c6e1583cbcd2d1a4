//! The file in which a hosted agent reads and edits the plan.

use std::{
    fs,
    path::{Path, PathBuf},
    time::SystemTime,
};

use planseat_plan::{Refusal, wire::EditedCopy};

use crate::file;

pub struct WorkingCopy {
    pub path: PathBuf,
    /// Its text when it was written, or when its changes last landed.
    pub base: String,
    /// When it was modified and how long it was, at the last look.
    seen: Option<(SystemTime, u64)>,
}

impl WorkingCopy {
    pub fn write(folder: &Path, base: String) -> Result<Self, Refusal> {
        let path = folder.join("working-copy.md");
        // The last turn may have left a link there.
        let _ = fs::remove_file(&path);
        let written = fs::create_dir_all(folder).and_then(|()| fs::write(&path, &base));
        written.map_err(|error| file::failed("write", &path, &error))?;
        Ok(Self { path, base, seen: None })
    }

    /// Whether it may have changed since this was last asked.
    pub fn was_touched(&mut self) -> bool {
        let now = fs::metadata(&self.path).ok().and_then(|it| Some((it.modified().ok()?, it.len())));
        std::mem::replace(&mut self.seen, now) != now
    }

    pub fn changes(&self) -> Result<Option<EditedCopy>, Refusal> {
        let (text, _) = file::read_text(&self.path)?;
        Ok((text != self.base).then(|| EditedCopy { base: self.base.clone(), text }))
    }
}
