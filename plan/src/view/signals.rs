//! A message in the queue as the signal that a seat gets, with its positions as of now.

use super::{inbox, prose, remarks};
use crate::{
    event::Notification,
    ids::{ActorId, RunNumber},
    plan::Plan,
    roster::Agent,
    text::Range,
    threads::{Delivery, Message, Request},
    values::{CommentState, RequestKind},
    wire::{
        self, Address, Declined, Envelope, Intent, Landed, Printed, Receipt, RequestContext, RequestPayload,
        ToAgent,
    },
};

/// How far `around` reaches on each side of a selection.
const AROUND_CHARS: usize = 400;
const MOST_REJECTIONS: usize = 50;

pub fn envelope(plan: &Plan, message: &Message, agent: &ActorId) -> Envelope {
    let label = |run: &RunNumber| plan.document.runs().get(*run).map(|run| run.label.clone());
    let signal = match message.notification().cloned() {
        Some(Notification::RunStopped(run)) => ToAgent::StopRun { run: label(&run) },
        Some(Notification::RunReviewed(run)) => ToAgent::RunReviewed { run: label(&run) },
        Some(Notification::RunUndone(run)) => ToAgent::RunUndone { run: label(&run), undone: true },
        Some(Notification::RunRedone(run)) => ToAgent::RunRedone { run: label(&run) },
        Some(Notification::Approved { revision, note }) => {
            let builder = plan.approval.get().and_then(|it| it.builder.clone());
            // The note is what every agent reads before it builds.
            ToAgent::Approved { revision, note: builder.as_deref().map(prose::built_by).or(note), builder }
        }
        Some(Notification::Amended { revision, amendments }) => ToAgent::Amended { revision, amendments },
        Some(Notification::AmendmentsRejected { amendments, reason, .. }) => {
            ToAgent::AmendmentsRejected { amendments, reason }
        }
        Some(Notification::Done(true)) => ToAgent::Done {},
        Some(Notification::Done(false)) => ToAgent::Resumed {},
        Some(Notification::Reopened { revision }) => ToAgent::Reopened { revision },
        Some(Notification::TasksWritten { file, count }) => ToAgent::TasksWritten { file, count },
        Some(Notification::TaskAnswered { place, question, answer }) => {
            ToAgent::TaskAnswered { place, question, answer }
        }
        None => plan
            .threads
            .request(message.number)
            .map_or(ToAgent::Reopened { revision: plan.revision() }, |it| of_request(plan, it, agent)),
    };
    Envelope::new(&signal, Some(Address::Actor(agent.clone())), &message.from, plan.revision())
}

fn of_request(plan: &Plan, request: Request<'_>, agent: &ActorId) -> ToAgent {
    let Request { message, prompt, .. } = request;
    let mut payload = RequestPayload {
        range: plan.selection(request).or(prompt.placeholder),
        code: prompt.code.clone().map(Into::into),
        section: prompt.section.clone(),
        thread: prompt.continues.clone(),
        confirm: prompt.confirm,
        order: prompt.order.and_then(|order| Some(plan.orders.get(order)?.id.clone())),
        ..RequestPayload::new(prompt.id.clone(), message.text.clone())
    };
    match prompt.kind {
        RequestKind::Edit | RequestKind::Chat => {
            payload.intent = Some(if prompt.kind == RequestKind::Edit { Intent::Edit } else { Intent::Chat });
            payload.quote = Some(prompt.quote.clone().unwrap_or_default());
            return ToAgent::Ask(payload.into());
        }
        RequestKind::Breakdown => {
            let text = prompt.continues.as_ref().map(|_| payload.text);
            return ToAgent::Breakdown {
                request: payload.id,
                revision: prompt.revision.unwrap_or_default(),
                text,
            };
        }
        RequestKind::Relayed | RequestKind::Raised => (payload.pushed, payload.thread) = (Some(true), None),
        RequestKind::Build => payload.build = Some(true),
        RequestKind::Check => (payload.check, payload.text) = (Some(true), prose::CHECK.into()),
        RequestKind::Task | RequestKind::Review => {}
    }
    if let Some(review) = &prompt.review {
        let sent = review.comments.iter().filter_map(|number| plan.threads.comment(*number));
        let mut comments: Vec<_> = (sent.filter(|comment| comment.state != CommentState::Deleted))
            .map(|comment| {
                remarks::of_comment(plan, comment, request.number, |reply| reply.number < request.number)
            })
            .collect();
        comments.sort_by_key(|comment| comment.place.lines);
        // An agent that was there has had them as `since`, or gets them so now. A draft's review quotes them anyway.
        let follows = plan.file.link().is_some()
            && !request.delivery.was_shown()
            && plan.roster.agent(agent).is_some_and(|it| it.role_since <= message.at);
        let edits = if follows && !review.edits.is_empty() { prose::EDITS_IN_SINCE } else { &review.edits };
        payload.text = match plan.approval.get() {
            Some(_) => prose::review_of_work(&comments),
            None => prose::review(edits, &comments, &remarks::locks(plan)),
        };
        (payload.note, payload.comments) = (Some(review.note.clone()), Some(comments));
    }
    ToAgent::Task(payload.into())
}

