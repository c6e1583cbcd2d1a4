//! The text that a plan starts from, with where it is from.

use std::path::{Path, PathBuf};

use planseat_plan::{
    Refusal, limits,
    text::Format,
    wire::{Draft, Source},
};
use planseat_repo::Repository;

use crate::file;

pub fn read_draft(path: &Path) -> Result<Draft, Refusal> {
    let (text, format) = file::read_text(path)?;
    draft_at(text, format, path.canonicalize().ok().filter(|_| !file::is_stream(path)))
}

/// A draft that has no file, made in this folder.
pub fn draft_of(text: String) -> Result<Draft, Refusal> {
    draft_at(text, Format::default(), None)
}

fn draft_at(text: String, format: Format, path: Option<PathBuf>) -> Result<Draft, Refusal> {
    limits::check_plan(text.len())?;
    let around = |path: Option<PathBuf>| Repository::around(&path?);
    let is_outside = path.as_deref().is_none_or(crate::sync::is_harness_plan);
    let repository = around(if is_outside { std::env::current_dir().ok() } else { path.clone() });
    let source = Source {
        path: path.map(|path| path.to_string_lossy().into()),
        format,
        repository: repository.as_ref().and_then(Repository::name),
        branch: repository.as_ref().and_then(Repository::branch),
        ..Source::default()
    };
    Ok(Draft { text, source })
}
