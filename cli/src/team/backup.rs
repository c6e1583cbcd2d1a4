//! `planseat backup` and `restore`

use std::{io, path::PathBuf};

use clap::Args;
use planseat_channel::{Inventory, Location};
use planseat_plan::{Code, Refusal};
use planseat_seat::{Home, channel::ChannelLock, file};
use serde_json::json;

use super::database::DatabaseArg;
use crate::output;

/// Copy every plan and account into one new file. The server may keep running
#[derive(Args)]
#[command(after_help = "Example:\n  planseat backup plans.backup")]
pub struct BackupArgs {
    file: PathBuf,
    #[command(flatten)]
    database: DatabaseArg,
}

/// Fill an empty store, SQLite or Postgres, from a backup of either
#[derive(Args)]
#[command(
    after_help = "Example:\n  planseat restore plans.backup --database postgres://planseat@localhost/planseat"
)]
pub struct RestoreArgs {
    file: PathBuf,
    #[command(flatten)]
    database: DatabaseArg,
    /// Delete all that the store holds now. Stop its servers first
    #[arg(long)]
    replace: bool,
}

pub async fn back_up(home: &Home, BackupArgs { file, database }: BackupArgs) -> Result<(), Refusal> {
    let failed = |error: io::Error| match error.kind() {
        io::ErrorKind::AlreadyExists => {
            Code::FileExists.because(format!("{} exists", file.display())).hint("Choose another path.")
        }
        _ => file::failed("write", &file, &error),
    };
    if file.exists() {
        return Err(failed(io::ErrorKind::AlreadyExists.into()));
    }
    // It is private, and gets its name only once it is whole.
    let path = file::resolve(&file)?;
    let partial = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path)).map_err(failed)?;
    let inventory = database.locate(home)?.back_up(partial.path()).await?;
    partial.persist_noclobber(&path).map_err(|refused| failed(refused.error))?;
    done(inventory)
}

pub async fn restore(
    home: &Home,
    RestoreArgs { file, database, replace }: RestoreArgs,
) -> Result<(), Refusal> {
    let location = database.locate(home)?;
    let _alone = match location {
        Location::Sqlite(_) => Some(ChannelLock::take(home).await?),
        Location::Postgres(_) => None,
    };
    file.metadata()
        .map_err(|error| Refusal { code: Code::InvalidInput, ..file::failed("read", &file, &error) })?;
    done(location.restore(&file, replace).await?)
}

fn done(Inventory { plans, users, damaged }: Inventory) -> Result<(), Refusal> {
    let mut line = json!({ "ok": true, "plans": plans, "users": users });
    for artifact in &damaged {
        output::remark(&format!(
            "Plan {artifact} is damaged, and was copied as it is. `planseat salvage {artifact}` saves its text."
        ));
        line["damaged"] = json!(damaged);
    }
    output::line(&line)
}
