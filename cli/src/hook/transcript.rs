//! Claude Code shows its own dialog while the plan hook waits. If the person answers there, the hook is neither told
//! nor heard, and only the transcript shows it.

use std::{
    fs::File,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
};

use serde_json::Value;

pub struct Transcript {
    path: PathBuf,
    /// Its length when the hook began.
    known: u64,
}

impl Transcript {
    pub fn at(path: &Path) -> Self {
        Self { path: path.into(), known: path.metadata().map_or(0, |found| found.len()) }
    }

    /// Whether the latest call of `ExitPlanMode` has got its result since the hook began.
    pub fn is_dialog_answered(&self) -> bool {
        let Ok(file) = File::open(&self.path) else { return false };
        let (mut call, mut is_answered, mut end) = (None::<String>, false, 0);
        for line in BufReader::new(file).split(b'\n').map_while(Result::ok) {
            end += line.len() as u64 + 1;
            let line = String::from_utf8_lossy(&line);
            if !line.contains("ExitPlanMode") && call.as_ref().is_none_or(|id| !line.contains(id)) {
                continue;
            }
            let entry: Value = serde_json::from_str(&line).unwrap_or_default();
            for block in entry["message"]["content"].as_array().into_iter().flatten() {
                if block["type"] == "tool_use" && block["name"] == "ExitPlanMode" {
                    (call, is_answered) = (block["id"].as_str().map(Into::into), false);
                } else if call.is_some() && block["tool_use_id"].as_str() == call.as_deref() {
                    is_answered = end > self.known;
                }
            }
        }
        is_answered
    }
}
