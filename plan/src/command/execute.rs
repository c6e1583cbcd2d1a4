//! The one way into a plan: a caller and a command give an entry for the log, or a refusal.

use super::{
    amendments, answers, approval, capture, check, checklist, code, comments, completion,
    context::{Checked, Context, Transaction, emit, then},
    deliver, file, hosting,
    input::{Caller, Command},
    locks, order, requests, runs, seats, tasks, writes,
};
use crate::{
    document::Document,
    error::CommandError,
    event::{Entry, Event, FileEvent, OriginEvent, RosterEvent, Sender},
    ids::{Revision, Time},
    plan::Plan,
    refusal::{Code, Refusal},
    text,
    values::{ActorKind, SuggestionState, VersionCause},
    view,
    wire::{Addressed, AgentSignal, Call, CallResult, Draft, Envelope, FileCall, PersonSignal},
};

#[derive(Debug)]
pub struct Executed {
    /// Already folded into the plan. Nobody may hear of it until it is stored.
    pub entry: Option<Entry>,
    pub result: Option<CallResult>,
    /// A signal that is passed on to sockets of this kind, but never stored.
    pub relayed: Option<(Envelope, ActorKind)>,
}

impl Plan {
    /// A plan at revision 0, and the first entry of its log.
    pub fn create(Draft { text, source }: Draft, now: Time) -> Result<(Self, Entry), Refusal> {
        let started = OriginEvent::Started { source: source.into(), digest: text::digest(&text) };
        let mut events = vec![Event::from(started)];
        events.extend(Document::creating(text)?.into_iter().map(Event::from));
        let mut plan = Self::default();
        events.iter().for_each(|event| plan.apply(event, now));
        for version in plan.document.versioning(VersionCause::Start, None).into_iter().map(Event::from) {
            plan.apply(&version, now);
            events.push(version);
        }
        let entry = Entry { at: now, revision: Revision(0), sender: None, events };
        plan.finish(&entry);
        Ok((plan, entry))
    }

    pub fn execute(&mut self, caller: &Caller, command: &Command) -> Result<Executed, CommandError> {
        let cx = Context { plan: self, caller };
        let change = match command {
            Command::Call(call) => map(call_result(cx, call), Some),
            Command::Arrive => map(arrive(cx), |()| None),
            Command::Op { revision, op } => map(writes::type_in(cx, *revision, op), |()| None),
            Command::Signal(signal) => map(person_signal(cx, signal), |()| None),
            Command::Succeed(page) => map(emit([OriginEvent::Succeeded(page.clone())]), |()| None),
            Command::LinkFile(link, text) => map(file::link(cx, link, text.as_deref()), |()| None),
            Command::UnlinkFile(page) => map(
                emit([Event::from(FileEvent::Unlinked), OriginEvent::Succeeded(page.clone()).into()]),
                |()| None,
            ),
            Command::Follow(page) => map(emit([OriginEvent::Preceded(page.clone())]), |()| None),
            Command::Revoke(person) => map(requests::revoke(person.clone()), |()| None),
            Command::Tick => map(then(order::tick), |()| None),
        }?;
        let mut tx = Transaction::new(self, caller);
        let result = change(&mut tx);
        checklist::update_board(&mut tx, command);
        tasks::flag_changed_sections(&mut tx, command);
        let (events, relayed) = tx.finish();

        // A signal that changed nothing is stored too: repeated later, it might change something.
        let is_signal = matches!(command, Command::Signal(it) if !it.signal.is_passing());
        let entry = (is_signal || !events.is_empty()).then(|| {
            let frame = caller.frame.clone().filter(|_| !command.is_query());
            let sender = frame.map(|(client, seq)| Sender { actor: caller.actor.id.clone(), client, seq });
            Entry { at: caller.now, revision: self.revision(), sender, events }
        });
        entry.iter().for_each(|entry| self.finish(entry));
        Ok(Executed { entry, result, relayed })
    }
}

fn map<T: 'static, U>(checked: Checked<T>, result: impl FnOnce(T) -> U + 'static) -> Checked<U> {
    let change = checked?;
    then(|tx| result(change(tx)))
}

fn arrive(cx: Context<'_>) -> Checked {
    let actor = &cx.caller.actor;
    let is_known = cx.actor(&actor.id) == Some(&cx.roster.told_apart(actor.clone()));
    emit((!is_known).then(|| RosterEvent::Joined(actor.clone())))
}

