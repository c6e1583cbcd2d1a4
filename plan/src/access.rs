//! Who may send which command, and whom an agent works for. The matches here name every case, so
//! a new command does not compile until it has its place.

use crate::{
    ActorId, Code, Command, Plan, Refusal,
    command::Transaction,
    input,
    wire::{Access, Actor, ActorKind, Call, PersonSignal, Service, Signal},
};

impl Access {
    pub fn check(self, needed: Self) -> Result<(), Refusal> {
        if self >= needed {
            return Ok(());
        }
        let message = format!("this takes {}, and you are {}", needed.title(), self.title());
        Err(Code::Forbidden.because(message).hint("Ask the plan's owner."))
    }

    /// What else a command demands, such as that only an agent sends it, is its own rule's affair.
    pub fn permit(self, command: &Command) -> Result<(), Refusal> {
        if self == Self::Owner { Ok(()) } else { self.check(command.needs()) }
    }

    fn title(self) -> &'static str {
        match self {
            Self::Viewer => "a viewer",
            Self::Commenter => "a commenter",
            Self::Editor => "an editor",
            Self::Owner => "the owner",
        }
    }
}

impl Command {
    fn needs(&self) -> Access {
        match self {
            Self::Arrive => Access::Viewer,
            Self::Op { .. } => Access::Editor,
            Self::Signal(signal) => signal.needs(),
            Self::Call(call) => call.needs(),
            Self::Succeed(_) | Self::Tick => Access::Owner,
        }
    }
}

impl Call {
    fn needs(&self) -> Access {
        match self {
            Self::Read(_)
            | Self::Export(_)
            | Self::Show(_)
            | Self::Diff(_)
            | Self::Changes(_)
            | Self::Feedback => Access::Viewer,
            Self::Comment(_) => Access::Commenter,
            Self::Signal(signal) => signal.needs(),
            Self::Sit(_)
            | Self::Next
            | Self::Printed(_)
            | Self::Suggest(_)
            | Self::Apply(_)
            | Self::Respond(..)
            | Self::Note(_)
            | Self::Push(_)
            | Self::Tasks(_)
            | Self::Drafted(_)
            | Self::Split(_)
            | Self::Capture(_)
            | Self::HandOver(_)
            | Self::Report(_) => Access::Editor,
        }
    }
}

impl Signal {
    /// An agent's signal, like its seat, takes an editor.
    fn needs(&self) -> Access {
        self.parse(input::lenient).as_ref().map_or(Access::Editor, PersonSignal::needs)
    }
}

impl PersonSignal {
    fn needs(&self) -> Access {
        match self {
            Self::Comment(_)
            | Self::EditComment { .. }
            | Self::DeleteComment { .. }
            | Self::ReplyToComment { .. }
            | Self::ResolveComment { .. }
            | Self::ReopenComment { .. } => Access::Commenter,
            Self::Ask(_)
            | Self::SetRole(_)
            | Self::SendOrder(_)
            | Self::CancelOrder { .. }
            | Self::ReleaseOrder { .. }
            | Self::Submit(_)
            | Self::Lock { .. }
            | Self::Unlock { .. }
            | Self::Restore { .. }
            | Self::Task(_)
            | Self::TakeBack { .. }
            | Self::Accept(_)
            | Self::Reject(_)
            | Self::StopRun(_)
            | Self::ReviewRun(_)
            | Self::UndoRun(_)
            | Self::Approve(_)
            | Self::Reopen {}
            | Self::Breakdown { .. }
            | Self::EditTask(_)
            | Self::AcceptTasks { .. }
            | Self::AnswerTask { .. }
            | Self::DismissAnswer { .. }
            | Self::UnflagTasks {}
            | Self::Complete(_)
            | Self::CancelCompletion { .. } => Access::Editor,
        }
    }
}

impl Actor {
    pub fn new(id: ActorId, kind: ActorKind, name: String) -> Self {
        Self { id, kind, name, service: None }
    }
}

impl Service {
    fn people(&self) -> impl Iterator<Item = &ActorId> {
        self.allowed.iter().chain([&self.owner])
    }
}

impl Plan {
    /// Whether an agent takes work from an actor. On one person's channel every agent does.
    pub(crate) fn serves(&self, agent: &ActorId, asker: &ActorId) -> bool {
        self.actor(agent).is_none_or(|agent| self.heeds(agent, asker))
    }

    /// An agent that asks must serve nobody whom this one does not, or it could pass their requests on.
    pub(crate) fn heeds(&self, actor: &Actor, asker: &ActorId) -> bool {
        let Some(own) = &actor.service else { return true };
        let is_served = |person: &ActorId| own.people().any(|served| served == person);
        match self.actor(asker).and_then(|asker| asker.service.as_ref()) {
            Some(theirs) => theirs.people().all(is_served),
            None => is_served(asker),
        }
    }
}

impl Transaction<'_> {
    /// Refuses at once what would never be delivered. None is the primary; without one, a request waits.
    pub fn check_served(&self, agent: Option<&ActorId>) -> Result<(), Refusal> {
        let agent = agent.or_else(|| Some(&self.primary()?.actor));
        match agent.filter(|agent| !self.serves(agent, self.me())).and_then(|agent| self.actor(agent)) {
            Some(Actor { name, service: Some(Service { owner_name, .. }), .. }) => Err(Code::Forbidden
                .because(format!("{name} is {owner_name}'s agent, and takes no requests from you"))
                .hint(format!("Seat your own agent, or have {owner_name} start theirs with --allow."))),
            _ => Ok(()),
        }
    }
}
