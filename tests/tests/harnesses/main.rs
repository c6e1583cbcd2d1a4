//! Hooks, waking and allow rules, with stand-ins for the harnesses. `tests/agents` runs the real ones.

#![expect(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod claude;
mod codex;
mod limits;
mod plan_hook;

use std::{
    io::Write,
    process::{Command, Stdio},
};

use planseat_tests::{Person, Process, World, eventually};
use serde_json::{Value, json};

const PLAN: &str = "# Retries\n\nRetry at once from a Redis list.\n\nBehind a flag.\n";
const START: [&str; 6] = ["start", "--file", "plan.md", "--sync", "--agent", "Claude"];

/// With `plan.md`, and Claude Code set up.
fn world() -> World {
    let world = World::default();
    world.run(&["setup", "claude-code"]).text();
    world.write("plan.md", PLAN);
    world
}

/// Waits until the page would know this of some seat, or of none.
fn sees(person: &mut Person, flag: &str, value: bool) {
    eventually(flag, || {
        let shown = person.sync().into_iter().rfind(|message| message["type"] == "seats")?;
        (shown["seats"].as_array()?.iter().any(|seat| seat[flag] == true) == value).then_some(())
    });
}

struct Mcp(Process);

impl Mcp {
    fn start(command: &mut Command) -> Self {
        let mut server = Self(Process::of(command.stdin(Stdio::piped())));
        let client = json!({ "name": "test", "version": "0" });
        server.ask(
            "initialize",
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client }),
        );
        server.send(json!({ "method": "notifications/initialized" }));
        server
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        writeln!(self.0.child.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({ "id": 1, "method": method, "params": params }));
        self.0.line()["result"].take()
    }

    fn call(&mut self, tool: &str, fields: Value) -> Value {
        self.call_with(json!({}), tool, fields)
    }

    fn call_with(&mut self, meta: Value, tool: &str, fields: Value) -> Value {
        let result = self.ask("tools/call", json!({ "name": tool, "arguments": fields, "_meta": meta }));
        serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap()
    }
}
