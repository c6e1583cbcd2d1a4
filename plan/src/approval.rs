//! Whether a plan is approved.

use serde::{Deserialize, Serialize};

use crate::{
    event::ApprovalEvent,
    ids::{ActorId, Revision, Time},
    refusal::{Code, Refusal},
    values::{PlanState, Report, WorkMode},
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Approval(Option<Approved>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Approved {
    pub by: ActorId,
    pub at: Time,
    pub revision: Revision,
    pub note: Option<String>,
    pub mode: Option<WorkMode>,
    pub report: Option<Report>,
}

impl Approval {
    pub fn apply(&mut self, event: &ApprovalEvent, at: Time) {
        match event.clone() {
            ApprovalEvent::Approved { by, revision, note, mode } => {
                self.0 = Some(Approved { by, at, revision, note, mode, report: None })
            }
            ApprovalEvent::Amended(revision) => self.0.iter_mut().for_each(|it| it.revision = revision),
            ApprovalEvent::Reported(report) => {
                if let Some(approved) = &mut self.0 {
                    approved.report = Some(report);
                }
            }
            ApprovalEvent::Reopened => self.0 = None,
        }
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
