//! The working tree that an agent's files must lie in.

use std::path::{Component, Path, PathBuf};

use planseat_repo::{has_other_names, working_tree};
use planseat_seat::{file, sync};

/// The repository around the current folder, or else that folder.
pub fn root() -> PathBuf {
    working_tree(&file::real_path(Path::new(".")))
}

/// Whether a path leads into the tree or to a harness's own plan file, and nowhere else. It need not exist.
pub fn holds(path: &Path) -> bool {
    let real = file::real_path(path);
    // A `..` after a missing folder is left in place, and so is a link to nothing.
    let is_plain =
        |part: Component<'_>| matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git"));
    let is_inside = real.strip_prefix(root()).is_ok_and(|within| within.components().all(is_plain));
    let is_plan = sync::is_markdown(&real)
        && sync::is_harness_plan(&real)
        && !real.components().any(|part| part == Component::ParentDir);
    (is_inside || is_plan)
        && !real.ancestors().any(Path::is_symlink)
        && !real.metadata().is_ok_and(|found| found.is_file() && has_other_names(&found))
}
