//! Standard output and standard error.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use planseat_plan::{Code, Refusal, wire::Failure};
use serde::Serialize;

pub fn bytes(bytes: &[u8]) -> Result<(), Refusal> {
    let mut stdout = io::stdout().lock();
    (stdout.write_all(bytes).and_then(|()| stdout.flush()))
        .map_err(|error| Code::IoError.because(format!("cannot write to standard output: {error}")))
}

/// One JSON object on one line.
pub fn line(value: &impl Serialize) -> Result<(), Refusal> {
    let mut json = serde_json::to_vec(value).map_err(|error| Code::IoError.because(error.to_string()))?;
    json.push(b'\n');
    bytes(&json)
}

pub fn fail(refusal: &Refusal) -> ExitCode {
    let _ = writeln!(io::stderr(), "{}", serde_json::json!(Failure { error: refusal.clone() }));
    refusal.code.exit_status().into()
}
