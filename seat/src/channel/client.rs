//! Requests to a channel over HTTP.

use std::time::Duration;

use planseat_plan::{Code, Refusal, wire::Failure, wire::Pending};
use reqwest::{Method, RequestBuilder};
use serde::{Serialize, de::DeserializeOwned};
use tokio::time::sleep;

use super::{
    lock::{Announcement, POLL_INTERVAL},
    silence::silence,
};
use crate::Home;

/// More than a channel needs between closing its port and exiting.
const SHUTDOWN: Duration = Duration::from_secs(3);

/// A client for 127.0.0.1 only: it loads no certificates, and no proxy sees its tokens. It has no
/// time-out, since a wait for a signal may last for hours.
pub(crate) fn loopback_client() -> Result<reqwest::Client, Refusal> {
    (crate::http_builder().no_proxy().tls_certs_only([]).build())
        .map_err(|error| Code::IoError.because(format!("cannot make an HTTP client: {error}")))
}

/// How a request went wrong.
pub(crate) enum RequestError {
    Refused(Refusal),
    /// It was never sent.
    Unreachable(String),
    /// It may have arrived.
    Broken(String),
    /// The other process answers nothing. It may still act on the request.
    Silent,
}

/// reqwest's own message says only which URL failed.
pub(crate) fn root_cause(error: &reqwest::Error) -> String {
    let causes = std::iter::successors(Some(error as &dyn std::error::Error), |error| error.source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}

pub(crate) async fn exchange<T: DeserializeOwned>(request: RequestBuilder) -> Result<T, RequestError> {
    serde_json::from_slice(&body_of(request).await?)
        .map_err(|error| RequestError::Broken(format!("unreadable answer: {error}")))
}

async fn body_of(request: RequestBuilder) -> Result<Vec<u8>, RequestError> {
    let lost = |error: reqwest::Error| {
        let cause = root_cause(&error);
        if error.is_connect() { RequestError::Unreachable(cause) } else { RequestError::Broken(cause) }
    };
    let (http, request) = request.build_split();
    let request = request.map_err(lost)?;
    let address = request.url().clone();
    let answer = async {
        let response = http.execute(request).await?;
        Ok((response.status(), response.bytes().await?))
    };
    let (status, body) = tokio::select! {
        answer = answer => answer.map_err(lost)?,
        () = silence(|| Some((http.clone(), address.clone()))) => return Err(RequestError::Silent),
    };
    if status.is_success() {
        return Ok(body.into());
    }
    Err(RequestError::Refused(match serde_json::from_slice(&body) {
        Ok(Failure { error }) => error,
        Err(_) if status == reqwest::StatusCode::PAYLOAD_TOO_LARGE => {
            Code::TooLarge.because("the request is too large")
        }
        // A proxy with no server behind it.
        Err(_) if status.is_server_error() => Code::NoChannel
            .because(format!("the server answered HTTP {status}"))
            .hint("Try again in a moment."),
        Err(_) => Code::InvalidInput.because(format!("HTTP {status}: {}", String::from_utf8_lossy(&body))),
    }))
}

#[derive(Clone)]
pub struct ChannelClient {
    pub(super) http: reqwest::Client,
    /// Such as `http://127.0.0.1:7367`.
    pub url: String,
    pub token: String,
    pub is_team: bool,
    /// The home and process of the user's own channel.
    pub(super) local: Option<(Home, u32)>,
}

impl ChannelClient {
    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T, Refusal> {
        self.send(self.request(Method::GET, path)).await
    }

    pub async fn post<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Result<T, Refusal> {
        self.send(self.request(Method::POST, path).json(body)).await
    }

    pub async fn delete<T: DeserializeOwned>(&self, path: &str) -> Result<T, Refusal> {
        self.send(self.request(Method::DELETE, path)).await
    }

    pub async fn export_html<T: DeserializeOwned>(
        &self,
        artifact: &str,
        pending: Pending,
    ) -> Result<T, Refusal> {
        let query = if pending == Pending::Accept { "?pending=accept" } else { "" };
        self.get(&Self::plan_path(artifact, &format!("/html{query}"))?).await
    }

    /// None for the user's own channel.
    pub fn server(&self) -> Option<String> {
        self.is_team.then(|| self.url.clone())
    }

    /// The path of a route under a plan, for an id or prefix that a user typed.
    pub fn plan_path(artifact: &str, route: &str) -> Result<String, Refusal> {
        if !planseat_plan::Label::is_valid(artifact) {
            return Err(Code::InvalidInput
                .because(format!("{artifact:?} is not a plan's id"))
                .hint("`planseat list` shows the plans."));
        }
        Ok(format!("/api/plans/{artifact}{route}"))
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}{path}", self.url)).bearer_auth(&self.token)
    }

    pub async fn send<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T, Refusal> {
        self.explained(exchange(request).await).await
    }

    /// For an answer that is not JSON.
    pub(crate) async fn download(&self, request: RequestBuilder) -> Result<Vec<u8>, Refusal> {
        self.explained(body_of(request).await).await
    }

    async fn explained<T>(&self, outcome: Result<T, RequestError>) -> Result<T, Refusal> {
        match outcome {
            Ok(answer) => Ok(answer),
            Err(RequestError::Refused(refusal)) => Err(refusal),
            Err(RequestError::Unreachable(cause)) => {
                // In a network namespace a live channel looks like a dead one, except for its lock.
                let code = if is_denial(&cause) || self.is_still_running().await {
                    Code::Sandboxed
                } else {
                    Code::NoChannel
                };
                let refusal = code.because(format!("cannot reach the channel at {}: {cause}", self.url));
                Err(match code {
                    Code::NoChannel if self.is_team => {
                        refusal.hint("Check the URL, its certificate and the network.")
                    }
                    _ => refusal,
                })
            }
            Err(RequestError::Silent) => Err(self.silent()),
            Err(RequestError::Broken(cause)) => {
                Err(Code::OutcomeUnknown.because(format!("the link to the channel broke: {cause}")))
            }
        }
    }

    pub(super) fn silent(&self) -> Refusal {
        let silent = format!("the channel at {} does not answer", self.url);
        match &self.local {
            Some((_, pid)) => Code::NoChannel
                .because(format!("{silent}; its process, {pid}, may be suspended"))
                .hint("Resume it, or end it with `planseat serve --stop`. Your plans are kept."),
            None => Code::NoChannel.because(silent).hint("Try again in a moment, or tell whoever runs it."),
        }
    }

    /// Whether the user's channel still holds its lock after the time that it takes to shut down.
    async fn is_still_running(&self) -> bool {
        let Some((home, pid)) = &self.local else { return false };
        let gone = async {
            while Announcement::find(home).is_some_and(|running| running.pid == *pid) {
                sleep(POLL_INTERVAL).await;
            }
        };
        tokio::time::timeout(SHUTDOWN, gone).await.is_err()
    }
}

/// EPERM or EACCES, which is how sandboxes deny sockets.
fn is_denial(cause: &str) -> bool {
    cause.ends_with("(os error 1)") || cause.ends_with("(os error 13)")
}
