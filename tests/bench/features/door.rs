//! An agent's two ways in. Both take a tool's name and fields; only the exchange itself is timed.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdout, Stdio},
};

use planseat_tests::World;
use serde_json::{Value, json};

use crate::measure::timed;

/// In the order of a table's cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Door {
    Cli,
    Mcp,
    /// The person's WebSocket, and the page's HTTP requests.
    Socket,
}

/// What a tool printed and the ms that it took, or its refusal.
pub type Answer = Result<(String, f64), String>;

/// A whole process.
pub fn command(world: &World, tool: &str, fields: &Value) -> Answer {
    let mut command = world.command(&[tool]);
    if matches!(tool, "suggest" | "apply" | "respond" | "comment") {
        world.write("input.json", fields.to_string());
        command.args(["--input", "@input.json"]);
    } else {
        for (name, value) in fields.as_object().unwrap() {
            if !matches!(tool, "show" | "diff" | "revise" | "note") {
                command.arg(format!("--{name}"));
            }
            if *value != true {
                command.arg(value.as_str().map_or_else(|| value.to_string(), String::from));
            }
        }
    }
    let (output, took) = timed(|| command.output().unwrap());
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    Ok((String::from_utf8(output.stdout).unwrap(), took))
}

/// `planseat mcp`. Dropping it ends it.
pub struct Mcp {
    child: Child,
    stdout: BufReader<ChildStdout>,
    calls: u64,
}

impl Mcp {
    pub fn start(world: &World) -> Self {
        let mut child = world.command(&["mcp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut mcp = Self { stdout: BufReader::new(child.stdout.take().unwrap()), child, calls: 0 };
        let client = json!({ "name": "bench", "version": "0" });
        mcp.request(
            "initialize",
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client }),
        );
        mcp.send(&format!("{}\n", json!({ "jsonrpc": "2.0", "method": "notifications/initialized" })));
        mcp
    }

    pub fn call(&mut self, tool: &str, fields: &Value) -> Answer {
        let (result, took) = self.request("tools/call", json!({ "name": tool, "arguments": fields }));
        let text = result["content"][0]["text"].as_str().unwrap().into();
        if result["isError"] == true { Err(text) } else { Ok((text, took)) }
    }

    fn request(&mut self, method: &str, params: Value) -> (Value, f64) {
        self.calls += 1;
        let request = format!(
            "{}\n",
            json!({ "jsonrpc": "2.0", "id": self.calls, "method": method, "params": params })
        );
        let mut line = Vec::new();
        let (_, took) = timed(|| {
            self.send(&request);
            self.stdout.read_until(b'\n', &mut line).unwrap()
        });
        let mut answer: Value = serde_json::from_slice(&line).unwrap();
        assert!(answer["id"] == self.calls && answer["error"].is_null(), "{answer}");
        (answer["result"].take(), took)
    }

    fn send(&self, line: &str) {
        self.child.stdin.as_ref().unwrap().write_all(line.as_bytes()).unwrap();
    }
}

impl Drop for Mcp {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
