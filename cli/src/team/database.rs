//! Which store a command on the server's machine works on.

use clap::Args;
use planseat_channel::{Location, PostgresUrl};
use planseat_plan::Refusal;
use planseat_seat::Home;

const DATABASE_VARIABLE: &str = "PLANSEAT_DATABASE";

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
