//! `planseat user`

use clap::{Args, Subcommand};
use planseat_channel::{Accounts, Invitation};
use planseat_plan::Refusal;
use planseat_seat::Home;
use serde_json::json;

use super::database::DatabaseArg;
use crate::output::report;

/// Manage a team server's accounts. Run it where the server's store is
#[derive(Args)]
#[command(after_help = "Example:\n  planseat user add ada")]
pub struct UserArgs {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    database: DatabaseArg,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Action {
    /// Add a user and print their sign-in link and token; for one who exists, print new ones
    Add { name: String },
    /// List the users
    List,
    /// Remove a user. Their plans stay, with no owner
    Remove { name: String },
    /// Revoke all of a user's tokens and links, and close their pages and seats
    Revoke { name: String },
    /// Give a user the plans with no owner: a removed user's, or those from before the team
    Adopt { name: String },
}

pub async fn run(home: &Home, UserArgs { action, database, json }: UserArgs) -> Result<(), Refusal> {
    let accounts = Accounts::open(&database.locate(home)?).await?;
    let ok = json!({ "ok": true });
    match action {
        Action::Add { name } => {
            let invitation = accounts.add(&name).await?;
            report(json, &invitation, &invitation_text(&invitation))
        }
        Action::List => {
            let users = accounts.list().await?;
            let width = users.iter().map(|user| user.name.len()).fold("NAME".len(), usize::max);
            let rows = users
                .iter()
                .map(|user| format!("{:width$}  {:5}  {:6}\n", user.name, user.plans, user.tokens));
            let text = format!("{:width$}  PLANS  TOKENS\n{}", "NAME", rows.collect::<String>());
            report(json, &json!({ "users": users }), &text)
        }
        Action::Remove { name } => {
            accounts.remove(&name).await?;
            report(json, &ok, &format!("Removed {name}. `planseat user adopt NAME` hands on their plans.\n"))
        }
        Action::Revoke { name } => {
            accounts.revoke(&name).await?;
            report(
                json,
                &ok,
                &format!("Signed {name} out everywhere. `planseat user add {name}` lets them back in.\n"),
            )
        }
        Action::Adopt { name } => {
            let plans = accounts.adopt(&name).await?;
            report(
                json,
                &json!({ "ok": true, "plans": plans }),
                &format!("Plans given to {name}: {plans}.\n"),
            )
        }
    }
}

fn invitation_text(Invitation { name, created, link, token }: &Invitation) -> String {
    let news = if *created { format!("Added {name}.") } else { format!("{name} is a user already.") };
    let place = if link.starts_with('/') { ", after the server's URL" } else { "" };
    format!(
        "{news} These are shown only now.\n\n\
         A sign-in link, good once within 7 days, for a browser or `planseat login`{place}:\n  {link}\n\n\
         A token, for `planseat login URL --token -`:\n  {token}\n"
    )
}
