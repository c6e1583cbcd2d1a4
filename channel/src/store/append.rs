//! What a plan adds to its log in one commit.

use planseat_plan::{
    ClientId, Revision,
    event::Entry,
    wire::{CallResult, Summary},
};
use serde::Serialize;

use super::{error::StoreError, sql::PlanKey};

/// An entry, ready to be written.
pub struct Row {
    pub(super) revision: Revision,
    message: Option<(ClientId, u64)>,
    pub(super) json: String,
}

impl Row {
    /// The result is kept so that a frame that comes again can be told the same.
    pub fn of(entry: &Entry, result: Option<&CallResult>) -> Result<Self, StoreError> {
        #[derive(Serialize)]
        struct Stored<'a> {
            #[serde(flatten)]
            entry: &'a Entry,
            #[serde(skip_serializing_if = "Option::is_none")]
            result: Option<&'a CallResult>,
        }
        let json =
            serde_json::to_string(&Stored { entry, result: result.filter(|_| entry.sender.is_some()) })?;
        let message = entry.sender.as_ref().map(|message| (message.client.clone(), message.seq));
        Ok(Self { revision: entry.revision, message, json })
    }

    pub fn bytes(&self) -> usize {
        self.json.len()
    }

    pub(super) fn client(&self) -> Option<&str> {
        self.message.as_ref().map(|(client, _)| &*client.0)
    }

    pub(super) fn seq(&self) -> Option<i64> {
        self.message.as_ref().map(|(_, seq)| *seq as i64)
    }
}

pub struct Append {
    pub plan: PlanKey,
    /// The position of the first row. If it is taken, nothing is written.
    pub position: u64,
    pub rows: Vec<Row>,
    pub summary: Option<Summary>,
}

impl Append {
    /// Where the log ends after it.
    pub(super) fn last_position(&self) -> i64 {
        self.position as i64 + self.rows.len() as i64 - 1
    }
}

/// One result for each append, unless the whole commit fails.
pub type AppendResults = Result<Vec<Result<(), StoreError>>, StoreError>;
