//! Files, folders and images of the working tree. Every path passes [`readable`] first.

use std::{
    collections::BTreeSet,
    fs::File,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    io::Read,
    path::{Path, PathBuf},
};

use base64::{Engine, engine::general_purpose::STANDARD};
use percent_encoding::percent_decode_str;
use planseat_plan::{Code, Refusal, image, wire::CodeResult};
use planseat_repo::{Repository, matching, readable};

use super::tree::CodeTree;
use crate::file;

/// How much a page is sent, and how much is read to find a few lines.
const SHOWN_BYTES: usize = 1 << 20;
pub(super) const READ_BYTES: usize = 16 << 20;
const MOST_ENTRIES: usize = 500;

fn too_large(name: &str, bytes: usize) -> Refusal {
    Code::TooLarge.because(format!("{name} is too large to show: {:.1} MB", bytes as f64 / 1e6))
}

fn bytes_of(path: &Path, name: &str, most: usize) -> Result<Vec<u8>, Refusal> {
    let failed = |error| file::failed("read", name.as_ref(), &error);
    let (file, mut bytes) = (File::open(path).map_err(failed)?, Vec::new());
    let size = file.metadata().map_err(failed)?.len().try_into().unwrap_or(usize::MAX);
    if size > most {
        return Err(too_large(name, size));
    }
    file.take(most as u64).read_to_end(&mut bytes).map_err(failed)?;
    Ok(bytes)
}

pub(super) fn text_of(path: &Path, name: &str, most: usize) -> Result<String, Refusal> {
    let bytes = bytes_of(path, name, most)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    if text.contains('\0') {
        return Err(Code::InvalidInput.because(format!("{name} is a binary file")));
    }
    Ok(text.into())
}

impl CodeTree {
    /// The real path, and its name from the root.
    pub(super) fn find(&self, path: &str, from: Option<&str>) -> Result<(PathBuf, String), Refusal> {
        let spelled = from.map_or_else(|| path.into(), |from| self.target_of(path, from));
        let real = readable(&self.root, &spelled)
            .map_err(|denied| Code::Forbidden.because(format!("{path} cannot be shown: {denied}")))?;
        let name = self.name_of(&real).unwrap_or_default();
        Ok((real, name))
    }

    pub(crate) fn name_of(&self, path: &Path) -> Option<String> {
        Repository { root: self.root.clone() }.name_of(path)
    }

    /// As on GitHub, a leading slash stands for the root.
    fn target_of(&self, link: &str, from: &str) -> String {
        let link = percent_decode_str(link.split(['#', '?']).next().unwrap_or(link)).decode_utf8_lossy();
        let plan = || self.name_of(self.plan.as_ref()?);
        let from = if from.is_empty() { plan().unwrap_or_default() } else { from.into() };
        match (link.strip_prefix('/'), from.rsplit_once('/')) {
            _ if Path::new(&*link).starts_with(&self.root) => link.into(),
            (Some(from_root), _) => from_root.into(),
            (None, Some((folder, _))) => format!("{folder}/{link}"),
            (None, None) => link.into(),
        }
    }

    pub(super) fn file(
        &self,
        path: &str,
        from: Option<&str>,
        lines: Option<[usize; 2]>,
    ) -> Result<CodeResult, Refusal> {
        let (real, path) = match self.find(path, from) {
            Err(_) if path.contains(['*', '{']) => {
                let listing = self.listing()?;
                return Ok(folder(
                    path.into(),
                    matching(&listing, path).into_iter().map(String::from).collect(),
                ));
            }
            found => found?,
        };
        if real.is_dir() {
            let (listing, prefix) =
                (self.listing()?, if path.is_empty() { String::new() } else { format!("{path}/") });
            let inside =
                listing.paths().filter_map(|file| file.strip_prefix(&prefix)?.split_inclusive('/').next());
            let entries: BTreeSet<&str> = inside.collect();
            return Ok(folder(path, entries.into_iter().map(|entry| format!("{prefix}{entry}")).collect()));
        }
        let whole = text_of(&real, &path, if lines.is_some() { READ_BYTES } else { SHOWN_BYTES })?;
        let [first, last] = lines.unwrap_or([1, usize::MAX]);
        let shown: Vec<&str> = whole.lines().take(last).skip(first.saturating_sub(1)).collect();
        let (text, line_count) = (shown.join("\n"), whole.lines().count());
        if text.len() > SHOWN_BYTES {
            return Err(too_large(&path, whole.len()));
        }
        Ok(CodeResult::File { path, text, first_line: first.max(1), line_count })
    }

    pub(super) fn image(
        &self,
        path: &str,
        from: Option<&str>,
        known: Option<&str>,
    ) -> Result<CodeResult, Refusal> {
        let (real, name) = self.find(path, from)?;
        let bytes = bytes_of(&real, &name, image::IMAGE_BYTES)?;
        let version = format!("{:x}", BuildHasherDefault::<DefaultHasher>::default().hash_one(&bytes));
        if known == Some(&version) {
            return Ok(CodeResult::SameImage { path: name });
        }
        let media_type = image::check(&bytes)?.into();
        Ok(CodeResult::Image { path: name, version, media_type, base64: STANDARD.encode(bytes) })
    }
}

fn folder(path: String, mut entries: Vec<String>) -> CodeResult {
    let more = entries.len().saturating_sub(MOST_ENTRIES);
    entries.truncate(MOST_ENTRIES);
    CodeResult::Folder { path, entries, more }
}
