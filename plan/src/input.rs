//! Turns JSON from outside into typed input, or into an error that names the field.

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{
    refusal::{Code, Refusal},
    text,
};

/// For what agents write by hand: an unknown field is most likely a misspelt one.
pub fn strict<T: DeserializeOwned>(mut json: Value) -> Result<T, Refusal> {
    normalize(&mut json);
    let mut unknown = None;
    let mut note = |path: serde_ignored::Path<'_>| {
        unknown.get_or_insert_with(|| path.to_string().replace(".?", "").replace("?.", ""));
    };
    let parsed = serde_path_to_error::deserialize(serde_ignored::Deserializer::new(json, &mut note));
    match unknown {
        Some(field) => Err(Code::InvalidInput.because(format!("unknown field `{field}`"))),
        None => parsed.map_err(invalid),
    }
}

/// For what programs send, which may be newer than this one.
pub fn lenient<T: DeserializeOwned>(json: Value) -> Result<T, Refusal> {
    serde_path_to_error::deserialize(json).map_err(invalid)
}

fn invalid(error: serde_path_to_error::Error<serde_json::Error>) -> Refusal {
    let plain = |message: String, name| {
        message.replace(&format!("expected {name}"), "expected a whole number, 0 or more")
    };
    Code::InvalidInput.because(["usize", "u64", "u32"].into_iter().fold(error.to_string(), plain))
}

fn normalize(json: &mut Value) {
    match json {
        Value::String(string) => *string = text::normalize(std::mem::take(string)),
        Value::Array(items) => items.iter_mut().for_each(normalize),
        Value::Object(fields) => fields.values_mut().for_each(normalize),
        _ => {}
    }
}
