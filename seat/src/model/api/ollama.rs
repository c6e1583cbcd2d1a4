//! Ollama's `generate`, which takes a suffix only if the model's template has a place for one.

use serde_json::{Value, json};

use super::{
    Thinking,
    call::{Call, CallInput, Framing, Piece},
};
use crate::model::Prompt;

/// Its default of five minutes would unload the model while a person reads.
const KEEP_LOADED: &str = "30m";

pub(super) fn call(CallInput { model, prompt, form }: CallInput) -> Call {
    let mut body = match prompt {
        Prompt::Chat(chat) => {
            let options = json!({"num_predict": form.cap(chat.max_tokens)});
            json!({"system": chat.system, "prompt": chat.transcript(), "options": options})
        }
        Prompt::Gap(gap) => {
            let options = json!({"num_predict": gap.max_tokens, "temperature": gap.temperature});
            if form.fallback {
                json!({"prompt": gap.before, "raw": true, "options": options})
            } else {
                // With an empty suffix it would wrap the prompt as a chat message.
                let suffix = if gap.after.is_empty() { "\n" } else { &gap.after };
                json!({"prompt": gap.before, "suffix": suffix, "options": options})
            }
        }
    };
    body["model"] = model.into();
    body["keep_alive"] = KEEP_LOADED.into();
    match form.thinking {
        // Any model takes this, and one that can think does so unless it is told.
        Thinking::Unseen | Thinking::Off => body["think"] = false.into(),
        Thinking::Minimal | Thinking::Low => body["think"] = "low".into(),
        Thinking::Uncontrolled => {}
    }
    Call {
        framing: Framing::Lines,
        needs_fallback: |status, message| status == 400 && message.contains("insert"),
        ..Call::new("/api/generate", body, read)
    }
}

fn read(event: &Value) -> Piece {
    let thinks =
        event["done_reason"] == "length" || event["thinking"].as_str().is_some_and(|it| !it.is_empty());
    Piece { thinks, ..Piece::new(&event["response"], event["done"] == true) }
}
