//! Shell commands for the agent, which run as printed.

use std::path::{Path, PathBuf};

use planseat_plan::wire::{Delivery, DraftTask};
use serde_json::json;

/// Quotes each word for a POSIX shell.
pub fn shell_line<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    // Its one error is for a NUL, which no path or argument can hold.
    shlex::try_join(words).unwrap_or_default()
}

/// `planseat` if that finds this very program, or else its path.
pub fn program_name(program: &Path) -> String {
    // npx and npm's scripts put such a folder on the path only while they run.
    let lasts = |found: &PathBuf| !found.parent().is_some_and(|folder| folder.ends_with("node_modules/.bin"));
    let found = which::which_all("planseat").ok().and_then(|mut found| found.find(lasts));
    match found.is_some_and(|found| is_same_file(&found, program) || is_launcher(&found)) {
        true => "planseat".into(),
        false => program.to_string_lossy().into(),
    }
}

/// Whether this is the npm package's script that has started this program.
pub fn is_launcher(path: &Path) -> bool {
    std::env::var_os("PLANSEAT_LAUNCHER").is_some_and(|launcher| is_same_file(path, launcher.as_ref()))
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}

pub struct Commands {
    program: String,
    handle: String,
}

impl Commands {
    pub fn new(program: &Path, handle: &Path) -> Self {
        Self { program: program_name(program), handle: handle.to_string_lossy().into() }
    }

    /// A command for this seat.
    pub fn line(&self, verb: &[&str], rest: &[&str]) -> String {
        shell_line([&[self.program.as_str()], verb, &["--handle", &self.handle], rest].concat())
    }

    pub fn report(&self) -> String {
        self.line(
            &["log", "post", "plan.updated"],
            &["--input", r#"{"risk":"low","summary":"What was approved, in a line"}"#],
        )
    }

    /// What an agent would run next, in order, with its own words in place of the examples.
    pub fn for_request(&self, delivery: &Delivery) -> Vec<String> {
        let Some(context) = &delivery.context else { return Vec::new() };
        let (payload, read) = (&delivery.envelope.payload, self.line(&["read"], &[]));
        if delivery.envelope.kind == "plan.tasks.request" {
            let tasks = [DraftTask::example()];
            let payload =
                json!({ "request": payload["request"], "revision": payload["revision"], "tasks": tasks });
            let result = json!({ "kind": "plan.tasks.result", "to": "all", "payload": payload });
            return vec![read, self.line(&["signals"], &["--input", &result.to_string()])];
        }
        let mut response = json!({ "request": payload["id"], "text": "Your reply" });
        if payload["check"] == true {
            let finding = json!({
                "quote": "A sentence of the plan", "verdict": "broken", "path": "src/a.rs", "lines": [1, 2], "text": "Why",
            });
            let [comment, respond] = [("comment", finding), ("respond", response)]
                .map(|(verb, input)| self.line(&[verb], &["--input", &input.to_string()]));
            return vec![read, self.line(&["work"], &["--diff"]), comment, respond];
        }
        if context.quote.is_some() && payload["intent"] == "edit" {
            response["replace"] = json!("New text for the selection");
            if delivery.approved {
                response["amend"] = json!(true);
            }
        }
        if let Some(comment) = payload["comments"].get(0) {
            response["replies"] = json!([{ "comment": comment["id"], "text": "Your reply to each comment" }]);
        }
        vec![
            read,
            self.line(&["note"], &["Working on it"]),
            self.line(&["respond"], &["--input", &response.to_string()]),
        ]
    }
}
