//! How a verb reaches a seat.

use std::path::{Path, PathBuf};

use planseat_plan::{Code, Refusal};
use serde::de::DeserializeOwned;

use crate::{
    Handle, Seat, Verb,
    channel::{RequestError, exchange, loopback_client},
    port,
};

const VARIABLE: &str = "PLANSEAT_HANDLE";

pub struct SeatClient {
    http: reqwest::Client,
    handle: Handle,
    path: PathBuf,
}

impl SeatClient {
    /// The seat with this handle, or else that in `PLANSEAT_HANDLE`, or else the only live one in this folder.
    pub fn find(handle: Option<&Path>) -> Result<Self, Refusal> {
        let variable = std::env::var_os(VARIABLE).filter(|path| !path.is_empty());
        let (path, handle) = match handle.or(variable.as_ref().map(Path::new)) {
            Some(path) => (path.into(), Handle::read(path)?),
            None => match <[_; 1]>::try_from(Handle::all_in(Path::new("."))) {
                Ok([only]) => only,
                Err(none) if none.is_empty() => {
                    return Err(Code::HandleInvalid.because("no seat has a live handle in this folder"));
                }
                Err(several) => {
                    let paths: Vec<_> = several.iter().map(|(path, _)| path.to_string_lossy()).collect();
                    let message = format!("several seats have live handles here: {}", paths.join(", "));
                    return Err(Code::HandleInvalid
                        .because(message)
                        .hint("Name one with --handle or PLANSEAT_HANDLE."));
                }
            },
        };
        Ok(Self { http: loopback_client()?, handle, path })
    }

    pub fn handle(&self) -> &Handle {
        &self.handle
    }

    pub async fn perform<T: DeserializeOwned>(&self, verb: &Verb) -> Result<T, Refusal> {
        let url = format!("http://127.0.0.1:{}{}", self.handle.port, port::ROUTE);
        exchange(self.http.post(url).bearer_auth(&self.handle.token).json(verb)).await.map_err(|miss| {
            match miss {
                RequestError::Refused(refusal) => refusal,
                // The lock says that the seat is alive, so something stands between it and this process.
                RequestError::Unreachable(cause) => match Handle::read(&self.path) {
                    Ok(handle) if handle == self.handle => Code::Sandboxed.because(format!(
                        "the seat is running, but this process may not connect to it: {cause}"
                    )),
                    _ => Seat::exited(),
                },
                RequestError::Broken(cause) if verb.writes() => Code::OutcomeUnknown
                    .because(format!("the link to the seat broke after the write was sent: {cause}")),
                RequestError::Broken(_) => Seat::exited(),
            }
        })
    }
}
