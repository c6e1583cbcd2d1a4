//! The routes that start, list, export and delete plans.

use std::time::Duration;

use axum::{
    Json,
    extract::{Query, State},
    http::header,
    response::IntoResponse,
};
use planseat_plan::{
    Command, input,
    wire::{Attendance, Call, Export, Exported, ListedPlan, PlanList, SeatGrant, SeatRequest},
};
use serde::Deserialize;
use serde_json::Value;

use super::{
    Refused, Shared,
    guard::{OnPlan, Owner},
};

/// Shorter than the time-outs of common proxies.
const LONG_POLL: Duration = Duration::from_secs(25);

pub async fn seat(
    _: Owner,
    State(channel): Shared,
    Json(request): Json<SeatRequest>,
) -> Result<Json<SeatGrant>, Refused> {
    Ok(Json(channel.grant_seat(request).await?))
}

#[derive(Deserialize)]
pub struct Listing {
    after: Option<u64>,
    #[serde(default)]
    prefix: String,
}

pub async fn list(
    _: Owner,
    State(channel): Shared,
    Query(Listing { after, prefix }): Query<Listing>,
) -> Result<Json<PlanList>, Refused> {
    let (mut changes, mut ending) = (channel.store.list_changes(), channel.ending.subscribe());
    tokio::select! {
        _ = tokio::time::timeout(LONG_POLL, changes.wait_for(|change| Some(*change) != after)) => {}
        _ = ending.wait_for(Option::is_some) => {}
    }
    let change = *changes.borrow();
    Ok(Json(PlanList { change, plans: channel.listed(prefix).await? }))
}

pub async fn find(
    _: Owner,
    plan: OnPlan,
    State(channel): Shared,
) -> Result<Json<Option<ListedPlan>>, Refused> {
    Ok(Json(channel.listed(plan.artifact).await?.pop()))
}

pub async fn delete(_: Owner, plan: OnPlan, State(channel): Shared) -> Result<Json<String>, Refused> {
    channel.rooms.door(&plan.artifact).delete().await?;
    Ok(Json(plan.artifact))
}

pub async fn call(
    plan: OnPlan,
    State(channel): Shared,
    Json(call): Json<Box<Call>>,
) -> Result<Json<Value>, Refused> {
    Ok(Json(channel.rooms.door(&plan.artifact).execute(plan.actor, Command::Call(call)).await?))
}

/// The clean plan, spelled as its draft was.
pub async fn export(plan: OnPlan, channel: Shared) -> Result<impl IntoResponse, Refused> {
    let Json(result) = call(plan, channel, Json(Call::Export(Export::default()).into())).await?;
    let Exported { text, format, .. } = input::lenient(result)?;
    Ok((
        [(header::CONTENT_TYPE, "text/markdown"), (header::CONTENT_DISPOSITION, "attachment")],
        format.encode(text),
    ))
}

pub async fn status(_: Owner, State(channel): Shared) -> Result<Json<Vec<Attendance>>, Refused> {
    let mut plans = Vec::new();
    for (artifact, summary) in channel.store.list("").await? {
        let live = channel.rooms.attendance(&artifact).await;
        plans.push(live.unwrap_or(Attendance { artifact, summary, page_open: false, seats: Vec::new() }));
    }
    Ok(Json(plans))
}
