//! The server: one task per open plan, the store, tokens, HTTP and WebSocket.

mod activity;
mod auth;
mod captures;
mod channel;
mod clock;
mod cluster;
mod finding;
mod http;
mod metrics;
mod page_links;
mod principal;
mod relay;
mod room;
mod rooms;
mod seats;
mod serve;
mod socket_owner;
#[cfg(feature = "testing")]
mod stepped;
mod store;
mod team;
mod token;

pub use channel::Channel;
pub use http::serve_metrics;
#[cfg(feature = "testing")]
pub use stepped::SteppedPlan;
pub use store::{Inventory, Location, PostgresUrl, StoreError};
pub use team::{Accounts, Invitation, PublicUrl};
