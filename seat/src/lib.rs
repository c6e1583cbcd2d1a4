//! The agent's process: its link to the channel, replica, handle file and loopback port, and the
//! clients that commands use to reach a seat or a channel.

mod attention;
pub mod browser;
mod candidate;
pub mod channel;
mod client;
pub mod code;
mod completions;
mod config;
mod draft;
pub mod file;
pub mod ghost;
mod handle;
mod holder;
mod home;
pub mod hosted;
mod images;
mod inbox;
mod joined;
mod link;
pub mod model;
mod next;
mod pasted;
mod perform;
mod planner;
pub mod platform;
mod port;
pub mod registry;
mod replica;
mod seat;
mod session;
mod start;
mod state;
pub mod sync;
pub mod tasks;
mod verb;
mod wait;
mod wake;
pub mod work;

pub use client::{SeatClient, unless_silent};
pub use draft::{draft_of, read_draft};
pub use handle::Handle;
pub use home::Home;
pub use images::{SkippedImage, upload_images};
pub use next::{is_launcher, program_name, shell_line};
pub use pasted::PastedImages;
pub use seat::{Arrival, FileReport, Seat, Started};
pub use start::{DEFAULT_AGENT, Start};
pub use verb::{Ack, Complete, Verb, Waited};
pub use wake::{Conversation, HarnessCall};

/// Set for an agent that a seat runs, and so for its commands and hooks.
pub const HOSTED_VARIABLE: &str = "PLANSEAT_HOSTED";

/// Internals that the simulation and the end-to-end tests drive directly.
#[cfg(feature = "testing")]
pub mod testing {
    pub use crate::{
        ghost::{
            completer::{Completer, Offer},
            window::Window,
        },
        model::prompt::{Chat, Gap, Prompt},
        session::Session,
        state::SeatState,
    };
}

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
