//! Brings a store from format 1, which Planseat 0.1.0 wrote, to the current one. No other code knows format 1.
//!
//! Its events held whole records. Each entry is rewritten at its own position, as what changed in them.

mod board;
mod convert;
mod copy;
mod document;
mod log;
mod old;
mod orders;
mod postgres;
mod roster;
mod sqlite;
mod threads;

pub use copy::keep_copy;
pub use log::convert_logs;
pub use postgres::commit_converted;
pub use sqlite::mark_as_old;

pub const OLD_FORMAT: i64 = 1;

/// The query that reads a table of a store in this format, given the one for the current format.
pub fn select_in(format: i64, select: &'static str) -> &'static str {
    if format == OLD_FORMAT && select.ends_with(" entries") { "SELECT * FROM log" } else { select }
}
