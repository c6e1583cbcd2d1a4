//! The records that a page holds, made from the plan's parts.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
};

use crate::{
    document::{Lock, Run, Suggestion, Version, markup},
    event::Content,
    ids::{ActorId, Label, MessageNumber, OrderNumber, RunNumber},
    limits,
    orders::Order,
    plan::Plan,
    roster::Agent,
    text,
    text::Range,
    threads::{Comment, DeliveryState, Message, Request, Withdrawal},
    values::SuggestionState,
    wire::{
        AgentRecord, Approval, Blocker, CommentRecord, CommentReply, FileRecord, LockRecord, Note,
        OrderRecord, PlanRecord, Records, RejectionRecord, Reply, RequestRecord, RequestState, Reverted,
        RunRecord, Stretch, SuggestionRecord, TaskDraft, VersionRecord,
    },
};

/// Authorship is drawn by the line, so finer detail than this is not worth sending.
const MOST_STRETCHES: usize = 2_000;

/// Which of the records that pile up over time to send.
#[derive(Default)]
pub struct Selection {
    pub requests: BTreeSet<MessageNumber>,
    /// Each with how many of its replies the page has already.
    pub comments: BTreeMap<MessageNumber, usize>,
    pub orders: BTreeSet<OrderNumber>,
    pub runs: BTreeSet<RunNumber>,
    /// Indices.
    pub versions: std::ops::Range<usize>,
    pub rejections: std::ops::Range<usize>,
}

/// None for no records, which leaves the field out.
pub fn listed<T>(records: impl IntoIterator<Item = T>) -> Option<Vec<T>> {
    Some(Vec::from_iter(records)).filter(|records| !records.is_empty())
}

pub fn selected(plan: &Plan, selection: &Selection) -> Records {
    let (document, threads) = (&plan.document, &plan.threads);
    let comments = selection
        .comments
        .iter()
        .filter_map(|(number, known)| Some(comment(plan, threads.comment(*number)?, *known)));
    let runs: Vec<&Run> = selection.runs.iter().filter_map(|number| document.runs().get(*number)).collect();
    let mut footprints = document
        .provenance()
        .footprints(&runs.iter().filter(|run| !run.reviewed).map(|run| run.number).collect());
    Records {
        requests: listed(
            selection.requests.iter().filter_map(|number| Some(request(plan, threads.request(*number)?))),
        ),
        comments: listed(comments),
        orders: listed(selection.orders.iter().filter_map(|number| plan.orders.get(*number)).map(order)),
        runs: listed(runs.into_iter().map(|it| run(it, footprints.remove(&it.number).unwrap_or_default()))),
        versions: listed(document.versions().all()[selection.versions.clone()].iter().map(version)),
        rejections: listed(selection.rejections.clone().filter_map(|index| rejection(plan, index))),
        ..Records::default()
    }
}

pub fn plan_record(plan: &Plan) -> PlanRecord {
    let approval = plan.approval.get();
    let versions = plan.document.versions().all();
    let draft = plan.board.draft().ok();
    PlanRecord {
        state: plan.state(),
        approval: approval.map(|it| Approval {
            by: it.by.clone(),
            at: it.at,
            revision: it.revision,
            note: it.note.clone(),
            report: it.report.clone(),
            version: versions.partition_point(|version| version.revision <= it.first_revision) as u32,
            amended: it.amendments.len(),
            builder: it.builder.clone(),
            done: it.is_done,
        }),
        tasks: draft.map(|draft| TaskDraft {
            by: draft.by.clone(),
            revision: draft.revision,
            tasks: draft.tasks.clone(),
        }),
        title: plan.origin.source().title.clone(),
        file_name: super::summary::file_name(plan).map(Into::into),
        successor: plan.origin.successor().map(Into::into),
        confirmed: plan.origin.confirmed().iter().cloned().collect(),
        predecessor: plan.origin.predecessor().map(Into::into),
        file: plan.file.link().zip(plan.file.owner()).map(|(link, owner)| FileRecord {
            link: link.clone(),
            owner: owner.clone(),
            digest: plan.file.digest().into(),
            recreate: plan.file.wants_recreating(),
        }),
    }
}

pub fn agent(plan: &Plan, agent: &Agent) -> AgentRecord {
    let Agent { actor, role, asking, paused, question, draft, seat, .. } = agent.clone();
    let service = plan.actor(&actor).and_then(|actor| actor.service.as_ref());
    AgentRecord {
        serves: service.map(|service| service.people().cloned().collect()),
        actor,
        role,
        takes_orders: agent.works(),
        command: seat.command,
        declared: seat.declared,
        asking,
        paused,
        question,
        drafting: draft.map(|(request, _)| request),
        planner: seat.planner.map(|planner| planner.alias),
        hosted: seat.hosted,
    }
}

