//! A source file, in any language: its lines, and where a name stands in it.

use std::{cell::OnceCell, collections::HashSet};

use memchr::memmem;

use super::spelling::is_word_byte;

/// How many uses of a name in one file are looked at.
const MOST_USES: usize = 200;
const LONGEST_DEFINITION: usize = 3_000;

pub struct Source {
    bytes: Vec<u8>,
    line_starts: Vec<usize>,
    words: OnceCell<Vec<String>>,
}

#[derive(Clone, Copy)]
pub struct Use {
    pub line: usize,
    pub is_definition: bool,
}

impl Source {
    /// None if it is binary.
    pub fn new(bytes: Vec<u8>) -> Option<Self> {
        (!is_binary(&bytes)).then_some(())?;
        let starts = [0].into_iter().chain(memchr::memchr_iter(b'\n', &bytes).map(|at| at + 1));
        Some(Self {
            line_starts: starts.filter(|at| *at < bytes.len()).collect(),
            bytes,
            words: OnceCell::new(),
        })
    }

    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    pub fn line_count(&self) -> usize {
        self.line_starts.len()
    }

    pub fn uses(&self, name: &str) -> Vec<Use> {
        let whole = memmem::find_iter(&self.bytes, name).filter(|at| is_whole(&self.bytes, *at, name.len()));
        let place = |at| Use {
            line: self.line_starts.partition_point(|start| *start <= at),
            is_definition: is_definition(&self.bytes, at, name.len()),
        };
        whole.take(MOST_USES).map(place).collect()
    }

    /// Each once.
    pub fn words(&self) -> &[String] {
        self.words.get_or_init(|| {
            let words: HashSet<&[u8]> = self.bytes.split(|byte| !is_word_byte(*byte)).collect();
            words.into_iter().map(|word| String::from_utf8_lossy(word).into()).collect()
        })
    }

    /// The last line of what begins on a line, going by indentation.
    pub fn end_of_block(&self, line: usize) -> usize {
        let text = |line: usize| {
            let end = self.line_starts.get(line).copied().unwrap_or(self.bytes.len());
            &self.bytes[self.line_starts[line - 1]..end]
        };
        let indent = |line: usize| text(line).len() - text(line).trim_ascii_start().len();
        let (last, own) = (self.line_count().min(line + LONGEST_DEFINITION), indent(line));
        let leaves = |next: &usize| {
            let rest = text(*next).trim_ascii_start();
            let goes_on =
                [&b")"[..], b"{", b"}", b"]", b"where", b"#"].iter().any(|start| rest.starts_with(start));
            !rest.is_empty() && !goes_on && indent(*next) <= own
        };
        (line + 1..=last).find(leaves).map_or(last, |next| next - 1)
    }
}

pub fn is_binary(bytes: &[u8]) -> bool {
    memchr::memchr(0, &bytes[..bytes.len().min(8_000)]).is_some()
}

pub fn is_whole(bytes: &[u8], at: usize, len: usize) -> bool {
    let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    !bytes[..at].last().is_some_and(is_part) && !bytes.get(at + len).is_some_and(is_part)
}

/// Whether the word at a place is being defined there, as most languages would write that.
pub fn is_definition(bytes: &[u8], at: usize, len: usize) -> bool {
    const KEYWORDS: &str = "class const def defp enum fn fun func function interface let macro_rules! mod module \
        record static struct trait type val var";
    const STATEMENTS: [&[u8]; 9] =
        [b"if", b"for", b"while", b"return", b"match", b"switch", b"else", b"await", b"new"];
    let before = bytes[at.saturating_sub(120)..at].rsplit(|byte| *byte == b'\n').next().unwrap_or_default();
    let after = &bytes[at + len..bytes.len().min(at + len + 200)];
    let after = after.split(|byte| *byte == b'\n').next().unwrap_or_default().trim_ascii_end();
    let mut words = before.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    let (first, last) = (words.clone().next().unwrap_or_default(), words.next_back().unwrap_or_default());
    let is_method = after.starts_with(b"(")
        && after.ends_with(b"{")
        && !after.ends_with(b"=> {")
        && !STATEMENTS.contains(&first)
        && !before.iter().any(|byte| b"=(.".contains(byte));
    let is_comment = first.starts_with(b"//") || first.starts_with(b"#") || first == b"*";
    let is_receiver = first == b"func" && before.ends_with(b") ");
    let is_declared = KEYWORDS.split(' ').any(|keyword| keyword.as_bytes() == last);
    let is_variable = matches!(last, b"let" | b"const" | b"var" | b"val") && !after.ends_with(b"=> {");
    let is_local = is_variable && before.first().is_some_and(u8::is_ascii_whitespace);
    !is_comment && !is_local && (is_method || is_receiver || is_declared)
}
