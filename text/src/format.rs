//! How a file spells its text, so that an export can spell it the same way.

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};
use memchr::memmem;
use serde::{Deserialize, Serialize};

use crate::Op;

const BOM: char = '\u{feff}';

#[derive(Clone, Debug, thiserror::Error)]
#[error("{name} is binary or in an unsupported encoding: it is not UTF-8, nor UTF-16 with a BOM")]
pub struct NotText {
    name: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Format {
    encoding: Encoding,
    crlf: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Encoding {
    #[default]
    Utf8,
    Utf8Bom,
    Utf16Le,
    Utf16Be,
}

/// The text of a file, without its BOM but with its own line endings. `name` is for the error.
pub fn decode_verbatim(name: &str, bytes: &[u8]) -> Result<(String, Format), NotText> {
    let (text, found, malformed) = UTF_8.decode(bytes);
    if malformed || text.contains('\0') {
        return Err(NotText { name: name.into() });
    }
    let encoding = if found == UTF_16LE {
        Encoding::Utf16Le
    } else if found == UTF_16BE {
        Encoding::Utf16Be
    } else if text.len() < bytes.len() {
        Encoding::Utf8Bom
    } else {
        Encoding::Utf8
    };
    Ok((text.into_owned(), Format { encoding, crlf: false }))
}

/// The text of a file, without its BOM and with LF line endings. `name` is for the error.
pub fn decode(name: &str, bytes: &[u8]) -> Result<(String, Format), NotText> {
    let (text, format) = decode_verbatim(name, bytes)?;
    let line_ends = memchr::memchr_iter(b'\n', text.as_bytes()).count();
    let crlf = 2 * memmem::find_iter(text.as_bytes(), "\r\n").count() > line_ends;
    Ok((normalize(text), Format { crlf, ..format }))
}

/// A file's bytes after an operation on the text that they were read as or written from. Each line that stays keeps its own ending.
pub fn edited(bytes: &[u8], old: &str, op: &Op) -> Result<Vec<u8>, NotText> {
    let ((verbatim, encoding), (text, format)) = (decode_verbatim("", bytes)?, decode("", bytes)?);
    // A text with a CRLF of its own does not read back as it was written.
    if text.len() == verbatim.len() || text != old {
        return Ok(format.encode(op.applied_to(old)));
    }
    let mut rest = verbatim.strip_prefix(BOM).unwrap_or(&verbatim);
    let mut result = verbatim[..verbatim.len() - rest.len()].to_owned();
    let mut take = |count: usize| {
        let mut starts = rest.char_indices().filter(|(at, it)| *it != '\n' || !rest[..*at].ends_with('\r'));
        let taken;
        (taken, rest) = rest.split_at(starts.nth(count).map_or(rest.len(), |(at, _)| at));
        taken
    };
    let mut done = 0;
    for splice in op.splices() {
        result.push_str(take(splice.old.from - done));
        result.push_str(&splice.text.replace('\n', if format.crlf { "\r\n" } else { "\n" }));
        take(splice.old.len());
        done = splice.old.to;
    }
    Ok(encoding.encode(result + rest))
}

/// Drops a BOM and turns CRLF into LF.
pub fn normalize(mut text: String) -> String {
    if text.starts_with(BOM) {
        text.remove(0);
    }
    if text.contains('\r') { text.replace("\r\n", "\n") } else { text }
}

impl Format {
    pub fn encode(self, text: String) -> Vec<u8> {
        let text = if self.crlf { text.replace('\n', "\r\n") } else { text };
        let marked = || format!("{BOM}{text}");
        match self.encoding {
            Encoding::Utf8 => text.into_bytes(),
            Encoding::Utf8Bom => marked().into_bytes(),
            Encoding::Utf16Le => marked().encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Encoding::Utf16Be => marked().encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }
}
