//! The agent's process: its link to the channel, replica, handle file and loopback port, and the
//! clients that commands use to reach a seat or a channel.

pub mod browser;
mod candidate;
pub mod channel;
mod client;
mod conversation;
mod desk;
pub mod file;
pub mod ghost;
pub mod git;
mod handle;
mod home;
mod images;
mod link;
mod mirror;
pub mod model;
mod next;
mod planner;
pub mod platform;
mod port;
mod replica;
mod seat;
mod start;
pub mod tasks;
mod verb;
mod wait;

pub use client::SeatClient;
pub use conversation::Conversation;
pub use handle::Handle;
pub use home::Home;
pub use images::{SkippedImage, upload_images};
pub use mirror::Mirror;
pub use next::{program_name, shell_line};
pub use seat::Seat;
pub use start::{DEFAULT_AGENT, Start, Started, draft_of, read_draft};
pub use verb::{Complete, Ticket, Verb, Waited};

/// 160 random bits, as hex.
fn random_token() -> String {
    hex::encode(rand::random::<[u8; 20]>())
}

/// Its clients follow no redirect, so a token or key goes only where it was meant to.
fn http_builder() -> reqwest::ClientBuilder {
    // This fails only if a provider is installed already.
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but is far quicker to build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    reqwest::Client::builder().redirect(reqwest::redirect::Policy::none())
}
