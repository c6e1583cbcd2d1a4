//! One `[models.NAME]` table: where a model is, and how to speak to it.

use std::{fmt, net::IpAddr, num::NonZeroU16, str::FromStr, time::Duration};

use planseat_plan::Label;
use reqwest::Url;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{
    Api,
    key::{self, Key},
};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

/// Written `@fast` in commands and `fast` in the file; either is read in both.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AliasName(String);

impl AliasName {
    pub fn bare(&self) -> &str {
        &self.0
    }
}

impl FromStr for AliasName {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let bare = text.strip_prefix('@').unwrap_or(text);
        if Label::is_valid(&bare.replace('.', "-")) {
            return Ok(Self(bare.into()));
        }
        Err("an alias is a name such as @fast, of letters, digits, `.`, `_` and `-`")
    }
}

impl fmt::Display for AliasName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "@{}", self.0)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `api`, `url` and `model`")]
pub struct Alias {
    pub api: Api,
    pub url: String,
    /// A llama.cpp server with one model needs none.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub model: String,
    /// The environment variable that holds the key.
    pub key_env: Option<String>,
    /// Seconds to wait for the first text, and for each later piece.
    pub timeout: Option<NonZeroU16>,
    /// Fields laid over each request's body, such as `reasoning_effort`.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub extra: Map<String, Value>,
}

impl Alias {
    /// Checks what the types cannot. The message never repeats a value, which might be a key.
    pub(super) fn checked_url(&self) -> Result<Url, &'static str> {
        if self.model.trim().is_empty() && self.api != Api::LlamaCpp {
            return Err("`model` is missing");
        }
        if self.key_env.as_deref().is_some_and(|name| !key::is_variable_name(name)) {
            return Err("`key_env` takes the name of an environment variable, without `$`, not the key");
        }
        let url = Url::parse(&self.url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or("`url` is not an address that starts with http:// or https://")?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err("`url` holds a user name or password; name the key with `key_env` instead");
        }
        Ok(url)
    }

    /// What is wrong with the key that this process's environment has for it.
    pub fn key_problem(&self) -> Option<String> {
        self.key().err()
    }

    pub(super) fn key(&self) -> Result<Option<Key>, String> {
        self.key_env.as_deref().map(Key::from_env).transpose()
    }

    /// The address without its query, where some gateways take a key.
    pub fn shown_url(&self) -> &str {
        self.url.split('?').next().unwrap_or_default()
    }

    pub(super) fn timeout(&self) -> Duration {
        self.timeout.map_or(DEFAULT_TIMEOUT, |seconds| Duration::from_secs(seconds.get().into()))
    }
}

pub(super) fn is_on_this_machine(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    match host.trim_matches(['[', ']']).parse::<IpAddr>() {
        // Servers print 0.0.0.0 as their address, and people paste it.
        Ok(address) => address.to_canonical().is_loopback() || address.is_unspecified(),
        Err(_) => host.trim_end_matches('.').rsplit('.').next() == Some("localhost"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_this_machine_is_known() {
        let local = |host: &str| is_on_this_machine(&format!("http://{host}:1").parse().unwrap());
        for host in ["127.0.0.1", "127.8.0.1", "[::1]", "0.0.0.0", "LOCALHOST", "llm.localhost"] {
            assert!(local(host), "{host}");
        }
        for host in ["192.0.2.1", "localhost.example", "notlocalhost"] {
            assert!(!local(host), "{host}");
        }
    }
}
