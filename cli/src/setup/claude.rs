//! Claude Code's `settings.json`: the allow rules and the hooks.

use jsonc_parser::{
    cst::{CstInputValue, CstObject},
    json,
};
use planseat_seat::shell_line;

use super::{
    allowed::{self, COMMANDS, PLAN_TOOLS},
    change::EditError,
    json::{array, drop_if_empty, edit, edit_list, edit_map, object, objects, parse, set_string, string_at},
    names::{CLAUDE_TOOL, HOOK, NAME, is_program},
};
use crate::preapproved;

const HOOKS: &str = "hooks";
const EXIT_PLAN_MODE: &str = "ExitPlanMode";
/// A hook that times out decides nothing, and a person may leave a plan over a long weekend.
const WAIT_SECONDS: u32 = 4 * 24 * 60 * 60;

/// Each runs the same command, which tells them apart by the event.
#[derive(Clone, Copy, PartialEq)]
pub enum Hook {
    /// Waits for the person's decision on a plan.
    PlanDialog,
    /// Shows where the page is, which a hook that waits cannot.
    BeforePlanDialog,
    /// Tells the page of an approval in the terminal.
    AfterPlanDialog,
    Wake,
    SessionEnd,
    /// Tells the MCP server which conversation is calling.
    BeforeTool,
    /// In plan mode an allow rule does not hold for a tool that writes.
    ToolInPlanMode,
}

impl Hook {
    const FOR_PLANS: [Self; 3] = [Self::PlanDialog, Self::BeforePlanDialog, Self::AfterPlanDialog];
    const OTHERS: [Self; 4] = [Self::Wake, Self::SessionEnd, Self::BeforeTool, Self::ToolInPlanMode];

    fn event(self) -> &'static str {
        match self {
            Self::PlanDialog | Self::ToolInPlanMode => "PermissionRequest",
            Self::BeforePlanDialog | Self::BeforeTool => "PreToolUse",
            Self::AfterPlanDialog => "PostToolUse",
            Self::Wake => "Stop",
            Self::SessionEnd => "SessionEnd",
        }
    }

    fn matcher(self) -> Option<String> {
        match self {
            Self::PlanDialog | Self::BeforePlanDialog | Self::AfterPlanDialog => Some(EXIT_PLAN_MODE.into()),
            Self::BeforeTool => Some(format!("{CLAUDE_TOOL}(start|signals|respond)")),
            Self::ToolInPlanMode => Some(format!("{CLAUDE_TOOL}({})", PLAN_TOOLS.join("|"))),
            Self::Wake | Self::SessionEnd => None,
        }
    }

    fn group(self, command: &str) -> CstInputValue {
        let hook = match self {
            Self::PlanDialog => json!({ "type": "command", "command": command, "timeout": WAIT_SECONDS }),
            Self::Wake => {
                json!({ "type": "command", "command": command, "timeout": WAIT_SECONDS, "asyncRewake": true })
            }
            _ => json!({ "type": "command", "command": command }),
        };
        let matcher = self.matcher().map(|matcher| ("matcher".to_owned(), matcher.into()));
        CstInputValue::Object(matcher.into_iter().chain([(HOOKS.into(), vec![hook].into())]).collect())
    }

    /// Each copy in the settings, with its group.
    fn find(self, top: &CstObject) -> Vec<(CstObject, CstObject)> {
        let is_for_tools = |matcher: Option<String>| matcher.is_some_and(|it| it.starts_with(CLAUDE_TOOL));
        (objects(top.object_value(HOOKS).and_then(|events| events.array_value(self.event()))).into_iter())
            .filter(|group| is_for_tools(string_at(group, "matcher")) == is_for_tools(self.matcher()))
            .flat_map(|group| {
                objects(group.array_value(HOOKS)).into_iter().map(move |it| (group.clone(), it))
            })
            .filter(|(_, hook)| words_of(hook).windows(3).any(|run| is_program(&run[0]) && run[1..] == HOOK))
            .collect()
    }

    fn install(self, top: &CstObject, command: &str) -> Result<(), EditError> {
        let found = self.find(top);
        if found.is_empty() {
            array(&object(top, HOOKS)?, self.event())?.append(self.group(command));
        }
        let mut plain = found.iter().filter(|(_, hook)| !is_customized(hook));
        plain.try_for_each(|(_, hook)| set_string(hook, "command", command))
    }

    fn remove(self, top: &CstObject) {
        for (group, hook) in self.find(top) {
            hook.remove();
            if group.array_value(HOOKS).is_some_and(|hooks| hooks.elements().is_empty()) {
                group.remove();
            }
            top.object_value(HOOKS).inspect(|events| drop_if_empty(events, self.event()));
            drop_if_empty(top, HOOKS);
        }
    }

    /// Whether it runs, under these settings files. The first that speaks of switching hooks off decides that.
    pub fn is_in(self, settings: &[String]) -> bool {
        let roots: Vec<_> = settings.iter().filter_map(|text| parse(text).ok()).collect();
        let tops = || roots.iter().filter_map(|root| root.object_value());
        let off = tops().find_map(|top| Some(top.get("disableAllHooks")?.value()?.as_boolean_lit()?.value()));
        off != Some(true) && tops().any(|top| !self.find(&top).is_empty())
    }
}

fn words_of(hook: &CstObject) -> Vec<String> {
    string_at(hook, "command").and_then(|command| shlex::split(&command)).unwrap_or_default()
}

/// The user has put something before or after the command, such as `--server`.
fn is_customized(hook: &CstObject) -> bool {
    words_of(hook).len() > 1 + HOOK.len()
}

/// The settings for running `program`, or for None without anything of ours.
pub fn edit_settings(text: &str, program: Option<&str>, plan_hook: bool) -> Result<String, EditError> {
    edit(text, program.is_none(), |top| {
        edit_list(top, ["permissions", "allow"], &program.map(rules).unwrap_or_default(), is_our_rule)?;
        edit_map(top, "env", &[preapproved::VARIABLE.into()], "1", program.is_some())?;
        let command = program.map(|program| shell_line([program].into_iter().chain(HOOK)));
        // The hooks around the dialog must reach the same plans as the one that waits.
        let theirs = Hook::PlanDialog.find(top).into_iter().find(|(_, hook)| is_customized(hook));
        let for_plans = theirs.and_then(|(_, hook)| string_at(&hook, "command")).or(command.clone());
        let for_plans = for_plans.filter(|_| plan_hook && program.is_some());
        let wanted = Hook::FOR_PLANS.map(|hook| (hook, &for_plans)).into_iter();
        for (hook, command) in wanted.chain(Hook::OTHERS.map(|hook| (hook, &command))) {
            match command {
                Some(command) => hook.install(top, command)?,
                None => hook.remove(top),
            }
        }
        Ok(())
    })
}

fn rules(program: &str) -> Vec<String> {
    let commands = COMMANDS.iter().map(|command| format!("Bash({} {command})", shell_line([program])));
    commands.chain(allowed::tools(CLAUDE_TOOL)).chain([format!("Skill({NAME})")]).collect()
}

/// For the program under any path.
fn is_our_rule(rule: &str) -> bool {
    let program_before =
        |command: &&str| shlex::split(rule.strip_prefix("Bash(")?.strip_suffix(')')?.strip_suffix(*command)?);
    let is_ours = |words: Vec<String>| matches!(words.as_slice(), [program] if is_program(program));
    COMMANDS.iter().filter_map(program_before).any(is_ours) || rules(NAME).iter().any(|ours| ours == rule)
}
