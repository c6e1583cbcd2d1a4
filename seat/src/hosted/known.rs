//! The agents that need no configuration, and what makes each ask before it changes anything.

use std::path::Path;

use serde_json::{Value, json};

pub struct Known {
    pub name: &'static str,
    pub title: &'static str,
    /// The user's own program, which must be installed.
    pub program: &'static str,
    pub arguments: &'static [&'static str],
    /// Needed if the program does not speak the protocol itself.
    pub adapter: Option<Adapter>,
    pub sign_in: &'static str,
    /// Its plan mode forbids every edit, also to the working copy. In this one it asks.
    pub mode: Option<&'static str>,
    /// Given the folder of the working copy.
    pub precautions: fn(&Path) -> Precautions,
}

pub struct Adapter {
    pub program: &'static str,
    pub package: &'static str,
    /// Tells it to run the user's program, with their sign-in.
    pub variable: &'static str,
}

#[derive(Default)]
pub struct Precautions {
    pub arguments: Vec<String>,
    pub variables: Vec<(&'static str, String)>,
    /// The `_meta` of its session.
    pub meta: Option<Value>,
}

pub const KNOWN: [Known; 5] = [
    Known {
        name: "claude-code",
        title: "Claude Code",
        program: "claude",
        arguments: &[],
        adapter: Some(Adapter {
            program: "claude-agent-acp",
            package: "@agentclientprotocol/claude-agent-acp@0.117.1",
            variable: "CLAUDE_CODE_EXECUTABLE",
        }),
        sign_in: "claude auth login",
        mode: Some("default"),
        precautions: claude_code,
    },
    Known {
        name: "codex",
        title: "Codex",
        program: "codex",
        arguments: &[],
        adapter: Some(Adapter {
            program: "codex-acp",
            package: "@agentclientprotocol/codex-acp@2.14.1",
            variable: "CODEX_PATH",
        }),
        sign_in: "codex login",
        mode: Some("read-only"),
        precautions: |_| Precautions::default(),
    },
    Known {
        name: "opencode",
        title: "opencode",
        program: "opencode",
        arguments: &["acp"],
        adapter: None,
        sign_in: "opencode auth login",
        mode: Some("build"),
        precautions: opencode,
    },
    Known {
        name: "gemini",
        title: "Gemini CLI",
        program: "gemini",
        arguments: &["--acp"],
        adapter: None,
        sign_in: "gemini",
        mode: Some("default"),
        precautions: |folder| Precautions {
            arguments: vec!["--include-directories".into(), folder.to_string_lossy().into()],
            ..Precautions::default()
        },
    },
    Known {
        name: "cursor",
        title: "Cursor",
        program: "cursor-agent",
        arguments: &["acp"],
        adapter: None,
        sign_in: "cursor-agent login",
        mode: None,
        precautions: |_| Precautions::default(),
    },
];

/// With no terminal it never asks whether the project is trusted, so the project's settings stay out. An `ask` rule
/// wins over the user's `allow` rules.
fn claude_code(_: &Path) -> Precautions {
    let options = json!({
        "settingSources": ["user"],
        "strictMcpConfig": true,
        "allowedTools": ["mcp__planseat", "Grep", "Glob"],
        "disallowedTools": ["EnterPlanMode", "EnterWorktree"],
        "settings": { "permissions": { "ask": ["Bash", "PowerShell", "Edit", "Write", "NotebookEdit"] } },
    });
    Precautions { meta: Some(json!({ "claudeCode": { "options": options } })), ..Precautions::default() }
}

/// By default it asks for nothing.
fn opencode(folder: &Path) -> Precautions {
    let copy = folder.join("*").to_string_lossy().into_owned();
    let rules =
        json!({ "edit": "ask", "bash": "ask", "webfetch": "ask", "external_directory": { copy: "allow" } });
    let agent = json!({ "agent": { "build": { "permission": rules } } });
    let variables = vec![
        ("OPENCODE_PERMISSION", rules.to_string()),
        ("OPENCODE_CONFIG_CONTENT", agent.to_string()),
        ("OPENCODE_DISABLE_PROJECT_CONFIG", "1".into()),
    ];
    Precautions { variables, ..Precautions::default() }
}

impl Known {
    /// The one that a command runs, by whatever name the user has configured it.
    pub fn run_by(command: &[String]) -> Option<&'static Self> {
        let names = |word: &str, program: &str| {
            let last = word.rsplit(['/', '\\']).next().unwrap_or(word);
            last.split(['@', '.']).next() == Some(program)
        };
        KNOWN.iter().find(|known| match &known.adapter {
            Some(adapter) => command.iter().any(|word| names(word, adapter.program)),
            None => command.first().is_some_and(|word| names(word, known.program)),
        })
    }
}
