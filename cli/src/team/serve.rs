//! `planseat serve --listen`

use std::{net::SocketAddr, time::Duration};

use clap::Args;
use planseat_channel::{Channel, Location, PublicUrl, serve_metrics};
use planseat_plan::{Code, Refusal};
use planseat_seat::{Home, channel::ChannelLock, platform};
use serde_json::json;
use tokio::net::TcpListener;

use super::database::DatabaseArg;
use crate::output;

/// Long enough for a load balancer that checks every second or two.
const DRAIN_SECONDS: u64 = 5;

#[derive(Args)]
#[command(next_help_heading = "A team server")]
pub struct TeamFlags {
    /// Serve a team on this address, such as 127.0.0.1:8080
    #[arg(long, value_name = "ADDR", requires = "public_url", conflicts_with_all = ["stop", "background"])]
    listen: Option<SocketAddr>,
    /// Where people reach it: the URL of the TLS proxy in front
    #[arg(long, value_name = "URL", requires = "listen")]
    public_url: Option<String>,
    #[command(flatten)]
    database: DatabaseArg,
    /// Serve /metrics on this address, which should be a private one
    #[arg(long, value_name = "ADDR", requires = "listen")]
    metrics: Option<SocketAddr>,
    /// After SIGTERM, fail /healthz for this long before closing [default: 5 with Postgres, else 0]
    #[arg(long, value_name = "SECONDS", requires = "listen")]
    drain: Option<u64>,
}

impl TeamFlags {
    pub fn are_given(&self) -> bool {
        self.listen.is_some() || self.database.database.is_some()
    }

    pub async fn serve(self, home: &Home) -> Result<(), Refusal> {
        let (Some(address), Some(public_url)) = (self.listen, &self.public_url) else {
            return Err(Code::InvalidInput.because("--database needs --listen and --public-url"));
        };
        let public_url = PublicUrl::new(public_url, address)?;
        let location = self.database.locate(home)?;
        let (lock, drain) = match location {
            Location::Sqlite(_) => (Some(ChannelLock::take(home).await?), 0),
            Location::Postgres(_) => (None, DRAIN_SECONDS),
        };
        let drain = Duration::from_secs(self.drain.unwrap_or(drain));
        platform::allow_many_sockets();
        tracing_subscriber::fmt()
            .json()
            .flatten_event(true)
            .with_target(false)
            .with_writer(std::io::stderr)
            .init();

        let (listener, address) = listen(address).await?;
        let public_url = public_url.bound_to(address.port());
        let _lock = lock.map(|lock| lock.announce(public_url.origin(), None)).transpose()?;
        let mut line = json!({ "event": "listening", "url": format!("http://{address}"), "public_url": public_url.origin() });
        let channel = Channel::open_for_team(&location, public_url).await?;
        if let Some(address) = self.metrics {
            let (listener, address) = listen(address).await?;
            line["metrics"] = json!(format!("http://{address}/metrics"));
            tokio::spawn(serve_metrics(listener));
        }
        let interrupted = platform::interruption().map_err(failed)?;
        let _ = output::line(&line);
        let drained = async {
            interrupted.await;
            channel.drain(drain).await;
        };
        channel.clone().serve(listener, drained).await.map_err(failed)
    }
}

pub fn failed(error: std::io::Error) -> Refusal {
    Code::NoChannel.because(format!("the channel failed: {error}"))
}

async fn listen(address: SocketAddr) -> Result<(TcpListener, SocketAddr), Refusal> {
    let bound =
        TcpListener::bind(address).await.and_then(|listener| listener.local_addr().map(|at| (listener, at)));
    bound.map_err(|error| {
        Code::NoChannel
            .because(format!("cannot listen on {address}: {error}"))
            .hint("Choose another address.")
    })
}
