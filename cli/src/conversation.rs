//! Which conversation is running this command, so that its seat can wake it.

use planseat_plan::Refusal;
use planseat_seat::{Conversation, HarnessCall, SeatClient, Verb, unless_silent};

use crate::setup::{self, Hook};

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// An agent that a seat runs has the project's hooks too, and must not take the place of the one that wrote the plan.
pub fn is_hosted() -> bool {
    variable(planseat_seat::HOSTED_VARIABLE).is_some()
}

/// `claude -p` ends with its turn.
pub fn is_claude_attended() -> bool {
    variable("CLAUDE_CODE_SESSION_ATTENDED").is_none_or(|attended| attended != "0")
}

/// None if nothing can wake it.
pub fn of_claude(session: Option<String>) -> Option<Conversation> {
    let session = session.or_else(|| variable("CLAUDE_CODE_SESSION_ID"))?;
    (!is_hosted() && is_claude_attended() && setup::is_installed(Hook::Wake))
        .then_some(Conversation::ClaudeCode(session))
}

pub fn of_codex(thread: &str) -> Option<Conversation> {
    (!is_hosted()).then(|| Conversation::Codex(thread.into()))
}

pub fn of_shell() -> Option<Conversation> {
    variable("CODEX_THREAD_ID").map_or_else(|| of_claude(None), |thread| of_codex(&thread))
}

/// What makes it the conversation that a seat wakes.
pub fn attach(conversation: Option<Conversation>) -> Verb {
    Verb::Harness(HarnessCall::Attach(conversation))
}

/// Whether the seat will wake it. A seat of an older build will not.
pub async fn attach_to(seat: &SeatClient, conversation: Option<Conversation>) -> Result<bool, Refusal> {
    Ok(unless_silent(seat.perform(&attach(conversation)).await)?.unwrap_or(false))
}
