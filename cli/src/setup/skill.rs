//! The skill, which teaches an agent the loop.

use planseat_seat::shell_line;

use super::names::NAME;

const TEXT: &str = include_str!("SKILL.md");
/// Without this the file is the user's own.
const MARK: &str = "<!-- Managed by `planseat setup`.";

pub fn is_ours(text: &str) -> bool {
    text.trim().is_empty() || text.contains(MARK)
}

/// The skill with commands that run `program`, or for None no skill.
pub fn edit(text: &str, program: Option<&str>) -> String {
    match program {
        _ if !is_ours(text) => text.into(),
        // A checkout on Windows may have given the template CRLF.
        Some(program) => (TEXT.replace("\r\n", "\n"))
            .replace(&format!("\n{NAME} "), &format!("\n{} ", shell_line([program]))),
        None => String::new(),
    }
}
