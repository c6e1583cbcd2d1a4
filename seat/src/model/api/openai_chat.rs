//! OpenAI's chat completions, and the many servers that copy them.

use serde_json::{Value, json};

use super::call::{Call, CallInput, Piece, messages};

/// Reasoning models refuse the cap's old name, and some copies of the API refuse this one.
const CAP: &str = "max_completion_tokens";

/// No temperature and no stop sequence, since reasoning models refuse both.
pub(super) fn call(CallInput { model, prompt, plain }: CallInput) -> Call {
    let chat = prompt.as_chat();
    let cap = if plain { "max_tokens" } else { CAP };
    let body = json!({
        "model": model,
        "messages": messages([("system", &*chat.system)].into_iter().chain(chat.turns())),
        cap: chat.max_tokens,
    });
    Call {
        needs_plain: |status, message| matches!(status.as_u16(), 400 | 422) && message.contains(CAP),
        ..Call::new("/v1/chat/completions", body, read)
    }
}

pub(super) fn read(event: &Value) -> Piece {
    let choice = &event["choices"][0];
    let last = choice["finish_reason"].as_str().is_some_and(|reason| !reason.is_empty());
    let places = [&choice["delta"]["content"], &choice["text"], &choice["message"]["content"]];
    Piece::new(places.into_iter().find(|text| !text.is_null()).unwrap_or(&Value::Null), last)
}
