//! Who may send which command. The matches here name every case, so a new command does not compile
//! until it has its place.

use super::input::Command;
use crate::{
    ids::ActorId,
    plan::Plan,
    refusal::{Code, Refusal},
    wire::{Access, Call, Decision, PersonSignal},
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
    pub fn permit(self, command: &Command, sender: &ActorId, plan: &Plan) -> Result<(), Refusal> {
        self.check(if command.withdraws_own(sender, plan) { Self::Commenter } else { command.needs() })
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
    /// Whether it rejects nothing but the sender's own suggestions. A reason would be words for an agent.
    fn withdraws_own(&self, sender: &ActorId, plan: &Plan) -> bool {
        let Self::Signal(addressed) = self else { return false };
        let PersonSignal::Reject(Decision { id, ids, reason: None, .. }) = &addressed.signal else {
            return false;
        };
        let mut named = id.iter().chain(ids.iter().flatten()).peekable();
        named.peek().is_some()
            && named.all(|id| {
                plan.document.mark(id).is_ok_and(|mark| mark.suggestion.actor.as_ref() == Some(sender))
            })
    }

    pub fn needs(&self) -> Access {
        match self {
            Self::Arrive => Access::Viewer,
            Self::Op { .. } => Access::Editor,
            Self::Signal(addressed) => addressed.signal.needs(),
            Self::Call(call) => call.needs(),
            Self::Succeed(_)
            | Self::LinkFile(..)
            | Self::UnlinkFile(_)
            | Self::Follow(_)
            | Self::Revoke(_)
            | Self::Tick => Access::Owner,
        }
    }
}

impl Call {
    fn needs(&self) -> Access {
        match self {
            Self::CatchUp
            | Self::Read(_)
            | Self::Export(_)
            | Self::Html(_)
            | Self::Show(_)
            | Self::Diff(_)
            | Self::Changes(_)
            | Self::Inbox
            | Self::WorkingCopy
            | Self::Summary(_)
            | Self::Feedback => Access::Viewer,
            Self::Comment(_) => Access::Commenter,
            Self::Signal(_)
            | Self::Sit(_)
            | Self::Next
            | Self::Again
            | Self::Printed(_)
            | Self::Saw(_)
            | Self::Code(..)
            | Self::TakeOver(_)
            | Self::Finish(_)
            | Self::Fail(_)
            | Self::Suggest(_)
            | Self::Apply(_)
            | Self::Respond(..)
            | Self::Note(_)
            | Self::Push(_)
            | Self::Tasks(_)
            | Self::File(_)
            | Self::Drafted(_)
            | Self::Split(_)
            | Self::Capture(_)
            | Self::ApproveInHarness
            | Self::Report(_) => Access::Editor,
        }
    }
}

impl PersonSignal {
    fn needs(&self) -> Access {
        match self {
            Self::AskForCode(_) => Access::Viewer,
            Self::Comment(_)
            | Self::EditComment { .. }
            | Self::DeleteComment { .. }
            | Self::ReplyToComment { .. }
            | Self::ResolveComment { .. }
            | Self::ReopenComment { .. }
            | Self::Amend(_) => Access::Commenter,
            Self::Ask(_)
            | Self::SetRole(_)
            | Self::SendOrder(_)
            | Self::CancelOrder { .. }
            | Self::ReleaseOrder { .. }
            | Self::Submit(_)
            | Self::Lock { .. }
            | Self::Unlock { .. }
            | Self::Restore { .. }
            | Self::FollowBranch { .. }
            | Self::RecreateFile {}
            | Self::Task(_)
            | Self::TakeBack { .. }
            | Self::StopRequest { .. }
            | Self::Retry { .. }
            | Self::Host { .. }
            | Self::ConfirmReference { .. }
            | Self::Accept(_)
            | Self::Reject(_)
            | Self::StopRun(_)
            | Self::ReviewRun(_)
            | Self::UndoRun(_)
            | Self::RedoRun(_)
            | Self::ReopenSuggestion(_)
            | Self::Approve(_)
            | Self::Reopen {}
            | Self::Check(_)
            | Self::Done {}
            | Self::Resume {}
            | Self::Breakdown { .. }
            | Self::EditTask(_)
            | Self::AcceptTasks { .. }
            | Self::AnswerTask { .. }
            | Self::DismissAnswer { .. }
            | Self::MarkTask { .. }
            | Self::UnflagTasks {}
            | Self::Complete(_)
            | Self::CancelCompletion { .. } => Access::Editor,
        }
    }
}
