//! What a model can be asked.

use std::borrow::Cow;

#[derive(Clone, Debug, PartialEq)]
pub enum Prompt {
    Chat(Chat),
    /// Best left to the APIs that continue raw text: see [`Api::fills_gaps`](super::Api::fills_gaps).
    Gap(Gap),
}

impl Prompt {
    /// For an API that only chats, a gap is the text before it, to be continued.
    pub(super) fn as_chat(&self) -> Cow<'_, Chat> {
        match self {
            Self::Chat(chat) => Cow::Borrowed(chat),
            Self::Gap(gap) => Cow::Owned(Chat {
                system: "Continue the text. Reply with the continuation alone.".into(),
                examples: Vec::new(),
                user: gap.before.clone(),
                max_tokens: gap.max_tokens,
            }),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Chat {
    pub system: String,
    /// Earlier messages, each with the answer that it should have had.
    pub examples: Vec<(String, String)>,
    pub user: String,
    pub max_tokens: u32,
}

impl Chat {
    /// Role and content of each turn after the system's.
    pub(super) fn turns(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let examples =
            self.examples.iter().flat_map(|(asked, answer)| [("user", &**asked), ("assistant", answer)]);
        examples.chain([("user", &*self.user)])
    }

    /// Those turns as one text, for an API that takes no list of messages.
    pub(super) fn transcript(&self) -> String {
        let turn = |(role, text)| {
            if role == "user" { format!("{text}\n\nAnswer:\n") } else { format!("{text}\n\n") }
        };
        self.turns().map(turn).collect()
    }
}

/// The text on either side of a place to fill.
#[derive(Clone, Debug, PartialEq)]
pub struct Gap {
    pub before: String,
    pub after: String,
    pub max_tokens: u32,
    pub temperature: f64,
}
