//! The stated limits. Past one, the answer is `TOO_LARGE`.

use serde::Serialize;

use crate::refusal::{Code, Refusal};

pub const PLAN_BYTES: usize = 10 << 20;
pub const MESSAGE_BYTES: usize = 64 << 10;
pub const OPEN_REQUESTS: usize = 1_000;
/// How much of a selection is kept to show what was asked about.
pub const QUOTE_CHARS: usize = 4_000;
/// An agent is told of so many amendments at once. It reads the plan for the rest.
pub const TOLD_AMENDMENTS: usize = 30;
pub const NAME_CHARS: usize = 80;
/// A title further down than this is not looked for.
pub const TITLE_WITHIN_CHARS: usize = 4_000;
pub const TITLE_CHARS: usize = 200;
/// Items in one list of edits, steps, choices or tasks.
pub const LIST_ITEMS: usize = 1_000;
/// A file, an input or a frame: room for the largest plan in UTF-16, or escaped in JSON.
pub const TRANSPORT_BYTES: usize = 64 << 20;
/// Parsed, a small value takes up to a hundred times its bytes.
pub const JSON_VALUES: usize = 500_000;
/// Half of what the parser allows, so that what is stored around a message can still be read back.
pub const JSON_DEPTH: usize = 64;

/// Call before parsing JSON from outside. Whether it is well formed is left to the parser.
pub fn check_json(mut json: &[u8]) -> Result<(), Refusal> {
    let (mut values, mut depth) = (0, 0usize);
    while let [byte, rest @ ..] = json {
        json = rest;
        match byte {
            b'"' => json = after_string(json),
            b'[' | b'{' => (values, depth) = (values + 1, depth + 1),
            b']' | b'}' => depth = depth.saturating_sub(1),
            b',' => values += 1,
            _ => {}
        }
        if values > JSON_VALUES || depth > JSON_DEPTH {
            let limits = format!("{JSON_VALUES} values, nested {JSON_DEPTH} deep");
            return Err(Code::TooLarge.because(format!("the JSON is past its limit of {limits}")));
        }
    }
    Ok(())
}

fn after_string(mut json: &[u8]) -> &[u8] {
    while let Some(at) = memchr::memchr2(b'"', b'\\', json) {
        if json[at] == b'"' {
            return &json[at + 1..];
        }
        json = json.get(at + 2..).unwrap_or_default();
    }
    &[]
}

pub fn too_large_to_send() -> Refusal {
    Code::TooLarge.because("the message is larger than the 64 MB that a frame or a request may be")
}

pub fn check_plan(bytes: usize) -> Result<(), Refusal> {
    if bytes <= PLAN_BYTES {
        return Ok(());
    }
    Err(Code::TooLarge
        .because(format!("the plan would be {bytes} bytes of UTF-8; the limit is 10 MB"))
        .hint("Split it into several plans."))
}

pub fn check_message(what: &str, text: &str) -> Result<(), Refusal> {
    if text.len() <= MESSAGE_BYTES {
        return Ok(());
    }
    Err(Code::TooLarge.because(format!("{what} is {} bytes; the limit is 64 KB", text.len())))
}

pub fn serialized_bytes(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |json| json.len())
}

/// For a message with several fields.
pub fn check_serialized(what: &str, value: &impl Serialize) -> Result<(), Refusal> {
    check_message(what, &serde_json::to_string(value).unwrap_or_default())
}

pub fn check_list<T>(what: &str, items: &[T]) -> Result<(), Refusal> {
    check_count(what, items.len())
}

pub fn check_count(what: &str, count: usize) -> Result<(), Refusal> {
    if count <= LIST_ITEMS {
        return Ok(());
    }
    Err(Code::TooLarge.because(format!("there are {count} {what}; the limit is {LIST_ITEMS}")))
}

pub fn check_no_nul(text: &str) -> Result<(), Refusal> {
    if text.contains('\0') {
        return Err(
            Code::InvalidInput.because("the text holds a NUL character, which would make its export binary")
        );
    }
    Ok(())
}

#[test]
fn only_structure_counts_towards_the_limits_of_json() {
    let deep = "[".repeat(JSON_DEPTH + 1);
    assert!(check_json(format!(r#"["\"{deep}"]"#).as_bytes()).is_ok());
    assert!(check_json(format!(r#"["\\",{deep}"#).as_bytes()).is_err());
    assert!(check_json("[[]],".repeat(JSON_DEPTH).as_bytes()).is_ok());
}
