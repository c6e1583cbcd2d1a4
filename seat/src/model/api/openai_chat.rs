//! OpenAI's chat completions, and the many servers that copy them.

use serde_json::{Value, json};

use super::{
    Thinking,
    call::{Call, CallInput, Piece, messages},
};

/// The cap's two names. The old one goes first: OpenAI's reasoning models refuse it and name the new
/// one, whereas Ollama ignores the new one without a word.
pub const CAPS: [&str; 2] = ["max_tokens", "max_completion_tokens"];

/// No temperature and no stop sequence, since reasoning models refuse both.
pub(super) fn call(CallInput { model, prompt, form }: CallInput) -> Call {
    let chat = prompt.as_chat();
    let cap = CAPS[usize::from(form.fallback)];
    let mut body = json!({
        "model": model,
        "messages": messages([("system", &*chat.system)].into_iter().chain(chat.turns())),
        cap: form.cap(chat.max_tokens),
    });
    match form.thinking {
        Thinking::Off => body["reasoning_effort"] = "none".into(),
        Thinking::Minimal => body["reasoning_effort"] = "minimal".into(),
        Thinking::Low => body["reasoning_effort"] = "low".into(),
        Thinking::Unseen | Thinking::Uncontrolled => {}
    }
    Call {
        needs_fallback: |status, message| {
            matches!(status.as_u16(), 400 | 422) && CAPS.iter().any(|cap| message.contains(cap))
        },
        ..Call::new("/v1/chat/completions", body, read)
    }
}

/// For an API that has a fallback of its own, and takes the cap's old name.
pub(super) fn call_without_fallback(mut input: CallInput) -> Call {
    input.form.fallback = false;
    Call { needs_fallback: |_, _| false, ..call(input) }
}

pub(super) fn read(event: &Value) -> Piece {
    let choice = &event["choices"][0];
    let is_said = |words: &Value| words.as_str().is_some_and(|words| !words.is_empty());
    let places = [&choice["delta"]["content"], &choice["text"], &choice["message"]["content"]];
    let content = places.into_iter().find(|text| !text.is_null()).unwrap_or(&Value::Null);
    let thinks = choice["finish_reason"] == "length"
        || ["reasoning", "reasoning_content"].iter().any(|field| is_said(&choice["delta"][field]));
    Piece { thinks, ..Piece::new(content, is_said(&choice["finish_reason"])) }
}
