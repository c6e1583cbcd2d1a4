//! `planseat status`: the channel, its seats, and what waits for whom.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    time::Duration,
};

use clap::Args;
use planseat_plan::{
    Refusal,
    wire::{Attendance, Attendee, Summary},
};
use planseat_seat::{
    FileReport, Handle, Home, SeatClient, Verb,
    channel::{Announcement, Server},
    file,
    registry::SeatEntry,
    shell_line,
};
use serde::Serialize;
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::{args::ServerArg, output};

// A suspended process still accepts connections, and this is the command that one runs to find out.
const SEAT_WITHIN: Duration = Duration::from_secs(2);

/// Show the channel, the seats, and what waits for you or for an agent. It starts nothing
#[derive(Args)]
#[command(after_help = "Example:\n  planseat status")]
pub struct StatusArgs {
    #[command(flatten)]
    server: ServerArg,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// Holds no token, so that it is safe to paste into a bug report.
#[derive(Default, Serialize)]
pub struct Status {
    channel: Option<Channel>,
    seats: Vec<Seat>,
    /// Those with a seat, an open page or something waiting.
    plans: Vec<Plan>,
    other_plans: usize,
    /// Their handles.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    silent_seats: Vec<PathBuf>,
}

#[derive(Serialize)]
struct Channel {
    url: String,
    /// None for a team server.
    pid: Option<u32>,
}

#[derive(Serialize)]
struct Seat {
    artifact: String,
    /// Known for seats in this folder or this process, and for those that sync a file.
    handle: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<FileReport>,
    /// None while the seat is cut off from the channel, or only syncs a file.
    #[serde(flatten)]
    attendee: Option<Attendee>,
}

#[derive(Serialize)]
struct Plan {
    artifact: String,
    page_open: bool,
    #[serde(flatten)]
    summary: Summary,
}

pub async fn run(args: StatusArgs) -> Result<(), Refusal> {
    let status = Status::gather(&Home::find()?, args.server, Vec::new()).await?;
    output::report(args.json, &status, &status.text())
}

impl Status {
    /// `handles` are those known besides the ones in this folder.
    pub async fn gather(home: &Home, server: ServerArg, handles: Vec<PathBuf>) -> Result<Self, Refusal> {
        let mut status = Self::default();
        let channel = match Server::chosen(server.server.as_deref())? {
            Some(server) => Some((server.client(home)?, None)),
            None => Announcement::find(home)
                .map(|own| Ok::<_, Refusal>((own.client()?, Some(own.pid))))
                .transpose()?,
        };
        let synced: Vec<_> = SeatEntry::live(home).into_iter().filter(|(seat, _)| seat.is_synced).collect();
        if let Some((channel, pid)) = channel {
            let plans: Vec<Attendance> = channel.get("/api/status").await?;
            for plan in plans {
                let is_synced = synced.iter().any(|(_, handle)| handle.artifact == plan.artifact);
                status.add_plan(plan, is_synced);
            }
            status.channel = Some(Channel { url: channel.url, pid });
        }
        let here = Handle::all_in(&file::real_path(Path::new("."))).into_iter().map(|(path, _)| path);
        let synced = synced.into_iter().map(|(seat, _)| seat.handle);
        for path in handles.into_iter().chain(here).chain(synced).collect::<BTreeSet<_>>() {
            // A seat may end at any moment, and that is no failure of this command.
            let Ok(seat) = SeatClient::at(&path) else { continue };
            match timeout(SEAT_WITHIN, seat.perform::<Value>(&Verb::Status)).await {
                Ok(Ok(own_account)) => status.add_handle(&seat.handle().artifact, &own_account),
                Ok(Err(_)) => {}
                Err(_) => status.silent_seats.push(path),
            }
        }
        Ok(status)
    }

    fn add_plan(&mut self, Attendance { artifact, summary, page_open, seats }: Attendance, is_synced: bool) {
        let is_active = is_synced || summary.file_is_behind || page_open;
        if seats.is_empty() && !is_active && summary.for_person + summary.for_agent == 0 {
            self.other_plans += 1;
            return;
        }
        let seat = |attendee| Seat {
            artifact: artifact.clone(),
            handle: None,
            file: None,
            attendee: Some(attendee),
        };
        self.seats.extend(seats.into_iter().map(seat));
        self.plans.push(Plan { artifact, page_open, summary });
    }

