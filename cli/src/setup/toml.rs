//! Edits Codex's `config.toml` in place, so that its order and comments stay.

use std::ops::Range;

use toml_edit::{Array, Document, DocumentMut, InlineTable, Item, Table, TableLike, Value, value};

use super::{
    change::EditError,
    names::{NAME, SERVE},
};

const SERVERS: &str = "mcp_servers";
/// Codex's own default varies between versions. A wait takes up to 50 s.
const TOOL_SECONDS: i64 = 120;
/// Codex hides most variables from a server. These find the user's plans, their screen, and Codex's queue.
const PASSED_ON: [&str; 12] = [
    "PLANSEAT_HOME",
    "PLANSEAT_SERVER",
    "PLANSEAT_PORT",
    "PLANSEAT_NO_OPEN",
    "XDG_DATA_HOME",
    "XDG_CONFIG_HOME",
    "BROWSER",
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "XDG_RUNTIME_DIR",
    "SSH_CONNECTION",
    "CODEX_HOME",
];

/// An entry that is there keeps whatever the user added to it or chose.
pub fn edit_server(text: &str, program: Option<&str>) -> Result<String, EditError> {
    program.map_or_else(|| remove(text), |program| install(text, program))
}

fn install(text: &str, program: &str) -> Result<String, EditError> {
    let mut config: DocumentMut = text.parse()?;
    let not_table = |name: &str| EditError::Shape(format!("`{name}`"), "a table");
    match config.get(SERVERS) {
        Some(servers) if !servers.is_table_like() => return Err(not_table(SERVERS)),
        Some(servers) if servers.is_inline_table() || servers.get(NAME).is_some() => {}
        // Appended as text, since the library would put it above the comments that end the file.
        _ => {
            let mut entry = Table::new();
            fill(&mut entry, program);
            let gap = if text.is_empty() {
                ""
            } else if text.ends_with('\n') {
                "\n"
            } else {
                "\n\n"
            };
            return Ok(format!("{text}{gap}[{SERVERS}.{NAME}]\n{entry}"));
        }
    }
    let unedited = config.to_string();
    let entry = config[SERVERS][NAME].or_insert(value(InlineTable::new()));
    fill(entry.as_table_like_mut().ok_or_else(|| not_table(&format!("{SERVERS}.{NAME}")))?, program);
    Ok(Some(config.to_string()).filter(|edited| *edited != unedited).unwrap_or_else(|| text.into()))
}

fn fill(entry: &mut dyn TableLike, program: &str) {
    if entry.get("command").and_then(Item::as_str) != Some(program) {
        set(entry, "command", program.into());
    }
    if entry.get("args").and_then(|args| args.get(0)?.as_str()) != Some(SERVE) {
        set(entry, "args", Array::from_iter([SERVE]).into());
    }
    entry.entry("tool_timeout_sec").or_insert(value(TOOL_SECONDS));
    entry.entry("env_vars").or_insert(value(Array::from_iter(PASSED_ON)));
}

/// Keeps the comments around an older value.
fn set(entry: &mut dyn TableLike, name: &str, mut new: Value) {
    let old = entry.entry(name).or_insert(Item::None);
    old.as_value().inspect(|old| *new.decor_mut() = old.decor().clone());
    *old = Item::Value(new);
}

fn remove(text: &str) -> Result<String, EditError> {
    // Cut as text, since the library would take the comments above a header along with it.
    let mut sections = Vec::new();
    if let Some(entry) = Document::parse(text)?.get(SERVERS).and_then(|servers| servers.get(NAME)?.as_table())
    {
        find_sections(entry, &mut sections);
    }
    sections.sort_by_key(|section| std::cmp::Reverse(section.start));
    let mut rest = text.to_owned();
    for Range { start, end } in sections {
        let start = rest[..start].trim_end_matches([' ', '\t']).len();
        let gap = usize::from(rest[..start].ends_with("\n\n"));
        let end = rest[end..].find('\n').map_or(rest.len(), |line_end| end + line_end + 1);
        rest.replace_range(start - gap..end, "");
    }

    // What is left of the entry is written inline or with dotted keys.
    let mut config: DocumentMut = rest.parse()?;
    let servers = config.as_table_mut().get_mut(SERVERS).and_then(Item::as_table_like_mut);
    Ok(if servers.and_then(|servers| servers.remove(NAME)).is_some() { config.to_string() } else { rest })
}

/// From each `[header]` in and under `table` to the end of its last value.
fn find_sections(table: &Table, sections: &mut Vec<Range<usize>>) {
    if let Some(header) = table.span().filter(|_| !table.is_implicit() && !table.is_dotted()) {
        let ends = table.get_values().into_iter().filter_map(|(_, value)| Some(value.span()?.end));
        sections.push(header.start..ends.fold(header.end, usize::max));
    }
    table.iter().filter_map(|(_, item)| item.as_table()).for_each(|inner| find_sections(inner, sections));
}
