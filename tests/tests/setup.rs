//! `planseat setup`, on files as people have them.

#![expect(clippy::unwrap_used, reason = "a panic is how a test fails")]

use std::{
    collections::BTreeMap,
    fs,
    os::unix::fs::{PermissionsExt, symlink},
    path::Path,
    process::Command,
};

use planseat_tests::{Ran, World, program};
use serde_json::{Value, json};

const SKILL: &str = ".claude/skills/planseat/SKILL.md";
const SETTINGS: &str = ".claude/settings.json";
const CODEX: &str = ".codex/config.toml";

/// With the binary on PATH, and the user's home inside the world's folder.
fn command(world: &World, args: &str) -> Command {
    let mut command = world.command(&args.split(' ').collect::<Vec<_>>());
    command.env("PATH", program().parent().unwrap()).env("HOME", world.folder.join("user"));
    command.env_remove("XDG_CONFIG_HOME").env_remove("GEMINI_CLI_HOME");
    command
}

fn setup(world: &World, args: &str) -> Ran {
    Ran::of(&mut command(world, &format!("setup {args}")), b"")
}

fn text(world: &World, name: &str) -> String {
    fs::read_to_string(world.folder.join(name)).unwrap()
}

fn parsed(world: &World, name: &str) -> Value {
    serde_json::from_str(&text(world, name)).unwrap()
}

/// Every file and empty folder, with its bytes.
fn tree(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().flatten() {
        let name = entry.file_name().into_string().unwrap();
        match entry.path().is_dir().then(|| tree(&entry.path())) {
            Some(inner) if inner.is_empty() => found.extend([(name + "/", Vec::new())]),
            Some(inner) => {
                found.extend(inner.into_iter().map(|(path, bytes)| (format!("{name}/{path}"), bytes)))
            }
            None => found.extend([(name, fs::read(entry.path()).unwrap())]),
        }
    }
    found
}

/// Installs twice and removes twice. Gives the file as it was in between.
#[track_caller]
fn round_trip(args: &str, name: &str, original: &str) -> String {
    let world = World::default();
    world.write(name, original);
    setup(&world, args).text();
    let installed = text(&world, name);
    assert!(installed.contains("planseat"), "{installed}");
    assert_eq!(setup(&world, args).text(), "Nothing to change.\n");
    setup(&world, &format!("{args} --remove")).text();
    assert_eq!(text(&world, name), original, "after:\n{installed}");
    assert_eq!(setup(&world, &format!("{args} --remove")).text(), "Nothing to change.\n");
    installed
}

#[test]
fn each_harness_gets_its_files_and_remove_leaves_no_trace() {
    let cases = [
        ("claude-code", vec![SETTINGS, SKILL, ".mcp.json"]),
        ("gemini", vec![".gemini/settings.json", ".gemini/skills/planseat/SKILL.md"]),
        ("opencode", vec![".opencode/skills/planseat/SKILL.md", "opencode.json"]),
        ("claude-code --plan-hook", vec![SETTINGS, SKILL, ".mcp.json"]),
        ("codex", vec![".agents/skills/planseat/SKILL.md", CODEX]),
        ("cursor", vec![".cursor/mcp.json", ".cursor/skills/planseat/SKILL.md"]),
    ];
    for (args, names) in cases {
        for (scope, prefix) in [("", ""), (" --user", "user/")] {
            let world = World::default();
            fs::create_dir(world.folder.join("user")).unwrap();
            let told = setup(&world, &format!("{args}{scope}")).text().to_owned();
            let mut wanted: Vec<String> = names
                .iter()
                .map(|name| format!("{prefix}{name}").replace("user/.mcp", "user/.claude"))
                .map(|name| {
                    name.replace("user/.opencode", "user/.config/opencode")
                        .replace("user/opencode", "user/.config/opencode/opencode")
                })
                .collect();
            wanted.sort();
            let written: Vec<String> =
                tree(&world.folder).into_keys().filter(|name| name != "user/").collect();
            assert_eq!(written, wanted);
            assert!(wanted.iter().all(|name| told.contains(name)), "{told}");

            setup(&world, &format!("{} --remove{scope}", args.split(' ').next().unwrap())).text();
            assert_eq!(tree(&world.folder).into_keys().collect::<Vec<_>>(), ["user/"]);
        }
    }
}

