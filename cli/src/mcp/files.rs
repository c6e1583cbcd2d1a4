//! The server runs outside the sandbox that a harness puts around the agent, so it keeps to the agent's files itself.

use std::path::Path;

use planseat_plan::{Code, Refusal};
use planseat_seat::{Handle, Home, channel::names_file, file, registry::SeatEntry};
use rmcp::model::JsonObject;

use crate::{preapproved, tree};

/// Checks every field that can name a file, in any tool.
pub fn check(arguments: &JsonObject, home: &Home, is_preapproved: bool) -> Result<(), Refusal> {
    for (field, value) in arguments {
        let Some(name) = value.as_str() else { continue };
        let path = Path::new(name);
        match field.as_str() {
            "artifact" if !names_file(name) => {}
            "handle" if is_own_seat(home, path) => {}
            "file" | "out" | "in" | "candidate" | "artifact" | "handle" => check_path(field, path)?,
            _ => {}
        }
        if is_preapproved && field == "in" {
            preapproved::check_task_list(path)?;
        }
    }
    Ok(())
}

fn check_path(field: &str, path: &Path) -> Result<(), Refusal> {
    // Standard input and output carry the protocol.
    if file::is_stream(path) {
        return Err(Code::InvalidInput
            .because(format!("{field}: {} is a stream, and a tool takes only files", path.display()))
            .hint("Give the path of an ordinary file."));
    }
    if tree::holds(path) {
        return Ok(());
    }
    let (path, root) = (path.display(), tree::root());
    Err(Code::Forbidden
        .because(format!(
            "{field}: {path} is outside the working tree {}, or may link out of it",
            root.display()
        ))
        .hint("Use a file in the working tree, or run the command in the shell."))
}

/// A synced plan's handle is kept in the user's home. One whose seat has ended there is reported as that.
fn is_own_seat(home: &Home, path: &Path) -> bool {
    let (real, root) = (file::real_path(path), tree::root());
    let is_own = |seat: &SeatEntry| seat.handle == real && seat.trees.contains(&root);
    SeatEntry::live(home).iter().any(|(seat, _)| is_own(seat))
        || (SeatEntry::is_default_handle(home, &real) && !Handle::is_held(&real))
}
