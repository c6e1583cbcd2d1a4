//! llama.cpp's server: `/infill` for a model with fill-in-the-middle tokens, else `/completion`.

use serde_json::{Value, json};

use super::{
    call::{Call, CallInput, Piece},
    openai_chat,
};
use crate::model::Prompt;

pub(super) fn call(input: CallInput) -> Call {
    let Prompt::Gap(gap) = input.prompt else {
        return openai_chat::call_without_fallback(input);
    };
    let (path, mut body) = if input.form.fallback {
        ("/completion", json!({"prompt": gap.before}))
    } else {
        ("/infill", json!({"input_prefix": gap.before, "input_suffix": gap.after}))
    };
    if !input.model.is_empty() {
        body["model"] = input.model.into();
    }
    body["n_predict"] = gap.max_tokens.into();
    body["temperature"] = gap.temperature.into();
    body["cache_prompt"] = true.into();
    Call { needs_fallback: |status, _| status == 501, ..Call::new(path, body, read) }
}

fn read(event: &Value) -> Piece {
    Piece::new(&event["content"], event["stop"] == true)
}
