//! The adapters. Each only describes a request and reads one event; none does any I/O.

mod anthropic;
mod call;
mod form;
mod llama_cpp;
mod mistral_fim;
mod ollama;
mod openai_chat;
mod openai_completions;

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize, de::value};

pub(super) use self::{
    call::{Call, CallInput, Framing, Piece},
    form::{Form, Thinking},
    openai_chat::CAPS,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Api {
    OpenaiChat,
    OpenaiCompletions,
    Anthropic,
    Ollama,
    LlamaCpp,
    MistralFim,
}

impl Api {
    /// Whether it continues raw text. The others have to be told what to do in a chat.
    pub fn fills_gaps(self) -> bool {
        !matches!(self, Self::OpenaiChat | Self::Anthropic)
    }

    pub(super) fn call(self, input: CallInput) -> Call {
        match self {
            Self::OpenaiChat => openai_chat::call(input),
            Self::OpenaiCompletions => openai_completions::call(input),
            Self::Anthropic => anthropic::call(input),
            Self::Ollama => ollama::call(input),
            Self::LlamaCpp => llama_cpp::call(input),
            Self::MistralFim => mistral_fim::call(input),
        }
    }
}

impl FromStr for Api {
    type Err = value::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::deserialize(value::StrDeserializer::new(name))
    }
}

impl fmt::Display for Api {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}