/// What `signals` prints, and what to send back once it has.
pub fn delivery(
    plan: &Plan,
    message: &Message,
    delivery: &Delivery,
    agent: &Agent,
) -> (wire::Delivery, Receipt) {
    let mut signal = wire::Delivery::from(envelope(plan, message, &agent.actor));
    let request = plan.threads.request(message.number);
    if let Some(request @ Request { work, .. }) = request {
        signal.context = Some(context(plan, request));
        signal.approved = plan.approval.get().is_some();
        signal.builds = inbox::builder(plan) == Some(&agent.actor);
        signal.generation = Some(delivery.generation);
        signal.previous_agent_draft = delivery.previous_draft.clone();
        signal.redelivered = delivery.was_shown();
        signal.landed = signal
            .redelivered
            .then(|| Landed { suggestions: work.suggestions.clone(), runs: work.runs.clone() });
        (signal.thread, signal.thread_left_out) = remarks::earlier_turns(plan, request);
    }
    // An approval may be the last thing that the agent hears.
    let tells_rejections =
        request.is_some() || matches!(message.notification(), Some(Notification::Approved { .. }));
    if tells_rejections {
        (signal.rejections, signal.rejections_left_out) = rejections(plan, agent);
    }
    let receipt = Receipt::Signal {
        printed: Printed { message: message.number, generation: delivery.generation },
        selection: request.and_then(|it| plan.selection(it)).map(|range| plan.document.seen(range)),
        rejections: tells_rejections.then(|| plan.document.suggestions().rejections().len()),
        seen: request.map(|_| plan.revision()),
    };
    (signal, receipt)
}

/// Those that the agent has not been told of, and how many of them there is no room for. Reasons go first.
fn rejections(plan: &Plan, agent: &Agent) -> (Vec<Declined>, usize) {
    let suggestions = plan.document.suggestions();
    let concerns = |declined: &Declined| {
        let author = suggestions.get(&declined.id.as_text()).and_then(|suggestion| suggestion.actor.as_ref());
        author.is_none_or(|author| *author == agent.actor || plan.roster.helper(author).is_none())
    };
    let unseen = suggestions
        .rejections()
        .iter()
        .skip(agent.rejections_seen)
        .flatten()
        .filter_map(|(it, _)| remarks::declined(plan, plan.actor(&agent.actor)?, it));
    let mut unseen: Vec<(usize, Declined)> = unseen.filter(concerns).enumerate().collect();
    unseen.sort_by_key(|(_, declined)| declined.reason.is_some());
    let left_out = unseen.len().saturating_sub(MOST_REJECTIONS);
    unseen.drain(..left_out);
    unseen.sort_by_key(|(index, _)| *index);
    (unseen.into_iter().map(|(_, declined)| declined).collect(), left_out)
}

fn context(plan: &Plan, request: Request<'_>) -> RequestContext {
    let Some(range) = plan.selection(request) else {
        return RequestContext { quote: None, section: request.prompt.section.clone(), around: None };
    };
    let (document, text) = (&plan.document, plan.document.text());
    let line_start = |position: usize| text.line_to_char(text.char_to_line(position));
    let far =
        Range::new(range.from.saturating_sub(AROUND_CHARS), document.len().min(range.to + AROUND_CHARS));
    // Whole lines, where that leaves something.
    let from = Some(line_start(far.from)).filter(|start| far.from - start < AROUND_CHARS).unwrap_or(far.from);
    let to = Some(line_start(far.to))
        .filter(|start| *start > range.to && far.to < document.len())
        .unwrap_or(far.to);
    RequestContext {
        quote: Some(document.slice(range)),
        section: document.clean().section_at(range.from),
        around: Some(document.slice(Range::new(from, to))),
    }
}
