//! Splits markdown into a tree of blocks. It goes by lines, so that fragments and half-typed text
//! parse too, and every byte belongs to one block or to the gap between two.

use std::{iter::Peekable, ops::Index};

use crate::{Bytes, diff};

/// The block that holds all others. It has no text.
pub const ROOT: usize = 0;
/// Deeper items count as siblings, which bounds all recursion.
const DEEPEST: usize = 32;
/// The number in "Step 2:" changes when steps are added, as a list's numbers do.
const NUMBERED_LABELS: [&str; 8] = ["step", "task", "phase", "part", "stage", "milestone", "section", "unit"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    /// The parent of all that is in its section.
    Heading(usize),
    /// The parent of what is indented under it.
    Item {
        numbered: bool,
    },
    /// A table's first two lines, and the parent of its rows.
    Table,
    Row,
    /// A whole fence, or front matter.
    Code,
    Quote,
    Rule,
    #[default]
    Paragraph,
}

impl Kind {
    pub fn is_item(self) -> bool {
        matches!(self, Self::Item { .. })
    }
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub kind: Kind,
    pub indent: usize,
    /// The indentation, with the bullet, number or `#` signs.
    pub marker: Bytes,
    /// What follows the marker and the checkbox, without the last line break.
    pub body: Bytes,
    pub parent: usize,
    /// The index after its last descendant.
    pub end: usize,
    /// A hash of its words, without numbering, checkbox, padding or wrapping.
    pub key: u64,
    /// A hash of its key and those of its descendants.
    pub tree_key: u64,
    /// A hash of its descendants alone.
    pub inner_key: u64,
}

impl Block {
    pub fn bytes(&self) -> Bytes {
        self.marker.start..self.body.end
    }

    pub fn is_heading(&self) -> bool {
        matches!(self.kind, Kind::Heading(_))
    }
}

pub struct Document<'a> {
    pub text: &'a str,
    /// In the order of the text, after the root.
    pub blocks: Vec<Block>,
}

impl Index<usize> for Document<'_> {
    type Output = Block;

    fn index(&self, index: usize) -> &Block {
        &self.blocks[index]
    }
}

impl<'a> Document<'a> {
    pub fn parse(text: &'a str) -> Self {
        let mut document = Self { text, blocks: split(text) };
        document.nest();
        document.hash();
        document
    }

    pub fn marker(&self, index: usize) -> &'a str {
        &self.text[self[index].marker.clone()]
    }

    pub fn checkbox(&self, index: usize) -> &'a str {
        &self.text[self[index].marker.end..self[index].body.start]
    }

    pub fn body(&self, index: usize) -> &'a str {
        &self.text[self[index].body.clone()]
    }

    /// The line break and blank lines up to the next block, or to the end.
    pub fn gap_after(&self, index: usize) -> &'a str {
        let next = self.blocks.get(index + 1).map_or(self.text.len(), |next| next.marker.start);
        &self.text[self[index].body.end..next]
    }

    pub fn children(&self, parent: usize) -> impl Iterator<Item = usize> {
        let first = Some(parent + 1).filter(|&first| first < self[parent].end);
        std::iter::successors(first, |&child| self.next_sibling(child))
    }

    pub fn next_sibling(&self, index: usize) -> Option<usize> {
        Some(self[index].end).filter(|&next| next < self[self[index].parent].end)
    }

    pub fn previous_sibling(&self, index: usize) -> Option<usize> {
        let parent = self[index].parent;
        let above = std::iter::successors(Some(index - 1), |&inner| Some(self[inner].parent));
        above.take_while(|&outer| outer != parent).last()
    }

    fn nest(&mut self) {
        let mut open = vec![ROOT];
        for index in 1..self.blocks.len() {
            let block = &self[index];
            let holds = |outer: usize| match (self[outer].kind, block.kind) {
                (Kind::Heading(outer), Kind::Heading(inner)) => outer < inner,
                (Kind::Heading(_), _) => true,
                (Kind::Item { .. }, _) => !block.is_heading() && self[outer].indent < block.indent,
                (Kind::Table, Kind::Row) => self.gap_after(index - 1) == "\n",
                _ => false,
            };
            let depth = open.iter().take(DEEPEST).rposition(|&outer| holds(outer)).unwrap_or(0);
            open.truncate(depth + 1);
            self.blocks[index].parent = open[depth];
            open.push(index);
        }
    }

    fn hash(&mut self) {
        for index in (0..self.blocks.len()).rev() {
            let key = key(self[index].kind, self.body(index));
            let block = &mut self.blocks[index];
            (block.key, block.tree_key) = (key, mix(block.inner_key, key));
            block.end = block.end.max(index + 1);
            let Block { parent, end, tree_key, .. } = *block;
            if index != ROOT {
                let parent = &mut self.blocks[parent];
                (parent.end, parent.inner_key) = (parent.end.max(end), mix(parent.inner_key, tree_key));
            }
        }
    }
}

