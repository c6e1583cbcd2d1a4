//! What one check has found.

use planseat_plan::Refusal;

#[derive(Clone, Copy, PartialEq)]
pub enum Level {
    Ok,
    /// Nothing is broken, but something is not available.
    Note,
    Problem,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Note => "note",
            Self::Problem => "problem",
        }
    }
}

pub struct Finding {
    pub level: Level,
    pub message: String,
    pub fix: Option<String>,
}

impl Finding {
    pub fn ok(message: impl Into<String>) -> Self {
        Self { level: Level::Ok, message: message.into(), fix: None }
    }

    pub fn note(message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { level: Level::Note, message: message.into(), fix: Some(fix.into()) }
    }

    pub fn problem(message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { level: Level::Problem, ..Self::note(message, fix) }
    }

    pub fn lines(&self, part: &str) -> String {
        let fix = self.fix.as_ref().map(|fix| format!("{:18}{fix}\n", "")).unwrap_or_default();
        format!("{:9}{part:9}{}\n{fix}", self.level.name(), self.message)
    }
}

impl From<Refusal> for Finding {
    fn from(Refusal { message, hint, .. }: Refusal) -> Self {
        Self::problem(message, hint)
    }
}
