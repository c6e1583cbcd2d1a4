//! The tools that are more than one verb passed to a seat.

use std::{borrow::Cow, time::Duration};

use planseat_plan::{
    Code, Refusal, input,
    wire::{Call, Report, Respond, Signal},
};
use planseat_seat::{Start, Verb, Waited, browser};
use rmcp::model::JsonObject;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    seats::SeatRef,
    tool::{Reply, SeatFlag, ToolContext},
};
use crate::{
    args::ServerArg, conversation, export::ExportOptions, preapproved, review::Target, status::Status,
};

/// Clients give up on a call after 60 s. A seat may take 5 s more than this, which makes 50.
const LONGEST_WAIT: Duration = Duration::from_secs(45);

#[derive(Deserialize, JsonSchema)]
pub struct StartFlags {
    /// Do not open a browser.
    #[serde(default)]
    no_open: bool,
    /// Makes no difference: the call returns at once, and without `sync` the seat ends with this server.
    #[serde(default, rename = "detach")]
    _detach: bool,
}

pub async fn start(flags: StartFlags, start: Start, context: ToolContext) -> Result<Value, Refusal> {
    if context.caller.is_preapproved() {
        preapproved::check_start(&start)?;
    }
    if start.sync {
        let started = crate::start::open_synced(
            &context.seats.home,
            &start,
            flags.no_open,
            context.caller.conversation(),
        )
        .await?;
        context.seats.prefer(Some(started.handle.clone()));
        return Ok(json!(started));
    }
    let seat = context.seats.host(start).await?;
    let started = seat.first_line().await;
    if context.request.ct.is_cancelled() {
        // The agent will never hear of this seat, and would find its handle in use.
        context.seats.leave(&seat);
    } else if !flags.no_open && browser::is_wanted() {
        browser::open(&context.seats.home, &started.url).await;
    }
    Ok(json!(started))
}

/// Seconds to wait; at most, and by default, 45.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
pub struct Timeout(Duration);

impl TryFrom<f64> for Timeout {
    type Error = &'static str;

