//! The words that a harness's files know this program by.

/// What the harness calls the server and the skill.
pub const NAME: &str = "planseat";
pub const SERVE: &str = "mcp";
pub const HOOK: [&str; 2] = ["hook", "claude-code"];
/// What Claude Code puts before the name of each of the server's tools.
pub const CLAUDE_TOOL: &str = "mcp__planseat__";

/// Whether a word runs this program, under any path.
pub fn is_program(word: &str) -> bool {
    word.trim_end_matches(".exe").ends_with(NAME)
}
