//! An agent's conversation, as its harness names it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Conversation {
    ClaudeCode(String),
    Codex(String),
}

/// What a command or a hook tells a seat about its agent's harness.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HarnessCall {
    /// From now on only this conversation is woken, or none. Gives whether the seat has a way to.
    Attach(Option<Conversation>),
    /// Waits, and gives the words to wake it with, or null once that is no longer this caller's job.
    TurnEnded(Conversation),
    /// A plan hook waits for the person's decision on the text with this digest. Ends when the conversation has
    /// gone on without that hook.
    PlanDialog(Conversation, String),
    /// No hook that is waiting for this conversation will be heard any more.
    EndHooks(Conversation),
}
