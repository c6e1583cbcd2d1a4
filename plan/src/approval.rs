//! Whether a plan is approved, and what has become of it since.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{
    event::ApprovalEvent,
    ids::{ActorId, Label, Revision, Time},
    refusal::{Code, Refusal},
    values::{Amendment, PlanState, Report, WorkMode},
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Approval(Option<Approved>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Approved {
    pub by: ActorId,
    pub at: Time,
    /// As it was approved, before any amendment.
    pub first_revision: Revision,
    pub revision: Revision,
    pub note: Option<String>,
    pub mode: Option<WorkMode>,
    pub report: Option<Report>,
    pub builder: Option<String>,
    /// The reasons of the amendments that were proposed, by their suggestions' ids.
    proposed: BTreeMap<String, Option<String>>,
    /// Those that were accepted, in that order.
    pub amendments: Vec<Amendment>,
    pub is_done: bool,
}

impl Approved {
    /// False for an amendment that only came with a save of the file.
    pub fn was_proposed(&self, id: &Label) -> bool {
        self.proposed.contains_key(&*id.as_text())
    }

    pub fn reason_for(&self, id: &Label) -> Option<&str> {
        self.proposed.get(&*id.as_text())?.as_deref()
    }
}

impl Approval {
    pub fn apply(&mut self, event: &ApprovalEvent, at: Time) {
        match (event.clone(), &mut self.0) {
            (ApprovalEvent::Approved { by, revision, note, mode, builder }, _) => {
                self.0 = Some(Approved {
                    by,
                    at,
                    first_revision: revision,
                    revision,
                    note,
                    mode,
                    report: None,
                    builder,
                    proposed: BTreeMap::new(),
                    amendments: Vec::new(),
                    is_done: false,
                })
            }
            (ApprovalEvent::Reopened, _) | (_, None) => self.0 = None,
            (ApprovalEvent::Proposed { suggestions, reason }, Some(approved)) => {
                approved.proposed.extend(suggestions.iter().map(|id| (id.to_string(), reason.clone())))
            }
            (ApprovalEvent::Accepted(amendments), Some(approved)) => approved.amendments.extend(amendments),
            (ApprovalEvent::Amended(revision), Some(approved)) => approved.revision = revision,
            (ApprovalEvent::Reported(report), Some(approved)) => approved.report = Some(report),
            (ApprovalEvent::Done(is_done), Some(approved)) => approved.is_done = is_done,
        }
    }

    pub fn is_done(&self) -> bool {
        self.get().is_some_and(|approved| approved.is_done)
    }

    pub fn check_not_done(&self) -> Result<(), Refusal> {
        let refusal =
            || Code::PlanApproved.because("the plan is marked done").hint("Only the person can undo that.");
        if self.is_done() { Err(refusal()) } else { Ok(()) }
    }

    pub fn get(&self) -> Option<&Approved> {
        self.0.as_ref()
    }

    pub fn state(&self) -> PlanState {
        if self.0.is_some() { PlanState::Approved } else { PlanState::Draft }
    }

    pub fn check_editable(&self) -> Result<(), Refusal> {
        match self.0 {
            Some(_) => {
                Err(Code::PlanApproved.because("the plan is approved, and frozen until it is reopened"))
            }
            None => Ok(()),
        }
    }

    /// `wanted` completes "only an approved plan can".
    pub fn check_approved(&self, wanted: &str) -> Result<&Approved, Refusal> {
        self.get().ok_or_else(|| Code::NotApproved.because(format!("only an approved plan can {wanted}")))
    }
}
