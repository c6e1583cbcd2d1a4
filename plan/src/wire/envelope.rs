//! A signal's way between its JSON, which is a kind and a payload, and its type.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use ts_rs::TS;

use super::signal::{AgentSignal, PersonSignal};
use crate::{
    ids::{ActorId, Revision},
    input,
    refusal::{Code, Refusal},
};

/// A signal as it is sent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
pub struct Signal {
    pub kind: String,
    /// The revision that its positions refer to; by default the current one.
    #[ts(optional)]
    #[schemars(skip)]
    pub revision: Option<Revision>,
    #[serde(default)]
    #[ts(type = "unknown")]
    #[schemars(with = "serde_json::Map<String, Value>")]
    pub payload: Value,
    /// `all` or `actor:ID`.
    #[ts(optional)]
    pub to: Option<String>,
}

/// A signal as it is delivered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Envelope {
    pub kind: String,
    /// `all` or `actor:ID`.
    #[ts(type = "string")]
    pub to: Address,
    pub from: ActorId,
    pub revision: Revision,
    #[ts(type = "unknown")]
    pub payload: Value,
}

/// A signal once it is parsed. Fields that its type does not have are gone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Addressed<S> {
    #[serde(flatten)]
    pub signal: S,
    pub revision: Option<Revision>,
    pub to: Option<Address>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum Address {
    Everyone,
    Actor(ActorId),
}

impl Address {
    pub fn actor(&self) -> Option<&ActorId> {
        if let Self::Actor(actor) = self { Some(actor) } else { None }
    }
}

impl From<String> for Address {
    fn from(address: String) -> Self {
        if address == "all" { Self::Everyone } else { Self::Actor(ActorId::from_address(&address)) }
    }
}

impl From<Address> for String {
    fn from(address: Address) -> Self {
        address.actor().map_or("all".into(), |actor| format!("actor:{actor}"))
    }
}

impl Signal {
    /// A page may be newer than the channel, so unknown fields are dropped.
    pub fn parse_as_person(self) -> Result<Addressed<PersonSignal>, Refusal> {
        self.parse::<_, AgentSignal>(input::lenient, "an agent")
    }

    /// An agent writes its signals by hand, so unknown fields are refused.
    pub fn parse_as_agent(self) -> Result<Addressed<AgentSignal>, Refusal> {
        self.parse::<_, PersonSignal>(input::strict, "a person")
    }

    /// `Other` are the signals that only `others` may send.
    fn parse<S, Other: DeserializeOwned>(
        self,
        parser: fn(Value) -> Result<S, Refusal>,
        others: &str,
    ) -> Result<Addressed<S>, Refusal> {
        let Self { kind, revision, payload, to } = self;
        let payload = if payload.is_null() { json!({}) } else { payload };
        let parsed = parser(Value::from_iter([("kind", json!(kind)), ("payload", payload)]));
        let signal = parsed.map_err(|invalid| {
            match serde_path_to_error::deserialize::<_, Other>(json!({ "kind": kind, "payload": {} })) {
                Err(error) if error.path().to_string() == "kind" => invalid,
                _ => Code::Forbidden.because(format!("only {others} may send `{kind}`")),
            }
        })?;
        Ok(Addressed { signal, revision, to: to.map(Address::from) })
    }
}

impl Envelope {
    /// With no address, it is for everyone.
    pub(crate) fn new(
        signal: &impl Serialize,
        to: Option<Address>,
        from: &ActorId,
        revision: Revision,
    ) -> Self {
        let mut tagged = json!(signal);
        let kind = tagged["kind"].as_str().unwrap_or_default().into();
        Self {
            kind,
            to: to.unwrap_or(Address::Everyone),
            from: from.clone(),
            revision,
            payload: tagged["payload"].take(),
        }
    }
}
