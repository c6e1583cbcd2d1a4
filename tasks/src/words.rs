//! The words of an item's line: its label, `^key`, `@people`, `#tags` and `name:value` fields.

use std::borrow::Cow;

use planseat_text::Bytes;

/// These count anywhere on a line. Other names count only at its end, since prose has colons too.
const KNOWN_FIELDS: [&str; 6] = ["after", "due", "est", "risk", "area", "section"];
/// A backslash makes one of these plain text, as it does in markdown.
const ESCAPABLE: [char; 7] = ['@', '#', '^', ':', '`', '<', '\\'];
const CLOSING_PUNCTUATION: [char; 12] = ['.', ',', ';', ':', '!', '?', ')', '，', '。', '？', '！', '、'];
const COMMENT: (&str, &str) = ("<!--", "-->");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Key,
    /// Such as `^5` or `^1.2`, which is a range of versions unless the list uses it as a key.
    Version,
    Person,
    Tag,
    Field,
    Comment,
}

/// A word that is more than prose.
#[derive(Clone, Debug)]
pub struct Token {
    pub role: Role,
    pub span: Bytes,
    /// Without the sign, or the field's name and colon.
    pub value: Bytes,
    /// It is also part of the sentence, as in "ask @ada first".
    in_label: bool,
}

impl Token {
    /// A key that is not written on its item's line.
    pub fn key_at(value: Bytes) -> Self {
        Self { role: Role::Key, span: value.clone(), value, in_label: true }
    }

    pub fn name<'a>(&self, text: &'a str) -> &'a str {
        &text[self.span.start..self.value.start - 1]
    }

    pub fn is_field(&self, text: &str, name: &str) -> bool {
        self.role == Role::Field && self.name(text) == name
    }

    pub fn value<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let written = &text[self.value.clone()];
        match written.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            Some(quoted) => serde_json::from_str::<String>(written).map_or(quoted.into(), Cow::Owned),
            None => written.into(),
        }
    }

    fn is_custom(&self, text: &str) -> bool {
        self.role == Role::Field && !KNOWN_FIELDS.contains(&self.name(text))
    }
}

/// Appends the tokens of `text[line]`.
pub fn scan(text: &str, line: Bytes, tokens: &mut Vec<Token>) {
    // Where the run of tokens that ends the line begins.
    let mut tail = tokens.len();
    let mut at = line.start;
    loop {
        let rest = text[at..line.end].trim_start();
        if rest.is_empty() {
            break;
        }
        let start = line.end - rest.len();
        let (len, meaning) = word(rest);
        at = start + len;
        let whole = meaning.as_ref().is_some_and(|(_, value)| value.end == len);
        if let Some((role, value)) = meaning {
            let value = start + value.start..start + value.end;
            tokens.push(Token { role, span: start..value.end, value, in_label: false });
        }
        if !whole {
            let mut inside = tokens.split_off(tail);
            inside.retain(|token| !token.is_custom(text));
            for token in &mut inside {
                token.in_label = matches!(token.role, Role::Person | Role::Tag);
            }
            tokens.append(&mut inside);
            tail = tokens.len();
        }
    }
    // "Run test:unit" may be a field or a sentence, so it serves as both.
    tokens[tail..]
        .iter_mut()
        .take_while(|token| token.is_custom(text))
        .for_each(|token| token.in_label = true);
}

/// The length of the first word, and its role and value if it has them.
fn word(rest: &str) -> (usize, Option<(Role, Bytes)>) {
    if let Some(close) = rest.strip_prefix(COMMENT.0).and_then(|inside| inside.find(COMMENT.1)) {
        let len = COMMENT.0.len() + close + COMMENT.1.len();
        return (len, Some((Role::Comment, 1..len)));
    }
    let value = field_value_start(rest);
    if let Some((start, len)) = value.and_then(|start| Some((start, start + quoted_len(&rest[start..])?))) {
        return (len, Some((Role::Field, start..len)));
    }
    let len = prose_len(rest);
    let role = match rest.as_bytes()[0] {
        b'^' => Role::Key,
        b'@' => Role::Person,
        b'#' => Role::Tag,
        _ => return (len, value.map(|start| (Role::Field, start..len))),
    };
    let name = rest[1..len].trim_end_matches(CLOSING_PUNCTUATION);
    // "#12" is an issue, and "@types/node" a package.
    let valid = match role {
        Role::Tag => name.split('/').all(is_name) && !name.bytes().all(|byte| byte.is_ascii_digit()),
        _ => is_name(name),
    };
    let is_version = role == Role::Key && name.split('.').next().is_some_and(|it| it.parse::<u32>().is_ok());
    let role = if is_version { Role::Version } else { role };
    (len, valid.then_some((role, 1..1 + name.len())))
}

