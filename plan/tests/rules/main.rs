//! The rules of a plan, tested without sockets or a store.

#![expect(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod laws;
mod requests;
mod review;
mod runs;
mod suggestions;
mod table;
mod writes;
