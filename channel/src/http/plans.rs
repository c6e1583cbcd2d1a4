//! The routes that start, list, export and delete plans.

use std::time::Duration;

use axum::{
    Json,
    extract::{Path, Query, State},
    http::header,
    response::IntoResponse,
};
use planseat_plan::{
    Command, input,
    wire::{
        Attendance, Call, CallResult, Export, Exported, FileRequest, ListedPlan, Opened, PlanList, Salvaged,
        SeatGrant, SeatRequest,
    },
};
use serde::Deserialize;

use super::{
    authorize::{OnPlan, Person},
    error::ApiError,
    extract::{Body, ChannelState},
};

/// Shorter than the time-outs of common proxies.
const LONG_POLL: Duration = Duration::from_secs(25);
/// A team's list changes all the time and on every node, so there the wait is a fixed one.
const TEAM_POLL: Duration = Duration::from_secs(3);

pub async fn seat(
    person: Person,
    State(channel): ChannelState,
    Body(request): Body<SeatRequest>,
) -> Result<Json<SeatGrant>, ApiError> {
    Ok(Json(channel.grant_seat(&person, request).await?))
}

pub async fn open_file(
    person: Person,
    State(channel): ChannelState,
    Body(request): Body<FileRequest>,
) -> Result<Json<Opened>, ApiError> {
    Ok(Json(channel.open_file(&person, request).await?))
}

#[derive(Deserialize)]
pub struct Listing {
    after: Option<u64>,
    #[serde(default)]
    prefix: String,
}

pub async fn list(
    person: Person,
    State(channel): ChannelState,
    Query(Listing { after, prefix }): Query<Listing>,
) -> Result<Json<PlanList>, ApiError> {
    let (mut changes, mut shutdown) = (channel.store.list_changes(), channel.shutdown.subscribe());
    // Whoever asks for the first time does not wait.
    let is_team = person.login.is_some() && after.is_some();
    tokio::select! {
        _ = tokio::time::timeout(LONG_POLL, changes.wait_for(|change| Some(*change) != after)), if !is_team => {}
        () = tokio::time::sleep(TEAM_POLL), if is_team => {}
        _ = shutdown.wait_for(Option::is_some) => {}
    }
    let change = *changes.borrow();
    let plans = channel.plans_of(&person, &prefix).await?;
    Ok(Json(PlanList { change, plans }))
}

pub async fn find(plan: OnPlan, State(channel): ChannelState) -> Result<Json<Option<ListedPlan>>, ApiError> {
    Ok(Json(channel.plans_of(&plan.principal, &plan.artifact).await?.pop()))
}

pub async fn status(person: Person, State(channel): ChannelState) -> Result<Json<Vec<Attendance>>, ApiError> {
    let mut plans = Vec::new();
    for ListedPlan { artifact, summary, .. } in channel.plans_of(&person, "").await? {
        let live = channel.rooms.attendance(&artifact).await;
        plans.push(live.unwrap_or(Attendance { artifact, summary, page_open: false, seats: Vec::new() }));
    }
    Ok(Json(plans))
}

pub async fn delete(plan: OnPlan, State(channel): ChannelState) -> Result<Json<String>, ApiError> {
    channel.rooms.handle(&plan.artifact).delete().await?;
    channel.on_delete.get().inspect(|deleted| deleted(&plan.artifact));
    Ok(Json(plan.0.artifact))
}

pub async fn salvage(plan: OnPlan, State(channel): ChannelState) -> Result<Json<Salvaged>, ApiError> {
    Ok(Json(channel.store.salvage(&plan.artifact).await?))
}

pub async fn replace_url(
    person: Person,
    State(channel): ChannelState,
    Path(prefix): Path<String>,
) -> Result<Json<String>, ApiError> {
    let plan = channel.authorize(person.0, &prefix).await?;
    Ok(Json(channel.replace_url(&plan.artifact).await?))
}

pub async fn call(
    plan: OnPlan,
    State(channel): ChannelState,
    Body(call): Body<Box<Call>>,
) -> Result<Json<CallResult>, ApiError> {
    Ok(Json(channel.execute(&plan, Command::Call(call)).await?))
}

/// The clean plan, spelled as its draft was.
pub async fn export(plan: OnPlan, channel: ChannelState) -> Result<impl IntoResponse, ApiError> {
    let Json(result) = call(plan, channel, Body(Call::Export(Export::default()).into())).await?;
    let Exported { text, format, .. } = input::lenient(result.into_json())?;
    Ok((
        [(header::CONTENT_TYPE, "text/markdown"), (header::CONTENT_DISPOSITION, "attachment")],
        format.encode(text),
    ))
}
