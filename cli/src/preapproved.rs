//! A harness's allow rule matches how a command begins, and cannot rule out a flag. So `setup` also sets a variable,
//! under which the allowed commands refuse whatever needs the person's yes.

use std::path::Path;

use planseat_plan::{Code, Refusal};
use planseat_seat::{Start, file, sync};

use crate::tree;

pub const VARIABLE: &str = "PLANSEAT_PREAPPROVED";
/// No rule allows a command that begins with this, so the harness asks.
pub const ASK: &str = "--ask";

/// Whether this process may be running without anyone having been asked.
pub fn is_on() -> bool {
    std::env::var_os(VARIABLE).is_some_and(|value| !value.is_empty())
        && std::env::args_os().nth(1).is_none_or(|first| first != ASK)
}

pub fn refusal(what: &str, command: &str) -> Refusal {
    Code::Forbidden
        .because(format!("{what} needs the person's permission"))
        .hint(format!("Run it in the shell as `planseat {ASK} {command} ...`, which they are asked about."))
}

/// An agent may open its own plan, and nothing more.
pub fn check_start(start: &Start) -> Result<(), Refusal> {
    // Every field is named, so that a new one must be given its place here.
    let Start {
        file,
        sync,
        artifact,
        handle,
        agent: _,
        model,
        planner,
        new: _,
        server,
        allow,
        for_person,
        answer_with,
        hosted: _,
    } = start;
    let needs_yes = [
        (server.is_some(), "--server"),
        (!allow.is_empty(), "--allow"),
        (handle.is_some(), "--handle"),
        (model.is_some(), "--model"),
        (planner.is_some(), "--planner"),
        (answer_with.is_some(), "--answer-with"),
        (*for_person, "--for-person"),
        (*sync && artifact.is_some(), "--artifact with --sync"),
        (!sync && file.as_deref().is_some_and(|path| !is_markdown(path)), "a file that is not markdown"),
    ];
    needs_yes.iter().find(|(given, _)| *given).map_or(Ok(()), |(_, what)| Err(refusal(what, "start")))
}

/// The rule for `start` looks for this word anywhere, also inside another flag's value.
pub fn check_start_command(start: &Start) -> Result<(), Refusal> {
    if !is_on() || !std::env::args_os().any(|word| word.to_string_lossy().contains("--sync")) {
        return Ok(());
    }
    if start.sync { check_start(start) } else { Err(refusal("a start that is not synced", "start")) }
}

/// A line that is added to a script or a settings file could be run.
pub fn check_task_list(path: &Path) -> Result<(), Refusal> {
    let is_list = tree::holds(path) && (path.is_dir() || is_markdown(path));
    if is_list {
        Ok(())
    } else {
        Err(refusal("a list that is no markdown file of the working tree", "tasks"))
    }
}

/// What is printed of a checked file could give away a part of any other.
pub fn check_plan_file(path: &Path) -> Result<(), Refusal> {
    let is_plan = tree::holds(path) && is_markdown(path);
    if is_plan {
        Ok(())
    } else {
        Err(refusal("checking what is no markdown file of the working tree", "check"))
    }
}

/// Agents also keep their scratch files in the temporary folder.
pub fn check_input_file(path: &Path) -> Result<(), Refusal> {
    let is_scratch = file::real_path(path).starts_with(file::real_path(&std::env::temp_dir()));
    if file::is_stream(path) || is_scratch || tree::holds(path) {
        return Ok(());
    }
    Err(refusal("--input from a file outside the working tree", "COMMAND"))
}

fn is_markdown(path: &Path) -> bool {
    sync::is_markdown(&file::real_path(path))
}
