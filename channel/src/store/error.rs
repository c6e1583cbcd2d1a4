//! How the store fails, and what a client is told.

use planseat_plan::{Code, Refusal};

#[derive(Clone, Debug, thiserror::Error)]
pub enum StoreError {
    #[error("the store failed: {0}")]
    Database(String),
    #[error("the store cannot grow: {0}")]
    Full(String),
    #[error("the store's file is damaged or cut short: {0}")]
    DamagedFile(String),
    #[error("the store's file cannot be used: {0}")]
    Inaccessible(String),
    #[error("another program keeps the store locked")]
    Locked,
    #[error("plan {artifact} is damaged: {cause}")]
    DamagedPlan { artifact: String, cause: String },
    #[error("Postgres failed: {0}")]
    Postgres(String),
    #[error("the store holds something unreadable: {0}")]
    Corrupt(String),
    #[error("the store has format {0}, which only a newer Planseat can open")]
    Newer(i64),
    #[error("there is no Planseat store there")]
    NotAStore,
    #[error("the database's URL cannot be used: {0}")]
    BadUrl(String),
    #[error("the database does not answer")]
    Timeout,
    #[error("the copy was cut short")]
    CopyInterrupted,
    #[error("another writer appended to this plan first")]
    LostRace,
    #[error("this plan was deleted")]
    Deleted,
    #[error("the store has gone back to an earlier state")]
    Rewound,
}

impl From<serde_json::Error> for StoreError {
    /// The parser's own words may quote a plan, and this goes into logs.
    fn from(error: serde_json::Error) -> Self {
        Self::Corrupt(format!("{:?} error in JSON at column {}", error.classify(), error.column()))
    }
}

impl From<StoreError> for Refusal {
    fn from(error: StoreError) -> Self {
        let code = match error {
            StoreError::BadUrl(_) | StoreError::NotAStore => Code::InvalidInput,
            StoreError::Deleted => Code::NotFound,
            _ => Code::StoreFailed,
        };
        let refusal = code.because(error.to_string());
        match error {
            StoreError::Full(_) => refusal.hint("Free some space on the disk that holds the store, then try again."),
            StoreError::DamagedFile(_) => refusal.hint(
                "Run `planseat serve --stop`, and move plans.sqlite and its -wal file to another folder. Then run \
                 `planseat restore` with a backup, or open your plans' files again.",
            ),
            StoreError::Inaccessible(_) => {
                refusal.hint("Check its permissions, those of its folder, and the free space on its disk.")
            }
            StoreError::Locked => refusal.hint("Close that program, then try again."),
            StoreError::DamagedPlan { artifact, .. } => refusal.hint(format!(
                "Save its text with `planseat salvage {artifact}`, then run `planseat delete {artifact}`. \
                 Other plans are not affected."
            )),
            StoreError::Newer(_) => refusal.hint("Upgrade Planseat."),
            StoreError::Postgres(_) | StoreError::Timeout => {
                refusal.hint("Check that Postgres is up, and its URL.")
            }
            _ => refusal,
        }
    }
}
