//! The routes of review rounds.

use axum::{
    Json,
    extract::{Query, State},
};
use planseat_plan::wire::{AgentComment, Between, Call, CaptureRequest, Captured};
use serde_json::Value;

use super::{
    Refused, Shared,
    body::Body,
    gate::{OnPlan, Person},
    plans,
};

pub async fn capture(
    person: Person,
    State(channel): Shared,
    Body(request): Body<CaptureRequest>,
) -> Result<Json<Captured>, Refused> {
    Ok(Json(channel.capture(&person, request).await?))
}

/// A comment by the agent with this name, which has no seat.
pub async fn comment(
    plan: OnPlan,
    State(channel): Shared,
    Body((agent, comment)): Body<(String, AgentComment)>,
) -> Result<Json<Value>, Refused> {
    Ok(Json(channel.call_without_seat(&plan, &agent, Call::Comment(comment)).await?))
}

pub async fn changes(
    plan: OnPlan,
    channel: Shared,
    Query(between): Query<Between>,
) -> Result<Json<Value>, Refused> {
    plans::call(plan, channel, Body(Call::Changes(between).into())).await
}
