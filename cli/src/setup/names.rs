//! The words that a harness's files know this program by.

/// What the harness calls the server and the skill.
pub const NAME: &str = "planseat";
pub const SERVE: &str = "mcp";
pub const HOOK: [&str; 2] = ["hook", "claude-code"];
