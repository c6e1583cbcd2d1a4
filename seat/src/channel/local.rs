//! The user's own channel: starting it, replacing it and stopping it.

use std::{io, process::Stdio, time::Duration};

use planseat_plan::{Code, Refusal, wire::Failure};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::Command,
    time::{Instant, sleep, timeout},
};

use super::{
    client::{ChannelClient, loopback_client},
    lock::{Announcement, LockState, POLL_INTERVAL, lock_path, read_lock},
    silence::silence,
};
use crate::{Home, holder::Holder};

/// For a channel to come up, or to go.
const TIMEOUT: Duration = Duration::from_secs(20);
/// For a background process's first line. A channel may have a large store to migrate first.
const START_TIMEOUT: Duration = Duration::from_secs(120);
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
        let (client, holder) = (self.client()?, Holder { pid: self.pid, file: &lock_path(home) });
        holder.resume();
        let gone = async {
            while Self::find(home).is_some_and(|running| running.pid == self.pid) {
                sleep(POLL_INTERVAL).await;
            }
        };
        let time_left = match client.post::<()>(route, &()).await {
            Err(denied @ Refusal { code: Code::Sandboxed, .. }) => return Err(denied),
            Err(Refusal { code: Code::NoChannel, .. }) => Duration::ZERO,
            _ => TIMEOUT,
        };
        match timeout(time_left, gone).await {
            Ok(()) => Ok(()),
            Err(_) => holder.kill().await,
        }
    }
}

/// Ends, with the refusal to give, if the user's own channel is running but does not answer.
pub(crate) async fn own_channel_silence(home: &Home) -> Refusal {
    let client = || Announcement::find(home)?.client().ok();
    loop {
        silence(|| client().and_then(|it| Some((it.http, it.url.parse().ok()?)))).await;
        if let Some(client) = client() {
            return client.silent();
        }
    }
}

impl ChannelClient {
    /// The user's own channel. It is started if it is not running, and replaced if it is older.
    pub async fn local(home: &Home) -> Result<Self, Refusal> {
        let deadline = Instant::now() + TIMEOUT;
        let mut replaced = false;
        while Instant::now() < deadline {
            match read_lock(home) {
                LockState::Running(older) if !replaced && older.is_older(home) => {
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
        Err(still_starting())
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
pub async fn background(command: Command) -> Result<String, Refusal> {
    timeout(START_TIMEOUT, first_line(command)).await.unwrap_or_else(|_| Err(still_starting()))
}

fn still_starting() -> Refusal {
    Code::NoChannel
        .because("the background process is still starting")
        .hint("Try again in a moment. If that does not help, run `planseat doctor`.")
}

async fn first_line(mut command: Command) -> Result<String, Refusal> {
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
