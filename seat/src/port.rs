//! The seat's loopback port. Without the handle's token, every request gets 401.

use std::{io, net::Ipv4Addr, sync::Arc};

use axum::{
    Json, Router,
    body::Bytes,
    extract::{DefaultBodyLimit, Request, State},
    http::{StatusCode, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
    routing::post,
    serve::ListenerExt,
};
use planseat_plan::{Code, Refusal, limits, wire::Failure};
use subtle::ConstantTimeEq;
use tokio::net::TcpListener;

use crate::Seat;

pub const ROUTE: &str = "/verb";

pub struct Port {
    listener: TcpListener,
    pub number: u16,
}

pub async fn listen() -> Result<Port, Refusal> {
    let bound = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await;
    bound.and_then(|listener| Ok(Port { number: listener.local_addr()?.port(), listener })).map_err(|error| {
        let code =
            if error.kind() == io::ErrorKind::PermissionDenied { Code::Sandboxed } else { Code::IoError };
        code.because(format!("cannot listen on 127.0.0.1: {error}"))
    })
}

/// Serves until the seat ends.
pub fn serve(port: Port, token: String, seat: Arc<Seat>) {
    let router = Router::new()
        .route(ROUTE, post(perform))
        .layer(DefaultBodyLimit::max(limits::TRANSPORT_BYTES))
        .layer(middleware::from_fn_with_state(Arc::from(format!("Bearer {token}")), guard))
        .with_state(seat.clone());
    let listener = port.listener.tap_io(|socket| drop(socket.set_nodelay(true)));
    tokio::spawn(
        axum::serve(listener, router)
            .with_graceful_shutdown(async move { drop(seat.ended().await) })
            .into_future(),
    );
}

async fn guard(State(expected): State<Arc<str>>, request: Request, next: Next) -> Response {
    let given = request.headers().get(header::AUTHORIZATION);
    if given.is_some_and(|given| given.as_bytes().ct_eq(expected.as_bytes()).into()) {
        return next.run(request).await;
    }
    let error = Code::Unauthorized
        .because("the token is missing or wrong")
        .hint("Use the token in the seat's handle.");
    (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], Json(Failure { error }))
        .into_response()
}

async fn perform(State(seat): State<Arc<Seat>>, body: Bytes) -> Response {
    let unknown = |error| {
        Code::InvalidInput
            .because(format!("the seat does not understand this verb: {error}"))
            .hint("If Planseat was upgraded, stop the seat and start it again.")
    };
    let outcome =
        match limits::check_json(&body).and_then(|()| serde_json::from_slice(&body).map_err(unknown)) {
            Ok(verb) => seat.perform(verb).await,
            Err(refusal) => Err(refusal),
        };
    match outcome {
        Ok(result) => Json(result).into_response(),
        Err(error) => (StatusCode::CONFLICT, Json(Failure { error })).into_response(),
    }
}
