//! The examples in `--help` and in the skill, run by a shell as they are printed.

#![expect(clippy::unwrap_used, reason = "a panic is how a test fails")]

use std::{env, fs, process::Command};

use planseat_tests::{Person, Process, Ran, World, program};
use serde_json::json;

/// The plan that the examples speak of.
const PLAN: &str =
    "# Retries\n\n## Approach\n\nRetry at once from a Redis list.\n\n## Rollout\n\nBehind a flag.\n";

fn shell(world: &World, name: &str, script: &str) -> Command {
    let path = env::var_os("PATH").unwrap_or_default();
    let folders =
        program().parent().map(Into::into).into_iter().chain(env::split_paths(&path)).collect::<Vec<_>>();
    let mut shell = world.inside(name);
    shell.args(["-ec", script]).env("PATH", env::join_paths(folders).unwrap());
    shell
}

fn example(world: &World, command: &str) -> String {
    let help = world.run(&command.split_whitespace().chain(["--help"]).collect::<Vec<_>>());
    let (_, example) =
        help.text().split_once("Example:\n").unwrap_or_else(|| panic!("{command} has no example"));
    assert!(example.contains(&format!("planseat {command}")), "{example}");
    example.into()
}

/// The person has asked `q1`, and the agent holds it.
fn asked(world: &World, person: &mut Person) {
    person.ask("q1", "Retry at once", "Be gentler");
    world.next_signal();
}

/// Runs a command's example at a seat, once `scene` has brought about what it is for.
fn run_example(command: &str, scene: fn(&World, &mut Person)) -> (World, String) {
    let (world, mut person) = World::with_plan(PLAN);
    scene(&world, &mut person);
    let ran = Ran::of(&mut shell(&world, "sh", &example(&world, command)), b"");
    assert_eq!(ran.status, 0, "{command}: {}", ran.stderr);
    (world, ran.text().into())
}

#[test]
fn each_commands_example_prints_what_it_should() {
    type Scene = fn(&World, &mut Person);
    let idle: Scene = |_, _| {};
    let cases: [(&str, Scene, &str); 15] = [
        ("start", |world, _| drop(world.run(&["stop"])), r#""event":"started""#),
        ("signals", |_, person| person.assign("q1", "Work"), "agent.request"),
        ("read", idle, "Retry at once"),
        ("draft", idle, "candidate"),
        ("note", asked, r#""ok":true"#),
        ("push", idle, "thread"),
        ("run", idle, r#""ok":true"#),
        (
            "complete",
            |world, person| {
                person.signal("complete.request", json!({ "request": 1, "position": 12, "revision": 0 }));
                world.next_signal();
            },
            r#""ok":true"#,
        ),
        ("log post", |_, person| person.approve(), r#""ok":true"#),
        ("export", idle, r#""out":"plan.md""#),
        ("stop", idle, r#""ok":true"#),
        ("status", idle, "Retries"),
        ("setup", idle, "SKILL.md"),
        ("mcp", idle, "mcpServers"),
        ("serve", idle, r#""stopped":true"#),
    ];
    for (command, scene, part) in cases {
        let (_, printed) = run_example(command, scene);
        assert!(printed.contains(part), "{command}: {printed}");
    }
}

#[test]
fn each_writing_example_changes_the_plan() {
    for (command, part) in [("respond", "backoff"), ("suggest", "table"), ("apply", "Behind two flags")] {
        let (world, _) = run_example(command, asked);
        assert!(world.text().contains(part), "{command}: {}", world.text());
    }
}

#[test]
fn the_first_pages_example_is_a_conversation() {
    let world = World::default();
    world.write("plan.md", PLAN);
    let mut agent = Process::of(&mut shell(&world, "sh", &example(&world, "")));
    let mut person = Person::join(agent.line()["url"].as_str().unwrap());
    person.ask("q1", "Retry at once", "Be gentler");
    person.wait_for_signal("agent.reply");
    person.assign("q2", "Thanks");
    assert_eq!(agent.exit_status(), Some(0));
    assert!(person.text().contains("backoff"));
}

#[test]
fn bash_completes_commands_and_flags_and_other_shells_get_a_script() {
    let (world, _) = run_example("completions", |_, _| {});
    for (words, wanted) in [("planseat resp", "respond\n"), ("planseat start --det", "--detach\n")] {
        let script = format!(
            r#". ./planseat.bash; COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _planseat planseat "${{COMP_WORDS[COMP_CWORD]}}" "${{COMP_WORDS[COMP_CWORD - 1]}}"; echo "${{COMPREPLY[@]}}""#
        );
        assert_eq!(Ran::of(&mut shell(&world, "bash", &script), b"").text(), wanted);
    }
    for name in ["zsh", "fish", "powershell", "elvish"] {
        assert!(world.run(&["completions", name]).text().contains("respond"));
    }
}

#[test]
fn an_agent_that_runs_the_skill_from_top_to_bottom_gets_the_plan_approved() {
    let world = World::default();
    Ran::of(&mut shell(&world, "sh", "planseat setup claude-code"), b"").text();
    let skill = fs::read_to_string(world.folder.join(".claude/skills/planseat/SKILL.md")).unwrap();
    assert!(skill.starts_with("---\nname: planseat\ndescription: ") && skill.len() < 2_400);
    let blocks = skill.split("```sh\n").skip(1).map(|block| block.split("```").next().unwrap());
    let [start, fetch, answer, answer_review, amend] = blocks.collect::<Vec<_>>()[..] else {
        panic!("{skill}")
    };
    let run = |line: &str| Ran::of(shell(&world, "sh", line).env("CLAUDE_CODE_SESSION_ID", "s1"), b"").json();
    let woken = || {
        assert!(world.claude("s1").end_turn().wake_up().is_some());
        run(fetch)
    };
    world.write("plan.md", PLAN);
    world.write("other.md", "# Another plan in this folder\n");
    world.run(&["other.md"]).text();
    let started = run(start);
    assert_eq!(started["wake"], true);

    let mut person = Person::join(started["url"].as_str().unwrap());
    person.ask("q1", "Retry at once", "Be gentler");
    assert_eq!(woken()["payload"]["id"], "q1");
    world.write("plan.md", PLAN.replace("at once", "with backoff"));
    run(answer);
    let range = planseat_tests::range_of(&person.text(), "Redis");
    person.signal("comment.add", json!({ "id": "c1", "range": range, "text": "Not Redis" }));
    person.signal("review.submit", json!({}));
    run(&answer_review.replace("q2", woken()["payload"]["id"].as_str().unwrap()));
    for suggestion in run("planseat read --handle plan.md")["suggestions"].as_array().unwrap() {
        person.signal("suggestion.accept", json!({ "id": suggestion["id"] }));
    }
    person.signal("comment.resolve", json!({ "id": "c1" }));
    for edit in person.all_records("runs") {
        person.signal("run.reviewed", json!({ "run": edit["run"] }));
    }
    person.approve();

    assert_eq!(woken()["kind"], "plan.approved");
    assert_eq!(run(amend)["ids"].as_array().unwrap().len(), 1);
    let approved = PLAN.replace("at once from a Redis list", "with backoff from a jobs table");
    assert_eq!(fs::read_to_string(world.folder.join("plan.md")).unwrap(), approved);
}
