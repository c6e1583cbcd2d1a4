//! What every request goes through: the Host and Origin checks, the safety headers, and the log.

use std::{
    net::{IpAddr, SocketAddr},
    time::Instant,
};

use axum::{
    extract::{ConnectInfo, MatchedPath, Request, State},
    http::{HeaderMap, HeaderValue, Uri, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use planseat_plan::{Code, Refusal, wire::is_loopback};

use super::{
    error::ApiError,
    extract::{ChannelState, Peer},
    health,
};
use crate::{metrics::METRICS, team::PublicUrl};

pub async fn guard(
    State(channel): ChannelState,
    ConnectInfo(socket): ConnectInfo<SocketAddr>,
    mut request: Request,
    next: Next,
) -> Response {
    let public = channel.team().ok().map(|team| &team.url);
    let route = request.extensions().get::<MatchedPath>().cloned();
    let route = route.as_ref().map_or("", MatchedPath::as_str);
    // A load balancer asks by address.
    let is_probe = public.is_some() && route == health::PATH;
    let (method, peer, began) =
        (request.method().clone(), peer(socket.ip(), request.headers()), Instant::now());
    let mut response = match check_site(request.headers(), public) {
        Err(foreign) if !is_probe => ApiError(foreign).into_response(),
        _ => {
            let _activity = channel.activity.begin();
            request.extensions_mut().insert(Peer(peer));
            next.run(request).await
        }
    };
    if public.is_some() && !is_probe {
        // The route's pattern, since a path or query may hold words from a plan.
        let (status, ms) = (response.status().as_u16(), began.elapsed().as_millis() as u64);
        tracing::info!(%method, route, status, ms, %peer, "request");
        METRICS.responses.get_or_create(&[("status", status)]).inc();
    }
    let headers = response.headers_mut();
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.insert(header::REFERRER_POLICY, HeaderValue::from_static("no-referrer"));
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    headers
        .entry(header::CONTENT_SECURITY_POLICY)
        .or_insert(HeaderValue::from_static("default-src 'none'; sandbox"));
    if public.is_some_and(PublicUrl::is_secure) {
        headers.insert(header::STRICT_TRANSPORT_SECURITY, HeaderValue::from_static("max-age=31536000"));
    }
    response
}

/// Keeps other sites out, including those that point their own name at this machine. A loopback
/// name counts on any port, since an SSH forward has its own.
fn check_site(headers: &HeaderMap, public: Option<&PublicUrl>) -> Result<(), Refusal> {
    let host_is = |value: &HeaderValue, wanted: &dyn Fn(&str) -> bool| {
        Uri::try_from(value.as_bytes()).is_ok_and(|uri| uri.host().is_some_and(wanted))
    };
    let own_host = |host: &str| is_loopback(host) || public.is_some_and(|url| url.has_host(host));
    let own_origin = |origin: &HeaderValue| match public.filter(|url| !url.is_loopback()) {
        Some(url) => *origin == url.origin(),
        None => host_is(origin, &is_loopback),
    };
    if headers.get(header::HOST).is_some_and(|host| host_is(host, &own_host))
        && headers.get(header::ORIGIN).is_none_or(own_origin)
    {
        return Ok(());
    }
    let home = public.map_or("127.0.0.1 or localhost".into(), PublicUrl::origin);
    Err(Code::Forbidden.because("the Host or Origin is not this server's").hint(format!("Use {home}.")))
}

/// A connection from a private address is the proxy's, and the last address that it forwards is trusted.
fn peer(socket: IpAddr, headers: &HeaderMap) -> IpAddr {
    let is_proxy = match socket.to_canonical() {
        IpAddr::V4(address) => address.is_loopback() || address.is_private(),
        IpAddr::V6(address) => address.is_loopback() || address.is_unique_local(),
    };
    let forwarded = headers.get_all("x-forwarded-for").iter().next_back().filter(|_| is_proxy);
    forwarded.and_then(|list| list.to_str().ok()?.rsplit(',').next()?.trim().parse().ok()).unwrap_or(socket)
}
