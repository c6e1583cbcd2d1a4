//! Listing a tree, who may read which path, and checking a plan against the code.
#![allow(clippy::unwrap_used, reason = "tests")]

mod guard;
mod hostile;
mod listing;
mod placed;
mod statuses;
mod tree;
