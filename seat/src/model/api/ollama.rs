//! Ollama's `generate`, which takes a suffix only if the model's template has a place for one.

use serde_json::{Value, json};

use super::call::{Call, CallInput, Framing, Piece};
use crate::model::Prompt;

/// Its default of five minutes would unload the model while a person reads.
const KEEP_LOADED: &str = "30m";

pub(super) fn call(CallInput { model, prompt, plain }: CallInput) -> Call {
    let mut body = match prompt {
        Prompt::Chat(chat) => {
            let options = json!({"num_predict": chat.max_tokens});
            json!({"system": chat.system, "prompt": chat.transcript(), "options": options})
        }
        Prompt::Gap(gap) => {
            let options = json!({"num_predict": gap.max_tokens, "temperature": gap.temperature});
            if plain {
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
    Call {
        framing: Framing::Lines,
        needs_plain: |status, message| status == 400 && message.contains("insert"),
        ..Call::new("/api/generate", body, read)
    }
}

fn read(event: &Value) -> Piece {
    Piece::new(&event["response"], event["done"] == true)
}
