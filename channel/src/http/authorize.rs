//! Who may use a route. A route cannot be added without naming its requirement.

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

use super::{error::ApiError, extract::Peer};
use crate::{
    channel::{Channel, Mode},
    principal::{Authorization, Login, Principal},
};

#[derive(Clone, Copy)]
pub enum Requirement {
    /// Anyone. It tells nothing secret, or what it is sent proves itself.
    Public,
    /// The owner of a local channel. Nobody on a team server. The handler gets a [`Person`].
    LocalOwner,
    /// A person, with a token for all of their plans. The handler gets a [`Person`].
    Person,
    /// A person signed in to a team server. The handler gets a [`User`].
    User,
    /// Whoever has this much access to the plan in the path. The handler gets an [`OnPlan`].
    Plan(Access),
    /// The same, but not with a token for only that plan, such as a seat's.
    PersonAt(Access),
}

pub type Person = Extension<Principal>;
pub type User = Extension<Login>;
pub type OnPlan = Extension<Authorization>;

pub struct Routes {
    channel: Arc<Channel>,
    router: Router<Arc<Channel>>,
}

impl Routes {
    pub fn new(channel: Arc<Channel>) -> Self {
        Self { channel, router: Router::new() }
    }

    pub fn add(self, requirement: Requirement, path: &str, handler: MethodRouter<Arc<Channel>>) -> Self {
        let checked = handler
            .route_layer(middleware::from_fn_with_state((self.channel.clone(), requirement), check_request));
        Self { router: self.router.route(path, checked), ..self }
    }

    pub fn finish(self) -> Router {
        self.router.with_state(self.channel)
    }
}

async fn check_request(
    State((channel, requirement)): State<(Arc<Channel>, Requirement)>,
    Extension(peer): Extension<Peer>,
    request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    let (mut parts, body) = request.into_parts();
    requirement.check(&channel, &mut parts, peer).await?;
    Ok(next.run(Request::from_parts(parts, body)).await)
}

impl Requirement {
    async fn check(self, channel: &Channel, parts: &mut Parts, Peer(from): Peer) -> Result<(), Refusal> {
        let header = parts.headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
        let token = &header.and_then(|value| value.strip_prefix("Bearer ")).unwrap_or_default().to_string();
        match self {
            Self::Public => {}
            Self::LocalOwner => {
                parts.extensions.insert(channel.authenticate(token, None, from).await?);
                if let Mode::Team(_) = channel.mode {
                    return Err(Code::Forbidden
                        .because("only one person's channel does this")
                        .hint("A team server is stopped by a signal, on its machine."));
                }
            }
            Self::Person => drop(parts.extensions.insert(channel.authenticate(token, None, from).await?)),
            Self::User => {
                channel.team()?;
                channel
                    .authenticate(token, None, from)
                    .await?
                    .login
                    .map(|login| parts.extensions.insert(login));
            }
            Self::Plan(needed) | Self::PersonAt(needed) => {
                #[derive(serde::Deserialize)]
                struct Named {
                    artifact: String,
                }
                let Path(Named { artifact }) = (Path::from_request_parts(parts, &()).await)
                    .map_err(|bad| Code::InvalidInput.because(bad.body_text()))?;
                let scope = matches!(self, Self::Plan(_)).then_some(&*artifact);
                let authorization =
                    channel.authorize(channel.authenticate(token, scope, from).await?, &artifact).await?;
                authorization.access.check(needed)?;
                parts.extensions.insert(authorization);
            }
        }
        Ok(())
    }
}
