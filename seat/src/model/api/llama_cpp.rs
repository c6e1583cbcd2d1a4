//! llama.cpp's server: `/infill` for a model with fill-in-the-middle tokens, else `/completion`.

use serde_json::{Value, json};

use super::{Asking, Call, Piece, Prompt, openai_chat};

pub(super) fn call(asking: Asking) -> Call {
    let Prompt::Gap(gap) = asking.prompt else {
        return openai_chat::call(Asking { plain: true, ..asking });
    };
    let (path, mut body) = if asking.plain {
        ("/completion", json!({"prompt": gap.before}))
    } else {
        ("/infill", json!({"input_prefix": gap.before, "input_suffix": gap.after}))
    };
    if !asking.model.is_empty() {
        body["model"] = asking.model.into();
    }
    body["n_predict"] = gap.max_tokens.into();
    body["temperature"] = gap.temperature.into();
    body["cache_prompt"] = true.into();
    Call { needs_plain: |status, _| status == 501, ..Call::new(path, body, read) }
}

fn read(event: &Value) -> Piece {
    Piece::new(&event["content"], event["stop"] == true)
}