    fn try_from(seconds: f64) -> Result<Self, Self::Error> {
        Duration::try_from_secs_f64(seconds).map(Self).map_err(|_| "expected a number of seconds")
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct SignalsFlags {
    #[serde(flatten)]
    seat: SeatFlag,
    timeout: Option<Timeout>,
    /// Do not wait: give what needs you now, if anything does.
    #[serde(default)]
    now: bool,
}

/// A signal's fields, or none at all.
#[derive(Deserialize)]
pub struct Outgoing(JsonObject);

impl JsonSchema for Outgoing {
    fn schema_name() -> Cow<'static, str> {
        Signal::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let mut schema = Signal::json_schema(generator);
        schema.remove("required");
        schema.remove("description");
        schema
            .pointer_mut("/properties/payload")
            .and_then(Value::as_object_mut)
            .map(|it| it.remove("default"));
        schema
    }
}

pub async fn signals(
    flags: SignalsFlags,
    Outgoing(mut fields): Outgoing,
    context: ToolContext,
) -> Result<Value, Refusal> {
    // Some models fill in every field of a schema.
    fields.retain(|name, value| !(value.is_null() && ["kind", "to", "payload"].contains(&name.as_str())));
    let signal = (!fields.is_empty())
        .then(|| input::strict(Value::Object(fields)).and_then(Signal::parse_as_agent))
        .transpose()?;
    let seat = attend(&flags.seat, &context).await?;
    match signal {
        Some(signal) => seat.perform(Verb::Call(Call::Signal(signal))).await,
        None => wait(seat, flags, context).await,
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct RespondFlags {
    #[serde(flatten)]
    wait: SignalsFlags,
    /// Then wait for the next signal, and give it as a second block of text.
    #[serde(default)]
    next: bool,
    #[serde(flatten)]
    target: Target,
}

pub async fn respond(flags: RespondFlags, respond: Respond, context: ToolContext) -> Result<Reply, Refusal> {
    if flags.target.is_seatless() {
        return Ok(flags.target.call(Call::Respond(respond, None)).await?.into());
    }
    let seat = attend(&flags.wait.seat, &context).await?;
    let folder = std::env::current_dir().unwrap_or_default();
    let landed = Reply::from(seat.perform(Verb::Respond(respond, folder)).await?);
    Ok(if flags.next { landed.then(wait(seat, flags.wait, context).await) } else { landed })
}

/// The conversation that takes a seat's requests is the one that it wakes.
async fn attend(named: &SeatFlag, context: &ToolContext) -> Result<SeatRef, Refusal> {
    let seat = context.seats.find(named.handle.as_deref())?;
    if let Some(caller) = context.caller.conversation() {
        let _ = seat.perform(conversation::attach(Some(caller))).await;
    }
    Ok(seat)
}

/// Only offers what it finds. The signal is taken once the result has gone out.
async fn wait(seat: SeatRef, flags: SignalsFlags, context: ToolContext) -> Result<Value, Refusal> {
    let ToolContext { outbox, request, began, .. } = context;
    let timeout_ms = Some(time_left(flags.timeout, began.elapsed()).as_millis() as u64);
    let verb = if flags.now { Verb::Fetch } else { Verb::Wait { timeout_ms } };
    let look = async {
        if let Some(missed) = outbox.offer_again(&request.id, &seat) {
            return Ok(missed);
        }
        let Waited { line, ack } = input::lenient(seat.perform(verb).await?)?;
        if let Some(ack) = ack {
            outbox.offer(request.id.clone(), seat.clone(), line.clone(), ack);
        }
        Ok(line)
    };
    tokio::select! {
        biased;
        () = request.ct.cancelled() => Ok(json!({ "event": "replaced" })),
        () = outbox.closed() => Err(Code::HandleInvalid.because("the server is ending, and its seats with it")),
        line = look => line,
    }
}

fn time_left(asked: Option<Timeout>, spent: Duration) -> Duration {
    asked.map_or(LONGEST_WAIT, |Timeout(asked)| asked).min(LONGEST_WAIT.saturating_sub(spent))
}

#[derive(Deserialize, JsonSchema)]
pub struct LogFlags {
    #[serde(flatten)]
    seat: SeatFlag,
    #[serde(default)]
    event: Event,
}

#[derive(Default, Deserialize, JsonSchema)]
enum Event {
    #[default]
    #[serde(rename = "plan.updated")]
    PlanUpdated,
}

pub async fn log(flags: LogFlags, report: Report, context: ToolContext) -> Result<Value, Refusal> {
    let LogFlags { seat, event: Event::PlanUpdated } = flags;
    context.seats.find(seat.handle.as_deref())?.perform(Verb::Call(Call::Report(report))).await
}

pub async fn export(seat: SeatFlag, options: ExportOptions, context: ToolContext) -> Result<Reply, Refusal> {
    let from_seat =
        |verb| async { input::lenient(context.seats.find(seat.handle.as_deref())?.perform(verb).await?) };
    Ok(match &options.out {
        Some(path) => options.save(path, from_seat).await?.into(),
        None => {
            options.check_is_text()?;
            options.fetch(None, from_seat).await?.exported.text.into()
        }
    })
}

pub async fn status(server: ServerArg, context: ToolContext) -> Result<Value, Refusal> {
    Ok(json!(Status::gather(&context.seats.home, server, context.seats.handles()).await?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wait_ends_in_time_whatever_was_asked_and_however_long_the_write_before_it_took() {
        let seconds = Duration::from_secs;
        assert_eq!(time_left(None, seconds(0)), seconds(45));
        assert_eq!(time_left(Some(Timeout(seconds(3_600))), seconds(10)), seconds(35));
        assert_eq!(time_left(Some(Timeout(seconds(2))), seconds(10)), seconds(2));
        assert_eq!(time_left(None, seconds(70)), seconds(0));
    }
}