pub fn suggestion(plan: &Plan, suggestion: &Suggestion) -> SuggestionRecord {
    let layout = plan.document.mark(&suggestion.id).map(|mark| mark.layout).unwrap_or_default();
    let &Suggestion { kind, state, request, run, at, .. } = suggestion;
    SuggestionRecord {
        id: suggestion.id.to_string(),
        author: suggestion.author.clone(),
        actor: suggestion.actor.clone(),
        kind,
        state,
        open: suggestion.is_open(),
        outdated: suggestion.is_outdated,
        linked: suggestion.is_linked(),
        range: layout.range,
        old_range: layout.old,
        new_range: layout.new,
        reason: plan.approval.get().and_then(|it| it.reason_for(&suggestion.id)).map(Into::into),
        from_file: plan.approval.get().is_some_and(|it| !it.was_proposed(&suggestion.id)),
        request,
        run,
        at,
    }
}

fn rejection(plan: &Plan, index: usize) -> Option<RejectionRecord> {
    let (rejection, at) = plan.document.suggestions().rejections().get(index)?.clone()?;
    let Suggestion { actor, request, run, state, .. } =
        plan.document.suggestions().get(&rejection.id.as_text())?;
    let (id, actor, request, run) = (rejection.id.to_string(), actor.clone(), *request, *run);
    Some(RejectionRecord {
        id,
        actor,
        old: rejection.old,
        new: rejection.new,
        reason: rejection.reason,
        outdated: *state == SuggestionState::Outdated,
        request,
        run,
        at,
    })
}

fn request(plan: &Plan, request: Request<'_>) -> RequestRecord {
    let Request { number, message, prompt, delivery, work, answer } = request;
    let reply = |message: &Message| {
        let answer = message.answer()?;
        Some(Reply {
            by: message.from.clone(),
            text: message.text.clone(),
            outcome: answer.outcome,
            choices: answer.choices.clone(),
            at: message.at,
        })
    };
    let is_withdrawn = |id: &Label| {
        plan.document
            .suggestions()
            .get(&id.as_text())
            .is_some_and(|it| it.state == SuggestionState::Withdrawn)
    };
    RequestRecord {
        number,
        id: prompt.id.clone(),
        thread: message.thread,
        kind: prompt.kind,
        from: message.from.clone(),
        text: message.text.clone(),
        range: plan.selection(request),
        quote: prompt.quote.as_deref().map(|quote| text::excerpt(&without_marks(quote), limits::QUOTE_CHARS)),
        code: prompt.code.clone(),
        section: prompt.section.clone(),
        state: match delivery.state {
            DeliveryState::Waiting => RequestState::Queued,
            DeliveryState::Delivered(_) => RequestState::Working,
            DeliveryState::Answered => RequestState::Answered,
            DeliveryState::Withdrawn(Withdrawal::Stopped) => RequestState::Stopped,
            DeliveryState::Withdrawn(Withdrawal::TakenBack) => RequestState::TakenBack,
        },
        open: delivery.is_open(),
        agent: delivery.agent.clone(),
        notes: work.progress.iter().map(|(text, at)| Note { text: text.clone(), at: *at }).collect(),
        reply: answer.and_then(reply),
        superseded: work.runs.is_empty()
            && !work.suggestions.is_empty()
            && work.suggestions.iter().all(is_withdrawn),
        failure: delivery.failure.clone(),
        awaits_answer: plan.threads.questions().contains(&number),
        at: message.at,
    }
}

/// An agent's quote keeps the markup of the suggestions in it, which a person does not see.
pub fn without_marks(quote: &str) -> Cow<'_, str> {
    markup::replace_marks(quote, |mark| Some(mark.old_in(quote)))
}

fn comment(plan: &Plan, comment: &Comment, known_replies: usize) -> CommentRecord {
    let threads = &plan.threads;
    let reply = |reply: &Message| CommentReply {
        author: reply.from.clone(),
        text: reply.text.clone(),
        changes: if let Content::Reply { changes, .. } = &reply.content {
            changes.clone()
        } else {
            Vec::new()
        },
        at: reply.at,
    };
    CommentRecord {
        id: comment.id.clone(),
        author: comment.author.clone(),
        range: plan.document.anchor_of(comment.number),
        quote: comment.quote.clone(),
        code: comment.code.clone(),
        verdict: comment.verdict,
        text: threads.wording(comment, threads.next_number()).into(),
        replies: comment.replies[known_replies..]
            .iter()
            .filter_map(|number| threads.message(*number))
            .map(reply)
            .collect(),
        replies_from: known_replies,
        state: comment.state,
        open: comment.is_open(),
        request: comment.reviews.last().copied(),
        at: threads.message(comment.number).map(|message| message.at).unwrap_or_default(),
    }
}

