//! The one path by which every API is called.

use std::{
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use reqwest::{Client, Response, StatusCode, Url, Version};
use serde_json::Value;
use tokio::time::{Instant, timeout_at};

use super::{
    Alias, AliasName, Api, Chat, ConfigError, ModelError, Prompt, Reply,
    alias::is_on_this_machine,
    api::{CAPS, Call, CallInput, Form, Thinking},
    config_error::invalid,
    error::cause,
    key::Key,
};
use crate::state::lock;

const KEEP_ALIVE: Duration = Duration::from_secs(30);
const LONGEST_ERROR_BODY: usize = 16 * 1024;

#[derive(Debug)]
pub struct Model {
    name: AliasName,
    alias: Alias,
    url: Url,
    key: Option<Key>,
    http: Client,
    /// The last that the server took.
    form: Mutex<Form>,
    /// HTTP/2 keeps its connection when a reply is dropped; HTTP/1 cannot.
    multiplexed: AtomicBool,
}

impl Model {
    /// Takes the key from the environment. Nothing is sent yet.
    pub fn new(name: AliasName, alias: Alias) -> Result<Self, ConfigError> {
        let url = alias.checked_url().map_err(|problem| invalid(&name, problem))?;
        let key = alias.key().map_err(|problem| ConfigError::NoKey { name: name.clone(), problem })?;
        let http = http_client(&url).map_err(|error| invalid(&name, cause(error)))?;
        Ok(Self { name, alias, url, key, http, form: Mutex::default(), multiplexed: false.into() })
    }

    pub fn name(&self) -> &AliasName {
        &self.name
    }

    pub fn api(&self) -> Api {
        self.alias.api
    }

    /// Starts a reply. Dropping this future or the reply closes the request.
    ///
    /// A request that is refused, or that sets the model thinking, is made again in the next form.
    pub async fn ask(&self, prompt: &Prompt) -> Result<Reply, ModelError> {
        let mut form = *lock(&self.form);
        loop {
            let call = self.api().call(CallInput { model: &self.alias.model, prompt, form });
            let needs_fallback = call.needs_fallback;
            let mut reply = match self.send(call).await {
                Ok(reply) => reply,
                Err(error) => {
                    form = form_after(&error, form, needs_fallback).ok_or(error)?;
                    continue;
                }
            };
            *lock(&self.form) = form;
            if matches!(prompt, Prompt::Gap(_)) || !reply.thinks_instead(form.lets_think()).await? {
                return Ok(reply);
            }
            form = form.with_next_thinking().filter(|_| !form.lets_think()).ok_or(ModelError::OnlyThought)?;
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
            // A cap under either name replaces ours, since a server may refuse to get both.
            let cap = CAPS.into_iter().find(|cap| CAPS.contains(&&**field) && call.body.get(cap).is_some());
            overlay(&mut call.body[cap.unwrap_or(field)], value);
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

/// None if no other form of the request would do better.
fn form_after(error: &ModelError, form: Form, needs_fallback: fn(StatusCode, &str) -> bool) -> Option<Form> {
    let ModelError::Refused { status, message, .. } = error else { return None };
    if !form.fallback && needs_fallback(*status, message) {
        return Some(Form { fallback: true, ..form });
    }
    // Providers word this refusal in too many ways to tell it from others.
    let may_concern_thinking = form.thinking != Thinking::Unseen && matches!(status.as_u16(), 400 | 422);
    form.with_next_thinking().filter(|_| may_concern_thinking)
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
