//! Mistral's fill-in-the-middle completions, which stream in the shape of OpenAI's chat.

use serde_json::json;

use super::{
    call::{Call, CallInput},
    openai_chat,
};
use crate::model::Prompt;

pub(super) fn call(input: CallInput) -> Call {
    let Prompt::Gap(gap) = input.prompt else {
        return openai_chat::call_without_fallback(input);
    };
    let body = json!({
        "model": input.model,
        "prompt": gap.before,
        "suffix": gap.after,
        "max_tokens": gap.max_tokens,
        "temperature": gap.temperature,
    });
    Call::new("/v1/fim/completions", body, openai_chat::read)
}
