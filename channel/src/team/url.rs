//! The address at which people reach a team server.

use std::net::SocketAddr;

use planseat_plan::{Code, Refusal, wire::is_loopback};
use url::Url;

#[derive(Clone, Debug)]
pub struct PublicUrl(Url);

impl PublicUrl {
    /// Refuses a pair that would send tokens over a network in the clear.
    pub fn new(text: &str, listener: SocketAddr) -> Result<Self, Refusal> {
        let invalid = |why: &str| Code::InvalidInput.because(format!("--public-url {why}"));
        let url = Url::parse(text).map_err(|error| invalid(&format!("is not a URL: {error}")))?;
        let url = Self(url);
        if !["http", "https"].contains(&url.0.scheme()) || url.0.as_str() != url.origin() + "/" {
            return Err(invalid("must be only a scheme and a host, such as https://plans.example.com"));
        }
        if !url.is_secure() && !listener.ip().is_loopback() {
            return Err(invalid(&format!("must be https, since {listener} is open to other machines"))
                .hint("Put the server behind a TLS proxy, and give the proxy's URL."));
        }
        Ok(url)
    }

    /// Port 0 stands for the one that the listener got.
    #[must_use]
    pub fn bound_to(mut self, port: u16) -> Self {
        if self.0.port() == Some(0) {
            let _ = self.0.set_port(Some(port));
        }
        self
    }

    pub fn origin(&self) -> String {
        self.0.origin().ascii_serialization()
    }

    pub fn is_secure(&self) -> bool {
        self.0.scheme() == "https"
    }

    pub fn has_host(&self, host: &str) -> bool {
        self.0.host_str().is_some_and(|own| own.eq_ignore_ascii_case(host))
    }

    pub fn is_loopback(&self) -> bool {
        self.0.host_str().is_some_and(is_loopback)
    }
}
