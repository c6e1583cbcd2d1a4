//! What an adapter is given, and the request that it describes.

use reqwest::{RequestBuilder, StatusCode, Url};
use serde_json::{Value, json};

use super::Form;
use crate::model::{Prompt, key::Key};

const ENDPOINTS: [&str; 7] = [
    "/chat/completions",
    "/fim/completions",
    "/completions",
    "/messages",
    "/generate",
    "/infill",
    "/completion",
];

#[derive(Clone, Copy)]
pub struct CallInput<'a> {
    pub model: &'a str,
    pub prompt: &'a Prompt,
    pub form: Form,
}

pub struct Call {
    /// From the server's root, as the API's own documents give it.
    pub path: &'static str,
    pub body: Value,
    pub sign: fn(RequestBuilder, Option<&Key>) -> RequestBuilder,
    pub framing: Framing,
    pub read: fn(&Value) -> Piece,
    /// Whether a refusal means that the other form of this call would do.
    pub needs_fallback: fn(StatusCode, &str) -> bool,
}

pub enum Framing {
    /// Server-sent events.
    Events,
    /// One JSON object a line.
    Lines,
}

pub struct Piece {
    pub text: String,
    pub last: bool,
    /// It is a thought, or says that the cap was reached. Before any text, either shows that the model thinks.
    pub thinks: bool,
}

impl Piece {
    /// Text comes as a string, or as a list of parts of which some are text.
    pub fn new(content: &Value, last: bool) -> Self {
        let parts = content.as_array().into_iter().flatten().map(|part| &part["text"]);
        Self { text: parts.chain([content]).filter_map(Value::as_str).collect(), last, thinks: false }
    }
}

impl Call {
    /// What most APIs share: a bearer key and server-sent events.
    pub fn new(path: &'static str, mut body: Value, read: fn(&Value) -> Piece) -> Self {
        body["stream"] = true.into();
        Self { path, body, sign: bearer, framing: Framing::Events, read, needs_fallback: |_, _| false }
    }

    /// People give the server's root, its versioned base or the whole endpoint. All three work.
    pub fn address(&self, configured: &Url) -> Url {
        let given = configured.path().trim_end_matches('/');
        let without_endpoint = ENDPOINTS.iter().find_map(|endpoint| given.strip_suffix(endpoint));
        let base = without_endpoint.unwrap_or(given);
        let path = match self.path.strip_prefix("/v1") {
            // The address says where this server keeps its endpoints, as in /v1beta/openai.
            Some(rest) if without_endpoint.is_some() || base.split('/').any(is_version) => [base, rest],
            Some(_) => [base, self.path],
            None => [base.trim_end_matches("/v1").trim_end_matches("/api"), self.path],
        };
        let mut address = configured.clone();
        address.set_path(&path.concat());
        address
    }
}

pub fn messages<'a>(turns: impl Iterator<Item = (&'static str, &'a str)>) -> Value {
    turns.map(|(role, content)| json!({"role": role, "content": content})).collect()
}

fn is_version(segment: &str) -> bool {
    segment.strip_prefix('v').is_some_and(|rest| rest.starts_with(|first: char| first.is_ascii_digit()))
}

fn bearer(request: RequestBuilder, key: Option<&Key>) -> RequestBuilder {
    match key {
        Some(key) => request.bearer_auth(key.reveal()),
        None => request,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_root_the_base_and_the_endpoint_all_give_the_endpoint() {
        for (path, given, expected) in [
            ("/v1/chat/completions", "", "/v1/chat/completions"),
            ("/v1/chat/completions", "/v1/", "/v1/chat/completions"),
            ("/v1/chat/completions", "/v1/chat/completions", "/v1/chat/completions"),
            ("/v1/chat/completions", "/v1/fim/completions", "/v1/chat/completions"),
            ("/v1/chat/completions", "/api", "/api/v1/chat/completions"),
            ("/v1/chat/completions", "/v1beta/openai", "/v1beta/openai/chat/completions"),
            ("/v1/chat/completions", "/v1?api-version=2", "/v1/chat/completions?api-version=2"),
            ("/v1/completions", "/beta/completions", "/beta/completions"),
            ("/v1/messages", "/anthropic", "/anthropic/v1/messages"),
            ("/api/generate", "/v1", "/api/generate"),
            ("/api/generate", "/api", "/api/generate"),
            ("/completion", "/llama/infill", "/llama/completion"),
        ] {
            let call = Call::new(path, Value::Null, |event| Piece::new(event, true));
            let address = call.address(&format!("http://models.example{given}").parse().unwrap());
            assert_eq!(address.as_str(), format!("http://models.example{expected}"));
        }
    }
}
