//! What a tool is: a name, a schema drawn from its input type, and a function.

use std::{path::PathBuf, pin::Pin, sync::Arc};

use planseat_plan::{Code, Refusal, input, wire::Failure};
use planseat_seat::Verb;
use rmcp::{
    RoleServer,
    model::{self, CallToolResult, ContentBlock, JsonObject, ToolAnnotations},
    service::RequestContext,
};
use schemars::{JsonSchema, generate::SchemaSettings, transform::RestrictFormats};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::{caller::Caller, outbox::Outbox, seats::Seats};

/// What one call of a tool has to work with.
pub struct ToolContext {
    pub caller: Caller,
    pub seats: Arc<Seats>,
    pub outbox: Arc<Outbox>,
    pub request: RequestContext<RoleServer>,
    pub began: Instant,
}

#[derive(Deserialize, JsonSchema)]
pub struct NoInput {}

#[derive(Deserialize, JsonSchema)]
pub struct SeatFlag {
    /// The plan's file, or the `handle` that `start` gave; needed only with several seats.
    pub handle: Option<PathBuf>,
}

pub trait Input: DeserializeOwned + JsonSchema + Send + 'static {}
impl<T: DeserializeOwned + JsonSchema + Send + 'static> Input for T {}

/// What the command would print: one block of text for each line of JSON.
pub struct Reply {
    blocks: Vec<String>,
    refused: bool,
}

impl From<String> for Reply {
    fn from(text: String) -> Self {
        Self { blocks: vec![text], refused: false }
    }
}

impl From<Value> for Reply {
    fn from(line: Value) -> Self {
        line.to_string().into()
    }
}

impl<T: Into<Self>> From<Result<T, Refusal>> for Reply {
    fn from(outcome: Result<T, Refusal>) -> Self {
        outcome.map_or_else(|error| Self { refused: true, ..json!(Failure { error }).into() }, Into::into)
    }
}

impl Reply {
    pub fn then(self, later: impl Into<Self>) -> Self {
        let later = later.into();
        Self { blocks: [self.blocks, later.blocks].concat(), refused: self.refused || later.refused }
    }
}

impl From<Reply> for CallToolResult {
    fn from(Reply { blocks, refused }: Reply) -> Self {
        let content = blocks.into_iter().map(ContentBlock::text).collect();
        if refused { Self::error(content) } else { Self::success(content) }
    }
}

type ReplyFuture = Pin<Box<dyn Future<Output = Reply> + Send>>;
type Handler = dyn Fn(JsonObject, ToolContext) -> Result<ReplyFuture, Refusal> + Send + Sync;

pub struct Tool {
    pub listing: model::Tool,
    begin: Box<Handler>,
}

impl Tool {
    /// `run` gives a `Value`, a `String` or a [`Reply`], or a refusal.
    pub fn new<T: Input, F>(
        name: &'static str,
        about: &str,
        run: impl Fn(T, ToolContext) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output: Into<Reply>> + Send + 'static,
    {
        Self::with_flags(name, about, move |NoInput {}, input, context| run(input, context))
    }

    /// One verb for a seat, with `handle` beside its input.
    pub fn verb<T: Input>(name: &'static str, about: &str, verb: fn(T) -> Verb) -> Self {
        Self::with_flags(name, about, move |seat: SeatFlag, input, context: ToolContext| async move {
            context.seats.find(seat.handle.as_deref())?.perform(verb(input)).await
        })
    }

    /// The fields of two types side by side.
    pub fn with_flags<Flags: Input, T: Input, F>(
        name: &'static str,
        about: &str,
        run: impl Fn(Flags, T, ToolContext) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output: Into<Reply>> + Send + 'static,
    {
        let (flags, mut fields) = (Fields::of::<Flags>(), Fields::of::<T>());
        let flag_names: Vec<String> = flags.properties.keys().cloned().collect();
        fields.properties.extend(flags.properties);
        fields.required.extend(flags.required);
        let schema = JsonObject::from_iter([
            ("type".into(), json!("object")),
            ("properties".into(), json!(fields.properties)),
            ("required".into(), json!(fields.required)),
            ("additionalProperties".into(), json!(false)),
        ]);
        let about = format!("{about} {}", fields.description.replace('\n', " ")).trim_end().to_owned();
        let begin = move |arguments: JsonObject, context| {
            // A type with a flattened part would pass over an unknown field in silence.
            if let Some(unknown) = arguments.keys().find(|name| !fields.properties.contains_key(*name)) {
                return Err(Code::InvalidInput.because(format!("unknown field `{unknown}`")));
            }
            let (flags, rest) = arguments.into_iter().partition(|(name, _)| flag_names.contains(name));
            let work =
                run(input::strict(Value::Object(flags))?, input::strict(Value::Object(rest))?, context);
            Ok(Box::pin(async { work.await.into() }) as ReplyFuture)
        };
        Self { listing: model::Tool::new(name, about, Arc::new(schema)), begin: Box::new(begin) }
            .annotated(ToolAnnotations::new().destructive(false))
    }

    /// Harnesses may run it without asking.
    pub fn read_only(self) -> Self {
        self.annotated(ToolAnnotations::new().read_only(true))
    }

    /// It can destroy something that no undo brings back.
    pub fn destructive(self) -> Self {
        self.annotated(ToolAnnotations::new().destructive(true))
    }

    fn annotated(mut self, hints: ToolAnnotations) -> Self {
        self.listing.annotations = Some(hints.open_world(false));
        self
    }

    pub async fn call(&self, arguments: JsonObject, context: ToolContext) -> Reply {
        match (self.begin)(arguments, context) {
            Ok(work) => work.await,
            Err(refusal) => Err::<Reply, _>(refusal).into(),
        }
    }
}

/// The parts of a struct's schema that a tool shows.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Fields {
    description: String,
    properties: JsonObject,
    required: Vec<String>,
}

impl Fields {
    /// Without `$ref` and without formats such as `uint64`, on which some harnesses choke.
    fn of<T: JsonSchema>() -> Self {
        let settings = SchemaSettings::draft2020_12()
            .with(|settings| settings.inline_subschemas = true)
            .with_transform(RestrictFormats::default());
        let schema = settings.into_generator().into_root_schema_for::<T>();
        serde_json::from_value(schema.to_value()).unwrap_or_default()
    }
}
