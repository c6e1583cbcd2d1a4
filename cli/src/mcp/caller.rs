//! Who calls a tool.

use planseat_seat::Conversation;
use rmcp::model::JsonObject;
use serde_json::Value;

use crate::{conversation, preapproved};

/// Claude Code's hook adds this to a call's fields.
pub const SESSION_FIELD: &str = "_session";

pub struct Caller {
    session: Option<String>,
    codex_thread: Option<String>,
    /// `codex exec` ends with its turn.
    is_one_turn: bool,
}

impl Caller {
    pub fn take(arguments: &mut JsonObject, meta: &JsonObject) -> Self {
        let text = |value: &Value| value.as_str().map(String::from);
        Self {
            session: arguments.remove(SESSION_FIELD).as_ref().and_then(text),
            codex_thread: meta.get("threadId").and_then(text),
            is_one_turn: meta.get("x-codex-turn-metadata").is_some_and(|turn| turn["turn_trigger"] == "exec"),
        }
    }

    /// None if nothing can wake it.
    pub fn conversation(&self) -> Option<Conversation> {
        match &self.codex_thread {
            Some(thread) => conversation::of_codex(thread).filter(|_| !self.is_one_turn),
            None => conversation::of_claude(self.session.clone()),
        }
    }

    /// Codex needs no rule to run a tool that is not marked as destructive.
    pub fn is_preapproved(&self) -> bool {
        preapproved::is_on() || self.codex_thread.is_some()
    }
}
