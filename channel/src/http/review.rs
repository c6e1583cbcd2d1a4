//! The routes of review rounds.

use axum::{
    Json,
    extract::{Query, State},
};
use planseat_plan::wire::{AgentComment, Between, Call, CaptureRequest, Captured};
use serde_json::Value;

use super::{
    authorize::{OnPlan, Person},
    error::ApiError,
    extract::{Body, ChannelState},
    plans,
};

pub async fn capture(
    person: Person,
    State(channel): ChannelState,
    Body(request): Body<CaptureRequest>,
) -> Result<Json<Captured>, ApiError> {
    Ok(Json(channel.capture(&person, request).await?))
}

/// A comment by the agent with this name, which has no seat.
pub async fn comment(
    plan: OnPlan,
    State(channel): ChannelState,
    Body((agent, comment)): Body<(String, AgentComment)>,
) -> Result<Json<Value>, ApiError> {
    Ok(Json(channel.call_without_seat(&plan, &agent, Call::Comment(comment)).await?))
}

pub async fn changes(
    plan: OnPlan,
    channel: ChannelState,
    Query(between): Query<Between>,
) -> Result<Json<Value>, ApiError> {
    plans::call(plan, channel, Body(Call::Changes(between).into())).await
}
