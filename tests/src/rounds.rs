//! The agent's side of review rounds: captures, the plan hook, and the commands that they print.

use std::{
    io::{BufRead, BufReader, Write},
    process::Stdio,
};

use serde_json::{Value, json};

use crate::{Process, Ran, Started, World};

/// A plan hook that waits for the person.
pub struct Hook {
    process: Process,
    /// Empty if it decided at once.
    pub url: String,
}

impl World {
    /// Sends a plan with no seat.
    #[track_caller]
    pub fn capture(&self, text: &str) -> Started {
        Started(Ran::of(&mut self.command(&["capture", "--stdin"]), text.as_bytes()).json())
    }

    /// Runs a command line as it was printed.
    pub fn shell(&self, line: &str, stdin: &str) -> Ran {
        Ran::of(self.inside("sh").args(["-c", line]), stdin.as_bytes())
    }

    /// Leaves plan mode, always in the same conversation.
    pub fn hook(&self, plan: &str, flags: &[&str]) -> Hook {
        let event = json!({
            "session_id": "s1",
            "cwd": self.folder,
            "hook_event_name": "PermissionRequest",
            "tool_name": "ExitPlanMode",
            "tool_input": { "plan": plan, "planFilePath": self.write("harness-plan.md", plan) },
        });
        let mut process =
            Process::of(self.command(&["hook", "claude-code"]).args(flags).stdin(Stdio::piped()));
        process.child.stdin.take().unwrap().write_all(event.to_string().as_bytes()).unwrap();
        let line = BufReader::new(process.child.stderr.take().unwrap()).lines().next();
        let line = line.and_then(Result::ok).unwrap_or_default();
        Hook { process, url: line.rsplit(' ').next().unwrap().into() }
    }
}

impl Hook {
    #[track_caller]
    pub fn decision(&self) -> Value {
        let mut output = self.process.line()["hookSpecificOutput"].take();
        assert_eq!(output["hookEventName"], "PermissionRequest");
        assert_eq!(self.process.try_line(), None, "a harness waits for the hook to end");
        output["decision"].take()
    }

    /// Its message; it must deny.
    #[track_caller]
    pub fn denial(&self) -> String {
        let decision = self.decision();
        assert_eq!(decision["behavior"], "deny", "{decision}");
        decision["message"].as_str().unwrap().into()
    }

    /// The plan to carry out; it must allow.
    #[track_caller]
    pub fn approved_plan(&self) -> String {
        let decision = self.decision();
        assert_eq!(decision["behavior"], "allow", "{decision}");
        decision["updatedInput"]["plan"].as_str().unwrap().into()
    }
}
