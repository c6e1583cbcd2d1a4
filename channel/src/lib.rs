//! The server: one task per open plan, the store, tokens, HTTP and WebSocket.

mod activity;
mod captures;
mod cluster;
mod http;
mod metrics;
mod pass;
mod room;
mod rooms;
mod seats;
mod stepped;
mod store;
mod team;
mod token;

use std::{
    net::SocketAddr,
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, SystemTime},
};

use activity::Activity;
use axum::serve::ListenerExt;
pub use http::serve_metrics;
use pass::Realm;
use planseat_plan::{
    ActorId, Time, clean_name, limits,
    wire::{Actor, ActorKind},
};
use rooms::Rooms;
pub use stepped::SteppedPlan;
use store::Store;
pub use store::{Inventory, Location, PostgresUrl, StoreError};
use team::Team;
pub use team::{Accounts, Invitation, PublicUrl};
use token::{Grant, Keys};
use tokio::{net::TcpListener, sync::watch};

/// A local channel exits after this long with no client.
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
    realm: Realm,
    draining: AtomicBool,
    activity: Activity,
    ending: watch::Sender<Option<Ending>>,
    /// Held while a draft's path is looked up and its plan made, so that one path gets one plan.
    creating: tokio::sync::Mutex<()>,
}

impl Channel {
    /// One person's channel.
    pub async fn open(store: &Path, owner_name: &str) -> Result<Arc<Self>, StoreError> {
        let store = Store::open(&Location::Sqlite(store.into())).await?;
        let keys = Keys::new(&store.secret().await?).into();
        let owner = person(owner_name).unwrap_or_else(|| named_person("You".into()));
        Ok(Self::new(store, Realm::Local { keys, owner }))
    }

    /// One node of a team server.
    pub async fn open_for_team(location: &Location, url: PublicUrl) -> Result<Arc<Self>, StoreError> {
        let store = Store::open(location).await?;
        let team = Team::open(&store, url).await?;
        Ok(Self::new(store, Realm::Team(team.into())))
    }

    fn new(store: Store, realm: Realm) -> Arc<Self> {
        Arc::new(Self {
            rooms: Rooms::new(store.clone()),
            store,
            realm,
            draining: AtomicBool::new(false),
            activity: Activity::default(),
            ending: watch::Sender::new(None),
            creating: tokio::sync::Mutex::default(),
        })
    }

    /// The token that starts, lists and deletes plans. A team server has none.
    pub fn owner_token(&self) -> Option<String> {
        if let Realm::Local { keys, .. } = &self.realm { Some(keys.token(&Grant::Owner)) } else { None }
    }

    /// Goes on serving while `/healthz` tells the load balancer to send new clients elsewhere.
    pub async fn drain(&self, period: Duration) {
        tracing::info!("draining");
        self.draining.store(true, Ordering::Relaxed);
        tokio::time::sleep(period).await;
    }

    /// Serves until it is stopped over HTTP, `interrupted` ends, or a day passes with no client.
    pub async fn serve(
        self: Arc<Self>,
        listener: TcpListener,
        interrupted: impl Future<Output = ()>,
    ) -> std::io::Result<()> {
        let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
        let router = http::router(self.clone()).into_make_service_with_connect_info::<SocketAddr>();
        let mut ending = self.ending.subscribe();
        tokio::select! {
            failed = axum::serve(listener, router).into_future() => failed?,
            _ = ending.wait_for(Option::is_some) => {}
            () = self.activity.idle_for(IDLE_LIMIT), if matches!(self.realm, Realm::Local { .. }) => {}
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
    Actor::new(ActorId::derive("u", &[&name]), ActorKind::Person, name)
}

/// Wall-clock time.
fn now() -> Time {
    Time(SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as u64))
}
