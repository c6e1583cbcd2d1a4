//! The seats that this process hosts, and the way to any other.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
};

use planseat_plan::{Code, Refusal};
use planseat_seat::{Home, Seat, SeatClient, Start, Verb, file};
use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::waiting::{self, Waiting};

pub struct Seats {
    pub home: Home,
    hosted: Mutex<Vec<Arc<Seat>>>,
    /// The handle of the synced plan's seat that `start` gave last. That seat outlives this process.
    synced: Mutex<Option<PathBuf>>,
}

/// Where a verb is performed.
#[derive(Clone)]
pub enum SeatRef {
    /// Weak, since a seat stays on the channel for as long as anything holds it.
    Hosted(Weak<Seat>),
    External(Arc<SeatClient>),
}

impl SeatRef {
    pub async fn perform(&self, verb: Verb) -> Result<Value, Refusal> {
        match self {
            Self::Hosted(seat) => seat.upgrade().ok_or_else(Seat::exited)?.perform(verb).await,
            Self::External(seat) => seat.perform(&verb).await,
        }
    }
}

impl PartialEq for SeatRef {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Hosted(one), Self::Hosted(other)) => one.ptr_eq(other),
            (Self::External(one), Self::External(other)) => one.handle() == other.handle(),
            _ => false,
        }
    }
}

impl Seats {
    pub fn new(home: Home) -> Self {
        Self { home, hosted: Mutex::default(), synced: Mutex::default() }
    }

    /// Tools that name no seat mean this one from now on, for as long as it lives.
    pub fn prefer(&self, handle: Option<PathBuf>) {
        *self.synced.lock().unwrap_or_else(PoisonError::into_inner) = handle;
    }

    pub async fn host(self: &Arc<Self>, start: Start) -> Result<Arc<Seat>, Refusal> {
        // Nobody reads a hosted seat's events: signals reach the agent through waits.
        let seat = Seat::start(&self.home, start, mpsc::channel(1).0).await?;
        self.prefer(None);
        self.hosted().push(seat.clone());
        let (seats, watched) = (self.clone(), seat.clone());
        tokio::spawn(async move {
            let _ = watched.ended().await;
            seats.leave(&watched);
        });
        Ok(seat)
    }

    pub fn leave(&self, seat: &Arc<Seat>) {
        self.hosted().retain(|other| !Arc::ptr_eq(other, seat));
        seat.leave();
    }

    pub fn leave_all(&self) {
        self.hosted().drain(..).for_each(|seat| seat.leave());
    }

    pub fn handles(&self) -> Vec<PathBuf> {
        self.hosted().iter().map(|seat| seat.started().handle).collect()
    }

    /// Without a handle: the preferred seat, or the one hosted seat, or the seat that a command would find.
    pub fn find(&self, handle: Option<&Path>) -> Result<SeatRef, Refusal> {
        let preferred = self.synced.lock().unwrap_or_else(PoisonError::into_inner).clone();
        if let Some(seat) =
            preferred.filter(|_| handle.is_none()).and_then(|handle| SeatClient::at(&handle).ok())
        {
            return Ok(SeatRef::External(seat.into()));
        }
        let hosted = self.hosted().clone();
        let external = || match SeatClient::find(&self.home, handle) {
            Ok(seat) => Ok(SeatRef::External(seat.into())),
            Err(refusal) => Err(refusal.hint("Call `start`, or give a live seat's `handle`.")),
        };
        match (handle, hosted.as_slice()) {
            (Some(path), _) => {
                let resolved = file::resolve(path).ok();
                let named = hosted.iter().find(|seat| Some(seat.started().handle) == resolved);
                named.map_or_else(external, |seat| Ok(SeatRef::Hosted(Arc::downgrade(seat))))
            }
            (None, []) => external(),
            (None, [only]) => Ok(SeatRef::Hosted(Arc::downgrade(only))),
            (None, _) => {
                let handles: Vec<String> =
                    self.handles().iter().map(|path| path.display().to_string()).collect();
                Err(Code::HandleInvalid
                    .because(format!("this server has several seats: {}", handles.join(", ")))
                    .hint("Give one of them as `handle`."))
            }
        }
    }

    /// What waits for this server's agent.
    pub async fn waiting(&self) -> Option<Waiting> {
        let seats: Vec<SeatRef> = match self.find(None) {
            Ok(seat) => vec![seat],
            Err(_) => SeatClient::find_all(&self.home, None)
                .into_iter()
                .map(|seat| SeatRef::External(seat.into()))
                .collect(),
        };
        let statuses = seats.into_iter().map(|seat| async move { seat.perform(Verb::CheckIn).await.ok() });
        let (count, handle) = waiting::ask_seats(statuses.collect::<Vec<_>>()).await?;
        Some(Waiting::new(
            count,
            &format!("call `signals` with {}", json!({ "timeout": 0, "handle": handle })),
        ))
    }

    fn hosted(&self) -> MutexGuard<'_, Vec<Arc<Seat>>> {
        self.hosted.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
