//! Language models: aliases from `config.toml`, and one streaming path to six APIs.

mod alias;
mod api;
mod backoff;
mod client;
mod config;
mod fault;
mod key;
mod prompt;
mod reply;

pub use alias::{Alias, AliasName};
pub use api::Api;
pub use backoff::Backoff;
pub use client::Model;
pub use config::{Config, ConfigError};
pub use fault::Fault;
pub use prompt::{Chat, Gap, Prompt};
pub use reply::Reply;
