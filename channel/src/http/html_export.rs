//! A plan and its review as one HTML file, with its images and the code that draws it.

use axum::{
    Json,
    extract::{Query, State},
};
use base64::{Engine, engine::general_purpose::STANDARD};
use planseat_plan::{
    Code, Command, image, input,
    wire::{Call, Exported, HtmlBody, IMAGE_TAG, Pending},
};
use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::{authorize::OnPlan, error::ApiError, extract::ChannelState};

#[derive(Deserialize)]
pub struct Wanted {
    #[serde(default)]
    pending: Pending,
}

pub async fn get(
    plan: OnPlan,
    State(channel): ChannelState,
    Query(Wanted { pending }): Query<Wanted>,
) -> Result<Json<Exported>, ApiError> {
    let result = channel.execute(&plan, Command::Call(Call::Html(pending).into())).await?;
    let HtmlBody { title, html, images, revision } = input::lenient(result.into_json())?;
    let mut parts = html.split(IMAGE_TAG);
    let mut body = parts.next().unwrap_or_default().to_owned();
    for (path, rest) in images.iter().zip(parts) {
        body += IMAGE_TAG;
        if let Some(bytes) = channel.store.image(&plan.artifact, path).await? {
            body += &format!(" src=\"data:{};base64,{}\"", image::check(&bytes)?, STANDARD.encode(&bytes));
        }
        body += rest;
    }
    let plan_digest = hex::encode(&Sha256::digest(&plan.artifact)[..8]);
    let text = document(&plan_digest, &title, &html, &body)
        .ok_or_else(|| Code::NotFound.because("this build has no code for exported files"))?;
    Ok(Json(Exported { text, format: Default::default(), revision }))
}

/// By its first line, a later export of the same plan knows that it may replace the file.
fn document(plan_digest: &str, title: &str, words: &str, body: &str) -> Option<String> {
    let text = |name: &str| str::from_utf8(planseat_page::for_export(name)?).ok();
    let (style, script) = (text("reader.css")?, text("reader.js")?);
    // These are large, so a file has only those that it needs.
    let has_math = ["$", "\\(", "\\[", "language-math"].iter().any(|sign| words.contains(sign));
    let math = if has_math { text("math.css")? } else { "" };
    let lower = words.to_ascii_lowercase();
    let languages: Vec<&str> =
        lower.split("<code class=\"language-").skip(1).filter_map(|rest| rest.split('"').next()).collect();
    let packed = |name: &str, is_needed: bool| {
        Some(STANDARD.encode(if is_needed { planseat_page::for_export(name)? } else { &[] }))
    };
    let mermaid = packed("mermaid.js.gz", languages.contains(&"mermaid"))?;
    let colour =
        packed("colour.js.gz", languages.iter().any(|it| !["mermaid", "math", "text"].contains(it)))?;
    let hash = STANDARD.encode(Sha256::digest(script));
    Some(format!(
        r#"<!doctype html><!-- Planseat export {plan_digest} -->
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'sha256-{hash}' blob:; style-src 'unsafe-inline'; img-src data: blob:; font-src data:; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>{style}{math}</style>
</head>
<body>
<main class="paper">
{body}</main>
<template id="mermaid">{mermaid}</template>
<template id="colour">{colour}</template>
<script>{script}</script>
</body>
</html>
"#
    ))
}
