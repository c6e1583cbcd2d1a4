//! Who may use a route. A route cannot be added without naming its gate.

use std::sync::Arc;

use axum::{
    Extension, Router,
    extract::{FromRequestParts, Path, Request, State},
    http::{header, request::Parts},
    middleware::{self, Next},
    response::Response,
    routing::MethodRouter,
};
use planseat_plan::{Code, Refusal, wire::Access};

use super::{Refused, guard::Peer};
use crate::{
    Channel,
    pass::{Bearer, Login, Pass, Realm},
};

#[derive(Clone, Copy)]
pub enum Gate {
    /// Anyone. It tells nothing secret, or what it is sent proves itself.
    Open,
    /// The owner of a local channel. Nobody on a team server.
    Machine,
    /// A person, with a token for all of their plans. The handler gets a [`Person`].
    Person,
    /// A person signed in to a team server. The handler gets a [`User`].
    User,
    /// Whoever has this much access to the plan in the path. The handler gets an [`OnPlan`].
    Plan(Access),
    /// The same, but not with a token for only that plan, such as a seat's.
    PersonAt(Access),
}

pub type Person = Extension<Bearer>;
pub type User = Extension<Login>;
pub type OnPlan = Extension<Pass>;

pub struct Routes {
    channel: Arc<Channel>,
    router: Router<Arc<Channel>>,
}

impl Routes {
    pub fn new(channel: Arc<Channel>) -> Self {
        Self { channel, router: Router::new() }
    }

    pub fn add(self, gate: Gate, path: &str, handler: MethodRouter<Arc<Channel>>) -> Self {
        let gated = handler.route_layer(middleware::from_fn_with_state((self.channel.clone(), gate), pass));
        Self { router: self.router.route(path, gated), ..self }
    }

    pub fn finish(self) -> Router {
        self.router.with_state(self.channel)
    }
}

async fn pass(
    State((channel, gate)): State<(Arc<Channel>, Gate)>,
    Extension(peer): Extension<Peer>,
    request: Request,
    next: Next,
) -> Result<Response, Refused> {
    let (mut parts, body) = request.into_parts();
    gate.check(&channel, &mut parts, peer).await?;
    Ok(next.run(Request::from_parts(parts, body)).await)
}

impl Gate {
    async fn check(self, channel: &Channel, parts: &mut Parts, Peer(from): Peer) -> Result<(), Refusal> {
        let header = parts.headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
        let token = &header.and_then(|value| value.strip_prefix("Bearer ")).unwrap_or_default().to_string();
        match self {
            Self::Open => {}
            Self::Machine => {
                channel.identify(token, None, from).await?;
                if let Realm::Team(_) = channel.realm {
                    return Err(
                        Code::Forbidden.because("a team server is stopped by a signal, on its machine")
                    );
                }
            }
            Self::Person => drop(parts.extensions.insert(channel.identify(token, None, from).await?)),
            Self::User => {
                channel.team()?;
                channel.identify(token, None, from).await?.login.map(|login| parts.extensions.insert(login));
            }
            Self::Plan(needed) | Self::PersonAt(needed) => {
                #[derive(serde::Deserialize)]
                struct Named {
                    artifact: String,
                }
                let Path(Named { artifact }) = (Path::from_request_parts(parts, &()).await)
                    .map_err(|bad| Code::InvalidInput.because(bad.body_text()))?;
                let scope = matches!(self, Self::Plan(_)).then_some(&*artifact);
                let pass = channel.admit(channel.identify(token, scope, from).await?, &artifact).await?;
                pass.access.check(needed)?;
                parts.extensions.insert(pass);
            }
        }
        Ok(())
    }
}
