//! Plans, accounts and shares, in SQLite or Postgres.

mod accounts;
mod append;
mod backup;
mod commit;
mod damage;
mod database;
mod error;
mod handle;
mod images;
mod log;
mod migrate;
mod plans;
mod postgres;
mod schema;
mod settings;
mod shares;
mod sql;
mod sqlite;

pub use accounts::{Account, EVERYONE, TokenOwner};
pub use append::{Append, Row};
pub use backup::Inventory;
pub use database::Location;
pub use error::StoreError;
pub use handle::Store;
pub use log::Loaded;
pub use postgres::{Notifier, Postgres, PostgresUrl};
pub use shares::{AccessiblePlan, Followed};
pub use sql::PlanKey;
