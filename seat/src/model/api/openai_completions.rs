//! OpenAI's older text completions. Few servers honour `suffix`; the rest ignore or refuse it.

use serde_json::json;

use super::{
    call::{Call, CallInput},
    openai_chat,
};
use crate::model::Prompt;

pub(super) fn call(CallInput { model, prompt, form }: CallInput) -> Call {
    let mut body = json!({"model": model});
    match prompt {
        Prompt::Chat(chat) => {
            body["prompt"] = format!("{}\n\n{}", chat.system, chat.transcript()).into();
            body["max_tokens"] = form.cap(chat.max_tokens).into();
        }
        Prompt::Gap(gap) => {
            body["prompt"] = gap.before.as_str().into();
            body["max_tokens"] = gap.max_tokens.into();
            body["temperature"] = gap.temperature.into();
            if !form.fallback && !gap.after.is_empty() {
                body["suffix"] = gap.after.as_str().into();
            }
        }
    }
    Call {
        needs_fallback: |status, message| {
            let message = message.to_lowercase();
            matches!(status.as_u16(), 400 | 422) && (message.contains("suffix") || message.contains("insert"))
        },
        ..Call::new("/v1/completions", body, openai_chat::read)
    }
}
