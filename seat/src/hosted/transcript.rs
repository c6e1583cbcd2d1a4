//! What an agent has said and done in one turn.

use std::path::Path;

use agent_client_protocol::v1::schema::{
    ContentBlock, MessageId, SessionUpdate, ToolCall, ToolCallStatus, ToolCallUpdate,
};
use planseat_plan::{limits, text, wire::Step};

const SHOWN_STEPS: usize = 6;
const STEP_CHARS: usize = 120;
const SHOWN_BYTES: usize = 16 << 10;
/// Older calls are forgotten.
const MOST_CALLS: usize = 200;

#[derive(Default)]
pub struct Transcript {
    /// Its last message that has any words.
    message: String,
    /// A tool call or another message has begun since.
    is_message_over: bool,
    message_id: Option<MessageId>,
    calls: Vec<ToolCall>,
    /// What the person denied, unless the agent has spoken since. Some agents end their turn at a denial.
    pub denied: Option<String>,
    /// Its last message is an error from its provider.
    pub has_failed: bool,
}

impl Transcript {
    pub fn take(&mut self, update: SessionUpdate) {
        match update {
            SessionUpdate::AgentMessageChunk(chunk) => {
                let ContentBlock::Text(content) = chunk.content else { return };
                self.is_message_over |= chunk.message_id.is_some() && chunk.message_id != self.message_id;
                self.message_id = chunk.message_id.or(self.message_id.take());
                if self.is_message_over && !content.text.trim().is_empty() {
                    (self.message, self.is_message_over) = (String::new(), false);
                    self.denied = None;
                }
                if !self.is_message_over && self.message.len() <= limits::MESSAGE_BYTES {
                    self.message.push_str(&content.text.replace('\0', ""));
                }
            }
            SessionUpdate::ToolCall(call) => drop(self.update_call(call.into())),
            SessionUpdate::ToolCallUpdate(update) => drop(self.update_call(update)),
            // Codex ends such a turn like any other.
            SessionUpdate::SessionInfoUpdate(info) => {
                let status =
                    info.meta.as_ref().and_then(|meta| meta.get("codex")?["threadStatus"]["type"].as_str());
                self.has_failed |= status == Some("systemError");
            }
            _ => {}
        }
    }

    /// Gives all that is known of the call, since an update need only name it.
    pub fn update_call(&mut self, ToolCallUpdate { tool_call_id, fields, .. }: ToolCallUpdate) -> &ToolCall {
        let index =
            self.calls.iter().position(|call| call.tool_call_id == tool_call_id).unwrap_or_else(|| {
                self.is_message_over = true;
                self.calls.drain(..self.calls.len().saturating_sub(MOST_CALLS));
                self.calls.push(ToolCall::new(tool_call_id, "A step"));
                self.calls.len() - 1
            });
        self.calls[index].update(fields);
        &self.calls[index]
    }

    pub fn is_running_a_tool(&self) -> bool {
        self.calls.last().is_some_and(|call| !is_done(call))
    }

    pub fn reply(&self) -> &str {
        self.message.trim()
    }

    /// The end of the message so far.
    pub fn shown_words(&self) -> String {
        let start = self.message.ceil_char_boundary(self.message.len().saturating_sub(SHOWN_BYTES));
        self.message[start..].trim_start().into()
    }

    pub fn shown_steps(&self, tree: &Path, copy: &Path) -> Vec<Step> {
        let step = |call: &ToolCall| Step { text: title_of(call, tree, copy), done: is_done(call) };
        self.calls[self.calls.len().saturating_sub(SHOWN_STEPS)..].iter().map(step).collect()
    }
}

fn is_done(call: &ToolCall) -> bool {
    matches!(call.status, ToolCallStatus::Completed | ToolCallStatus::Failed)
}

/// One line, with the paths as the person knows them.
pub fn title_of(call: &ToolCall, tree: &Path, copy: &Path) -> String {
    let [tree, copy] = [&tree.join(""), copy].map(|path| path.to_string_lossy().into_owned());
    let title = call
        .title
        .replace(&copy, "the plan")
        .replace(copy.trim_start_matches('/'), "the plan")
        .replace(&tree, "");
    text::excerpt(&title.split_whitespace().collect::<Vec<_>>().join(" "), STEP_CHARS)
}
