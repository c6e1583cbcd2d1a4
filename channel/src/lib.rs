//! The server: one task per open plan, the store, tokens, HTTP and WebSocket.

mod activity;
mod captures;
mod cluster;
mod http;
mod metrics;
mod room;
mod rooms;
mod seats;
mod store;
mod token;

use std::{
    path::Path,
    sync::Arc,
    time::{Duration, SystemTime},
};

use activity::Activity;
use axum::serve::ListenerExt;
use planseat_plan::{
    ActorId, Time, clean_name, limits,
    wire::{Actor, ActorKind},
};
use rooms::Rooms;
use store::Store;
pub use store::{Inventory, Location, PostgresUrl, StoreError};
use token::{Grant, Keys};
use tokio::{net::TcpListener, sync::watch};

/// The channel exits after this long with no client.
const IDLE_LIMIT: Duration = Duration::from_secs(24 * 60 * 60);
/// How long clients get to hear that the channel is ending.
const FAREWELL: Duration = Duration::from_secs(2);

/// Why the channel is ending.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Ending {
    /// Clients will reconnect, and seats will start a channel again.
    Restart,
    /// Seats end too.
    Stop,
}

pub struct Channel {
    store: Store,
    rooms: Rooms,
    keys: Keys,
    /// Who a person is when their client gives no name.
    owner: Actor,
    activity: Activity,
    ending: watch::Sender<Option<Ending>>,
    /// Held while a draft's path is looked up and its plan made, so that one path gets one plan.
    creating: tokio::sync::Mutex<()>,
}

impl Channel {
    pub async fn open(store: &Path, owner_name: &str) -> Result<Arc<Self>, StoreError> {
        let store = Store::open(&Location::Sqlite(store.into())).await?;
        let secret = store.secret().await?;
        Ok(Arc::new(Self {
            rooms: Rooms::new(store.clone()),
            store,
            keys: Keys::new(&secret),
            owner: person(owner_name).unwrap_or_else(|| named_person("You".into())),
            activity: Activity::default(),
            ending: watch::Sender::new(None),
            creating: tokio::sync::Mutex::default(),
        }))
    }

    /// The token that starts, lists and deletes plans.
    pub fn owner_token(&self) -> String {
        self.keys.token(&Grant::Owner)
    }

    /// Serves until it is stopped over HTTP, `interrupted` ends, or a day passes with no client.
    pub async fn serve(
        self: Arc<Self>,
        listener: TcpListener,
        interrupted: impl Future<Output = ()>,
    ) -> std::io::Result<()> {
        let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
        let mut ending = self.ending.subscribe();
        tokio::select! {
            failed = axum::serve(listener, http::router(self.clone())).into_future() => failed?,
            _ = ending.wait_for(Option::is_some) => {}
            () = self.activity.idle_for(IDLE_LIMIT) => {}
            () = interrupted => {}
        }
        self.ending.send_modify(|ending| *ending = ending.or(Some(Ending::Restart)));
        let _ = tokio::time::timeout(FAREWELL, self.activity.idle_for(Duration::ZERO)).await;
        Ok(())
    }
}

/// On one machine, people are told apart by the name that they give.
fn person(name: &str) -> Option<Actor> {
    clean_name(name, limits::NAME_CHARS).map(named_person)
}

fn named_person(name: String) -> Actor {
    Actor { id: ActorId::derive("u", &[&name]), kind: ActorKind::Person, name }
}

/// Wall-clock time.
fn now() -> Time {
    Time(SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as u64))
}
