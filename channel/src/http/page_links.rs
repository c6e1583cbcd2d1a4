//! The routes that make and follow a one-time link to a page.

use std::{net::SocketAddr, time::Instant};

use axum::{
    Extension, Json,
    extract::{ConnectInfo, Path, State},
    http::StatusCode,
    response::Redirect,
};
use planseat_plan::wire::NewPageLink;

use super::{
    error::ApiError,
    extract::{Body, ChannelState, OwnPort},
};
use crate::socket_owner::socket_owner;

const SPENT: &str = "This link works once, for two minutes, and only for the user who made it.\n\
    Use the address that Planseat printed, or run `planseat open`.\n";

async fn user_at(peer: SocketAddr, OwnPort(port): OwnPort) -> Option<u32> {
    tokio::task::spawn_blocking(move || socket_owner(peer, port)).await.ok()?
}

pub async fn issue(
    State(channel): ChannelState,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    Extension(port): Extension<OwnPort>,
    Body(wanted): Body<NewPageLink>,
) -> Result<Json<String>, ApiError> {
    let code = channel.page_links.issue(wanted, user_at(peer, port).await, Instant::now())?;
    Ok(Json(format!("/open/{code}")))
}

pub async fn follow(
    State(channel): ChannelState,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    Extension(port): Extension<OwnPort>,
    Path(code): Path<String>,
) -> Result<Redirect, (StatusCode, &'static str)> {
    let (links, spent) = (&channel.page_links, (StatusCode::NOT_FOUND, SPENT));
    // Looking up the user is too costly to do for anyone who asks.
    if !links.has(&code, Instant::now()) {
        return Err(spent);
    }
    let page = links.follow(&code, user_at(peer, port).await, Instant::now()).ok_or(spent)?;
    Ok(Redirect::to(&page))
}
