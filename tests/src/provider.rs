//! A model provider on loopback. The test plays its part, one request at a time.

use std::{io, net::SocketAddr};

use axum::{
    Router,
    body::{Body, Bytes},
    extract::ConnectInfo,
    http::{HeaderMap, Uri},
    response::Response,
};
use futures_util::stream;
use planseat_seat::model::{Alias, Api, Model};
use serde_json::{Value, json};
use tokio::{
    net::TcpListener,
    sync::{mpsc, oneshot},
    task::JoinHandle,
};

pub const APIS: [Api; 6] =
    [Api::OpenaiChat, Api::OpenaiCompletions, Api::Anthropic, Api::Ollama, Api::LlamaCpp, Api::MistralFim];

pub struct Provider {
    pub url: String,
    requests: mpsc::UnboundedReceiver<Asked>,
    server: JoinHandle<()>,
}

/// A request that waits for its answer.
pub struct Asked {
    pub path: String,
    pub headers: HeaderMap,
    /// Null if there is none.
    pub body: Value,
    /// The same for requests that share a connection.
    pub peer: SocketAddr,
    response: oneshot::Sender<Response>,
}

/// A response's body, which ends when this is dropped.
pub struct Answering(mpsc::UnboundedSender<io::Result<Vec<u8>>>);

impl Provider {
    pub async fn start() -> Self {
        let (sender, requests) = mpsc::unbounded_channel();
        let handler = async move |ConnectInfo(peer), uri: Uri, headers: HeaderMap, body: Bytes| {
            let body = serde_json::from_slice(&body).unwrap_or_default();
            let (response, answered) = oneshot::channel();
            let _ = sender.send(Asked { path: uri.path().into(), headers, body, peer, response });
            answered.await.unwrap_or_default()
        };
        let service = Router::new().fallback(handler).into_make_service_with_connect_info::<SocketAddr>();
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a free port");
        let url = format!("http://{}", listener.local_addr().expect("its address"));
        let listener = axum::serve::ListenerExt::tap_io(listener, |socket| drop(socket.set_nodelay(true)));
        let server = tokio::spawn(async { axum::serve(listener, service).await.expect("serving") });
        Self { url, requests, server }
    }

    /// The lines of `config.toml` that name this provider `@fast`.
    pub fn config(&self, api: Api) -> String {
        format!("[models.fast]\napi = \"{api}\"\nurl = \"{}\"\nmodel = \"tiny\"\n", self.url)
    }

    pub fn alias(&self, api: Api) -> Alias {
        let (url, model) = (self.url.clone(), "tiny".into());
        Alias { api, url, model, key_env: None, timeout: None, extra: Default::default() }
    }

    pub fn model(&self, api: Api) -> Model {
        model(self.alias(api))
    }

    pub async fn next(&mut self) -> Asked {
        in_time(self.requests.recv()).await.expect("the provider is serving")
    }

    pub fn is_idle(&self) -> bool {
        self.requests.is_empty()
    }
}

impl Drop for Provider {
    fn drop(&mut self) {
        self.server.abort();
    }
}

impl Asked {
    pub fn respond(self, status: u16, headers: &[(&str, &str)]) -> Answering {
        let (sender, mut chunks) = mpsc::unbounded_channel();
        let head = headers.iter().fold(Response::builder(), |head, (name, value)| head.header(*name, *value));
        let body = Body::from_stream(stream::poll_fn(move |context| chunks.poll_recv(context)));
        let _ = self.response.send(head.status(status).body(body).expect("a valid response"));
        Answering(sender)
    }

    pub fn stream(self) -> Answering {
        self.respond(200, &[("content-type", "text/event-stream")])
    }

    pub fn refuse(self, status: u16, headers: &[(&str, &str)], body: impl ToString) {
        self.respond(status, headers).send(body.to_string());
    }

    /// A whole reply, a word to an event.
    pub fn answer(self, api: Api, text: &str) {
        self.stream().send(transcript(api, &text.split_inclusive(' ').collect::<Vec<_>>()));
    }

    /// Waits until the client has hung up.
    pub async fn closed(mut self) {
        in_time(self.response.closed()).await;
    }
}

impl Answering {
    /// Each call is one HTTP chunk.
    pub fn send(&self, chunk: impl Into<Vec<u8>>) {
        let _ = self.0.send(Ok(chunk.into()));
    }

    /// Drops the connection in the middle of the body.
    pub fn reset(self) {
        let _ = self.0.send(Err(io::ErrorKind::ConnectionReset.into()));
    }

    /// Waits until the client has hung up.
    pub async fn closed(self) {
        in_time(self.0.closed()).await;
    }
}

