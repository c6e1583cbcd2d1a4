//! The one path by which every API is called.

use std::{
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::Duration,
};

use reqwest::{Client, Response, Url, Version};
use serde_json::Value;
use tokio::time::{Instant, timeout_at};

use super::{
    Alias, AliasName, Api, Chat, ConfigError, ModelError, Prompt, Reply,
    alias::is_on_this_machine,
    api::{Call, CallInput},
    config_error::invalid,
    error::cause,
    key::Key,
};

const KEEP_ALIVE: Duration = Duration::from_secs(30);
const LONGEST_ERROR_BODY: usize = 16 * 1024;

#[derive(Debug)]
pub struct Model {
    name: AliasName,
    alias: Alias,
    url: Url,
    key: Option<Key>,
    http: Client,
    /// The server has turned down its API's preferred form of request, and takes the plain one.
    plain: AtomicBool,
    /// HTTP/2 keeps its connection when a reply is dropped; HTTP/1 cannot.
    multiplexed: AtomicBool,
}

impl Model {
    /// Takes the key from the environment. Nothing is sent yet.
    pub fn new(name: AliasName, alias: Alias) -> Result<Self, ConfigError> {
        let url = alias.checked_url().map_err(|problem| invalid(&name, problem))?;
        let key = alias.key().map_err(|problem| ConfigError::NoKey { name: name.clone(), problem })?;
        let http = http_client(&url).map_err(|error| invalid(&name, cause(error)))?;
        Ok(Self { name, alias, url, key, http, plain: false.into(), multiplexed: false.into() })
    }

    pub fn name(&self) -> &AliasName {
        &self.name
    }

    pub fn api(&self) -> Api {
        self.alias.api
    }

    /// Starts a reply. Dropping this future or the reply closes the request.
    pub async fn ask(&self, prompt: &Prompt) -> Result<Reply, ModelError> {
        let plain = self.plain.load(Relaxed);
        let input = CallInput { model: &self.alias.model, prompt, plain };
        let call = self.api().call(input);
        let needs_plain = call.needs_plain;
        match self.send(call).await {
            Err(ModelError::Refused { status, message, .. }) if !plain && needs_plain(status, &message) => {
                self.plain.store(true, Relaxed);
                self.send(self.api().call(CallInput { plain: true, ..input })).await
            }
            outcome => outcome,
        }
    }

    /// A whole answer, for a caller with no use for its pieces.
    pub async fn chat(&self, chat: Chat) -> Result<String, ModelError> {
        let mut reply = self.ask(&Prompt::Chat(chat)).await?;
        while reply.advance().await? {}
        let answer = reply.text().trim().to_owned();
        reply.close().await;
        if answer.is_empty() { Err(ModelError::Empty) } else { Ok(answer) }
    }

    /// Opens a connection ahead of the next request, so that no one waits for the handshake.
    /// It carries no key and costs no tokens.
    pub async fn warm(&self) {
        if is_on_this_machine(&self.url) || self.multiplexed.load(Relaxed) {
            return;
        }
        let request = self.http.head(self.url.origin().ascii_serialization()).timeout(self.alias.timeout());
        // A failure will show, with its cause, on the first real request.
        if let Ok(response) = request.send().await {
            self.note_version(&response);
        }
    }

    async fn send(&self, mut call: Call) -> Result<Reply, ModelError> {
        for (field, value) in &self.alias.extra {
            overlay(&mut call.body[field], value);
        }
        let request = self.http.post(call.address(&self.url)).json(&call.body);
        let request = (call.sign)(request, self.key.as_ref());
        let time_limit = self.alias.timeout();
        let deadline = Instant::now() + time_limit;
        let response = timeout_at(deadline, request.send())
            .await
            .map_err(|_| ModelError::TimedOut(time_limit))?
            .map_err(|error| ModelError::Unreachable(cause(error)))?;
        self.note_version(&response);
        if !response.status().is_success() {
            return Err(self.refusal(response, deadline).await);
        }
        Ok(Reply::new(response, &call, self.key.clone(), deadline, time_limit))
    }

    async fn refusal(&self, mut response: Response, deadline: Instant) -> ModelError {
        let mut body = Vec::new();
        while body.len() < LONGEST_ERROR_BODY
            && let Ok(Ok(Some(chunk))) = timeout_at(deadline, response.chunk()).await
        {
            body.extend(chunk);
        }
        let body = String::from_utf8_lossy(&body);
        ModelError::refused(response.status(), response.headers(), &body, self.key.as_ref())
    }

    fn note_version(&self, response: &Response) {
        self.multiplexed.store(response.version() >= Version::HTTP_2, Relaxed);
    }
}

fn http_client(url: &Url) -> reqwest::Result<Client> {
    let mut builder = crate::http_builder()
        .user_agent(concat!("planseat/", env!("CARGO_PKG_VERSION")))
        .pool_idle_timeout(None)
        .tcp_keepalive(KEEP_ALIVE)
        .http2_keep_alive_interval(KEEP_ALIVE)
        .http2_keep_alive_while_idle(true);
    if is_on_this_machine(url) {
        builder = builder.no_proxy();
        if url.scheme() == "http" {
            // Loading the system's roots takes milliseconds, and fails where there are none.
            builder = builder.tls_certs_only([]);
        }
    }
    builder.build()
}

/// Merges objects field by field, so that adding `options.num_ctx` keeps `options.num_predict`.
fn overlay(base: &mut Value, extra: &Value) {
    match (base, extra) {
        (base @ Value::Object(_), Value::Object(fields)) => {
            fields.iter().for_each(|(field, value)| overlay(&mut base[field], value));
        }
        (base, _) => *base = extra.clone(),
    }
}
