//! The channel's HTTP and WebSocket interface.

mod authorize;
mod error;
mod extract;
mod guard;
mod handshake;
mod health;
mod html_export;
mod images;
mod page;
mod page_links;
mod plans;
mod review;
mod routes;
mod socket;
mod team;

pub use health::serve_metrics;
pub use routes::router;