#[test]
fn the_entries_are_what_the_harnesses_read_and_what_config_prints() {
    let world = World::default();
    setup(&world, "claude-code --plan-hook").text();
    setup(&world, "codex").text();
    let server = json!({ "command": "planseat", "args": ["mcp"] });
    assert_eq!(parsed(&world, ".mcp.json"), json!({ "mcpServers": { "planseat": server } }));
    let hook = json!({ "type": "command", "command": "planseat hook claude-code", "timeout": 345_600 });
    let group = json!({ "matcher": "ExitPlanMode", "hooks": [hook] });
    let hooks = parsed(&world, SETTINGS)["hooks"].take();
    assert_eq!(
        (&hooks["PermissionRequest"][0], &hooks["Stop"][0]["hooks"][0]["asyncRewake"]),
        (&group, &json!(true))
    );
    let entry = "[mcp_servers.planseat]\ncommand = \"planseat\"\nargs = [\"mcp\"]\ntool_timeout_sec = 120\n";
    assert!(text(&world, CODEX).starts_with(entry));
    assert!(text(&world, CODEX).contains("\"PLANSEAT_SERVER\""), "plans must not fall back to this machine");
    for (args, name) in [("mcp --config", ".mcp.json"), ("mcp --config codex", CODEX)] {
        assert_eq!(Ran::of(&mut command(&world, args), b"").text(), text(&world, name));
    }
    setup(&world, "codex --plan-hook").refused("INVALID_INPUT", 2);
}

#[test]
fn the_harnesses_own_variables_move_the_users_files() {
    let world = World::default();
    for (harness, variable) in [("claude-code", "CLAUDE_CONFIG_DIR"), ("codex", "CODEX_HOME")] {
        Ran::of(
            command(&world, &format!("setup {harness} --user")).env(variable, world.folder.join(harness)),
            b"",
        )
        .text();
    }
    assert_eq!(
        tree(&world.folder).into_keys().collect::<Vec<_>>(),
        [
            "claude-code/.claude.json",
            "claude-code/settings.json",
            "claude-code/skills/planseat/SKILL.md",
            "codex/config.toml",
            "user/.agents/skills/planseat/SKILL.md"
        ]
    );
}

#[test]
fn json_keeps_its_order_layout_comments_and_spelling() {
    let plain = "{\n  \"zebra\": 1.50,\n  \"mcpServers\": {\n    \"db\": {\n      \"command\": \"caf\\u00e9 Grüße\",\n      \"args\": [\"-y\", \"db\"]\n    }\n  },\n  \"id\": 12345678901234567890123\n}\n";
    let spellings = [
        plain.into(),
        plain.trim_end().into(),
        plain.replace("  ", "\t"),
        plain.replace("  ", "    "),
        format!("\u{feff}{}", plain.replace('\n', "\r\n")),
        format!("// Mine\n{}", plain.replace("    }\n", "    }, // The database\n")),
        "{\n  \"theme\": \"dark\"\n}\n".into(),
    ];
    for original in spellings {
        let installed = round_trip("cursor", ".cursor/mcp.json", &original);
        assert_eq!(installed.starts_with('\u{feff}'), original.starts_with('\u{feff}'));
        let line_ends = if original.contains('\r') { installed.matches('\n').count() } else { 0 };
        assert_eq!(installed.matches("\r\n").count(), line_ends);
        assert_eq!(installed.contains("\n\t\t\"planseat\""), original.contains('\t'), "{installed}");
    }
}

