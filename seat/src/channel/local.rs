//! The user's own channel: finding it, starting it, replacing it, and being it.

use std::{
    fs::{self, File},
    io,
    net::Ipv4Addr,
    process::Stdio,
    time::{Duration, SystemTime},
};

use planseat_plan::{Code, Refusal, wire::Failure};
use serde::{Deserialize, Serialize};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    net::TcpListener,
    process::Command,
    time::{Instant, sleep},
};

use super::{ChannelClient, loopback_client};
use crate::{Home, file, platform};

const LOCK: &str = "channel.json";
const PORT: &str = "port";
const PORT_VARIABLE: &str = "PLANSEAT_PORT";
const DEFAULT_PORT: u16 = 7367;
/// For a channel to come up, or to go.
const PATIENCE: Duration = Duration::from_secs(20);
/// More than a channel needs between closing its port and exiting.
const SHUTDOWN: Duration = Duration::from_secs(3);
const GLANCE: Duration = Duration::from_millis(2);

/// What a running channel writes in the file that it holds locked.
#[derive(Serialize, Deserialize)]
pub struct Announcement {
    pub url: String,
    /// None for a team server, which has taken this home's store.
    token: Option<String>,
    pub pid: u32,
    build: Build,
    /// Where it was found.
    #[serde(skip)]
    home: Option<Home>,
}

/// Later builds compare greater.
#[derive(PartialEq, PartialOrd, Serialize, Deserialize)]
struct Build {
    version: Vec<u32>,
    modified: SystemTime,
}

impl Build {
    fn of(home: &Home) -> Self {
        Self {
            version: env!("CARGO_PKG_VERSION").split('.').filter_map(|part| part.parse().ok()).collect(),
            modified: fs::metadata(home.program())
                .and_then(|program| program.modified())
                .unwrap_or(SystemTime::UNIX_EPOCH),
        }
    }
}

enum Found {
    Absent,
    Starting,
    Running(Announcement),
}

fn look(home: &Home) -> Found {
    match File::open(home.folder().join(LOCK)) {
        Ok(lock) if platform::is_held(&lock) => {
            let running = |found| Found::Running(Announcement { home: Some(home.clone()), ..found });
            serde_json::from_reader(io::BufReader::new(lock)).map_or(Found::Starting, running)
        }
        _ => Found::Absent,
    }
}

impl Announcement {
    /// None unless the user's channel is running.
    pub fn find(home: &Home) -> Option<Self> {
        if let Found::Running(running) = look(home) { Some(running) } else { None }
    }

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
        let deadline = Instant::now() + PATIENCE;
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
            sleep(GLANCE).await;
        }
        Ok(())
    }
}

impl ChannelClient {
    /// Whether the user's channel still holds its lock after the time that it takes to shut down.
    pub(super) async fn lives_on(&self) -> bool {
        let Some((home, pid)) = &self.local else { return false };
        let gone = async {
            while Announcement::find(home).is_some_and(|running| running.pid == *pid) {
                sleep(GLANCE).await;
            }
        };
        tokio::time::timeout(SHUTDOWN, gone).await.is_err()
    }

