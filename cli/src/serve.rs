//! `planseat serve`

use std::{fs::File, sync::Mutex};

use clap::Args;
use planseat_channel::Channel;
use planseat_plan::Refusal;
use planseat_seat::{
    Home,
    channel::{Announcement, ChannelLock},
    platform,
};
use serde_json::json;

use crate::{
    output,
    team::serve::{TeamFlags, failed},
};

/// Run your channel in the foreground. Other commands start it by themselves when they need it
#[derive(Args)]
#[command(after_help = "Example:\n  planseat serve --stop")]
pub struct ServeArgs {
    /// End your channel, and its seats
    #[arg(long)]
    stop: bool,
    /// Leave the terminal, and log to a file
    #[arg(long, hide = true)]
    background: bool,
    #[command(flatten)]
    team: TeamFlags,
}

impl ServeArgs {
    pub fn is_local(&self) -> bool {
        !self.team.are_given()
    }
}

pub async fn run(args: ServeArgs) -> Result<(), Refusal> {
    let home = Home::find()?;
    if args.team.are_given() {
        return args.team.serve(&home).await;
    }
    if args.stop {
        let running = Announcement::find(&home);
        if let Some(running) = &running {
            running.stop(&home).await?;
        }
        return output::line(&json!({ "ok": true, "stopped": running.is_some() }));
    }
    let lock = ChannelLock::take(&home).await?;
    let log = tracing_subscriber::fmt().with_target(false);
    if args.background {
        platform::detach();
        log.with_writer(Mutex::new(fresh_log(&home)?)).init();
    } else {
        log.with_writer(std::io::stderr).init();
    }
    let channel = Channel::open(&home.store()?, &whoami::username().unwrap_or_default()).await?;
    channel.on_delete(move |artifact| planseat_seat::work::forget(&home, artifact));
    let listener = lock.listen().await?;
    let url = format!("http://{}", listener.local_addr().map_err(failed)?);
    let interrupted = platform::interruption().map_err(failed)?;
    let _lock = lock.announce(url.clone(), channel.owner_token())?;
    let _ = output::line(&json!({ "event": "listening", "url": url }));
    channel.serve(listener, interrupted).await.map_err(failed)
}

fn fresh_log(home: &Home) -> Result<File, Refusal> {
    let (log, _) = home.open("channel.log")?;
    let _ = log.set_len(0);
    Ok(log)
}
