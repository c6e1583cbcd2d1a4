//! The help that the program gives as a whole.

use clap::Command;

/// For `planseat` alone.
pub const SHORT: &str = "\
Planseat: edit a markdown plan live, in the browser, with your coding agent.

  planseat plan.md       Open a plan, and keep the page and the file in step
  planseat setup AGENT   Teach your agent, such as claude-code or codex, to use Planseat
  planseat open          Show all your plans in the browser
  planseat status        See what is running, and what waits for you
  planseat doctor        Find out why something does not work

`planseat --help` lists every command.
";

/// Who uses which command.
const GROUPS: [(&str, &[&str]); 4] = [
    (
        "For you",
        &[
            "open",
            "list",
            "status",
            "show",
            "diff",
            "check",
            "work",
            "export",
            "delete",
            "tasks",
            "setup",
            "agents",
            "models",
            "doctor",
            "salvage",
            "completions",
        ],
    ),
    (
        "For an agent with a seat",
        &[
            "start", "signals", "read", "respond", "suggest", "apply", "draft", "note", "push", "comment",
            "run", "complete", "log", "stop",
        ],
    ),
    ("For an agent with no seat, and for its harness", &["capture", "revise", "hook", "mcp"]),
    (
        "For a team, and whoever runs its server",
        &["login", "logout", "whoami", "share", "serve", "user", "backup", "restore"],
    ),
];

/// Lists the commands by who uses them, each with the first sentence of its own help.
pub fn grouped(program: Command) -> Command {
    let mut listed = String::new();
    for (heading, names) in GROUPS {
        listed += &format!("{heading}:\n");
        for command in names.iter().filter_map(|name| program.find_subcommand(name)) {
            let about = command.get_about().map(ToString::to_string).unwrap_or_default();
            listed +=
                &format!("  {:<12} {}\n", command.get_name(), about.split(". ").next().unwrap_or_default());
        }
        listed.push('\n');
    }
    program.help_template(format!(
        "{{about}}\n\nUsage: planseat FILE\n       planseat COMMAND [--help]\n\n{listed}Options:\n{{options}}{{after-help}}"
    ))
}

#[test]
fn every_command_is_in_one_group() {
    let program = <crate::command::Cli as clap::CommandFactory>::command();
    let mut commands: Vec<&str> = program.get_subcommands().map(Command::get_name).collect();
    let mut grouped: Vec<&str> = GROUPS.iter().flat_map(|(_, names)| *names).copied().collect();
    commands.sort_unstable();
    grouped.sort_unstable();
    assert_eq!(commands, grouped);
}
