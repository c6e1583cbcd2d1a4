//! Where each harness keeps its skills, MCP servers and hooks.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use planseat_plan::{Code, Refusal};

use super::{
    change::{EditError, Target},
    names::NAME,
    servers, toml,
};

#[derive(Clone, Copy, ValueEnum)]
pub enum Harness {
    ClaudeCode,
    Codex,
    Cursor,
    Opencode,
    #[value(alias = "gemini-cli")]
    Gemini,
}

pub struct Files {
    pub skill: Target,
    pub servers: Target,
    /// Claude Code's rules and hooks.
    pub settings: Option<Target>,
}

impl Harness {
    pub(super) fn files(self, user: bool) -> Result<Files, Refusal> {
        let root = if user { user_folder()? } else { PathBuf::new() };
        let moved = |variable| {
            std::env::var_os(variable).filter(|folder| user && !folder.is_empty()).map(PathBuf::from)
        };
        let under = |folder: &str, moved: Option<&PathBuf>, file: &str| match moved {
            Some(moved) => Target::new(moved, Path::new(file)),
            None => Target::new(&root, &Path::new(folder).join(file)),
        };
        let skill = &format!("skills/{NAME}/SKILL.md");
        Ok(match self {
            Self::ClaudeCode => {
                let moved = moved("CLAUDE_CONFIG_DIR");
                Files {
                    skill: under(".claude", moved.as_ref(), skill),
                    servers: under("", moved.as_ref(), if user { ".claude.json" } else { ".mcp.json" }),
                    settings: Some(under(".claude", moved.as_ref(), "settings.json")),
                }
            }
            Self::Codex => Files {
                skill: under(".agents", None, skill),
                servers: under(".codex", moved("CODEX_HOME").as_ref(), "config.toml"),
                settings: None,
            },
            Self::Cursor => Files {
                skill: under(".cursor", None, skill),
                servers: under(".cursor", None, "mcp.json"),
                settings: None,
            },
            Self::Opencode => {
                let moved = moved("XDG_CONFIG_HOME").map(|folder| folder.join("opencode"));
                let [skills, settings] = if user { [".config/opencode"; 2] } else { [".opencode", ""] };
                let with_comments = under(settings, moved.as_ref(), "opencode.jsonc");
                Files {
                    skill: under(skills, moved.as_ref(), skill),
                    servers: match with_comments.path.exists() {
                        true => with_comments,
                        false => under(settings, moved.as_ref(), "opencode.json"),
                    },
                    settings: None,
                }
            }
            Self::Gemini => {
                let moved = moved("GEMINI_CLI_HOME").map(|folder| folder.join(".gemini"));
                Files {
                    skill: under(".gemini", moved.as_ref(), skill),
                    servers: under(".gemini", moved.as_ref(), "settings.json"),
                    settings: None,
                }
            }
        })
    }

    /// The file with an entry that runs `program`, or for None without the entry.
    pub(super) fn edit_servers(self, text: &str, program: Option<&str>) -> Result<String, EditError> {
        match self {
            Self::ClaudeCode | Self::Cursor => servers::edit_usual(text, program),
            Self::Opencode => servers::edit_opencode(text, program),
            Self::Gemini => servers::edit_gemini(text, program),
            Self::Codex => toml::edit_server(text, program),
        }
    }

    pub(super) fn next_step(self, user: bool) -> &'static str {
        match (self, user) {
            (Self::ClaudeCode, false) => {
                "Restart Claude Code in this folder, and approve the planseat server."
            }
            (Self::ClaudeCode, true) => "Restart Claude Code.",
            (Self::Codex, false) => {
                "Restart Codex in this folder. It reads .codex/ only in a project that you trust."
            }
            (Self::Codex, true) => "Restart Codex.",
            (Self::Cursor, _) => "Restart Cursor, and check that planseat is on in its MCP settings.",
            (Self::Opencode, _) => "Restart opencode.",
            (Self::Gemini, false) => {
                "Restart Gemini CLI in this folder. It reads .gemini/ only in a folder that you trust."
            }
            (Self::Gemini, true) => "Restart Gemini CLI.",
        }
    }

    /// What the lines that were printed let the agent do.
    pub(super) fn allows(self) -> &'static str {
        match self {
            Self::ClaudeCode | Self::Opencode | Self::Gemini => {
                "With the rules above, the agent works on a plan and its tasks unasked. None lets it delete, share, \
                 overwrite a file or run a program."
            }
            Self::Codex => "Codex needs no allow rules: of these tools it asks only about `export`.",
            Self::Cursor => "Cursor asks about each tool until you allow it there.",
        }
    }
}

fn user_folder() -> Result<PathBuf, Refusal> {
    std::env::home_dir()
        .ok_or_else(|| Code::IoError.because("this user has no home folder").hint("Set HOME."))
}
