//! The rules of a plan, tested without sockets or a store.

#![expect(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod amendments;
mod approved;
mod captures;
mod crew;
mod files;
mod hosted;
mod laws;
mod mentions;
mod merges;
mod monkey;
mod numbers;
mod old_buffers;
mod orders;
mod outdated;
mod parsers;
mod phrasings;
mod planner;
mod replies;
mod requests;
mod review;
mod rivals;
mod roles;
mod runs;
mod shared_cases;
mod suggestions;
mod table;
mod undo;
mod writes;