    /// The user's own channel. It is started if it is not running, and replaced if it is older.
    pub async fn local(home: &Home) -> Result<Self, Refusal> {
        let deadline = Instant::now() + PATIENCE;
        let mut replaced = false;
        while Instant::now() < deadline {
            match look(home) {
                Found::Running(older) if !replaced && older.build < Build::of(home) => {
                    replaced = true;
                    older.end(home, "/api/restart").await?;
                }
                Found::Running(running) => return running.client(),
                Found::Starting => sleep(GLANCE).await,
                Found::Absent => {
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

/// Starts this program with `--background`, and gives its first line, or its refusal.
pub async fn background(mut command: Command) -> Result<String, Refusal> {
    let failed =
        |error: io::Error| Code::NoChannel.because(format!("cannot start a background process: {error}"));
    let mut child =
        command.arg("--background").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(failed)?;
    if let Some(stdout) = child.stdout.take()
        && let Some(line) = BufReader::new(stdout).lines().next_line().await.map_err(failed)?
    {
        return Ok(line);
    }
    let output = child.wait_with_output().await.map_err(failed)?;
    Err(match serde_json::from_slice(&output.stderr) {
        Ok(Failure { error }) => error,
        Err(_) => Code::NoChannel.because(format!(
            "the background process ended ({}): {}",
            output.status,
            String::from_utf8_lossy(&output.stderr)
        )),
    })
}

/// The right to be the user's channel, for as long as this lives.
pub struct Tenure {
    lock: File,
    home: Home,
    /// Read at the start: the program's file may be replaced while it runs.
    build: Build,
}

impl Tenure {
    pub async fn take(home: &Home) -> Result<Self, Refusal> {
        let (lock, path) = home.open(LOCK)?;
        let failed = |error| file::failed("lock", &path, &error);
        if !file::hold(&lock).await.map_err(failed)? {
            return Err(Code::HandleInUse
                .because("this user's channel is already running")
                .hint("End it with `planseat serve --stop`."));
        }
        // Blanking in place needs no free space, so a channel can start on a full disk.
        let blank = " ".repeat(lock.metadata().map_err(failed)?.len() as usize);
        io::Write::write_all(&mut &lock, blank.as_bytes()).map_err(failed)?;
        Ok(Self { lock, home: home.clone(), build: Build::of(home) })
    }

    /// Listens on `PLANSEAT_PORT`; failing a choice there, on the port of last time, so that old
    /// URLs keep working.
    pub async fn listen(&self) -> Result<TcpListener, Refusal> {
        let chosen = match std::env::var(PORT_VARIABLE).ok().filter(|port| !port.is_empty()) {
            Some(port) => Some(port.parse::<u16>().map_err(|_| {
                Code::InvalidInput.because(format!("{PORT_VARIABLE} is {port:?}, not a port number"))
            })?),
            None => None,
        };
        let (memory, path) = self.home.open(PORT)?;
        let remembered = io::read_to_string(&memory).ok().and_then(|port| port.trim().parse().ok());
        let ports: Vec<u16> = match chosen {
            Some(0) => remembered.into_iter().chain([0]).collect(),
            Some(port) => vec![port],
            None => vec![remembered.unwrap_or(DEFAULT_PORT), 0],
        };
        let mut refusal = Code::NoChannel.because("no port is free");
        for port in ports {
            match TcpListener::bind((Ipv4Addr::LOCALHOST, port))
                .await
                .and_then(|listener| Ok((listener.local_addr()?, listener)))
            {
                Ok((address, listener)) => {
                    if remembered != Some(address.port()) {
                        file::rewrite(&memory, &address.port().to_string())
                            .map_err(|error| file::failed("write", &path, &error))?;
                    }
                    return Ok(listener);
                }
                Err(error) if error.kind() == io::ErrorKind::PermissionDenied && port == 0 => {
                    refusal = Code::Sandboxed.because(format!("cannot listen on 127.0.0.1: {error}"));
                }
                Err(error) => {
                    refusal = Code::NoChannel
                        .because(format!("cannot listen on port {port}: {error}"))
                        .hint("Set PLANSEAT_PORT to another, or to 0.");
                }
            }
        }
        Err(refusal)
    }

    /// Lets commands find the channel. The lock lasts as long as what is returned.
    pub fn announce(self, url: String, token: Option<String>) -> Result<File, Refusal> {
        let json = serde_json::json!(Announcement {
            url,
            token,
            pid: std::process::id(),
            build: self.build,
            home: None
        })
        .to_string();
        (io::Seek::rewind(&mut &self.lock))
            .and_then(|()| io::Write::write_all(&mut &self.lock, json.as_bytes()))
            .map_err(|error| file::failed("write", &self.home.folder().join(LOCK), &error))?;
        Ok(self.lock)
    }
}
