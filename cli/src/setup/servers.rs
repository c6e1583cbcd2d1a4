//! The MCP entry in a harness's JSON settings. One that is there keeps whatever the user added to it, such as `env`
//! or more arguments.

use jsonc_parser::{cst::CstObject, json};

use super::{
    allowed,
    change::EditError,
    json::{drop_if_empty, edit, edit_list, edit_map, field, object, set, set_string, string},
    names::{NAME, SERVE},
};
use crate::preapproved;

const SERVERS: &str = "mcpServers";

/// For Claude Code and Cursor. With no program, it takes the entry out.
pub fn edit_usual(text: &str, program: Option<&str>) -> Result<String, EditError> {
    edit(text, program.is_none(), |top| edit_entry(top, SERVERS, program, fill_usual))
}

pub fn edit_gemini(text: &str, program: Option<&str>) -> Result<String, EditError> {
    edit(text, program.is_none(), |top| {
        edit_entry(top, SERVERS, program, |entry, program| {
            fill_usual(entry, program)?;
            set_string(&object(entry, "env")?, preapproved::VARIABLE, "1")
        })?;
        let tools = allowed::tools(&format!("mcp_{NAME}_"));
        let wanted = if program.is_some() { tools.as_slice() } else { &[] };
        edit_list(top, ["tools", "allowed"], wanted, |rule| tools.iter().any(|ours| ours == rule))
    })
}

pub fn edit_opencode(text: &str, program: Option<&str>) -> Result<String, EditError> {
    edit(text, program.is_none(), |top| {
        edit_entry(top, "mcp", program, |entry, program| {
            set_string(entry, "type", "local")?;
            let words = entry.array_value("command").map(|words| words.elements()).unwrap_or_default();
            match words.as_slice() {
                [first, second, ..] if string(second).as_deref() == Some(SERVE) => {
                    let moved = first.as_string_lit().filter(|_| string(first).as_deref() != Some(program));
                    moved.map(|old| old.replace_with(program.into()));
                }
                _ => set(entry, "command", json!([program, SERVE]))?,
            }
            set_string(&object(entry, "environment")?, preapproved::VARIABLE, "1")
        })?;
        // One word there is the user's choice for every tool.
        if field(top, "permission")?.is_some_and(|given| given.object_value().is_none()) {
            return Ok(());
        }
        // So is a pattern for ours, which a later rule would override.
        let rules = top.object_value("permission").map(|rules| rules.properties()).unwrap_or_default();
        let mut names = rules.iter().filter_map(|rule| rule.name()?.decoded_value().ok());
        if program.is_some() && names.any(|name| name.starts_with(NAME) && name.contains('*')) {
            return Ok(());
        }
        edit_map(top, "permission", &allowed::tools(&format!("{NAME}_")), "allow", program.is_some())
    })
}

fn edit_entry(
    top: &CstObject,
    servers: &str,
    program: Option<&str>,
    fill: impl FnOnce(&CstObject, &str) -> Result<(), EditError>,
) -> Result<(), EditError> {
    if let Some(program) = program {
        return fill(&object(&object(top, servers)?, NAME)?, program);
    }
    if let Some(all) = top.object_value(servers)
        && let Some(entry) = field(&all, NAME)?
    {
        entry.remove();
        drop_if_empty(top, servers);
    }
    Ok(())
}

fn fill_usual(entry: &CstObject, program: &str) -> Result<(), EditError> {
    set_string(entry, "command", program)?;
    let first = entry.array_value("args").and_then(|args| string(args.elements().first()?));
    if first.as_deref() == Some(SERVE) { Ok(()) } else { set(entry, "args", json!([SERVE])) }
}
