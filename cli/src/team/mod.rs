//! The commands of a team: those for its server's machine, and those for its members'.

mod backup;
mod login;
pub mod serve;
mod share;
mod user;

use clap::{Args, Subcommand};
use planseat_channel::{Location, PostgresUrl};
use planseat_plan::Refusal;
use planseat_seat::{Home, channel::ChannelClient};
use schemars::JsonSchema;
use serde::Deserialize;

const DATABASE_VARIABLE: &str = "PLANSEAT_DATABASE";

#[derive(Subcommand)]
pub enum TeamArgs {
    Login(login::LoginArgs),
    Logout(login::LogoutArgs),
    Whoami(login::WhoamiArgs),
    Share(share::ShareArgs),
    User(user::UserArgs),
    Backup(backup::BackupArgs),
    Restore(backup::RestoreArgs),
}

pub async fn run(args: TeamArgs) -> Result<(), Refusal> {
    let home = &Home::find()?;
    match args {
        TeamArgs::Login(args) => login::log_in(home, args).await,
        TeamArgs::Logout(args) => login::log_out(home, args).await,
        TeamArgs::Whoami(args) => login::whoami(home, args).await,
        TeamArgs::Share(args) => share::run(home, args).await,
        TeamArgs::User(args) => user::run(home, args).await,
        TeamArgs::Backup(args) => backup::back_up(home, args).await,
        TeamArgs::Restore(args) => backup::restore(home, args).await,
    }
}

#[derive(Args, Clone, Default, Deserialize, JsonSchema)]
pub struct ServerArg {
    /// A team server's URL
    #[arg(
        long,
        value_name = "URL",
        help = "A team server, in place of your own channel [env: PLANSEAT_SERVER]"
    )]
    pub server: Option<String>,
}

impl ServerArg {
    /// Without a server it is the user's own channel, which is started if need be.
    pub async fn reach(&self, home: &Home) -> Result<ChannelClient, Refusal> {
        ChannelClient::reach(home, self.server.as_deref()).await
    }
}

#[derive(Args)]
pub struct DatabaseArg {
    /// A Postgres, in place of the SQLite file in PLANSEAT_HOME [env: PLANSEAT_DATABASE]
    #[arg(long, value_name = "URL", global = true)]
    pub database: Option<String>,
}

impl DatabaseArg {
    pub fn locate(&self, home: &Home) -> Result<Location, Refusal> {
        let from_environment = || std::env::var(DATABASE_VARIABLE).ok().filter(|url| !url.is_empty());
        match self.database.clone().or_else(from_environment) {
            Some(url) => Ok(Location::Postgres(PostgresUrl::parse(&url)?.into())),
            None => home.store().map(Location::Sqlite),
        }
    }
}
