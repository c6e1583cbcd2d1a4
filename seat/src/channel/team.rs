//! A team's server, and the user's credentials for it.

use std::{collections::BTreeMap, fs::File, io, time::Duration};

use planseat_plan::{
    Code, Refusal,
    wire::{LinkCode, SignedIn, User, is_loopback},
};
use reqwest::Url;

use super::client::{ChannelClient, loopback_client};
use crate::{Home, file, platform};

const VARIABLE: &str = "PLANSEAT_SERVER";
const CREDENTIALS: &str = "credentials.json";
const CONNECT_WITHIN: Duration = Duration::from_secs(10);

/// A scheme, host and port. A token is filed under the one that issued it, and goes to no other.
#[derive(Clone, Debug)]
pub struct Server(Url);

impl Server {
    /// Takes any URL on the server. Its error never repeats the URL, which may be a sign-in link.
    pub fn parse(url: &str) -> Result<Self, Refusal> {
        let invalid =
            |why: String| Code::InvalidInput.because(why).hint("Give one like https://plans.example.com.");
        let url =
            Url::parse(url).map_err(|error| invalid(format!("the server's URL is malformed: {error}")))?;
        let server = Self(url);
        match server.0.scheme() {
            "https" => Ok(server),
            "http" if server.is_this_machine() => Ok(server),
            _ => Err(invalid("a server on another machine must be reached by https".into())),
        }
    }

    /// The one that a flag names, or else `PLANSEAT_SERVER`.
    pub fn chosen(flag: Option<&str>) -> Result<Option<Self>, Refusal> {
        let variable = std::env::var(VARIABLE).ok();
        flag.or(variable.as_deref()).filter(|url| !url.is_empty()).map(Self::parse).transpose()
    }

    pub fn origin(&self) -> String {
        self.0.origin().ascii_serialization()
    }

    fn is_this_machine(&self) -> bool {
        self.0.host_str().is_some_and(is_loopback)
    }

    fn client_with(&self, token: String) -> Result<ChannelClient, Refusal> {
        // A WebSocket begins as an HTTP/1.1 request.
        let builder = || crate::http_builder().http1_only().connect_timeout(CONNECT_WITHIN);
        let http = match self.0.scheme() {
            "http" => Ok(loopback_client()?),
            _ if self.is_this_machine() => builder().no_proxy().build(),
            _ => builder().build(),
        };
        let http =
            http.map_err(|error| Code::IoError.because(format!("cannot make an HTTPS client: {error}")))?;
        Ok(ChannelClient { http, url: self.origin(), token, is_team: true, local: None })
    }

    /// As the user who is signed in.
    pub fn client(&self, home: &Home) -> Result<ChannelClient, Refusal> {
        let token = Credentials::open(home)?.tokens.remove(&self.origin()).ok_or_else(|| {
            Code::Unauthorized
                .because(format!("you are not signed in to {}", self.origin()))
                .hint("Run `planseat login LINK`; whoever runs the server can give you a link.")
        })?;
        self.client_with(token)
    }

    /// Those that the user is signed in to.
    pub fn known(home: &Home) -> Result<Vec<Self>, Refusal> {
        if !home.folder().join(CREDENTIALS).exists() {
            return Ok(Vec::new());
        }
        Credentials::open(home)?.tokens.keys().map(|origin| Self::parse(origin)).collect()
    }

    /// With a token, or else with the code in the server's URL, which must be a sign-in link.
    pub async fn log_in(&self, home: &Home, token: Option<String>) -> Result<User, Refusal> {
        let code = self.0.fragment().and_then(|fragment| fragment.strip_prefix("signin="));
        // A link works once, so find out first whether its token can be kept.
        drop(Credentials::open(home)?);
        let SignedIn { user, token } = match (token, code) {
            (Some(token), _) => {
                SignedIn { user: self.client_with(token.clone())?.get("/api/me").await?, token }
            }
            (None, Some(code)) => {
                self.client_with(String::new())?.post("/api/sign-in", &LinkCode { code: code.into() }).await?
            }
            (None, None) => {
                return Err(Code::InvalidInput
                    .because("this is not a sign-in link")
                    .hint("Give the whole link, or pass `--token -` and a token on standard input."));
            }
        };
        let mut credentials = Credentials::open(home)?;
        credentials.tokens.insert(self.origin(), token);
        credentials.save().map(|()| user)
    }

    /// Revokes the token, which ends its seats, and forgets it. If the server cannot be reached the
    /// token is kept, so that this can be tried again, unless `forget` says to drop it all the same.
    pub async fn log_out(&self, home: &Home, forget: bool) -> Result<bool, Refusal> {
        let revoked = match self.client(home)?.delete::<()>("/api/me").await {
            Ok(()) | Err(Refusal { code: Code::Unauthorized, .. }) => true,
            Err(_) if forget => false,
            Err(refusal) => return Err(refusal.hint("Try again, or pass --forget to leave the token valid.")),
        };
        let mut credentials = Credentials::open(home)?;
        credentials.tokens.remove(&self.origin());
        credentials.save().map(|()| revoked)
    }
}

/// The file stays locked while this lives, so that two logins lose nothing of each other's.
struct Credentials {
    file: File,
    path: std::path::PathBuf,
    tokens: BTreeMap<String, String>,
}

impl Credentials {
    fn open(home: &Home) -> Result<Self, Refusal> {
        let (file, path) = home.open(CREDENTIALS)?;
        let text = (platform::make_private(&path).and_then(|()| file::lock(&file)))
            .and_then(|()| io::read_to_string(&file))
            .map_err(|error| file::failed("read", &path, &error))?;
        let tokens = serde_json::from_str(if text.is_empty() { "{}" } else { &text }).map_err(|_| {
            Code::IoError
                .because(format!("{} is damaged", path.display()))
                .hint("Delete it, and log in again.")
        })?;
        Ok(Self { file, path, tokens })
    }

    fn save(self) -> Result<(), Refusal> {
        file::rewrite(&self.file, &serde_json::json!(self.tokens).to_string())
            .map_err(|error| file::failed("write", &self.path, &error))
    }
}
