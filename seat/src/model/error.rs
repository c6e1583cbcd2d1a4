//! Why a model gave no usable answer.

use std::time::{Duration, SystemTime};

use planseat_plan::text::excerpt;
use reqwest::{StatusCode, header::HeaderMap};
use serde_json::Value;

use super::key::Key;
use crate::channel::root_cause;

const LONGEST_MESSAGE: usize = 240;

/// Safe to show anywhere: it holds no key and no control character.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ModelError {
    #[error("cannot reach the model: {0}")]
    Unreachable(String),
    #[error("timed out: no text for {} s", .0.as_secs())]
    TimedOut(Duration),
    #[error("timed out: the reply had not ended after {} s", .0.as_secs())]
    TooLong(Duration),
    #[error("{} (HTTP {}){}{message}", meaning(*status), status.as_u16(), if message.is_empty() { "" } else { ": " })]
    Refused { status: StatusCode, message: String, retry_after: Option<Duration> },
    #[error("the reply broke off: {0}")]
    BrokeOff(String),
    #[error("garbled reply: {0}")]
    Garbled(&'static str),
    #[error("the reply was empty")]
    Empty,
    #[error(
        "the model spent all its tokens thinking; choose one that thinks less, or raise the cap in `extra`"
    )]
    OnlyThought,
}

impl ModelError {
    pub(super) fn refused(status: StatusCode, headers: &HeaderMap, body: &str, key: Option<&Key>) -> Self {
        let message = match serde_json::from_str(body) {
            Ok(json) => explanation(&json),
            // A gateway's error page says nothing that its status does not.
            Err(_) if body.trim_start().starts_with('<') => String::new(),
            Err(_) => body.into(),
        };
        Self::Refused { status, message: presentable(&message, key), retry_after: retry_after(headers) }
    }

    pub(super) fn broke_off(error: &Value, key: Option<&Key>) -> Self {
        Self::BrokeOff(presentable(&explanation(error), key))
    }
}

/// Without the URL, whose query may hold a key.
pub(super) fn cause(error: reqwest::Error) -> String {
    presentable(&root_cause(&error.without_url()), None)
}

fn meaning(status: StatusCode) -> &'static str {
    match status.as_u16() {
        300..=399 => "`url` redirects, and a key is never sent on",
        401 | 403 => "the key was refused",
        404 => "no such model or address",
        429 => "rate limited",
        503 | 529 => "overloaded",
        500.. => "server error",
        _ => "the request was refused",
    }
}

/// Providers nest their words under one of a few names.
fn explanation(error: &Value) -> String {
    let inner = ["error", "message", "detail"].iter().map(|name| &error[name]).find(|inner| !inner.is_null());
    match (inner, error) {
        (Some(inner), _) => explanation(inner),
        (None, Value::String(words)) => words.clone(),
        (None, other) => other.to_string(),
    }
}

/// Redacts before it shortens, since a cut could leave a piece of the key too short to recognise.
fn presentable(message: &str, key: Option<&Key>) -> String {
    let line = message.replace(char::is_control, " ");
    let line = key.map(|key| key.redact(&line)).unwrap_or(line);
    excerpt(line.trim(), LONGEST_MESSAGE)
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| headers.get(name)?.to_str().ok().map(str::trim);
    let seconds =
        |name, unit: f64| Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? * unit).ok();
    let date = || httpdate::parse_http_date(header("retry-after")?).ok();
    seconds("retry-after-ms", 0.001)
        .or_else(|| seconds("retry-after", 1.0))
        .or_else(|| date()?.duration_since(SystemTime::now()).ok())
}
