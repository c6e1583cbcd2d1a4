//! Why a hosted agent gave no answer.

use std::time::Duration;

use agent_client_protocol::{Error, ErrorCode};
use planseat_plan::{Refusal, text};

use super::catalog::Agent;

const DETAIL_CHARS: usize = 600;

/// Each completes a sentence that starts with the agent's name.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("cannot run here: {0}.")]
    Missing(String),
    #[error("is not signed in.")]
    SignedOut,
    #[error("answered with an error: {0}")]
    Refused(String),
    #[error("said nothing for {} seconds, and was ended.", .0.as_secs())]
    Silent(Duration),
    #[error("ended before it had answered ({status}).{last_words}")]
    Ended { status: String, last_words: String },
    #[error("sent something that is not the Agent Client Protocol, and was ended: {0}")]
    Garbage(String),
    #[error("speaks version {0} of the Agent Client Protocol, and not version 1.")]
    Version(String),
    #[error("ended its turn with no answer.")]
    NoAnswer,
    #[error("could not be given the request, or its answer not be kept: {}.", .0.message)]
    Seat(#[from] Refusal),
}

impl From<Error> for Failure {
    fn from(Error { code, message, data, .. }: Error) -> Self {
        if code == ErrorCode::AUTH_REQUIRED {
            return Self::SignedOut;
        }
        // Adapters put the provider's own words here, behind a message such as "Internal error".
        let detail = data.as_ref().and_then(|data| {
            [data, &data["message"], &data["details"], &data["error"]].into_iter().find_map(|it| it.as_str())
        });
        let words = match detail.filter(|detail| !message.contains(detail)) {
            Some(detail) => format!("{message}: {detail}"),
            None => message,
        };
        Self::Refused(text::excerpt(words.trim_start_matches("Internal error: "), DETAIL_CHARS))
    }
}

impl Failure {
    pub fn describe(&self, agent: &Agent) -> String {
        let way_on = match (self, agent.known) {
            (Self::SignedOut, Some(known)) => format!(" Run `{}` in a terminal, and sign in.", known.sign_in),
            (Self::SignedOut, None) => " Sign in with its own program, in a terminal.".into(),
            _ => String::new(),
        };
        format!("{} {self}{way_on}", agent.title)
    }
}
