//! Edits JSON settings in place, so that their order, layout and comments stay.

use jsonc_parser::{
    ParseOptions,
    cst::{CstArray, CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode},
};

use super::change::EditError;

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

pub fn parse(text: &str) -> Result<CstRootNode, EditError> {
    Ok(CstRootNode::parse(text, &DIALECT)?)
}

/// Afterwards the list holds what is wanted, all that is the user's, and nothing else of ours.
pub fn edit_list(
    top: &CstObject,
    [section, name]: [&str; 2],
    wanted: &[String],
    is_ours: impl Fn(&str) -> bool,
) -> Result<(), EditError> {
    let elements = || top.object_value(section)?.array_value(name).map(|list| list.elements());
    for item in wanted {
        if !elements().iter().flatten().any(|element| string(element).as_ref() == Some(item)) {
            let list = array(&object(top, section)?, name)?;
            if list.elements().is_empty() {
                list.ensure_multiline();
            }
            list.append(item.as_str().into());
        }
    }
    let is_left_over =
        |it: &CstNode| string(it).is_some_and(|item| is_ours(&item) && !wanted.contains(&item));
    for element in elements().into_iter().flatten().filter(is_left_over) {
        element.remove();
        top.object_value(section).inspect(|section| drop_if_empty(section, name));
        drop_if_empty(top, section);
    }
    Ok(())
}

/// Adds these keys with this value, or takes them out. A key with another value is the user's, and stays.
pub fn edit_map(
    top: &CstObject,
    name: &str,
    keys: &[String],
    value: &str,
    is_wanted: bool,
) -> Result<(), EditError> {
    for key in keys {
        let map = top.object_value(name);
        let is_ours = map.as_ref().and_then(|map| string_at(map, key)).as_deref() == Some(value);
        match map.and_then(|map| map.get(key)) {
            None if is_wanted => set(&object(top, name)?, key, value.into())?,
            Some(ours) if is_ours && !is_wanted => {
                ours.remove();
                drop_if_empty(top, name);
            }
            _ => {}
        }
    }
    Ok(())
}

/// Gives an empty text if a removal leaves nothing of the user's.
pub fn edit(
    text: &str,
    removing: bool,
    change: impl FnOnce(&CstObject) -> Result<(), EditError>,
) -> Result<String, EditError> {
    let root = parse(text)?;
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

pub fn drop_if_empty(parent: &CstObject, name: &str) {
    let empty = |field: &CstObjectProp| field.value().is_some_and(|value| is_hollow(&value.to_string()));
    parent.get(name).filter(empty).into_iter().for_each(CstObjectProp::remove);
}

/// Readers differ on which of two equal keys counts, so that is refused.
pub fn field(parent: &CstObject, name: &str) -> Result<Option<CstObjectProp>, EditError> {
    let mut named =
        parent.properties().into_iter().filter(|field| field.decoded_name().as_deref() == Some(name));
    match (named.next(), named.next()) {
        (found, None) => Ok(found),
        _ => Err(EditError::Twice(name.into())),
    }
}

/// Made if it is missing.
pub fn object(parent: &CstObject, name: &str) -> Result<CstObject, EditError> {
    field(parent, name)?;
    parent.object_value_or_create(name).ok_or_else(|| EditError::Shape(format!("`{name}`"), "an object"))
}

/// Made if it is missing.
pub fn array(parent: &CstObject, name: &str) -> Result<CstArray, EditError> {
    field(parent, name)?;
    parent.array_value_or_create(name).ok_or_else(|| EditError::Shape(format!("`{name}`"), "an array"))
}

pub fn objects(array: Option<CstArray>) -> Vec<CstObject> {
    array.iter().flat_map(CstArray::elements).filter_map(|element| element.as_object()).collect()
}

pub fn string(node: &CstNode) -> Option<String> {
    node.as_string_lit()?.decoded_value().ok()
}

pub fn string_at(parent: &CstObject, name: &str) -> Option<String> {
    string(&parent.get(name)?.value()?)
}

/// Leaves an equal string spelled as it is.
pub fn set_string(parent: &CstObject, name: &str, value: &str) -> Result<(), EditError> {
    if string_at(parent, name).as_deref() == Some(value) { Ok(()) } else { set(parent, name, value.into()) }
}

pub fn set(parent: &CstObject, name: &str, value: CstInputValue) -> Result<(), EditError> {
    match field(parent, name)? {
        Some(field) => field.set_value(value),
        None => drop(parent.append(name, value)),
    }
    Ok(())
}
