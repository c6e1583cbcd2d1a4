//! `planseat login`, `logout` and `whoami`

use std::path::Path;

use clap::Args;
use planseat_plan::{Code, Refusal, wire::User};
use planseat_seat::{Home, channel::Server, file};
use serde_json::json;

use crate::{args::ServerArg, output::report};

/// Sign in to a team server
#[derive(Args)]
#[command(after_help = "Example:\n  planseat login https://plans.example.com --token - < token.txt")]
pub struct LoginArgs {
    /// A sign-in link, or with --token the server's URL
    url: String,
    /// A token, or better - to read it from standard input, where other users cannot see it
    #[arg(long)]
    token: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// Revoke this machine's token for a team server, and end its seats
#[derive(Args)]
#[command(after_help = "Example:\n  planseat logout --server https://plans.example.com")]
pub struct LogoutArgs {
    #[command(flatten)]
    which: WhoamiArgs,
    /// Forget the token even if the server cannot be reached to revoke it
    #[arg(long)]
    forget: bool,
}

/// Show who you are on a team server
#[derive(Args)]
#[command(after_help = "Example:\n  planseat whoami --server https://plans.example.com")]
pub struct WhoamiArgs {
    #[command(flatten)]
    server: ServerArg,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl ServerArg {
    /// For commands that make sense only on a team server: by default, the only one signed in to.
    pub(super) fn team(&self, home: &Home) -> Result<Server, Refusal> {
        if let Some(named) = Server::chosen(self.server.as_deref())? {
            return Ok(named);
        }
        match &Server::known(home)?[..] {
            [only] => Ok(only.clone()),
            [] => Err(Code::Unauthorized
                .because("you are not signed in to any team server")
                .hint("Run `planseat login LINK`.")),
            several => {
                let origins: Vec<String> = several.iter().map(Server::origin).collect();
                Err(Code::InvalidInput
                    .because(format!("you are signed in to {}", origins.join(" and ")))
                    .hint("Choose one with --server."))
            }
        }
    }
}

pub async fn log_in(home: &Home, LoginArgs { url, token, json }: LoginArgs) -> Result<(), Refusal> {
    let server = Server::parse(&url)?;
    let token = match token.as_deref() {
        Some(file::STDIN) => Some(file::read_text(Path::new(file::STDIN))?.0.trim().into()),
        _ => token,
    };
    if token.as_ref().is_some_and(|token| !token.bytes().all(|byte| byte.is_ascii_graphic())) {
        return Err(Code::InvalidInput.because("a token is one word of plain letters and digits"));
    }
    introduce(json, &server, server.log_in(home, token).await?)
}

pub async fn whoami(home: &Home, WhoamiArgs { server, json }: WhoamiArgs) -> Result<(), Refusal> {
    let server = server.team(home)?;
    introduce(json, &server, server.client(home)?.get("/api/me").await?)
}

pub async fn log_out(home: &Home, LogoutArgs { which, forget }: LogoutArgs) -> Result<(), Refusal> {
    let server = which.server.team(home)?;
    let (revoked, server) = (server.log_out(home, forget).await?, server.origin());
    let caveat = if revoked { "" } else { " The token was not revoked." };
    report(
        which.json,
        &json!({ "server": server, "revoked": revoked }),
        &format!("Signed out of {server}.{caveat}\n"),
    )
}

fn introduce(json: bool, server: &Server, User { actor, name }: User) -> Result<(), Refusal> {
    let (server, shown) = (server.origin(), name.escape_debug());
    let text = format!("Signed in to {server} as {shown}.\n");
    report(json, &json!({ "server": server, "name": name, "actor": actor }), &text)
}
