//! The state that all requests share.

use std::{
    path::Path,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use planseat_plan::wire::Actor;
use tokio::sync::watch;

use crate::{
    activity::Activity,
    page_links::PageLinks,
    principal::{local_person, named_person},
    relay,
    rooms::Rooms,
    store::{Location, Store, StoreError},
    team::{PublicUrl, Team},
    token::{Grant, Keys},
};

/// How long a shutdown waits for clients to disconnect.
pub const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(2);

/// Why the channel is shutting down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shutdown {
    /// Clients will reconnect, and seats will start a channel again.
    Restart,
    /// Seats end too.
    Stop,
}

/// Whose channel this is. Neither kind has any way to accept the other's tokens.
pub enum Mode {
    /// One person's, who is `owner` unless their client gives a name.
    Local {
        keys: Box<Keys>,
        owner: Actor,
    },
    Team(Box<Team>),
}

pub struct Channel {
    pub(crate) store: Store,
    pub(crate) rooms: Rooms,
    pub(crate) mode: Mode,
    pub(crate) draining: AtomicBool,
    pub(crate) page_links: PageLinks,
    pub(crate) activity: Activity,
    pub(crate) shutdown: watch::Sender<Option<Shutdown>>,
    /// Held while a draft's path is looked up and its plan made, so that one path gets one plan.
    pub(crate) creating: tokio::sync::Mutex<()>,
    pub(crate) on_delete: OnceLock<OnDelete>,
}

type OnDelete = Box<dyn Fn(&str) + Send + Sync>;

impl Channel {
    /// One person's channel.
    pub async fn open(store: &Path, owner_name: &str) -> Result<Arc<Self>, StoreError> {
        let store = Store::open(&Location::Sqlite(store.into())).await?;
        let keys = Keys::new(&store.secret().await?, store.replaced_urls().await?).into();
        let owner = local_person(owner_name).unwrap_or_else(|| named_person("You".into()));
        Ok(Self::new(store, Mode::Local { keys, owner }))
    }

    /// One node of a team server.
    pub async fn open_for_team(location: &Location, url: PublicUrl) -> Result<Arc<Self>, StoreError> {
        let store = Store::open(location).await?;
        let team = Team::open(&store, url).await?;
        Ok(Self::new(store, Mode::Team(team.into())))
    }

    fn new(store: Store, mode: Mode) -> Arc<Self> {
        let rooms = match store.shared() {
            Some(postgres) => relay::start(postgres, store.clone()),
            None => Rooms::new(store.clone(), None),
        };
        Arc::new(Self {
            store,
            rooms,
            mode,
            draining: AtomicBool::new(false),
            page_links: PageLinks::default(),
            activity: Activity::default(),
            shutdown: watch::Sender::new(None),
            creating: tokio::sync::Mutex::default(),
            on_delete: OnceLock::new(),
        })
    }

    /// Has a function called with the id of each plan that is deleted, for what is kept of it outside the store.
    pub fn on_delete(&self, deleted: impl Fn(&str) + Send + Sync + 'static) {
        let _ = self.on_delete.set(Box::new(deleted));
    }

    /// The token that starts, lists and deletes plans. A team server has none.
    pub fn owner_token(&self) -> Option<String> {
        if let Mode::Local { keys, .. } = &self.mode { Some(keys.token(&Grant::Owner)) } else { None }
    }

    /// Goes on serving while `/healthz` tells the load balancer to send new clients elsewhere.
    pub async fn drain(&self, period: Duration) {
        tracing::info!("draining");
        self.draining.store(true, Ordering::Relaxed);
        tokio::time::sleep(period).await;
    }
}
