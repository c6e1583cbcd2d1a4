//! An agent that speaks the Agent Client Protocol and does what a script says. It shares no code with the seat.
//!
//! Its one argument is a folder. It reads `script.json` there at its start and at each prompt, and appends all that
//! it is sent to `log.jsonl`.

use std::{
    fs::{self, OpenOptions},
    io::{BufRead, BufReader, Write, stdin},
    path::{Path, PathBuf},
    process::{self, Command, Stdio},
    sync::mpsc::{self, Receiver},
    thread,
    time::{Duration, UNIX_EPOCH},
};

use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Script {
    /// Taken in place of the answer to `session/new`.
    start: Vec<Step>,
    turn: Vec<Step>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Step {
    Say(String),
    /// Replaces text in the working copy.
    Edit(String, String),
    /// Says the working copy.
    ShowCopy,
    /// Reports a tool call. `COPY` and `TREE` in it stand for those paths.
    Tool(Value),
    /// Asks for permission for a tool call, and logs the answer.
    Ask(Value),
    /// Calls one of the session's MCP tools, and logs the result.
    Call(String, Value),
    /// Until this file is in the folder, or the turn is cancelled.
    Await(String),
    /// For good, whatever it is sent.
    Hang,
    /// Starts a process that ignores SIGTERM, and logs its id.
    Child,
    Print(String),
    Exit(String),
    Error(i32, String),
}

struct Agent {
    folder: PathBuf,
    messages: Receiver<Value>,
    session: Value,
    copy: PathBuf,
}

fn log(folder: &Path, entry: &Value) {
    let file = OpenOptions::new().create(true).append(true).open(folder.join("log.jsonl"));
    let _ = file.and_then(|mut file| file.write_all(format!("{entry}\n").as_bytes()));
}

fn send(mut message: Value) {
    message["jsonrpc"] = json!("2.0");
    println!("{message}");
}

fn update(update: Value) {
    send(json!({ "method": "session/update", "params": { "sessionId": "s", "update": update } }));
}

fn say(text: &str) {
    update(json!({ "sessionUpdate": "agent_message_chunk", "content": { "type": "text", "text": text } }));
}

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

impl Agent {
    fn script(&self) -> Outcome<Script> {
        Ok(fs::read(self.folder.join("script.json"))
            .map_or(Ok(Script::default()), |it| serde_json::from_slice(&it))?)
    }

    fn with_paths(&self, call: &Value) -> Outcome<Value> {
        let text = call.to_string().replace("COPY", &self.copy.to_string_lossy());
        Ok(serde_json::from_str(&text.replace("TREE", self.session["cwd"].as_str().unwrap_or_default()))?)
    }

    fn call_tool(&self, name: &str, arguments: &Value) -> Outcome<Value> {
        let server = &self.session["mcpServers"][0];
        let words = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let list = |name: &str| server[name].as_array().cloned().unwrap_or_default();
        let mut command = Command::new(words(&server["command"]));
        command.args(list("args").iter().map(words));
        command.envs(list("env").iter().map(|it| (words(&it["name"]), words(&it["value"]))));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (mut input, output) = child.stdin.take().zip(child.stdout.take()).ok_or("no pipes")?;
        let client = json!({ "name": "scripted", "version": "1" });
        let hello = json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client });
        for message in [
            json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello }),
            json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }),
            json!({ "jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": { "name": name, "arguments": arguments } }),
        ] {
            writeln!(input, "{message}")?;
        }
        let answer = BufReader::new(output).lines().nth(1).ok_or("no answer")??;
        drop(input);
        child.wait()?;
        Ok(serde_json::from_str(&answer)?)
    }

    /// Gives the answer, if the steps end with one.
    fn play(&self, steps: Vec<Step>) -> Outcome<Option<Value>> {
        let cancelled = Some(json!({ "result": { "stopReason": "cancelled" } }));
        for step in steps {
            match step {
                Step::Say(text) => say(&text),
                Step::Edit(old, new) => {
                    fs::write(&self.copy, fs::read_to_string(&self.copy)?.replacen(&old, &new, 1))?
                }
                Step::ShowCopy => say(&fs::read_to_string(&self.copy)?),
                Step::Tool(call) => {
                    let mut call = self.with_paths(&call)?;
                    call["sessionUpdate"] = json!("tool_call");
                    update(call);
                }
                Step::Ask(call) => {
                    let options = ["allow_always", "allow_once", "reject_once"]
                        .map(|kind| json!({ "optionId": kind, "name": kind, "kind": kind }));
                    let params =
                        json!({ "sessionId": "s", "toolCall": self.with_paths(&call)?, "options": options });
                    send(json!({ "id": "ask", "method": "session/request_permission", "params": params }));
                    let answer =
                        self.messages.iter().find(|message| message["id"] == "ask").ok_or("no answer")?;
                    if answer["result"]["outcome"]["outcome"] == "cancelled" {
                        return Ok(cancelled);
                    }
                }
                Step::Call(name, arguments) => {
                    log(&self.folder, &json!({ "called": self.call_tool(&name, &arguments)? }))
                }
                Step::Await(name) => {
                    while !self.folder.join(&name).exists() {
                        let message = self.messages.recv_timeout(Duration::from_millis(1));
                        if message.is_ok_and(|message| message["method"] == "session/cancel") {
                            return Ok(cancelled);
                        }
                    }
                }
                Step::Hang => loop {
                    thread::park();
                },
                Step::Child => {
                    let child = Command::new("sh").args(["-c", "trap '' TERM; exec sleep 600"]).spawn()?;
                    log(&self.folder, &json!({ "pid": child.id() }));
                }
                Step::Print(line) => println!("{line}"),
                Step::Exit(words) => {
                    eprintln!("{words}");
                    process::exit(3);
                }
                Step::Error(code, message) => {
                    return Ok(Some(json!({ "error": { "code": code, "message": message } })));
                }
            }
        }
        Ok(None)
    }

    fn answer(&mut self, method: &str, params: &Value) -> Outcome<Value> {
        let modes = ["yolo", "default", "plan"].map(|id| json!({ "id": id, "name": id }));
        let (steps, result) = match method {
            "initialize" => {
                let can = json!({ "sessionCapabilities": { "resume": {} } });
                (Vec::new(), json!({ "protocolVersion": 1, "agentCapabilities": can }))
            }
            "session/new" | "session/resume" => {
                self.session = params.clone();
                let modes = json!({ "currentModeId": "yolo", "availableModes": modes });
                (self.script()?.start, json!({ "sessionId": "s", "modes": modes }))
            }
            "session/prompt" => {
                let blocks = params["prompt"].as_array().ok_or("no prompt")?;
                let link = blocks.iter().find_map(|block| block["uri"].as_str()).ok_or("no link")?;
                self.copy = url::Url::parse(link)?.to_file_path().map_err(|()| "no file")?;
                (self.script()?.turn, json!({ "stopReason": "end_turn" }))
            }
            _ => (Vec::new(), json!({})),
        };
        Ok(self.play(steps)?.unwrap_or(json!({ "result": result })))
    }
}

fn main() -> Outcome<()> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("give a folder")?);
    log(&folder, &json!({ "pid": process::id() }));
    let ((received, messages), logged) = (mpsc::channel(), folder.clone());
    thread::spawn(move || {
        for mut message in stdin().lines().map_while(|line| serde_json::from_str::<Value>(&line.ok()?).ok()) {
            message["at_ms"] = json!(UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64() * 1e3);
            log(&logged, &message);
            let _ = received.send(message);
        }
    });
    let mut agent = Agent { folder, messages, session: Value::Null, copy: PathBuf::new() };
    while let Ok(message) = agent.messages.recv() {
        if let (Some(method), Some(id)) = (message["method"].as_str(), message.get("id")) {
            let mut answer = agent.answer(method, &message["params"])?;
            answer["id"] = id.clone();
            send(answer);
        }
    }
    Ok(())
}
