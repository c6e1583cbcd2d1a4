//! A plan's images. A path here is only the name that the text uses; nothing opens it.

use axum::{
    Json,
    body::Bytes,
    extract::{Query, State},
    http::header,
    response::IntoResponse,
};
use planseat_plan::{Code, image};
use serde::{Deserialize, Serialize};

use super::{authorize::OnPlan, error::ApiError, extract::ChannelState};
use crate::channel::Channel;

#[derive(Serialize, Deserialize)]
pub struct Named {
    path: String,
}

pub async fn put(
    plan: OnPlan,
    State(channel): ChannelState,
    Query(Named { path }): Query<Named>,
    bytes: Bytes,
) -> Result<Json<()>, ApiError> {
    image::check(&bytes)?;
    keep(&channel, &plan.artifact, &path, bytes).await.map(Json)
}

/// Answers with the name that a text shows it by.
pub async fn paste(
    plan: OnPlan,
    State(channel): ChannelState,
    bytes: Bytes,
) -> Result<Json<Named>, ApiError> {
    let path = image::pasted_name(&bytes)?;
    keep(&channel, &plan.artifact, &path, bytes).await?;
    Ok(Json(Named { path }))
}

async fn keep(channel: &Channel, artifact: &str, path: &str, bytes: Bytes) -> Result<(), ApiError> {
    if channel.store.put_image(artifact, path, bytes.into()).await? {
        return Ok(());
    }
    Err(Code::TooLarge.because("a plan may have 200 images, and 50 MB of them").into())
}

pub async fn get(
    plan: OnPlan,
    State(channel): ChannelState,
    Query(Named { path }): Query<Named>,
) -> Result<impl IntoResponse, ApiError> {
    let missing = || Code::NotFound.because("no image by this name came with the plan");
    let bytes = channel.store.image(&plan.artifact, &path).await?.ok_or_else(missing)?;
    Ok(([(header::CONTENT_TYPE, image::check(&bytes)?)], bytes))
}