pub fn is_name(name: &str) -> bool {
    let allowed = |c: char| match c.is_ascii() {
        true => c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.'),
        false => !c.is_whitespace() && !CLOSING_PUNCTUATION.contains(&c),
    };
    !name.is_empty() && name.chars().all(allowed)
}

fn field_name_len(rest: &str) -> usize {
    let allowed =
        |byte: &u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || matches!(byte, b'_' | b'-');
    if rest.starts_with(|c: char| c.is_ascii_lowercase()) {
        rest.bytes().take_while(allowed).count()
    } else {
        0
    }
}

pub fn is_field_name(name: &str) -> bool {
    !name.is_empty() && field_name_len(name) == name.len()
}

/// Neither `https://host` nor `std::fs` is a field.
fn field_value_start(rest: &str) -> Option<usize> {
    let name = Some(field_name_len(rest)).filter(|len| *len > 0)?;
    let first = rest[name..].strip_prefix(':')?.chars().next()?;
    (!first.is_whitespace() && !matches!(first, '/' | ':')).then_some(name + 1)
}

fn quoted_len(rest: &str) -> Option<usize> {
    let mut bytes = rest.strip_prefix('"')?.bytes().enumerate();
    loop {
        match bytes.next()? {
            (at, b'"') => return Some(at + 2),
            (_, b'\\') => drop(bytes.next()),
            _ => {}
        }
    }
}

/// A code span belongs to its word, spaces and all.
fn prose_len(rest: &str) -> usize {
    let mut at = 0;
    while let Some(character) = rest[at..].chars().next().filter(|c| !c.is_whitespace()) {
        at += match character {
            '\\' if rest[at + 1..].starts_with(ESCAPABLE) => 2,
            '`' => code_len(&rest[at..]).unwrap_or_else(|| backticks(&rest[at..])),
            _ => character.len_utf8(),
        };
    }
    at
}

fn backticks(rest: &str) -> usize {
    rest.bytes().take_while(|byte| *byte == b'`').count()
}

/// The length of the code span that starts here, if one does.
fn code_len(rest: &str) -> Option<usize> {
    let width = Some(backticks(rest)).filter(|width| *width > 0)?;
    let mut at = width;
    loop {
        at += rest[at..].find('`')?;
        let run = backticks(&rest[at..]);
        at += run;
        if run == width {
            return Some(at);
        }
    }
}

/// What the line says, without its key and fields.
pub fn label(text: &str, line: Bytes, tokens: &[Token]) -> String {
    let mut label = String::with_capacity(line.len());
    let mut from = line.start;
    let gaps = tokens.iter().filter(|token| !token.in_label && token.role != Role::Version);
    let gaps = gaps.map(|token| token.span.clone());
    for gap in gaps.chain(std::iter::once(line.end..line.end)) {
        unescape(text[from..gap.start].trim_end(), &mut label);
        from = gap.end;
    }
    if label.starts_with(char::is_whitespace) { label.trim_start().into() } else { label }
}

fn unescape(mut rest: &str, plain: &mut String) {
    while let Some(special) = rest.find(['\\', '`']) {
        plain.push_str(&rest[..special]);
        rest = &rest[special..];
        let kept = match rest.strip_prefix('\\') {
            Some(escaped) if escaped.starts_with(ESCAPABLE) => 1..2,
            Some(_) => 0..1,
            None => 0..code_len(rest).unwrap_or_else(|| backticks(rest)),
        };
        plain.push_str(&rest[kept.clone()]);
        rest = &rest[kept.end..];
    }
    plain.push_str(rest);
}

/// Any text as one line, with single spaces.
pub fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

/// Writes any text so that it reads back as a label and nothing more.
pub fn escape(text: &str) -> String {
    let text = one_line(text);
    let mut written = String::with_capacity(text.len());
    let (mut at, mut word_start) = (0, 0);
    while let Some(character) = text[at..].chars().next() {
        let rest = &text[at..];
        if character == '`' {
            let (code, run) = (code_len(rest), backticks(rest));
            written.push_str(&code.map_or_else(|| "\\`".repeat(run), |len| rest[..len].into()));
            at += code.unwrap_or(run);
            continue;
        }
        let special = match character {
            '@' | '#' | '^' => at == word_start && word(rest).1.is_some(),
            ':' => field_value_start(&text[word_start..]) == Some(at + 1 - word_start),
            '<' => rest.starts_with(COMMENT.0),
            '\\' => rest[1..].starts_with(ESCAPABLE),
            _ => false,
        };
        written.extend(special.then_some('\\').into_iter().chain([character]));
        at += character.len_utf8();
        if character == ' ' {
            word_start = at;
        }
    }
    written
}

/// A field's value as it is written: in quotes, unless it is one plain word.
pub fn quote(value: &str) -> String {
    let value = one_line(value);
    if value.starts_with(['/', ':']) || value.contains([' ', '"', '`', '\\']) {
        serde_json::Value::String(value).to_string()
    } else {
        value
    }
}
