//! Reaching a channel: the user's own, or a team's.

mod client;
mod local;
mod lock;
pub(crate) mod socket;
mod team;

pub use client::ChannelClient;
pub(crate) use client::{RequestError, exchange, loopback_client, root_cause};
pub use local::background;
pub use lock::{Announcement, ChannelLock};
use planseat_plan::Refusal;
pub use team::Server;

use crate::Home;

impl ChannelClient {
    /// The team server that is named, here or in the environment; or else the user's own channel.
    pub async fn reach(home: &Home, server: Option<&str>) -> Result<Self, Refusal> {
        match Server::chosen(server)? {
            Some(server) => server.client(home),
            None => Self::local(home).await,
        }
    }
}
