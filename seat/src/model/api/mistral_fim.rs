//! Mistral's fill-in-the-middle completions, which stream in the shape of OpenAI's chat.

use serde_json::json;

use super::{Asking, Call, Prompt, openai_chat};

pub(super) fn call(asking: Asking) -> Call {
    let Prompt::Gap(gap) = asking.prompt else {
        return openai_chat::call(Asking { plain: true, ..asking });
    };
    let body = json!({
        "model": asking.model,
        "prompt": gap.before,
        "suffix": gap.after,
        "max_tokens": gap.max_tokens,
        "temperature": gap.temperature,
    });
    Call::new("/v1/fim/completions", body, openai_chat::read)
}
