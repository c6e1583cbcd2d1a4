//! What an agent may do unasked. None of it deletes, shares, overwrites a file or runs a program, once
//! [`crate::preapproved`] has refused the flags that would.

/// The tools that work on a plan.
pub const PLAN_TOOLS: [&str; 14] = [
    "start", "signals", "respond", "read", "note", "comment", "suggest", "push", "log", "status", "show",
    "revise", "check", "work",
];
const TASK_TOOLS: [&str; 5] = ["next_items", "add_items", "mark_item", "tick_items", "check_plans"];

/// The same as commands, where `*` stands for any text.
pub const COMMANDS: [&str; 21] = [
    "start --sync *",
    "start --file * --sync*",
    "signals *",
    "respond *",
    "read *",
    "note *",
    "comment *",
    "suggest *",
    "push *",
    "log post *",
    "status *",
    "show *",
    "revise *",
    "check *",
    "work *",
    "tasks next *",
    "tasks add *",
    "tasks mark *",
    "tasks start *",
    "tasks tick *",
    "tasks check *",
];

/// Each tool's name, as a harness that puts this before it spells it.
pub fn tools(prefix: &str) -> Vec<String> {
    PLAN_TOOLS.iter().chain(&TASK_TOOLS).map(|tool| format!("{prefix}{tool}")).collect()
}