#[test]
fn empty_and_minified_json_is_taken_as_it_is_meant() {
    for original in ["", " \n", "{}", r#"{"mcpServers":{}}"#, r#"{"a":[1],"mcpServers":{"db":{"url":"u"}}}"#]
    {
        let world = World::default();
        world.write(".mcp.json", original);
        assert_eq!(setup(&world, "claude-code --remove").text(), "Nothing to change.\n");
        setup(&world, "claude-code").text();
        let mut wanted: Value = serde_json::from_str(original).unwrap_or_default();
        wanted["mcpServers"]["planseat"] = json!({ "command": "planseat", "args": ["mcp"] });
        assert_eq!(parsed(&world, ".mcp.json"), wanted);
    }
}

#[test]
fn other_hooks_stay() {
    let theirs =
        json!({ "matcher": "ExitPlanMode", "hooks": [{ "type": "command", "command": "say done" }] });
    let settings = json!({ "model": "m", "hooks": { "Stop": [theirs], "PermissionRequest": [theirs] } });
    let installed = round_trip("claude-code --plan-hook", SETTINGS, &format!("{settings:#}\n"));
    let groups = &serde_json::from_str::<Value>(&installed).unwrap()["hooks"]["PermissionRequest"];
    assert_eq!((groups.as_array().unwrap().len(), &groups[0]), (3, &theirs));
}

#[test]
fn toml_keeps_its_order_and_comments() {
    let plain = "# Mine\nmodel   = 'm' # fast\n\n[mcp_servers.db]\ncommand = \"db\"\n\n[projects.\"/a b\"]\ntrust_level = \"trusted\"\n# off = true\n";
    for original in [
        plain,
        &format!("\u{feff}{}", plain.replace('\n', "\r\n")),
        "# Only a comment\n",
        "mcp_servers.db.command = 'db'\n",
    ] {
        let installed = round_trip("codex", CODEX, original);
        assert!(installed.starts_with(original), "{installed}");
        assert_eq!(installed.ends_with("\r\n"), original.ends_with("\r\n"));
    }
    let inline = round_trip("codex", CODEX, "mcp_servers = { db = { command = 'db' } } # all\n");
    assert_eq!(inline.lines().count(), 1, "{inline}");
}

#[test]
fn an_older_entry_follows_the_program_and_keeps_what_the_user_added() {
    let world = World::default();
    let toml = "a = 1\n\n# Plans\n[mcp_servers.planseat]\ncommand = \"/old/planseat\" # moved?\nargs = [\"mcp\", \"--x\"]\ntool_timeout_sec = 300\nenv_vars = []\n\n# Next\n[b]\nc = 2\n\n[mcp_servers.planseat.env]\nA = \"1\"\n";
    let entry = "{\"mcpServers\": {\"planseat\": {\"env\": {\"A\": \"1\"}, \"command\": \"/old/planseat\", \"args\": [\"mcp\", \"--x\"]}}}";
    let hook = r#"{"hooks": {"PermissionRequest": [{"hooks": [{"command": "/old/planseat hook claude-code", "timeout": 9}]}]}}"#;
    let files = [(CODEX, toml), (".mcp.json", entry), (SETTINGS, hook)];
    files.iter().for_each(|(name, content)| drop(world.write(name, content)));
    setup(&world, "codex").text();
    setup(&world, "claude-code --plan-hook").text();
    files[..2]
        .iter()
        .for_each(|(name, content)| assert_eq!(text(&world, name), content.replace("/old/", "")));
    let kept = json!({ "hooks": [{ "command": "planseat hook claude-code", "timeout": 9 }] });
    assert_eq!(parsed(&world, SETTINGS)["hooks"]["PermissionRequest"][0], kept);

    setup(&world, "codex --remove").text();
    assert_eq!(text(&world, CODEX), "a = 1\n\n# Plans\n\n# Next\n[b]\nc = 2\n");
}

#[test]
fn a_broken_file_is_named_and_no_file_changes() {
    let deep = "[".repeat(100_000);
    let cases: [(&str, &str, &[u8]); 11] = [
        ("claude-code", ".mcp.json", b"{\"mcpServers\": {"),
        ("claude-code", ".mcp.json", b"<<<<<<< HEAD\n{}\n"),
        ("claude-code", ".mcp.json", b"[]"),
        ("claude-code", ".mcp.json", deep.as_bytes()),
        ("claude-code", ".mcp.json", b"{\"mcpServers\": []}"),
        ("claude-code", ".mcp.json", b"{\"mcpServers\": {}, \"mcpServers\": {}}"),
        ("claude-code", ".mcp.json", b"{\"name\": \"caf\xe9\"}"),
        ("claude-code --plan-hook", SETTINGS, b"{\"hooks\": {\"PermissionRequest\": {}}}"),
        ("codex", CODEX, b"model = \n"),
        ("codex", CODEX, b"[[mcp_servers]]\n"),
        ("codex", CODEX, b"[mcp_servers]\nplanseat = 3\n"),
    ];
    for (args, name, content) in cases {
        let world = World::default();
        world.write(name, content);
        let error = setup(&world, args).refused("INVALID_INPUT", 2);
        assert!(error["message"].as_str().unwrap().contains(name), "{error}");
        assert_eq!(tree(&world.folder), BTreeMap::from([(name.into(), content.into())]));
    }
}

#[test]
fn it_shows_its_change_but_not_a_neighbours_key() {
    let world = World::default();
    world.write(
        ".mcp.json",
        format!("{:#}", json!({ "mcpServers": { "db": { "env": { "KEY": "hunter2" } } } })),
    );
    let ran = setup(&world, "claude-code");
    let told = ran.text();
    assert!(told.contains("Changed .mcp.json") && told.contains("+    \"planseat\": {"), "{told}");
    assert!(!told.contains("hunter2"), "{told}");
}

#[test]
fn a_linked_private_file_stays_linked_and_private() {
    let world = World::default();
    let real = world.write("dotfiles/mcp.json", "{}\n");
    fs::set_permissions(&real, fs::Permissions::from_mode(0o600)).unwrap();
    symlink(&real, world.folder.join(".mcp.json")).unwrap();
    for (args, installed) in [("claude-code", true), ("claude-code --remove", false)] {
        setup(&world, args).text();
        assert!(world.folder.join(".mcp.json").is_symlink());
        assert_eq!(parsed(&world, "dotfiles/mcp.json")["mcpServers"].is_object(), installed);
        assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
}

#[test]
fn an_old_skill_is_renewed_but_the_users_own_is_kept() {
    let world = World::default();
    setup(&world, "claude-code").text();
    let current = text(&world, SKILL);
    world.write(SKILL, current.replace("--sync", "--old-flag"));
    setup(&world, "claude-code").text();
    assert_eq!(text(&world, SKILL), current);

    world.write(SKILL, "My own way\n");
    for args in ["claude-code", "claude-code --remove"] {
        assert!(setup(&world, args).text().contains("your own"));
        assert_eq!(text(&world, SKILL), "My own way\n");
    }
}

#[test]
fn off_the_path_the_files_name_the_program_in_full() {
    let world = World::default();
    let ran = Ran::of(command(&world, "setup claude-code").env("PATH", ""), b"");
    assert!(ran.text().contains("PATH"));
    assert_eq!(parsed(&world, ".mcp.json")["mcpServers"]["planseat"]["command"], json!(program()));
    assert!(!text(&world, SKILL).contains("\nplanseat "));
}

#[test]
fn the_rules_are_printed_and_allow_the_loop_but_nothing_harmful() {
    let world = World::default();
    let told = setup(&world, "claude-code").text().to_owned();
    let settings = parsed(&world, SETTINGS);
    let rules: Vec<&str> =
        settings["permissions"]["allow"].as_array().unwrap().iter().flat_map(Value::as_str).collect();
    assert!(rules.iter().all(|rule| told.contains(rule)), "{told}");
    assert_eq!(settings["env"]["PLANSEAT_PREAPPROVED"], "1");
    let allows = |line: &str| {
        let patterns = rules.iter().filter_map(|rule| rule.strip_prefix("Bash(")?.strip_suffix(')'));
        let cases = patterns.map(|pattern| pattern.replace(' ', "\\ ")).collect::<Vec<_>>().join("|");
        Command::new("sh")
            .args(["-c", &format!("case $0 in {cases}) ;; *) exit 1; esac"), line])
            .status()
            .unwrap()
            .success()
    };
    let skill = text(&world, SKILL);
    let commands: Vec<&str> = skill.lines().filter(|line| line.starts_with("planseat ")).collect();
    assert!(!commands.is_empty() && commands.into_iter().all(allows));
    for words in [
        "delete plan.md",
        "share plan.md bob",
        "export --out a.md",
        "start --file .env",
        "--ask start --file plan.md --sync --allow bob",
        "tasks import a",
        "agents test a",
        "models test @a",
        "mcp --instructions --write a",
        "setup codex",
        "hook claude-code",
    ] {
        assert!(!allows(&format!("planseat {words}")), "{words}");
    }
}

#[test]
fn the_users_own_rules_stay() {
    let cases = [
        (
            "claude-code",
            SETTINGS,
            json!({ "permissions": { "allow": ["Bash(planseat list *)"], "deny": [] }, "env": { "A": "1" } }),
        ),
        ("gemini", ".gemini/settings.json", json!({ "tools": { "allowed": ["run_shell_command(git)"] } })),
        ("opencode", "opencode.jsonc", json!({ "permission": { "*": "ask", "planseat_start": "deny" } })),
        ("opencode", "opencode.json", json!({ "permission": "ask" })),
        ("opencode", "opencode.json", json!({ "permission": { "planseat_*": "deny" } })),
    ];
    for (harness, name, settings) in cases {
        let installed = round_trip(harness, name, &format!("{settings:#}\n"));
        assert!(
            installed.contains("PLANSEAT_PREAPPROVED")
                && !installed.contains("\"planseat_start\": \"allow\"")
        );
    }
}

#[test]
fn rules_and_hooks_follow_the_program_and_the_plan_hook_can_be_left_out() {
    let world = World::default();
    Ran::of(command(&world, "setup claude-code").env("PATH", ""), b"").text();
    assert!(text(&world, SETTINGS).contains(&format!("Bash({} signals *)", program().display())));
    setup(&world, "claude-code --no-plan-hook").text();
    let settings = text(&world, SETTINGS);
    assert!(
        !settings.contains(program().to_str().unwrap()) && !settings.contains("ExitPlanMode"),
        "{settings}"
    );
    assert!(settings.contains("Bash(planseat signals *)") && settings.contains("asyncRewake"), "{settings}");
}

#[test]
fn the_hooks_around_the_plan_hook_take_over_its_server() {
    let (world, line) = (World::default(), "planseat hook claude-code --server https://plans.example.com");
    let group = json!({ "matcher": "ExitPlanMode", "hooks": [{ "type": "command", "command": line }] });
    world.write(SETTINGS, json!({ "hooks": { "PermissionRequest": [group] } }).to_string());
    setup(&world, "claude-code").text();
    assert_eq!(text(&world, SETTINGS).matches(line).count(), 3);
}
