//! Anthropic's messages.

use reqwest::RequestBuilder;
use serde_json::{Value, json};

use super::call::{Call, CallInput, Piece, messages};
use crate::model::key::Key;

/// No temperature, prefill or line-feed stop sequence: recent models refuse each of them.
pub(super) fn call(CallInput { model, prompt, .. }: CallInput) -> Call {
    let chat = prompt.as_chat();
    let body = json!({
        "model": model,
        "system": chat.system,
        "messages": messages(chat.turns()),
        "max_tokens": chat.max_tokens,
    });
    Call { sign, ..Call::new("/v1/messages", body, read) }
}

fn sign(request: RequestBuilder, key: Option<&Key>) -> RequestBuilder {
    let request = request.header("anthropic-version", "2023-06-01");
    match key {
        Some(key) => request.header("x-api-key", key.reveal()),
        None => request,
    }
}

/// Deltas of thinking and of tool calls have no `text`.
fn read(event: &Value) -> Piece {
    Piece::new(event.get("content").unwrap_or(&event["delta"]["text"]), event["type"] == "message_stop")
}
