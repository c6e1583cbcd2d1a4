//! The user's own channel: starting it, replacing it and stopping it.

use std::{io, process::Stdio, time::Duration};

use planseat_plan::{Code, Refusal, wire::Failure};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::Command,
    time::{Instant, sleep},
};

use super::{
    client::{ChannelClient, loopback_client},
    lock::{Announcement, Build, LockState, POLL_INTERVAL, read_lock},
};
use crate::Home;

/// For a channel to come up, or to go.
const TIMEOUT: Duration = Duration::from_secs(20);
const BACKGROUND: &str = "--background";

impl Announcement {
    pub fn client(&self) -> Result<ChannelClient, Refusal> {
        let local = self.home.clone().map(|home| (home, self.pid));
        let token = self.token.clone().ok_or_else(|| {
            Code::NoChannel
                .because(format!("a team server, process {}, is using this PLANSEAT_HOME", self.pid))
                .hint(format!("Pass --server {}, or set another PLANSEAT_HOME.", self.url))
        })?;
        Ok(ChannelClient { http: loopback_client()?, url: self.url.clone(), token, is_team: false, local })
    }

    /// Ends the channel and its seats, and waits until it has gone.
    pub async fn stop(&self, home: &Home) -> Result<(), Refusal> {
        self.end(home, "/api/stop").await
    }

    async fn end(&self, home: &Home, route: &str) -> Result<(), Refusal> {
        let client = self.client()?;
        let deadline = Instant::now() + TIMEOUT;
        if let Ok(Err(denied @ Refusal { code: Code::Sandboxed, .. })) =
            tokio::time::timeout_at(deadline, client.post::<()>(route, &())).await
        {
            return Err(denied);
        }
        while Self::find(home).is_some_and(|running| running.pid == self.pid) {
            if Instant::now() > deadline {
                return Err(Code::NoChannel
                    .because("the channel does not answer")
                    .hint(format!("End process {}.", self.pid)));
            }
            sleep(POLL_INTERVAL).await;
        }
        Ok(())
    }
}

impl ChannelClient {
    /// The user's own channel. It is started if it is not running, and replaced if it is older.
    pub async fn local(home: &Home) -> Result<Self, Refusal> {
        let deadline = Instant::now() + TIMEOUT;
        let mut replaced = false;
        while Instant::now() < deadline {
            match read_lock(home) {
                LockState::Running(older) if !replaced && older.build < Build::of(home) => {
                    replaced = true;
                    older.end(home, "/api/restart").await?;
                }
                LockState::Running(running) => return running.client(),
                LockState::Starting => sleep(POLL_INTERVAL).await,
                LockState::Absent => {
                    let mut serve = Command::new(home.program());
                    serve.arg("serve").stdin(Stdio::null());
                    if std::env::var_os(Home::VARIABLE).is_some()
                        || home.config_file().starts_with(home.folder())
                    {
                        serve.env(Home::VARIABLE, home.folder());
                    }
                    // It must not keep the caller's folder busy.
                    home.folder().ancestors().last().map(|root| serve.current_dir(root));
                    match background(serve).await {
                        // Someone else's start won.
                        Ok(_) | Err(Refusal { code: Code::HandleInUse, .. }) => {}
                        Err(refusal) => return Err(refusal),
                    }
                }
            }
        }
        Err(Code::NoChannel.because("the channel did not come up"))
    }
}

/// A harness that is interrupted kills all that descends from its hook or command, also in another session. So
/// with this as its last argument, the program only starts itself again and ends.
const ORPHAN: &str = "--orphan";

/// None unless that is this process's job.
pub fn start_orphan() -> Option<Result<(), Refusal>> {
    let mut arguments: Vec<_> = std::env::args_os().skip(1).collect();
    arguments.pop().filter(|last| last == ORPHAN && arguments.last().is_some_and(|it| it == BACKGROUND))?;
    let started = std::env::current_exe()
        .and_then(|program| std::process::Command::new(program).args(arguments).spawn());
    Some(started.map(drop).map_err(not_started))
}

fn not_started(error: io::Error) -> Refusal {
    Code::NoChannel.because(format!("cannot start a background process: {error}"))
}

/// Starts this program with `--background`, and gives its first line, or its refusal.
pub async fn background(mut command: Command) -> Result<String, Refusal> {
    command.arg(BACKGROUND).args(cfg!(unix).then_some(ORPHAN));
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(not_started)?;
    if let Some(stdout) = child.stdout.take()
        && let Some(line) = BufReader::new(stdout).lines().next_line().await.map_err(not_started)?
    {
        return Ok(line);
    }
    let output = child.wait_with_output().await.map_err(not_started)?;
    Err(match serde_json::from_slice(&output.stderr) {
        Ok(Failure { error }) => error,
        Err(_) => Code::NoChannel
            .because(format!("the background process ended: {}", String::from_utf8_lossy(&output.stderr))),
    })
}
