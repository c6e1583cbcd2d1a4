//! A change to one of the user's files: worked out first, then written, then told.

use std::{
    fs,
    path::{Path, PathBuf},
};

use planseat_plan::{Code, Refusal, text::unified};
use planseat_seat::file::{self, Original};

const DIFF_BYTES: usize = 16 << 10;

/// Why a file cannot be edited safely.
#[derive(Debug, thiserror::Error)]
pub enum EditError {
    #[error("it is not valid JSON: {0}")]
    Json(#[from] jsonc_parser::errors::ParseError),
    #[error("it is not valid TOML: {0}")]
    Toml(#[from] toml_edit::TomlError),
    #[error("{0} is not {1}")]
    Shape(String, &'static str),
    #[error("it has the key `{0}` twice")]
    Twice(String),
}

pub struct Target {
    pub path: PathBuf,
    /// The folders below this one go when their last file does.
    root: PathBuf,
}

impl Target {
    pub fn new(root: &Path, file: &Path) -> Self {
        Self { path: root.join(file), root: root.into() }
    }
}

/// An empty text stands for no file.
pub struct Change {
    target: Target,
    before: Original,
    after: String,
}

impl Change {
    /// `edit` sees the text with LF line endings and no BOM; the file gets its own back.
    pub fn of(target: Target, edit: impl FnOnce(&str) -> Result<String, EditError>) -> Result<Self, Refusal> {
        let path = &target.path;
        let before = Original::read(path)?;
        let after = edit(&before.text).map_err(|cause| {
            Code::InvalidInput
                .because(format!("cannot edit {}: {}", path.display(), cause.to_string().trim_end()))
                .hint("Mend that file, and run setup again. No file was changed.")
        })?;
        Ok(Self { target, before, after })
    }

    pub fn name(&self) -> String {
        self.target.path.display().to_string()
    }

    pub fn before(&self) -> &str {
        &self.before.text
    }

    pub fn is_needed(&self) -> bool {
        self.before.text != self.after
    }

    pub fn write(&self) -> Result<(), Refusal> {
        let Target { path, root } = &self.target;
        if !self.after.is_empty() {
            let folder = path.parent().unwrap_or(root);
            fs::create_dir_all(folder).map_err(|error| file::failed("make", folder, &error))?;
            return self.before.replace(path, self.after.clone());
        }
        if path.is_symlink() {
            // Deleting the link would leave the entry in the file that it leads to.
            let blank = if path.extension().is_some_and(|kind| kind == "json") { "{}\n" } else { "" };
            return self.before.replace(path, blank.into());
        }
        fs::remove_file(path).map_err(|error| file::failed("delete", path, &error))?;
        let _ = path.ancestors().skip(1).take_while(|folder| folder != root).try_for_each(fs::remove_dir);
        Ok(())
    }

    /// Only the lines that changed: those around them often hold other servers' keys.
    pub fn describe(&self) -> String {
        let name = self.name();
        let verb = match (self.before.text.is_empty(), self.after.is_empty()) {
            (true, _) => "Wrote",
            (_, true) => "Removed",
            _ => "Changed",
        };
        let whole_skill = verb != "Changed" && name.ends_with(".md");
        let diff = unified([&name, &name], &self.before.text, &self.after, DIFF_BYTES);
        let changed = diff.lines().skip(2).filter(|line| !whole_skill && !line.starts_with([' ', '@']));
        changed.fold(format!("{verb} {name}\n"), |told, line| told + "  " + line + "\n")
    }
}
