//! A hosted agent's program. It ends with this value or with the seat, and so does all that it started.

use std::{
    path::Path,
    process::Stdio,
    sync::{Arc, Mutex},
    time::Duration,
};

use planseat_plan::text;
use tokio::{
    io::AsyncReadExt,
    process::{Child, ChildStderr, ChildStdin, ChildStdout, Command},
    task::JoinHandle,
    time::timeout,
};

use super::{
    catalog::{Agent, installed},
    failure::Failure,
    known::Precautions,
};
use crate::state::lock;

/// A seat inherits these from the conversation that started it, which is not this one.
const OF_OTHER_AGENT: [&str; 5] =
    ["CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID", "PLANSEAT_HANDLE"];
const KEPT_BYTES: usize = 4 << 10;
const LAST_LINES: usize = 6;
const LINE_CHARS: usize = 200;
const EXIT_WITHIN: Duration = Duration::from_millis(500);

pub struct Process {
    child: Child,
    /// Held for its standard input.
    _watchdog: Option<Child>,
    stderr: Arc<Mutex<Vec<u8>>>,
    reading: JoinHandle<()>,
}

/// Starts the leader of a new process group, which ends the group when its input closes. That happens however the
/// seat ends, also by SIGKILL.
#[cfg(unix)]
fn watch(agent: &mut Command) -> std::io::Result<Option<Child>> {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", "trap '' TERM; read _; kill -TERM 0; sleep 1; kill -KILL 0"]).process_group(0);
    let watchdog = shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    agent.process_group(watchdog.id().and_then(|id| id.try_into().ok()).unwrap_or_default());
    Ok(Some(watchdog))
}

#[cfg(not(unix))]
fn watch(agent: &mut Command) -> std::io::Result<Option<Child>> {
    agent.kill_on_drop(true);
    Ok(None)
}

async fn keep_end(mut stderr: ChildStderr, kept: Arc<Mutex<Vec<u8>>>) {
    let mut chunk = vec![0; KEPT_BYTES];
    while let Ok(count @ 1..) = stderr.read(&mut chunk).await {
        let mut kept = lock(&kept);
        kept.extend(&chunk[..count]);
        let excess = kept.len().saturating_sub(KEPT_BYTES);
        kept.drain(..excess);
    }
}

/// Not a frame of a stack trace, or a bracket alone.
fn says_something(line: &str) -> bool {
    line.contains(char::is_alphabetic) && !line.trim_start().starts_with("at ")
}

impl Process {
    /// It starts in `folder`, and not in the repository, where `npx` would take orders from the project's files.
    pub fn start(
        agent: &Agent,
        precautions: &Precautions,
        folder: &Path,
    ) -> Result<(Self, ChildStdin, ChildStdout), Failure> {
        let mut command = Command::new(agent.program.clone().map_err(Failure::Missing)?);
        command.args(agent.command.iter().skip(1).chain(&precautions.arguments)).current_dir(folder);
        OF_OTHER_AGENT.into_iter().for_each(|name| _ = command.env_remove(name));
        let users_own =
            agent.known.and_then(|known| Some((known.adapter.as_ref()?.variable, installed(known.program)?)));
        command.envs(users_own.filter(|(name, _)| std::env::var_os(name).is_none()));
        command.envs(precautions.variables.clone()).env(crate::HOSTED_VARIABLE, "1");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let started = watch(&mut command).and_then(|watchdog| Ok((watchdog, command.spawn()?)));
        let (watchdog, mut child) = started.map_err(|error| Failure::Missing(error.to_string()))?;
        let (Some(stdin), Some(stdout), Some(errors)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(Failure::Missing("it has no pipes".into()));
        };
        let stderr = Arc::default();
        let reading = tokio::spawn(keep_end(errors, Arc::clone(&stderr)));
        Ok((Self { child, _watchdog: watchdog, stderr, reading }, stdin, stdout))
    }

    /// What it started may still hold its output open.
    pub async fn exited(&mut self) {
        let _ = self.child.wait().await;
    }

    /// Call once it has exited, or closed its output.
    pub async fn ending(&mut self) -> Failure {
        let status = match timeout(EXIT_WITHIN, self.child.wait()).await {
            Ok(Ok(status)) => status.to_string(),
            _ => "it closed its output".into(),
        };
        if !self.reading.is_finished() {
            let _ = timeout(EXIT_WITHIN, &mut self.reading).await;
        }
        let stderr = String::from_utf8_lossy(&lock(&self.stderr)).into_owned();
        let lines: Vec<&str> = stderr.lines().filter(|line| says_something(line)).collect();
        let last = lines[lines.len().saturating_sub(LAST_LINES)..].iter();
        Failure::Ended {
            status,
            last_words: last.map(|line| format!("\n{}", text::excerpt(line, LINE_CHARS))).collect(),
        }
    }
}
