//! The hooks around the MCP tools.

use planseat_plan::Refusal;
use serde_json::json;

use super::{Event, dialog};
use crate::{mcp::SESSION_FIELD, output, setup::PLAN_TOOLS};

/// The server's own environment names the conversation that it was started in, also after `/clear`.
pub fn name_conversation(event: &Event) -> Result<(), Refusal> {
    let mut input = event.tool_input.as_object().cloned().unwrap_or_default();
    input.insert(SESSION_FIELD.into(), json!(event.session_id));
    output::line(&json!({ "hookSpecificOutput": { "hookEventName": "PreToolUse", "updatedInput": input } }))
}

/// Working on a plan is planning. In any other mode the user's own rules decide.
pub fn allow_in_plan_mode(event: &Event, tool: &str) -> Result<(), Refusal> {
    if event.permission_mode.as_deref() == Some("plan")
        && PLAN_TOOLS.contains(&tool)
        && crate::preapproved::is_on()
    {
        return dialog::tell(&json!({ "behavior": "allow", "updatedInput": event.tool_input }));
    }
    Ok(())
}