pub fn model(alias: Alias) -> Model {
    Model::new("fast".parse().expect("a name"), alias).expect("a sound alias")
}

async fn in_time<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(crate::PATIENCE, future).await.expect("the provider waited in vain")
}

/// All that an API streams for these pieces of text.
pub fn transcript(api: Api, pieces: &[&str]) -> String {
    let events = pieces.iter().map(|piece| text_event(api, piece));
    [opening(api), events.collect(), closing(api)].concat()
}

pub fn text_event(api: Api, text: &str) -> String {
    match api {
        Api::OpenaiChat => chat_chunk(json!({"content": text}), None),
        Api::MistralFim => chat_chunk(json!({"content": [{"type": "text", "text": text}]}), None),
        Api::OpenaiCompletions => completion_chunk(text, None),
        Api::Anthropic => named(json!({
            "type": "content_block_delta", "index": 1, "delta": {"type": "text_delta", "text": text},
        })),
        Api::Ollama => format!("{}\n", json!({"model": "tiny", "response": text, "done": false})),
        Api::LlamaCpp => data(json!({"index": 0, "content": text, "tokens": [7], "stop": false})),
    }
}

/// A piece of a model's thinking, for the APIs that stream it apart from the text.
pub fn thought_event(api: Api) -> String {
    match api {
        Api::Anthropic => named(json!({
            "type": "content_block_delta", "index": 0, "delta": {"type": "thinking_delta", "thinking": "Hm"},
        })),
        Api::Ollama => format!("{}\n", json!({"response": "", "thinking": "Hm", "done": false})),
        _ => chat_chunk(json!({"content": "", "reasoning": "Hm"}), None),
    }
}

/// How a chat ends when it has reached its cap.
pub fn capped_chat() -> String {
    chat_chunk(json!({}), Some("length"))
}

/// How an API reports an error once it has begun to stream.
pub fn error_event(api: Api, message: &str) -> String {
    match api {
        Api::Anthropic => named(error_body(api, message)),
        Api::Ollama => format!("{}\n", error_body(api, message)),
        _ => data(error_body(api, message)),
    }
}

pub fn error_body(api: Api, message: &str) -> Value {
    match api {
        Api::OpenaiChat | Api::OpenaiCompletions => {
            json!({"error": {"message": message, "type": "server_error", "param": null, "code": null}})
        }
        Api::Anthropic => json!({"type": "error", "error": {"type": "overloaded_error", "message": message}}),
        Api::Ollama => json!({"error": message}),
        Api::LlamaCpp => json!({"error": {"code": 500, "message": message, "type": "server_error"}}),
        Api::MistralFim => json!({"object": "error", "message": message, "type": "service_error"}),
    }
}

fn opening(api: Api) -> String {
    match api {
        Api::OpenaiChat => ": warming up\r\n\r\n".to_owned() + &chat_chunk(json!({"content": null}), None),
        Api::MistralFim => chat_chunk(json!({"role": "assistant", "content": ""}), None),
        Api::Anthropic => [
            json!({"type": "message_start", "message": {"id": "msg_1", "role": "assistant", "content": []}}),
            json!({"type": "ping"}),
            json!({"type": "content_block_start", "index": 1, "content_block": {"type": "text", "text": ""}}),
        ]
        .map(named)
        .concat(),
        Api::OpenaiCompletions | Api::Ollama | Api::LlamaCpp => String::new(),
    }
}

pub fn closing(api: Api) -> String {
    const DONE: &str = "data: [DONE]\n\n";
    match api {
        Api::OpenaiChat | Api::MistralFim => chat_chunk(json!({}), Some("stop")) + DONE,
        Api::OpenaiCompletions => completion_chunk("", Some("length")) + DONE,
        Api::Anthropic => [
            json!({"type": "content_block_stop", "index": 1}),
            json!({"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 9}}),
            json!({"type": "message_stop"}),
        ]
        .map(named)
        .concat(),
        Api::Ollama => json!({"model": "tiny", "response": "", "done": true, "context": [1, 2]}).to_string(),
        Api::LlamaCpp => data(json!({"index": 0, "content": "", "stop": true, "stop_type": "eos"})),
    }
}

fn chat_chunk(delta: Value, finish: Option<&str>) -> String {
    data(
        json!({"object": "chat.completion.chunk", "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}),
    )
}

fn completion_chunk(text: &str, finish: Option<&str>) -> String {
    data(
        json!({"object": "text_completion", "choices": [{"index": 0, "text": text, "finish_reason": finish}]}),
    )
}

fn data(event: Value) -> String {
    format!("data: {event}\n\n")
}

fn named(event: Value) -> String {
    format!("event: {}\n{}", event["type"].as_str().unwrap_or_default(), data(event.clone()))
}
