//! The agent of `scripted/agent.rs`, as a world's configuration names it.

use std::{fs, path::PathBuf};

use serde_json::{Value, json};

use crate::{World, eventually};

pub struct Scripted {
    folder: PathBuf,
}

impl Scripted {
    /// `program` is the scripted agent's, and `settings` are more lines for its entry.
    pub fn configure(world: &World, program: &str, name: &str, settings: &str) -> Self {
        let folder = world.home.join(format!("script-{name}"));
        fs::create_dir_all(&folder).unwrap();
        let before = fs::read_to_string(world.home.join("config.toml")).unwrap_or_default();
        world.configure(format!(
            "{before}[agents.{name}]\ncommand = {}\n{settings}\n",
            json!([program, folder])
        ));
        Self { folder }
    }

    pub fn script(&self, script: Value) {
        fs::write(self.folder.join("script.json"), script.to_string()).unwrap();
    }

    /// What it does at each prompt from now on.
    pub fn will(&self, steps: Value) {
        self.script(json!({ "turn": steps }));
    }

    /// Ends a step `{"await": name}`.
    pub fn release(&self, name: &str) {
        fs::write(self.folder.join(name), "").unwrap();
    }

    pub fn log(&self) -> Vec<Value> {
        let log = fs::read_to_string(self.folder.join("log.jsonl")).unwrap_or_default();
        log.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }

    /// The parameters of each such message that it has been sent.
    pub fn heard(&self, method: &str) -> Vec<Value> {
        self.log().into_iter().filter(|it| it["method"] == method).map(|mut it| it["params"].take()).collect()
    }

    /// The words of its prompt with this index, once that has come.
    #[track_caller]
    pub fn prompt(&self, index: usize) -> String {
        eventually("a prompt", || {
            Some(self.heard("session/prompt").get(index)?["prompt"][0]["text"].as_str()?.into())
        })
    }

    /// Its own, and those of what it started.
    pub fn processes(&self) -> Vec<u64> {
        self.log().iter().filter_map(|entry| entry["pid"].as_u64()).collect()
    }

    #[track_caller]
    pub fn wait_until_ended(&self) {
        assert!(!self.processes().is_empty(), "it never ran");
        let runs = |pid: &u64| {
            let state =
                std::process::Command::new("ps").args(["-o", "state=", "-p", &pid.to_string()]).output();
            state.unwrap().stdout.first().is_some_and(|state| *state != b'Z')
        };
        eventually("its processes to end", || (!self.processes().iter().any(runs)).then_some(()));
    }
}
