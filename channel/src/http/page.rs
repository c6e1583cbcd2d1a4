//! Serves the page. It holds nothing secret: the token stays in the URL's fragment.

use axum::{
    extract::Path,
    http::{HeaderMap, StatusCode, header},
    response::{AppendHeaders, Html, IntoResponse},
};

pub async fn html() -> Result<impl IntoResponse, StatusCode> {
    let nonce = hex::encode(rand::random::<[u8; 16]>());
    let policy = format!(
        "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{nonce}'; font-src 'self'; \
         img-src 'self' blob: data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    );
    let page = planseat_page::html(&nonce).ok_or(StatusCode::NOT_FOUND)?;
    Ok(([(header::CONTENT_SECURITY_POLICY, policy)], Html(page)))
}

pub async fn asset(Path(name): Path<String>, request: HeaderMap) -> Result<impl IntoResponse, StatusCode> {
    let asset = planseat_page::asset(&name).ok_or(StatusCode::NOT_FOUND)?;
    // The policy of a script that runs as a worker. Only the service worker fetches, and only plans' pages.
    let is_service_worker = name.starts_with("service-worker-");
    let policy = if is_service_worker {
        "default-src 'none'; connect-src 'self'"
    } else {
        "default-src 'none'; script-src 'self'"
    };
    let scope = AppendHeaders(is_service_worker.then_some(("service-worker-allowed", "/p/")));
    let headers = [
        (header::CONTENT_TYPE, asset.media_type),
        (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
        (header::CONTENT_SECURITY_POLICY, policy),
        (header::VARY, "accept-encoding"),
    ];
    let gzipped = asset.gzipped.filter(|_| accepts_gzip(&request));
    let encoding = AppendHeaders(gzipped.map(|_| (header::CONTENT_ENCODING, "gzip")));
    Ok((headers, scope, encoding, gzipped.unwrap_or(asset.bytes)))
}

/// As browsers write it. Anyone who gives weights gets the plain bytes.
fn accepts_gzip(request: &HeaderMap) -> bool {
    let accepted = request.get(header::ACCEPT_ENCODING).and_then(|value| value.to_str().ok());
    accepted.is_some_and(|list| list.split(',').any(|coding| coding.trim() == "gzip"))
}
