//! The commands of a team: those for its server's machine, and those for its members'.

mod backup;
mod database;
mod login;
pub mod serve;
mod share;
mod user;

use clap::Subcommand;
use planseat_plan::Refusal;
use planseat_seat::Home;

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
