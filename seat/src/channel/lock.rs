//! The file that the user's channel holds locked, and by which commands find it.

use std::{
    fs::{self, File},
    io,
    net::Ipv4Addr,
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
    pub(super) build: Build,
    /// Where it was found.
    #[serde(skip)]
    pub(super) home: Option<Home>,
}

/// Later builds compare greater.
#[derive(PartialEq, PartialOrd, Serialize, Deserialize)]
pub(super) struct Build {
    version: Vec<u32>,
    modified: SystemTime,
}

impl Build {
    pub(super) fn of(home: &Home) -> Self {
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

pub(super) fn read_lock(home: &Home) -> LockState {
    match File::open(home.folder().join(LOCK)) {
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
