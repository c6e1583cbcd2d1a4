//! The store in a Postgres that several nodes share.

mod append;
mod error;
mod notify;
mod pool;
mod url;

pub(super) use self::pool::run;
pub use self::{notify::Notifier, pool::Postgres, url::PostgresUrl};
