//! The files that an agent may sync without being asked.

use std::path::{Path, PathBuf};

use directories::BaseDirs;
use planseat_plan::{Code, Refusal};

use crate::file;

pub fn is_markdown(path: &Path) -> bool {
    let is = |extension: &str| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension));
    ["md", "markdown", "mdown", "mkd", "mdx"].into_iter().any(is)
}

/// Whether a real path is in a folder where a harness keeps its plans.
pub fn is_harness_plan(path: &Path) -> bool {
    let Some(user) = BaseDirs::new() else { return false };
    let chosen = |variable: &str, usual: &str| {
        let set = std::env::var_os(variable).filter(|folder| !folder.is_empty());
        set.map_or_else(|| user.home_dir().join(usual), PathBuf::from)
    };
    let folders = [
        chosen("CLAUDE_CONFIG_DIR", ".claude"),
        user.home_dir().join(".cursor"),
        chosen("XDG_DATA_HOME", ".local/share").join("opencode"),
    ];
    let is_in_plans = path.parent().is_some_and(|folder| folder.ends_with("plans"));
    folders.iter().any(|folder| path.starts_with(file::real_path(&folder.join("plans"))))
        || (is_in_plans && path.starts_with(file::real_path(&user.home_dir().join(".gemini/tmp"))))
}

/// The path must be a real one, so that no link leads elsewhere.
pub(super) fn check_for_agent(path: &Path, tree: &Path) -> Result<(), Refusal> {
    let is_inside = path.strip_prefix(tree).is_ok_and(|within| !within.iter().any(|part| part == ".git"));
    let problem = match (is_markdown(path), is_inside || is_harness_plan(path)) {
        (true, true) => return Ok(()),
        (false, _) => "is not a markdown file".into(),
        (true, false) => format!("is outside the working tree {}", tree.display()),
    };
    Err(Code::Forbidden
        .because(format!("--sync does not take {}, which {problem}", path.display()))
        .hint("Write the plan to a .md file in the working tree, or ask the person to open it with `planseat FILE`."))
}
