//! The routes that sign in and share.

use axum::{
    Extension, Json,
    extract::{Path, State},
};
use planseat_plan::{
    Code, Label,
    wire::{self, LinkCode, Share, Sharing, SignedIn},
};

use super::{
    authorize::{OnPlan, User},
    error::ApiError,
    extract::{ChannelState, Peer},
};

pub async fn sign_in(
    State(channel): ChannelState,
    Extension(Peer(from)): Extension<Peer>,
    Json(LinkCode { code }): Json<LinkCode>,
) -> Result<Json<SignedIn>, ApiError> {
    Ok(Json(channel.team()?.sign_in(&code, from).await?))
}

pub async fn me(login: User) -> Json<wire::User> {
    Json(login.0.user)
}

pub async fn sign_out(login: User, State(channel): ChannelState) -> Result<Json<()>, ApiError> {
    Ok(Json(channel.team()?.sign_out(&login.user, &login.token).await?))
}

pub async fn own_link(login: User, State(channel): ChannelState) -> Result<Json<String>, ApiError> {
    Ok(Json(channel.team()?.own_link(&login.user, &login.token).await?))
}

pub async fn sharing(plan: OnPlan, State(channel): ChannelState) -> Result<Json<Sharing>, ApiError> {
    channel.team()?;
    Ok(Json(channel.store.sharing(&plan.artifact).await?))
}

pub async fn share(
    plan: OnPlan,
    State(channel): ChannelState,
    Json(share): Json<Share>,
) -> Result<Json<Sharing>, ApiError> {
    let sharing = channel.team()?.share(&plan.artifact, &plan.principal.actor.id, share).await?;
    channel.rooms.handle(&plan.artifact).access_changed().await;
    Ok(Json(sharing))
}

pub async fn follow_link(
    login: User,
    State(channel): ChannelState,
    Path(artifact): Path<String>,
    Extension(Peer(from)): Extension<Peer>,
    Json(LinkCode { code }): Json<LinkCode>,
) -> Result<Json<()>, ApiError> {
    if !Label::is_valid(&artifact) {
        return Err(Code::NotFound.because("this is not a plan's id").into());
    }
    Ok(Json(channel.team()?.follow_link(&artifact, &code, &login.user, from).await?))
}
