//! Something that is wrong with a list, and where.

use std::fmt;

use serde::Serialize;
use serde_json::json;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ProblemCode {
    UnknownKey,
    RepeatedKey,
    Cycle,
    MissingGraft,
    CircularGraft,
    OutsideGraft,
    UnreadableGraft,
    BadDate,
    RepeatedGraft,
    RepeatedField,
    BadEstimate,
    BadRisk,
    UnknownMark,
    OpenSubtask,
}

impl ProblemCode {
    pub(crate) fn is_error(self) -> bool {
        use ProblemCode::*;
        !matches!(self, RepeatedGraft | RepeatedField | BadEstimate | BadRisk | UnknownMark | OpenSubtask)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, Serialize)]
pub struct Problem {
    pub file: String,
    pub line: usize,
    /// In code points, from 1.
    pub column: usize,
    pub severity: Severity,
    pub code: ProblemCode,
    pub message: String,
    /// What it is about. Unlike its place, this stays the same while other lines change.
    #[serde(skip)]
    pub(crate) subject: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, line, column, message, .. } = self;
        let [severity, code] = [json!(self.severity), json!(self.code)];
        let [severity, code] = [&severity, &code].map(|name| name.as_str().unwrap_or_default());
        write!(formatter, "{file}:{line}:{column}: {severity}[{code}]: {message}")
    }
}