fn call_result(cx: Context<'_>, call: &Call) -> Checked<CallResult> {
    let ok = |checked: Checked| map(checked, |()| CallResult::ok());
    let read = |result: CallResult| then(|_| result);
    match call {
        Call::Sit(sit) => map(seats::sit(cx, sit), CallResult::Seated),
        Call::Drafted(path) => ok(seats::note_draft(cx, path)),
        Call::CatchUp => read(CallResult::ok()),
        Call::Next | Call::Again => map(deliver::next(cx, matches!(call, Call::Again)), CallResult::Waiting),
        Call::Printed(receipt) => ok(deliver::printed(cx, receipt)),
        Call::Inbox => {
            read(CallResult::Inbox(view::inbox::summary(&cx, &cx.caller.actor, &cx.caller.present)))
        }
        Call::Code(to, answer) => ok(code::answer(cx, to, answer)),
        Call::Saw(revision) => ok(deliver::saw(cx, *revision)),
        Call::WorkingCopy => read(CallResult::WorkingCopy(cx.document.working_copy(cx.me()))),
        Call::TakeOver(request) => ok(hosting::take_over(cx, *request)),
        Call::Finish(finish) => ok(hosting::finish(cx, finish)),
        Call::Fail(fail) => ok(hosting::fail(cx, fail)),
        Call::Feedback => {
            cx.check_no_lesser_seat()?;
            read(CallResult::Feedback(view::feedback(&cx, &cx.caller.actor, &cx.caller.present)?.into()))
        }
        Call::Summary(files) => read(CallResult::Summary(view::pull_request(&cx, files)?)),
        Call::Read(wanted) => read(CallResult::Read(view::read(&cx, wanted)?)),
        Call::Show(name) => read(CallResult::Shown(view::show(&cx, name.as_deref())?)),
        Call::Diff(between) => read(CallResult::Diff(view::diff(&cx, between)?)),
        Call::Changes(between) => read(CallResult::Changes(view::changes(&cx, between)?)),
        Call::Export(export) => map(capture::export(cx, export), CallResult::Exported),
        Call::Html(pending) => read(CallResult::Html(capture::html(cx, *pending)?)),
        Call::Capture(input) => map(capture::capture(cx, input), CallResult::Version),
        Call::Suggest(input) => map(writes::suggest(cx, input), CallResult::Suggested),
        Call::Apply(input) => map(writes::apply(cx, input), CallResult::Applied),
        Call::Respond(input, candidate) => {
            map(answers::respond(cx, input, candidate.as_ref()), CallResult::Responded)
        }
        Call::Note(note) => ok(answers::note(cx, &note.text)),
        Call::Push(push) => map(requests::push(cx, push), CallResult::Pushed),
        Call::Comment(comment) => map(comments::add_as_agent(cx, comment), CallResult::named),
        Call::ApproveInHarness => ok(approval::approve_in_harness(cx)),
        Call::Report(report) => ok(approval::report(cx, report)),
        Call::Tasks(call) => tasks::call(cx, call),
        Call::File(FileCall::Save(save)) => map(file::save(cx, save), CallResult::Taken),
        Call::File(FileCall::Write { over, since }) => {
            map(file::write(cx, over.as_deref(), *since), CallResult::ToWrite)
        }
        Call::File(FileCall::Wrote { digest, done }) => ok(file::wrote(cx, digest, *done)),
        Call::File(FileCall::Branch(branch)) => ok(file::choose(cx, FileEvent::Branch(branch.clone()))),
        Call::Split(split) => ok(order::take_split(cx, split)),
        Call::Signal(Addressed { signal, revision, to }) => ok(match signal {
            AgentSignal::Reply(reply) => answers::reply(cx, reply, to.clone()),
            AgentSignal::RunStatus(status) => runs::report(cx, status, to.clone()),
            AgentSignal::Breakdown(breakdown) => answers::break_down(cx, breakdown, to.clone()),
            AgentSignal::Completion(offer) => completion::offer(cx, offer, *revision, to.clone()),
        }),
    }
}

