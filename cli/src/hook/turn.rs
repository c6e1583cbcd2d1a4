//! The hook at the end of a turn, which waits in the background and wakes the agent.

use std::process::ExitCode;

use planseat_plan::Refusal;
use planseat_seat::{HarnessCall, Home, SeatClient, Verb, registry::SeatEntry};
use tokio::task::JoinSet;

use super::Event;
use crate::{conversation, output};

/// Claude Code then starts a turn, with what the hook wrote to standard error.
const WAKE: u8 = 2;

/// Sends a call to each seat that wakes this conversation. It starts nothing.
fn call_seats(event: &Event, call: &HarnessCall) -> Result<JoinSet<Option<String>>, Refusal> {
    let entries = SeatEntry::live(&Home::find()?).into_iter().map(|(entry, _)| entry);
    let own = entries.filter(|entry| entry.conversation == Some(event.conversation()));
    let ask = |seat: SeatClient| {
        let verb = Verb::Harness(call.clone());
        async move { seat.perform(&verb).await.ok().flatten() }
    };
    Ok(own.filter_map(|entry| SeatClient::at(&entry.handle).ok()).map(ask).collect())
}

pub async fn wait_for_request(event: &Event) -> Result<ExitCode, Refusal> {
    if !conversation::is_claude_attended() {
        return Ok(ExitCode::SUCCESS);
    }
    let mut seats = call_seats(event, &HarnessCall::TurnEnded(event.conversation()))?;
    while let Some(answer) = seats.join_next().await {
        if let Ok(Some(words)) = answer {
            output::remark(&words);
            return Ok(WAKE.into());
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// A hook that was left waiting would swallow a request, or wake whatever conversation came next.
pub async fn end_hooks(event: &Event) -> Result<(), Refusal> {
    call_seats(event, &HarnessCall::EndHooks(event.conversation()))?.join_all().await;
    Ok(())
}