fn order(order: &Order) -> OrderRecord {
    let Order { number, id, from, text, section, question, is_work, planning, parts, account, at, .. } =
        order.clone();
    OrderRecord {
        number,
        id,
        from,
        text,
        section,
        question,
        is_work,
        planner: planning.map(|it| it.alias),
        parts,
        account,
        at,
    }
}

fn run(run: &Run, ranges: Vec<Range>) -> RunRecord {
    let Run {
        number,
        label,
        actor,
        request,
        state,
        steps,
        words_added,
        words_removed,
        removed_sections,
        reviewed,
        undone,
        reverted,
        at,
        ..
    } = run.clone();
    RunRecord {
        number,
        run: label,
        actor,
        request,
        state,
        steps,
        ranges,
        words_added,
        words_removed,
        removed_sections,
        awaits_review: run.awaits_review(),
        reviewed,
        undone,
        in_file: run.in_file,
        reverted: reverted.map(|(changes, kept)| Reverted { changes, kept }),
        at,
    }
}

fn version(version: &Version) -> VersionRecord {
    let &Version { number, revision, cause, at, .. } = version;
    VersionRecord { number, hash: version.hash.clone(), revision, cause, by: version.by.clone(), at }
}

pub fn lock((lock, range): (&Lock, Range)) -> LockRecord {
    LockRecord { id: lock.id.clone(), range, by: lock.by.clone(), at: lock.at }
}

pub fn authorship(plan: &Plan) -> Vec<Stretch> {
    let provenance = plan.document.provenance();
    let fine = provenance.credits().nth(MOST_STRETCHES).is_none();
    let grain = if fine { 0 } else { plan.document.len() / MOST_STRETCHES + 1 };
    let mut stretches: Vec<(usize, Option<&ActorId>)> = Vec::new();
    for (range, by, _) in provenance.credits() {
        match stretches.last_mut() {
            Some((len, author)) if *author == by || (*len < grain && range.len() < grain) => {
                (*len, *author) = (*len + range.len(), author.or(by));
            }
            _ => stretches.push((range.len(), by)),
        }
    }
    stretches.into_iter().map(|(len, author)| Stretch(len, author.cloned())).collect()
}

/// For each of these records, the blocker that it is or would be, and whether it is one now.
pub fn blocking<'a>(
    plan: &Plan,
    suggestions: impl IntoIterator<Item = &'a Label>,
    selection: &Selection,
) -> Vec<(Blocker, bool)> {
    let (document, threads) = (&plan.document, &plan.threads);
    let suggestions = (suggestions.into_iter().filter_map(|id| document.suggestions().get(&id.as_text())))
        .map(|it| (Blocker::Suggestion { id: it.id.clone(), damaged: it.is_damaged() }, it.is_open()));
    let requests = (selection.requests.iter().filter_map(|number| threads.request(*number)))
        .map(|it| (Blocker::Request { id: it.prompt.id.clone(), number: it.number }, it.blocks_approval()));
    let runs = (selection.runs.iter().filter_map(|number| document.runs().get(*number))).map(|it| {
        (
            Blocker::Run { id: it.label.clone(), number: it.number, working: it.is_working() },
            it.blocks_approval(),
        )
    });
    let comments = (selection.comments.keys().filter_map(|number| threads.comment(*number)))
        .map(|it| (Blocker::Comment { id: it.id.clone() }, it.is_open()));
    suggestions.chain(requests).chain(runs).chain(comments).collect()
}

/// What is not finished with.
pub fn open(plan: &Plan) -> Selection {
    let (runs, threads) = (plan.document.runs(), &plan.threads);
    Selection {
        requests: threads
            .open_requests()
            .map(|request| request.number)
            .chain(threads.questions().iter().copied())
            .collect(),
        comments: threads.open_comments().map(|comment| (comment.number, 0)).collect(),
        orders: plan.orders.pending().map(|order| order.number).collect(),
        runs: runs.working().map(|run| run.number).chain(runs.unreviewed().iter().copied()).collect(),
        ..Selection::default()
    }
}

/// What must be settled before the plan can be approved.
pub fn blockers(plan: &Plan) -> Vec<Blocker> {
    let marks = plan.document.marks();
    let all = blocking(plan, marks.iter().map(|mark| &mark.suggestion.id), &open(plan));
    all.into_iter().filter_map(|(blocker, blocks)| blocks.then_some(blocker)).collect()
}
