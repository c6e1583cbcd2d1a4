//! Anthropic's messages.

use reqwest::RequestBuilder;
use serde_json::{Value, json};

use super::{
    Thinking,
    call::{Call, CallInput, Piece, messages},
};
use crate::model::key::Key;

/// No temperature, prefill or line-feed stop sequence: recent models refuse each of them.
pub(super) fn call(CallInput { model, prompt, form }: CallInput) -> Call {
    let chat = prompt.as_chat();
    let mut body = json!({
        "model": model,
        "system": chat.system,
        "messages": messages(chat.turns()),
        "max_tokens": form.cap(chat.max_tokens),
    });
    match form.thinking {
        Thinking::Off => body["thinking"] = json!({"type": "disabled"}),
        Thinking::Minimal | Thinking::Low => body["output_config"] = json!({"effort": "low"}),
        Thinking::Unseen | Thinking::Uncontrolled => {}
    }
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
    let thinks = event["content_block"]["type"] == "thinking"
        || event["delta"]["type"] == "thinking_delta"
        || event.get("delta").unwrap_or(event)["stop_reason"] == "max_tokens";
    let content = event.get("content").unwrap_or(&event["delta"]["text"]);
    Piece { thinks, ..Piece::new(content, event["type"] == "message_stop") }
}
