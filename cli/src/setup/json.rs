//! Edits JSON settings in place, so that their order, layout and comments stay.

use jsonc_parser::{
    ParseOptions,
    cst::{CstArray, CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode},
    json,
};

use super::{
    change::EditError,
    names::{HOOK, NAME, SERVE},
};

const SERVERS: &str = "mcpServers";
const HOOKS: &str = "hooks";
const EVENT: &str = "PermissionRequest";
/// A hook that times out decides nothing, and a person may leave a plan over a long weekend.
const HOOK_SECONDS: u32 = 4 * 24 * 60 * 60;

/// What an editor's settings file may hold beyond JSON.
const DIALECT: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// An entry that is there keeps whatever the user added to it, such as `env` or more arguments.
pub fn edit_server(text: &str, program: Option<&str>) -> Result<String, EditError> {
    edit(text, program.is_none(), |top| {
        let Some(program) = program else {
            if let Some(servers) = top.object_value(SERVERS)
                && let Some(entry) = field(&servers, NAME)?
            {
                entry.remove();
                drop_if_empty(top, SERVERS);
            }
            return Ok(());
        };
        let entry = object(&object(top, SERVERS)?, NAME)?;
        set_string(&entry, "command", program)?;
        let first = entry.array_value("args").and_then(|args| string(args.elements().first()?));
        if first.as_deref() != Some(SERVE) {
            set(&entry, "args", json!([SERVE]))?;
        }
        Ok(())
    })
}

/// The settings with the plan hook running `command`, or for None without that hook.
pub fn edit_hook(text: &str, command: Option<&str>) -> Result<String, EditError> {
    edit(text, command.is_none(), |top| {
        let groups = top.object_value(HOOKS).and_then(|events| events.array_value(EVENT));
        let installed: Vec<(CstObject, CstObject)> = (objects(groups).into_iter())
            .flat_map(|group| {
                objects(group.array_value(HOOKS)).into_iter().map(move |hook| (group.clone(), hook))
            })
            .filter(|(_, hook)| string_at(hook, "command").is_some_and(|command| is_plan_hook(&command)))
            .collect();
        match command {
            Some(command) if installed.is_empty() => {
                let groups = object(top, HOOKS)?.array_value_or_create(EVENT);
                groups.ok_or_else(|| EditError::Shape(format!("`{EVENT}`"), "an array"))?.append(json!({
                    "matcher": "ExitPlanMode",
                    "hooks": [{ "type": "command", "command": command, "timeout": HOOK_SECONDS }]
                }));
            }
            Some(command) => installed.iter().try_for_each(|(_, hook)| repoint(hook, command))?,
            None => installed.into_iter().for_each(|(group, hook)| remove_hook(top, group, hook)),
        }
        Ok(())
    })
}

/// Under any path, and whatever the user put before or after it.
fn is_plan_hook(command: &str) -> bool {
    let words = shlex::split(command).unwrap_or_default();
    words.windows(3).any(|run| run[0].trim_end_matches(".exe").ends_with(NAME) && run[1..] == HOOK)
}

/// Follows the program to a new path, unless the user has made the command their own.
fn repoint(hook: &CstObject, command: &str) -> Result<(), EditError> {
    let words = string_at(hook, "command").and_then(|command| shlex::split(&command)).unwrap_or_default();
    if words.len() == 1 + HOOK.len() { set_string(hook, "command", command) } else { Ok(()) }
}

fn remove_hook(top: &CstObject, group: CstObject, hook: CstObject) {
    hook.remove();
    if group.array_value(HOOKS).is_some_and(|hooks| hooks.elements().is_empty()) {
        group.remove();
    }
    top.object_value(HOOKS).inspect(|events| drop_if_empty(events, EVENT));
    drop_if_empty(top, HOOKS);
}

/// Gives an empty text if a removal leaves nothing of the user's.
fn edit(
    text: &str,
    removing: bool,
    change: impl FnOnce(&CstObject) -> Result<(), EditError>,
) -> Result<String, EditError> {
    let root = CstRootNode::parse(text, &DIALECT)?;
    if removing && root.value().is_none() {
        return Ok(text.into());
    }
    change(
        &root.object_value_or_create().ok_or_else(|| EditError::Shape("its content".into(), "an object"))?,
    )?;
    let edited = root.to_string();
    Ok(if edited != text && is_hollow(&edited) { String::new() } else { edited })
}

/// Whether it is brackets with nothing between them, not even a comment.
fn is_hollow(json: &str) -> bool {
    matches!(json.split_whitespace().collect::<String>().as_str(), "{}" | "[]")
}

fn drop_if_empty(parent: &CstObject, name: &str) {
    let empty = |field: &CstObjectProp| field.value().is_some_and(|value| is_hollow(&value.to_string()));
    parent.get(name).filter(empty).into_iter().for_each(CstObjectProp::remove);
}

/// Readers differ on which of two equal keys counts, so that is refused.
fn field(parent: &CstObject, name: &str) -> Result<Option<CstObjectProp>, EditError> {
    let mut named =
        parent.properties().into_iter().filter(|field| field.decoded_name().as_deref() == Some(name));
    match (named.next(), named.next()) {
        (found, None) => Ok(found),
        _ => Err(EditError::Twice(name.into())),
    }
}

/// Made if it is missing.
fn object(parent: &CstObject, name: &str) -> Result<CstObject, EditError> {
    field(parent, name)?;
    parent.object_value_or_create(name).ok_or_else(|| EditError::Shape(format!("`{name}`"), "an object"))
}

fn objects(array: Option<CstArray>) -> Vec<CstObject> {
    array.iter().flat_map(CstArray::elements).filter_map(|element| element.as_object()).collect()
}

fn string(node: &CstNode) -> Option<String> {
    node.as_string_lit()?.decoded_value().ok()
}

fn string_at(parent: &CstObject, name: &str) -> Option<String> {
    string(&parent.get(name)?.value()?)
}

/// Leaves an equal string spelled as it is.
fn set_string(parent: &CstObject, name: &str, value: &str) -> Result<(), EditError> {
    if string_at(parent, name).as_deref() == Some(value) { Ok(()) } else { set(parent, name, value.into()) }
}

fn set(parent: &CstObject, name: &str, value: CstInputValue) -> Result<(), EditError> {
    match field(parent, name)? {
        Some(field) => field.set_value(value),
        None => drop(parent.append(name, value)),
    }
    Ok(())
}
