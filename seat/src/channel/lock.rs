//! The file that the user's channel holds locked, and by which commands find it.

use std::{
    fs::{self, File},
    io,
    net::Ipv4Addr,
    path::PathBuf,
    time::{Duration, SystemTime},
};

use planseat_plan::{Code, Refusal};
use serde::{Deserialize, Serialize};
use tokio::net::TcpListener;

use crate::{Home, browser, file, platform};

const LOCK: &str = "channel.json";
const PORT: &str = "port";
const PORT_VARIABLE: &str = "PLANSEAT_PORT";
const DEFAULT_PORT: u16 = 7367;
pub(super) const POLL_INTERVAL: Duration = Duration::from_millis(2);

/// What a running channel writes in the file that it holds locked.
#[derive(Serialize, Deserialize)]
pub struct Announcement {
    pub url: String,
    /// None for a team server, which has taken this home's store.
    pub(super) token: Option<String>,
    pub pid: u32,
    build: Build,
    /// Where it was found.
    #[serde(skip)]
    pub(super) home: Option<Home>,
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

pub(super) enum LockState {
    Absent,
    Starting,
    Running(Announcement),
}

pub(super) fn lock_path(home: &Home) -> PathBuf {
    home.folder().join(LOCK)
}

pub(super) fn read_lock(home: &Home) -> LockState {
    match File::open(lock_path(home)) {
        Ok(lock) if platform::is_held(&lock) => {
            let running = |found| LockState::Running(Announcement { home: Some(home.clone()), ..found });
            serde_json::from_reader(io::BufReader::new(lock)).map_or(LockState::Starting, running)
        }
        _ => LockState::Absent,
    }
}

impl Announcement {
    /// None unless the user's channel is running.
    pub fn find(home: &Home) -> Option<Self> {
        if let LockState::Running(running) = read_lock(home) { Some(running) } else { None }
    }

    /// Whether this program is a later build than the channel.
    pub fn is_older(&self, home: &Home) -> bool {
        self.build < Build::of(home)
    }
}

/// The right to be the user's channel, for as long as this lives.
pub struct ChannelLock {
    lock: File,
    home: Home,
    /// Read at the start: the program's file may be replaced while it runs.
    build: Build,
}

impl ChannelLock {
    pub async fn take(home: &Home) -> Result<Self, Refusal> {
        let (lock, path) = home.open(LOCK)?;
        let failed = |error| file::failed("lock", &path, &error);
        if !file::hold(&lock).await.map_err(failed)? {
            return Err(Code::HandleInUse
                .because("this user's channel is already running")
                .hint("End it with `planseat serve --stop`."));
        }
        browser::remove_old_redirects(home);
        // Blanking in place needs no free space, so a channel can start on a full disk.
        let blank = " ".repeat(lock.metadata().map_err(failed)?.len() as usize);
        io::Write::write_all(&mut &lock, blank.as_bytes()).map_err(failed)?;
        Ok(Self { lock, home: home.clone(), build: Build::of(home) })
    }

    pub fn is_taken(home: &Home) -> bool {
        !matches!(read_lock(home), LockState::Absent)
    }

    /// Whether a channel could listen now.
    pub async fn try_ports(home: &Home) -> Result<(), Refusal> {
        bind(home).await.map(drop)
    }

    /// Remembers the port, so that URLs keep working after a restart.
    pub async fn listen(&self) -> Result<TcpListener, Refusal> {
        let (port, listener) = bind(&self.home).await?;
        if remembered_port(&self.home) != Some(port) {
            let (memory, path) = self.home.open(PORT)?;
            file::rewrite(&memory, &port.to_string())
                .map_err(|error| file::failed("write", &path, &error))?;
        }
        Ok(listener)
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
            .map_err(|error| file::failed("write", &lock_path(&self.home), &error))?;
        Ok(self.lock)
    }
}

fn remembered_port(home: &Home) -> Option<u16> {
    fs::read_to_string(home.folder().join(PORT)).ok()?.trim().parse().ok()
}

/// Listens on `PLANSEAT_PORT`; failing a choice there, on the port of last time.
async fn bind(home: &Home) -> Result<(u16, TcpListener), Refusal> {
    let chosen = match std::env::var(PORT_VARIABLE).ok().filter(|port| !port.is_empty()) {
        Some(port) => Some(port.parse::<u16>().map_err(|_| {
            Code::InvalidInput
                .because(format!("{PORT_VARIABLE} is {port:?}, not a port number"))
                .hint("Set it to a number up to 65535, or unset it.")
        })?),
        None => None,
    };
    let ports: Vec<u16> = match chosen {
        Some(0) => remembered_port(home).into_iter().chain([0]).collect(),
        Some(port) => vec![port],
        None => vec![remembered_port(home).unwrap_or(DEFAULT_PORT), 0],
    };
    let mut refusal = Code::NoChannel.because("no port is free");
    for port in ports {
        let bound = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await;
        refusal = match bound.and_then(|listener| Ok((listener.local_addr()?.port(), listener))) {
            Ok(listening) => return Ok(listening),
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied && port == 0 => {
                Code::Sandboxed.because(format!("cannot listen on 127.0.0.1: {error}"))
            }
            Err(error) => Code::NoChannel
                .because(format!("cannot listen on port {port}: {error}"))
                .hint("Set PLANSEAT_PORT to another, or to 0."),
        };
    }
    Err(refusal)
}
