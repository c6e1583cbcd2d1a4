//! What an agent should know of the task list, as a marked block for its instruction file.

use std::path::Path;

use planseat_plan::{Code, Refusal};
use planseat_seat::file::Original;
use serde_json::json;

use crate::output;

const TEXT: &str = include_str!("instructions.md");
const BEGIN: &str = "<!-- planseat:begin -->";
const END: &str = "<!-- planseat:end -->";

pub fn run(write: Option<&Path>) -> Result<(), Refusal> {
    let Some(path) = write else { return output::bytes(format!("{}\n", block("\n")).as_bytes()) };
    let name = path.display().to_string();
    let before = Original::read_verbatim(path, &name)?;
    let after = with_block(&before.text).ok_or_else(|| {
        Code::InvalidInput
            .because(format!("the lines {BEGIN} and {END} do not pair up in {name}"))
            .hint("Delete what is left of that block, and run this again.")
    })?;
    let changed = after != before.text;
    if changed {
        before.replace(path, after)?;
    }
    output::line(&json!({ "ok": true, "file": name, "changed": changed }))
}

fn block(line_break: &str) -> String {
    [BEGIN].into_iter().chain(TEXT.lines()).chain([END]).collect::<Vec<_>>().join(line_break)
}

/// The first block is brought up to date, and any copy removed. None if the markers do not pair up,
/// since nobody can tell then where the user's own text resumes.
fn with_block(text: &str) -> Option<String> {
    let line_break = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let (mut result, mut fresh, mut inside) = (String::new(), Some(block(line_break)), false);
    for line in text.split_inclusive('\n') {
        match (line.trim_end(), inside) {
            (BEGIN, false) => inside = true,
            (END, true) => {
                inside = false;
                result.extend(fresh.take().map(|block| block + &line[END.len()..]));
            }
            (BEGIN | END, _) => return None,
            (_, false) => result.push_str(line),
            (_, true) => {}
        }
    }
    if let Some(block) = fresh {
        while !result.is_empty() && !result.ends_with(&line_break.repeat(2)) {
            result.push_str(line_break);
        }
        result.extend([&block, line_break]);
    }
    (!inside).then_some(result)
}
