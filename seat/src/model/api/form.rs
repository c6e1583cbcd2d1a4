//! What has been learned about the requests that one model needs.

/// Tokens that a model may think in, on top of those for its answer.
const THINKING_TOKENS: u32 = 1_024;

#[derive(Clone, Copy, Debug, Default)]
pub struct Form {
    /// The server has refused its API's first form of request, and takes the other.
    pub fallback: bool,
    pub thinking: Thinking,
}

/// What a model is told about thinking. Models differ in which of these they take, so they are tried in order.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub enum Thinking {
    /// It has not been seen to think, and is told nothing: many servers refuse these fields.
    #[default]
    Unseen,
    Off,
    Minimal,
    Low,
    /// It thinks, and takes no word about it.
    Uncontrolled,
}

impl Form {
    /// Whether the model is expected to think before it answers.
    pub fn lets_think(self) -> bool {
        self.thinking > Thinking::Off
    }

    /// The cap for an answer of this many tokens.
    pub fn cap(self, tokens: u32) -> u32 {
        if self.lets_think() { tokens.saturating_add(THINKING_TOKENS) } else { tokens }
    }

    /// None once there is nothing left to try.
    pub fn with_next_thinking(self) -> Option<Self> {
        let thinking = match self.thinking {
            Thinking::Unseen => Thinking::Off,
            Thinking::Off => Thinking::Minimal,
            Thinking::Minimal => Thinking::Low,
            Thinking::Low => Thinking::Uncontrolled,
            Thinking::Uncontrolled => return None,
        };
        Some(Self { thinking, ..self })
    }
}
