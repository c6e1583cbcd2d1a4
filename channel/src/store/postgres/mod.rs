//! The store in a Postgres that several nodes share.

mod append;
mod error;
mod notify;
mod pool;
mod url;

pub use self::{notify::Notifier, pool::Postgres, url::PostgresUrl};
