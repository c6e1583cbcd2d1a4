//! Recognising a path, its lines, or a name by how it is spelled.

use std::{collections::HashMap, sync::LazyLock};

use planseat_text::Bytes;

use super::mention::{Claim, Form, Lines, Mention, Target};

const LONGEST: usize = 300;
const DEEPEST: usize = 24;

/// Kinds of file that people write by hand.
const SOURCE: &str = "astro bash c cc cjs clj cpp cs cshtml csproj css cts cxx dart erb erl ex exs fs gd go gradle graphql h \
    heex hpp hs java jl js jsx kt kts less lua m md mdx mjs ml mm mts nix php pl prisma proto ps1 py pyi r rb razor rs rst sass \
    scala scss sh sol sql svelte swift tf ts tsx vue xaml zig zsh";
/// Kinds that programs also make as they run.
const DATA: &str = "bat cfg conf csv db env gif htm html ico ini ipynb jpeg jpg json jsonc jsonl lock log mod pdf plist png \
    properties snap sqlite svg tmpl toml tsv txt wasm webp xml yaml yml";

/// With whether it is source.
static EXTENSIONS: LazyLock<HashMap<&str, bool>> = LazyLock::new(|| {
    SOURCE.split(' ').map(|it| (it, true)).chain(DATA.split(' ').map(|it| (it, false))).collect()
});

fn extension(path: &str) -> &str {
    path.rsplit_once('.').map_or("", |(_, extension)| extension)
}

pub fn is_source(path: &str) -> bool {
    EXTENSIONS.get(extension(path)) == Some(&true)
}

pub fn has_known_extension(path: &str) -> bool {
    EXTENSIONS.contains_key(extension(path))
}

pub fn is_document(path: &str) -> bool {
    matches!(extension(path), "md" | "mdx" | "markdown" | "rst" | "txt" | "adoc")
}

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

fn is_word(text: &str) -> bool {
    text.bytes().all(is_word_byte) && text.starts_with(|first: char| !first.is_ascii_digit())
}

/// The mention in a code span, a word of prose or a link. `file.rs::name` is two.
pub fn mentions(text: &str, bytes: Bytes, form: Form) -> Option<(Mention, Option<Mention>)> {
    let written = text.get(bytes.clone()).filter(|it| (2..=LONGEST).contains(&it.len()))?;
    let start = bytes.start;
    let new = |target, core: Bytes, bytes| Mention {
        bytes,
        core,
        target,
        form,
        lines: None,
        claim: Claim::Silent,
        file: None,
    };
    let name_in = |bytes: Bytes| {
        let (target, core) = name(&text[bytes.clone()])?;
        Some(new(target, bytes.start + core.start..bytes.start + core.end, bytes))
    };
    let drive = if written.get(1..3).is_some_and(|it| it == ":\\" || it == ":/") { 2 } else { 0 };
    let scheme = if written.starts_with("file:///") { "file://".len() } else { 0 };
    let end = written[drive + scheme..].find([':', '#']).map_or(written.len(), |at| at + drive + scheme);
    let (path, rest) = (&written[scheme..end], &written[end..]);
    let after = rest.trim_start_matches([':', '#']);
    let lines = numbers(text, bytes.end - after.len()..bytes.end);
    let is_file = has_known_extension(path);
    if !is_file && !path.contains('/') && lines.is_none() && form != Form::Link {
        match name_in(bytes.clone()) {
            Some(name) if form == Form::Code || written.ends_with("()") => return Some((name, None)),
            _ => {}
        }
    }
    let has_shape = path.contains(['/', '.', '\\']) || lines.is_some() || form == Form::Link;
    if !has_shape || !is_path(&path[drive.min(path.len())..], form) || rest.starts_with("://") {
        return None;
    }
    let mut file = new(Target::Path, start + scheme..start + end, bytes.clone());
    if rest.is_empty()
        || lines.is_some()
        || (rest.starts_with('#') && (is_document(path) || form == Form::Link))
    {
        file.lines = lines;
        return Some((file, None));
    }
    is_file.then_some(())?;
    let name = name_in(bytes.end - after.len()..bytes.end);
    if name.is_some() {
        file.bytes.end = file.core.end;
    }
    Some((file, name))
}

fn is_path(path: &str, form: Form) -> bool {
    let is_allowed =
        |it: char| it.is_alphanumeric() || "_-./\\@+~$[]()*?{},<>%…".contains(it) || !it.is_ascii();
    let has_spaces = form != Form::Prose && has_known_extension(path);
    path.chars().all(|it| is_allowed(it) || (it == ' ' && has_spaces))
        && path.chars().any(char::is_alphabetic)
        && path.matches(['/', '\\']).count() <= DEEPEST
        && !path.starts_with("//")
        && !path.starts_with('-')
}

/// `name`, `struct Name`, `name(arguments)`, `Type::name` or `value.name()`, and where its last word is.
fn name(written: &str) -> Option<(Target, Bytes)> {
    if let Some(("class" | "enum" | "interface" | "struct" | "trait" | "type", name)) =
        written.split_once(' ')
    {
        return is_word(name).then(|| (Target::Word, written.len() - name.len()..written.len()));
    }
    let (head, is_call) = match written.split_once('(') {
        Some((head, arguments)) => (head.trim_end_matches('!'), arguments.ends_with(')').then_some(true)?),
        None => (written, false),
    };
    let is_member = head.contains("::");
    let mut parts = head.split("::").flat_map(|part| part.split(['.', '#']));
    let last = parts.clone().last()?;
    (parts.all(is_word) && (is_call || is_member || last == head)).then_some(())?;
    Some((
        if is_call || is_member { Target::Name } else { Target::Word },
        head.len() - last.len()..head.len(),
    ))
}

/// `88`, `88-95` or `L88-L95` at the start of a stretch. A column or further lines may follow.
pub fn numbers(text: &str, bytes: Bytes) -> Option<Lines> {
    let number = |from: usize| {
        let rest = &text[from..bytes.end];
        let digits = rest.trim_start_matches(['L', '~']);
        let count = digits.bytes().take(9).take_while(u8::is_ascii_digit).count();
        let at = bytes.end - digits.len();
        Some((digits[..count].parse::<usize>().ok()?, at..at + count))
    };
    let (first, mut place) = number(bytes.start).filter(|(first, _)| *first > 0)?;
    let rest = &text[place.end..bytes.end];
    let dash = ["-", "–", "..", " - ", " – ", " to "].iter().find(|dash| rest.starts_with(**dash));
    let second = dash.and_then(|dash| number(place.end + dash.len())).filter(|(last, _)| *last >= first);
    let last = second.map_or(first, |(last, second)| {
        place.end = second.end;
        last
    });
    let next = text[place.end..bytes.end].chars().next();
    let is_rough = text[bytes.clone()].starts_with('~') || next == Some('+');
    next.is_none_or(|it| !it.is_ascii_alphabetic() || it == 'C').then_some(Lines {
        first,
        last,
        bytes: place,
        is_rough,
    })
}