pub fn mix(hash: u64, value: u64) -> u64 {
    (hash.rotate_left(23) ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

fn key(kind: Kind, body: &str) -> u64 {
    let form = match kind {
        Kind::Quote => b'>',
        Kind::Table => b'-',
        _ => b' ',
    };
    let number = label_number(kind, body).unwrap_or_default();
    // The bytes that count are gathered without a branch, and then hashed eight at a time.
    let (mut hash, mut kept, mut len) = (u64::MAX, [0; 256], 0u8);
    for chunk in [&body[..number.start], &body[number.end..]].iter().flat_map(|it| it.as_bytes().chunks(240))
    {
        for &byte in chunk {
            kept[usize::from(len)] = byte;
            len += u8::from(byte > b' ' && byte != form);
        }
        let whole = usize::from(len / 8 * 8);
        hash =
            kept[..whole].as_chunks().0.iter().fold(hash, |hash, word| stir(hash, u64::from_le_bytes(*word)));
        kept.copy_within(whole..whole + 8, 0);
        len %= 8;
    }
    stir(hash, kept[..usize::from(len)].iter().fold(0, |word, byte| word << 8 | u64::from(*byte)))
}

/// Unlike [`mix`], it spreads the high bits of a value too.
fn stir(hash: u64, value: u64) -> u64 {
    let product = u128::from(hash ^ value) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}

/// The 2 of `**Step 2:** Run` or `## 2. Design`.
fn label_number(kind: Kind, body: &str) -> Option<Bytes> {
    let start = body.bytes().take(14).position(|byte| byte.is_ascii_digit())?;
    let rest = body[start..].trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let number = start..body.len() - rest.len();
    let label = body[..start].trim_matches(['*', ' ']);
    let labelled = NUMBERED_LABELS.iter().any(|known| known.eq_ignore_ascii_case(label));
    let dotted = body[number.clone()].contains('.');
    let counts = match kind {
        Kind::Heading(_) => labelled || (label.is_empty() && dotted),
        _ => labelled && (dotted || rest.starts_with(':')) && rest.contains(char::is_alphabetic),
    };
    counts.then_some(number)
}

/// Without its line break.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    start: usize,
    end: usize,
    pub indent: usize,
    pub content: &'a str,
}

pub fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    diff::lines(text).scan(0, |next, whole| {
        let start = std::mem::replace(next, *next + whole.len());
        let line = whole.strip_suffix('\n').unwrap_or(whole);
        let content = line.trim_ascii_start();
        Some(Line { start, end: start + line.len(), indent: line.len() - content.len(), content })
    })
}

fn split(text: &str) -> Vec<Block> {
    let mut blocks = vec![Block::default()];
    let mut lines = lines(text).peekable();
    // The kind of the block on the line above.
    let mut above = None;
    while let Some(line) = lines.next() {
        if line.content.is_empty() {
            above = None;
            continue;
        }
        let (kind, marker) = classify(line, above);
        let continues = matches!(
            (above, kind),
            (Some(Kind::Paragraph | Kind::Item { .. } | Kind::Quote), Kind::Paragraph)
                | (Some(Kind::Quote), Kind::Quote)
        );
        let has_delimiter = |next: &Line| line.content.contains('|') && is_delimiter_row(next.content);
        let heads_table =
            matches!(kind, Kind::Row | Kind::Paragraph) && lines.peek().is_some_and(has_delimiter);
        if let Some(last) = blocks.last_mut().filter(|_| continues && !heads_table) {
            last.body.end = line.end;
            continue;
        }
        let rest = &line.content[marker..];
        let marker = line.start..line.end - rest.len();
        let body = marker.end + checkbox_len(kind, rest)..line.end;
        let kind = if heads_table { Kind::Table } else { kind };
        let mut block = Block { kind, indent: line.indent, marker, body, ..Block::default() };
        take_further_lines(text, &mut block, &mut lines);
        above = Some(block.kind);
        blocks.push(block);
    }
    blocks
}

