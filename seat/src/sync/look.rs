//! Reading a synced file, and telling whether the save that it shows has finished.

use std::{
    fs::{self, File},
    io::ErrorKind,
    path::Path,
    sync::Arc,
    time::Duration,
};

use planseat_plan::{Code, Refusal, limits, text};
use planseat_repo::is_being_written;

use crate::file;

/// An editor may remove or empty the file on its way to saving it.
const TRANSIENT: Duration = Duration::from_millis(300);
/// A text that lacks its end may be the first of several writes.
const CUT_OFF: Duration = Duration::from_millis(800);
/// A program may keep the file open long after it has written.
const STILL_OPEN: Duration = Duration::from_secs(2);

/// A text of the file.
#[derive(Debug, PartialEq)]
pub struct Content {
    pub bytes: Vec<u8>,
    pub text: String,
    pub digest: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Found {
    Text(Arc<Content>),
    Missing,
    Unreadable(Refusal),
}

pub struct Look {
    pub found: Found,
    /// A program has the file open for writing.
    is_open: bool,
}

impl Content {
    pub fn of(bytes: Vec<u8>) -> Result<Self, Refusal> {
        let (text, _) = text::decode("it", &bytes)?;
        limits::check_plan(text.len())?;
        Ok(Self { digest: text::digest(&text), bytes, text })
    }

    /// With no text before, the operation starts from nothing.
    pub fn edited(before: Option<&Self>, op: &text::Op) -> Result<Self, Refusal> {
        let (bytes, text) = before.map_or((&[][..], ""), |before| (&before.bytes, &before.text));
        if op.base_len() != text.chars().count() {
            return Err(Code::BadOp.because("the channel's change does not fit it").hint("Open it again."));
        }
        let (bytes, text) = (text::edited(bytes, text, op)?, op.applied_to(text));
        Ok(Self { digest: text::digest(&text), bytes, text })
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }
}

impl Look {
    /// `known` saves decoding the same bytes again.
    pub fn at(path: &Path, known: Option<&Arc<Content>>) -> Self {
        let stamp = || fs::metadata(path).ok().map(|found| (found.len(), found.modified().ok()));
        let before = stamp();
        let read = || {
            match path.canonicalize() {
                Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                    return Ok(None);
                }
                // A checkout can bring a link to any file on the machine.
                Ok(real) if real != path => {
                    let refusal = Code::Forbidden.because(format!("it is now a link to {}", real.display()));
                    return Err(refusal.hint("Open that file, if you mean it."));
                }
                _ => {}
            }
            let Some(bytes) = file::read_if_any(path)? else { return Ok(None) };
            match known.filter(|known| known.bytes == bytes) {
                Some(known) => Ok(Some(known.clone())),
                None => Content::of(bytes).map(|content| Some(Arc::new(content))),
            }
        };
        let found = read().map_or_else(Found::Unreadable, |text| text.map_or(Found::Missing, Found::Text));
        let is_new = !matches!(&found, Found::Text(text) if Some(text) == known);
        let is_open = || path.is_file() && File::open(path).is_ok_and(|file| is_being_written(&file));
        Self { is_open: is_new && (is_open() || stamp() != before), found }
    }

    /// How long the file must stay like this before that is believed.
    pub fn settling_time(&self, known: Option<&Content>) -> Duration {
        match &self.found {
            _ if self.is_open => STILL_OPEN,
            Found::Text(now) if known == Some(now) => Duration::ZERO,
            Found::Text(now) if now.is_blank() => TRANSIENT,
            Found::Text(now) if known.is_some_and(|known| is_cut_off(&known.text, &now.text)) => CUT_OFF,
            Found::Text(_) => Duration::ZERO,
            Found::Missing | Found::Unreadable(_) => TRANSIENT,
        }
    }
}

/// Whether a text is shorter than the last, and has lost its last lines or stops within one.
fn is_cut_off(old: &str, new: &str) -> bool {
    let mut lost =
        old.lines().rev().map(str::trim).filter(|line| !line.is_empty()).map(|line| !new.contains(line));
    new.len() < old.len()
        && (old.starts_with(new)
            || (lost.next() == Some(true)
                && (lost.next() == Some(true) || (old.ends_with('\n') && !new.ends_with('\n')))))
}
