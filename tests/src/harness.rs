//! Stands in for Claude Code: its hooks, and commands that run in one of its conversations.

use std::{
    io::{Read, Write},
    process::{Command, Stdio},
};

use serde_json::{Value, json};

use crate::{Process, Ran, World};

pub struct Claude<'a> {
    world: &'a World,
    session: &'a str,
}

impl World {
    pub fn claude<'a>(&'a self, session: &'a str) -> Claude<'a> {
        Claude { world: self, session }
    }
}

impl Claude<'_> {
    /// With the variables that `setup` and the harness give it.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.world.command(args);
        command.env("CLAUDE_CODE_SESSION_ID", self.session).env("PLANSEAT_PREAPPROVED", "1");
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        Ran::of(&mut self.command(args), b"")
    }

    pub fn hook(&self, name: &str, fields: Value) -> Process {
        self.hook_with(&mut self.command(&["hook", "claude-code"]), name, fields)
    }

    pub fn hook_with(&self, command: &mut Command, name: &str, mut event: Value) -> Process {
        (event["session_id"], event["hook_event_name"]) = (json!(self.session), json!(name));
        event["cwd"] = json!(self.world.folder);
        let mut process = Process::of(command.stdin(Stdio::piped()));
        process.child.stdin.take().unwrap().write_all(event.to_string().as_bytes()).unwrap();
        process
    }

    pub fn end_turn(&self) -> Process {
        self.hook("Stop", json!({}))
    }
}

impl Process {
    /// What a hook woke the agent with, or None if it ended without waking it.
    #[track_caller]
    pub fn wake_up(mut self) -> Option<String> {
        let (status, mut words) = (self.exit_status(), String::new());
        self.child.stderr.take().unwrap().read_to_string(&mut words).unwrap();
        assert_eq!(status, Some(if words.is_empty() { 0 } else { 2 }), "{words}");
        Some(words).filter(|words| !words.is_empty())
    }
}