    fn add_handle(&mut self, artifact: &str, own_account: &Value) {
        let handle = own_account["handle"].as_str().map(PathBuf::from);
        let file = serde_json::from_value(own_account["file"].clone()).ok();
        let is_it = |seat: &&mut Seat| match &seat.attendee {
            Some(attendee) => seat.artifact == artifact && json!(attendee.actor) == own_account["actor"],
            None => seat.handle == handle,
        };
        match self.seats.iter_mut().find(is_it) {
            Some(seat) => (seat.handle, seat.file) = (handle, file),
            None => self.seats.push(Seat { artifact: artifact.into(), handle, file, attendee: None }),
        }
    }

    fn text(&self) -> String {
        let mut lines = vec![match &self.channel {
            Some(Channel { url, pid: None }) => format!("The team server is at {url}."),
            Some(Channel { url, pid: Some(pid) }) => format!("The channel is at {url} (process {pid})."),
            None => "The channel is not running. It starts with the first command that needs it.".into(),
        }];
        for Plan { artifact, page_open, summary } in &self.plans {
            let state = summary.stage();
            let page = if *page_open { "page open" } else { "no page open" };
            lines.push(format!("\n{artifact}  {} ({state}, {page})", summary.title));
            let file = self
                .seats
                .iter()
                .filter(|seat| seat.artifact == *artifact)
                .find_map(|seat| seat.file.as_ref());
            lines.extend(match (file, &summary.file) {
                (Some(FileReport { problem: Some(problem), .. }), _) => Some(format!("  {problem}")),
                (Some(FileReport { path, .. }), _) => Some(format!("  In step with {path}")),
                (None, Some(link)) => Some(format!(
                    "  {} To go on: {}",
                    if summary.file_is_behind {
                        "Its file lacks the latest changes."
                    } else {
                        "No seat here syncs its file."
                    },
                    link.command
                )),
                (None, None) => summary.path.as_ref().map(|path| format!("  From {path}")),
            });
            let seats: Vec<String> =
                self.seats.iter().filter(|seat| seat.artifact == *artifact).filter_map(Seat::line).collect();
            lines.extend(if seats.is_empty() { vec!["  No agent is seated".into()] } else { seats });
            if summary.for_person > 0 {
                lines.push(format!("  Waiting for you: {} to review or answer", summary.for_person));
            }
            if summary.for_agent > 0 {
                lines.push(format!("  Waiting for an agent: {}", count(summary.for_agent, "request")));
            }
        }
        let is_astray = |seat: &&Seat| {
            seat.attendee.is_none()
                && (seat.file.is_none() || self.plans.iter().all(|plan| plan.artifact != seat.artifact))
        };
        for handle in self.seats.iter().filter(is_astray).flat_map(|seat| &seat.handle) {
            lines.push(format!("\nThe seat at {} is running, but is not on this channel.", handle.display()));
        }
        for handle in &self.silent_seats {
            let stop = shell_line(["planseat", "stop", "--handle", &handle.to_string_lossy()]);
            lines.push(format!("\nA seat does not answer, and may be suspended. To end it: {stop}"));
        }
        if self.other_plans > 0 {
            lines.push(format!(
                "\n{} with nobody there and nothing waiting.",
                count(self.other_plans, "plan")
            ));
        }
        lines.join("\n") + "\n"
    }
}

impl Seat {
    fn line(&self) -> Option<String> {
        let Attendee { name, role, listening, answering, .. } = self.attendee.as_ref()?;
        let doing = match (listening, answering) {
            (_, true) => "is answering in the page",
            (true, _) => "is listening",
            _ => "is seated, but not listening",
        };
        let handle = self.handle.as_ref().map(|path| format!(": {}", path.display())).unwrap_or_default();
        Some(format!("  {name} ({}) {doing}{handle}", json!(role).as_str()?))
    }
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
