//! Checks of the local store.

use std::{io::Write, path::Path};

use planseat_channel::{Location, StoreError};
use planseat_plan::Refusal;
use planseat_seat::{Home, file};

use super::finding::Finding;

/// A disk with less free space than this is as good as full.
const TRIAL_BYTES: usize = 1 << 20;

pub async fn check(home: &Home) -> Vec<Finding> {
    let path = home.store_path();
    let mut findings: Vec<Finding> =
        try_writing(home.folder()).err().map(Finding::from).into_iter().collect();
    if path.metadata().is_ok_and(|store| store.len() > 0) {
        findings.extend(contents(&path).await);
    } else if findings.is_empty() {
        findings
            .push(Finding::ok(format!("there are no plans yet; they will be kept in {}", path.display())));
    }
    findings
}

/// In the folder, or where it would be made.
fn try_writing(folder: &Path) -> Result<(), Refusal> {
    let existing = folder.ancestors().find(|folder| folder.exists()).unwrap_or(folder);
    let written =
        tempfile::tempfile_in(existing).and_then(|mut trial| trial.write_all(&vec![1; TRIAL_BYTES]));
    written.map_err(|error| file::failed("write in", existing, &error))
}

async fn contents(path: &Path) -> Vec<Finding> {
    let damaged = |artifact| {
        let error = StoreError::DamagedPlan { artifact, cause: "part of its history is unreadable".into() };
        Refusal::from(error).into()
    };
    match Location::Sqlite(path.into()).check().await {
        Ok(Some(plans)) if plans.is_empty() => vec![Finding::ok(format!("{} is sound", path.display()))],
        Ok(Some(plans)) => plans.into_iter().map(damaged).collect(),
        Ok(None) => {
            let message = format!("{} is from an earlier version", path.display());
            vec![Finding::note(message, "The next command that needs it migrates it, and keeps a copy.")]
        }
        Err(error) => vec![Refusal::from(error).into()],
    }
}
