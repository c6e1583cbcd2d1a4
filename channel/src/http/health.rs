//! What a load balancer and Prometheus ask.

use std::{sync::atomic::Ordering, time::Duration};

use axum::{
    Router,
    extract::State,
    http::{StatusCode, header},
    routing::get,
};
use tokio::{net::TcpListener, time::timeout};

use super::extract::ChannelState;
use crate::metrics::METRICS;

pub const PATH: &str = "/healthz";
const STORE_TIMEOUT: Duration = Duration::from_secs(2);

pub async fn check(State(channel): ChannelState) -> (StatusCode, &'static str) {
    if channel.draining.load(Ordering::Relaxed) {
        return (StatusCode::SERVICE_UNAVAILABLE, "draining\n");
    }
    match timeout(STORE_TIMEOUT, channel.store.last_revocation()).await {
        Ok(Ok(_)) => (StatusCode::OK, "ok\n"),
        _ => (StatusCode::SERVICE_UNAVAILABLE, "the store does not answer\n"),
    }
}

/// On a listener of their own, so that no rule at the proxy is needed to keep them private.
pub async fn serve_metrics(listener: TcpListener) -> std::io::Result<()> {
    let media_type = [(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")];
    axum::serve(listener, Router::new().route("/metrics", get(async || (media_type, METRICS.text())))).await
}