/// `rest` is what follows the block's marker.
pub fn checkbox_len(kind: Kind, rest: &str) -> usize {
    let boxes = ["[ ] ", "[x] ", "[X] ", "[-] ", "[~] ", "[/] ", "[>] ", "[ ]* ", "[x]* ", "[-]* "];
    boxes.into_iter().find(|it| kind.is_item() && rest.starts_with(it)).map_or(0, str::len)
}

/// Whether the first line of this text is blank or starts a block, and so continues no paragraph.
pub fn ends_paragraph(text: &str) -> bool {
    lines(text).next().is_none_or(|line| line.content.is_empty() || classify(line, None).0 != Kind::Paragraph)
}

/// The kind of block that a line would start, and the length of its marker.
pub fn classify(line: Line, above: Option<Kind>) -> (Kind, usize) {
    let bytes = line.content.as_bytes();
    let run = |belongs: fn(&u8) -> bool| bytes.iter().take_while(|byte| belongs(byte)).count();
    let marked = |kind, len: usize| match bytes.get(len) {
        None => (kind, len),
        Some(b' ' | b'\t') => (kind, len + 1),
        Some(_) => (Kind::Paragraph, 0),
    };
    let (signs, digits) = (run(|byte| *byte == b'#'), run(u8::is_ascii_digit));
    match bytes[0] {
        b'#' if signs <= 6 && line.indent < 4 => marked(Kind::Heading(signs), signs),
        sign @ (b'-' | b'*' | b'_') if is_rule(line.content, sign) => (Kind::Rule, 0),
        b'-' | b'*' | b'+' => marked(Kind::Item { numbered: false }, 1),
        b'0'..=b'9' if digits <= 9 && matches!(bytes.get(digits), Some(b'.' | b')')) => {
            marked(Kind::Item { numbered: true }, digits + 1)
        }
        b'>' => (Kind::Quote, 0),
        b'|' => (Kind::Row, 0),
        _ if fence(line.content).is_some() => (Kind::Code, 0),
        _ if matches!(above, Some(Kind::Table | Kind::Row)) && bytes.contains(&b'|') => (Kind::Row, 0),
        _ => (Kind::Paragraph, 0),
    }
}

/// Adds the rest of a fence or of front matter, a table's delimiter row, or a heading's underline.
fn take_further_lines<'a>(
    text: &str,
    block: &mut Block,
    lines: &mut Peekable<impl Iterator<Item = Line<'a>>>,
) {
    let first = &text[block.body.clone()];
    let mut take_until = |closes: &dyn Fn(&str) -> bool| {
        let last = lines.find(|line| closes(line.content.trim_ascii_end()));
        last.map_or(text.trim_ascii_end().len().max(block.body.end), |line| line.end)
    };
    if let Some(opening) = fence(first).filter(|_| !block.is_heading()) {
        block.body.end = take_until(&|line| line.starts_with(opening) && fence(line) == Some(line));
    } else if block.marker.start == 0 && is_front_matter(text) {
        (block.kind, block.body.end) = (Kind::Code, take_until(&|line| line == "---"));
    } else if block.kind == Kind::Table {
        block.body.end = take_until(&|_| true);
    } else if block.kind == Kind::Paragraph
        && let Some(line) = lines.next_if(|line| is_rule(line.content, b'=') || is_rule(line.content, b'-'))
    {
        let level = if line.content.starts_with('=') { 1 } else { 2 };
        (block.kind, block.body.end) = (Kind::Heading(level), line.end);
    }
}

fn is_front_matter(text: &str) -> bool {
    text.strip_prefix("---\n").is_some_and(|rest| !rest.starts_with('\n') && rest.contains("\n---"))
}

fn fence(line: &str) -> Option<&str> {
    let sign = line.chars().next().filter(|sign| matches!(sign, '`' | '~'))?;
    let info = line.trim_start_matches(sign);
    Some(&line[..line.len() - info.len()]).filter(|signs| signs.len() >= 3 && !info.contains('`'))
}

fn is_rule(line: &str, sign: u8) -> bool {
    line.bytes().all(|byte| byte == sign || byte == b' ')
        && line.bytes().filter(|&byte| byte == sign).count() >= 3
}

fn is_delimiter_row(line: &str) -> bool {
    line.bytes().all(|byte| b"|-: ".contains(&byte)) && line.contains('|') && line.contains('-')
}
