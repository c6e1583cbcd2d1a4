//! The routes of review rounds.

use axum::{
    Json,
    extract::{Query, State},
};
use planseat_plan::wire::{Between, Call, CallResult, CaptureRequest, Captured};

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

/// A call by the agent with this name, which has no seat.
pub async fn seatless_call(
    plan: OnPlan,
    State(channel): ChannelState,
    Body((agent, call)): Body<(String, Call)>,
) -> Result<Json<CallResult>, ApiError> {
    Ok(Json(channel.call_without_seat(&plan, &agent, call).await?))
}

pub async fn changes(
    plan: OnPlan,
    channel: ChannelState,
    Query(between): Query<Between>,
) -> Result<Json<CallResult>, ApiError> {
    plans::call(plan, channel, Body(Call::Changes(between).into())).await
}
