//! Codex is woken through its queue. The program is the one on the seat's own `PATH`: no caller can name another.

use std::{process::Stdio, time::Duration};

use tokio::{process::Command, time::timeout};

use super::due::TurnLength;

/// A message that is queued during a turn starts another, whether or not there is still anything to do.
pub const TURN: TurnLength = TurnLength { told: Duration::from_secs(10), working: Duration::from_secs(120) };
const PROGRAM: &str = if cfg!(windows) { "codex.cmd" } else { "codex" };
const ENDS_WITHIN: Duration = Duration::from_secs(10);

/// What it printed, if it succeeded.
async fn run_queue(arguments: &[&str]) -> Option<String> {
    let mut command = Command::new(PROGRAM);
    command.arg("queue").args(arguments).stdin(Stdio::null()).kill_on_drop(true);
    let ran = timeout(ENDS_WITHIN, command.output()).await.ok()?.ok()?;
    ran.status.success().then(|| String::from_utf8_lossy(&ran.stdout).into())
}

/// Older versions take the word for a prompt, and print their general help.
pub async fn has_queue() -> bool {
    run_queue(&["--help"]).await.is_some_and(|help| !help.contains("[PROMPT]"))
}

/// An id must not be taken for a flag.
pub fn is_thread(id: &str) -> bool {
    id.starts_with(|first: char| first.is_ascii_alphanumeric())
        && id.chars().all(|it| it.is_ascii_alphanumeric() || "-_".contains(it))
}

pub async fn queue(thread: &str, message: &str) -> bool {
    run_queue(&["--thread", thread, "--message", message]).await.is_some()
}
