//! The store in a Postgres that several nodes share.

mod append;
mod bulk;
mod error;
mod limits;
mod notify;
mod pool;
mod tls;
mod url;

pub(super) use self::{bulk::in_bulk, pool::run};
pub use self::{notify::Notifier, pool::Postgres, url::PostgresUrl};
