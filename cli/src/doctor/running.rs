//! Checks of what is running: the channel, the seats and team servers.

use futures_util::future::join_all;
use planseat_plan::{
    Refusal,
    wire::{FileState, PlanList, User},
};
use planseat_seat::{
    FileReport, Home, SeatClient, Verb,
    channel::{Announcement, ChannelLock, Server},
    registry::SeatEntry,
    shell_line,
};
use serde::Deserialize;

use super::finding::Finding;

pub async fn channel(home: &Home) -> Finding {
    look_at_channel(home).await.unwrap_or_else(Finding::from)
}

async fn look_at_channel(home: &Home) -> Result<Finding, Refusal> {
    let Some(running) = Announcement::find(home) else {
        if ChannelLock::is_taken(home) {
            return Ok(Finding::note("it is starting, or a restore is running", "Try again in a moment."));
        }
        ChannelLock::try_ports(home).await?;
        return Ok(Finding::ok("it is not running, and will start when it is needed"));
    };
    let place = format!("{} (process {})", running.url, running.pid);
    let Ok(client) = running.client() else {
        return Ok(Finding::ok(format!("a team server uses this PLANSEAT_HOME, at {place}")));
    };
    client.get::<PlanList>("/api/plans").await?;
    if running.is_older(home) {
        let message = format!("an older build answers at {place}");
        return Ok(Finding::note(message, "The next command that needs the channel replaces it."));
    }
    Ok(Finding::ok(format!("it answers at {place}")))
}

pub async fn seats(home: &Home) -> Vec<Finding> {
    let live = SeatEntry::live(home);
    join_all(live.iter().map(async |(seat, _)| look_at_seat(seat).await.unwrap_or_else(Finding::from))).await
}

async fn look_at_seat(seat: &SeatEntry) -> Result<Finding, Refusal> {
    #[derive(Deserialize)]
    struct Status {
        file: Option<FileReport>,
    }
    let Status { file } = SeatClient::at(&seat.handle)?.perform(&Verb::Status).await?;
    Ok(match file {
        Some(FileReport { path, state: FileState::Missing, problem: Some(problem), .. }) => {
            let stop = shell_line(["planseat", "stop", "--handle", &path]);
            Finding::problem(
                problem,
                format!("Run `planseat` with its new name, or end this seat: `{stop}`."),
            )
        }
        Some(FileReport { path, problem: Some(problem), .. }) => {
            Finding::problem(problem, format!("Open the page with `{}`.", shell_line(["planseat", &path])))
        }
        Some(FileReport { path, .. }) => Finding::ok(format!("it keeps {path} in step")),
        None => Finding::ok(format!("it answers at {}", seat.handle.display())),
    })
}

pub async fn servers(home: &Home) -> Vec<Finding> {
    let look = async |server: &Server| {
        let User { name, .. } = server.client(home)?.get("/api/me").await?;
        Ok::<_, Refusal>(Finding::ok(format!("you are {name} at {}", server.origin())))
    };
    let servers = || {
        let (mut servers, chosen) = (Server::known(home)?, Server::chosen(None)?);
        servers.extend(chosen.filter(|chosen| servers.iter().all(|known| known.origin() != chosen.origin())));
        Ok::<_, Refusal>(servers)
    };
    match servers() {
        Ok(servers) => {
            join_all(servers.iter().map(async |it| look(it).await.unwrap_or_else(Finding::from))).await
        }
        Err(refusal) => vec![refusal.into()],
    }
}
