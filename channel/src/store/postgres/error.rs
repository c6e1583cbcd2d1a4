//! Turns the errors of Postgres into the store's.

use std::error::Error;

use deadpool_postgres::{HookError, PoolError};

use crate::store::error::StoreError;

/// Leaves out the server's detail, which may quote a row.
pub fn explain(error: &tokio_postgres::Error) -> String {
    match (error.as_db_error(), error.source()) {
        (Some(refusal), _) => refusal.message().into(),
        (None, Some(cause)) => format!("{error}: {cause}"),
        (None, None) => error.to_string(),
    }
}

impl From<tokio_postgres::Error> for StoreError {
    fn from(error: tokio_postgres::Error) -> Self {
        Self::Postgres(explain(&error))
    }
}

impl From<PoolError> for StoreError {
    fn from(error: PoolError) -> Self {
        match error {
            PoolError::Backend(cause) | PoolError::PostCreateHook(HookError::Backend(cause)) => cause.into(),
            PoolError::Timeout(_) | PoolError::PostCreateHook(HookError::Message(_)) => Self::Timeout,
            other => Self::Postgres(other.to_string()),
        }
    }
}