fn person_signal(cx: Context<'_>, Addressed { signal, revision, to }: &Addressed<PersonSignal>) -> Checked {
    if !cx.is_person() {
        return Err(Code::Forbidden.because("only a person may send this signal").into());
    }
    let named = to.as_ref().and_then(|to| to.actor()).cloned();
    if let Some(unknown) = named.as_ref().filter(|actor| cx.actor(actor).is_none()) {
        return Err(Code::NotFound.because(format!("nobody here is actor {unknown}")).into());
    }
    let revision = revision.unwrap_or(cx.revision());
    let change = match signal.clone() {
        PersonSignal::Complete(request) => return completion::request(cx, request, revision, named),
        PersonSignal::CancelCompletion { .. } => return completion::pass_to_agent(cx, signal, named),
        PersonSignal::Host { seat, .. } => return hosting::choose(cx, signal, seat),
        PersonSignal::AskForCode(request) => return code::request(cx, request),
        PersonSignal::ConfirmReference { text, right } => code::confirm(cx, text, right),
        PersonSignal::StopRequest { id } => requests::stop(cx, &id),
        PersonSignal::Retry { id } => hosting::retry(cx, &id),
        PersonSignal::Ask(ask) => requests::ask(cx, ask, revision, named),
        PersonSignal::Task(task) => requests::assign(cx, task, named),
        PersonSignal::Breakdown { request } => requests::ask_for_tasks(cx, request, named),
        PersonSignal::TakeBack { id } => requests::take_back(cx, &id),
        PersonSignal::SetRole(choice) => seats::set_role(cx, choice),
        PersonSignal::SendOrder(new) => order::send(cx, new, None),
        PersonSignal::CancelOrder { id } => order::cancel(cx, &id),
        PersonSignal::ReleaseOrder { id } => order::release(cx, &id),
        PersonSignal::Accept(decision) => writes::decide(cx, decision, SuggestionState::Accepted),
        PersonSignal::Reject(decision) => writes::decide(cx, decision, SuggestionState::Rejected),
        PersonSignal::ReopenSuggestion(decision) => writes::decide(cx, decision, SuggestionState::Pending),
        PersonSignal::Restore { version } => writes::restore(cx, &version),
        PersonSignal::FollowBranch { branch } => file::choose(cx, FileEvent::Branch(branch)),
        PersonSignal::RecreateFile {} => file::choose(cx, FileEvent::Recreate),
        PersonSignal::StopRun(choice) => runs::stop(cx, &choice),
        PersonSignal::ReviewRun(choice) => runs::review(cx, &choice),
        PersonSignal::UndoRun(choice) => runs::undo(cx, &choice),
        PersonSignal::RedoRun(choice) => runs::redo(cx, &choice),
        PersonSignal::Approve(it) => approval::approve(cx, it, revision),
        PersonSignal::Reopen {} => approval::reopen(cx),
        PersonSignal::Amend(new) => amendments::propose(cx, new, revision),
        PersonSignal::Check(new) => check::request(cx, new, named),
        PersonSignal::Done {} => approval::finish(cx),
        PersonSignal::Resume {} => approval::resume(cx),
        PersonSignal::Comment(new) => comments::add(cx, new, revision),
        PersonSignal::EditComment { id, text } => comments::edit(cx, &id, text),
        PersonSignal::DeleteComment { id } => comments::delete(cx, &id),
        PersonSignal::ReplyToComment { id, text } => comments::reply(cx, &id, text),
        PersonSignal::ResolveComment { id } => comments::resolve(cx, &id, true),
        PersonSignal::ReopenComment { id } => comments::resolve(cx, &id, false),
        PersonSignal::Submit(submit) => comments::submit(cx, submit),
        PersonSignal::Lock { id, range } => locks::lock(cx, id, range, revision),
        PersonSignal::Unlock { id } => locks::unlock(cx, id),
        PersonSignal::EditTask(edit) => tasks::edit(cx, edit),
        PersonSignal::AcceptTasks { draft } => tasks::accept(cx, &draft),
        PersonSignal::AnswerTask { place, question, text } => tasks::answer(cx, place, question, &text),
        PersonSignal::DismissAnswer { number } => tasks::dismiss_answer(cx, number),
        PersonSignal::MarkTask { task, status } => checklist::mark_task(cx, task, status),
        PersonSignal::UnflagTasks {} => tasks::clear_flags(cx),
    }?;
    let Some(to) = to.clone() else { return Ok(change) };
    let signal = signal.clone();
    then(move |tx| {
        change(tx);
        tx.relay(Envelope::new(&signal, Some(to), tx.me(), tx.revision()), ActorKind::Person);
    })
}
