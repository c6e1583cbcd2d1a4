//! What a hosted agent may do unasked, and how the rest is put to the person.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use agent_client_protocol::v1::{
    Responder,
    schema::{
        PermissionOption, PermissionOptionKind, RequestPermissionOutcome, RequestPermissionResponse,
        SelectedPermissionOutcome, ToolCall, ToolCallContent, ToolKind,
    },
};
use planseat_plan::{text, wire::Permission};
use serde_json::Value;

use super::transcript::title_of;

/// The fields of a tool's input in which agents name files.
const PATH_FIELDS: [&str; 7] =
    ["file_path", "filePath", "filepath", "path", "notebook_path", "move_path", "grantRoot"];
/// A turn's cards and words travel together, in at most 64 KB.
const DETAIL_BYTES: usize = 4 << 10;

/// A request that has yet to be answered.
pub struct Asked {
    pub card: Permission,
    options: Vec<PermissionOption>,
    responder: Responder<RequestPermissionResponse>,
}

fn named_in(input: &Value, paths: &mut Vec<PathBuf>) {
    for (name, value) in input.as_object().into_iter().flatten() {
        paths.extend(value.as_str().filter(|_| PATH_FIELDS.contains(&name.as_str())).map(PathBuf::from));
        named_in(value, paths);
    }
    input.as_array().into_iter().flatten().for_each(|item| named_in(item, paths));
}

/// Every file that the call names in any way.
fn paths_of(call: &ToolCall) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = call.locations.iter().map(|location| location.path.clone()).collect();
    for content in &call.content {
        if let ToolCallContent::Diff(diff) = content {
            paths.push(diff.path.clone());
        }
    }
    call.raw_input.iter().for_each(|input| named_in(input, &mut paths));
    paths
}

fn command_of(call: &ToolCall) -> Option<String> {
    let input = call.raw_input.as_ref()?;
    Some(match input.get("command").or(input.get("cmd"))? {
        Value::String(line) => line.clone(),
        Value::Array(words) => crate::shell_line(words.iter().filter_map(Value::as_str)),
        other => other.to_string(),
    })
}

/// Reading inside the working tree, and editing the working copy. Both paths must be real ones.
pub fn is_granted(call: &ToolCall, tree: &Path, copy: &Path) -> bool {
    let is_allowed = |path: &PathBuf| {
        tree.join(path).canonicalize().is_ok_and(|real| match call.kind {
            ToolKind::Read | ToolKind::Search => real.starts_with(tree) || real == copy,
            ToolKind::Edit => real == copy,
            _ => false,
        })
    };
    let paths = paths_of(call);
    // A shell command can do anything, whatever kind it is said to be.
    command_of(call).is_none() && !paths.is_empty() && paths.iter().all(is_allowed)
}

/// All that the person needs in order to decide.
fn detail(call: &ToolCall, tree: &Path) -> String {
    let shown = |path: &Path| {
        let real = crate::file::real_path(&tree.join(path));
        real.strip_prefix(tree)
            .ok()
            .filter(|it| it.file_name().is_some())
            .unwrap_or(&real)
            .display()
            .to_string()
    };
    let diffs = call.content.iter().filter_map(|content| {
        let ToolCallContent::Diff(diff) = content else { return None };
        let changes =
            text::unified(["", ""], diff.old_text.as_deref().unwrap_or_default(), &diff.new_text, usize::MAX);
        Some(format!(
            "{}\n{}",
            shown(&diff.path),
            changes.splitn(3, '\n').nth(2).unwrap_or_default().trim_end()
        ))
    });
    let mut parts: Vec<String> = command_of(call).into_iter().chain(diffs).collect();
    // Some agents give the command only as the title, of which the card's heading is just the start.
    let is_vague = parts.is_empty();
    parts.extend(is_vague.then(|| call.title.clone()));
    let is_about_files = !matches!(call.kind, ToolKind::Other | ToolKind::Fetch | ToolKind::SwitchMode);
    let paths: BTreeSet<String> = paths_of(call).iter().map(|path| shown(path)).collect();
    let has_diff = |path: &String| parts.iter().any(|part| part.lines().next() == Some(path));
    let unnamed: Vec<String> = paths.into_iter().filter(|path| !has_diff(path)).collect();
    parts.splice(..0, unnamed);
    if is_vague || !is_about_files {
        parts.extend(call.raw_input.iter().filter_map(|input| serde_json::to_string_pretty(input).ok()));
    }
    let mut detail = parts.join("\n");
    let cut = detail.split_off(detail.floor_char_boundary(DETAIL_BYTES)).chars().count();
    detail.extend((cut > 0).then(|| format!("\n… and {cut} more characters, which are not shown")));
    detail
}

impl Asked {
    pub fn new(
        call: &ToolCall,
        [tree, copy]: [&Path; 2],
        options: Vec<PermissionOption>,
        responder: Responder<RequestPermissionResponse>,
    ) -> Self {
        let card = Permission {
            id: crate::random_token(),
            title: title_of(call, tree, copy),
            detail: detail(call, tree),
            lasts: options.iter().all(|option| option.kind != PermissionOptionKind::AllowOnce),
        };
        Self { card, options, responder }
    }

    /// With None, the turn is over. An answer that lasts is given only if the agent offers no other.
    pub fn answer(self, allow: Option<bool>) {
        use PermissionOptionKind::{AllowAlways, AllowOnce, RejectAlways, RejectOnce};
        let kinds =
            allow.map(|allow| if allow { [AllowOnce, AllowAlways] } else { [RejectOnce, RejectAlways] });
        let chosen =
            kinds.into_iter().flatten().find_map(|kind| self.options.iter().find(|it| it.kind == kind));
        let outcome = chosen.map_or(RequestPermissionOutcome::Cancelled, |option| {
            RequestPermissionOutcome::Selected(SelectedPermissionOutcome::new(option.option_id.clone()))
        });
        let _ = self.responder.respond(RequestPermissionResponse::new(outcome));
    }
}
