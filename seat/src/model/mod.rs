//! Language models: aliases from `config.toml`, and one streaming path to six APIs.

mod alias;
mod api;
mod backoff;
mod client;
mod config;
mod config_error;
mod error;
mod key;
pub(crate) mod prompt;
mod reply;

pub use alias::{Alias, AliasName};
pub use api::Api;
pub(crate) use backoff::Backoff;
pub use client::Model;
pub use config::Config;
pub use config_error::ConfigError;
pub use error::ModelError;
pub(crate) use prompt::{Chat, Gap, Prompt};
pub(crate) use reply::Reply;
