//! Where each harness keeps its skills, MCP servers and hooks.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use planseat_plan::{Code, Refusal};

use super::{
    change::{EditError, Target},
    json,
    names::NAME,
    toml,
};

#[derive(Clone, Copy, ValueEnum)]
pub enum Harness {
    ClaudeCode,
    Codex,
    Cursor,
}

pub struct Files {
    pub skill: Target,
    pub servers: Target,
    pub hooks: Option<Target>,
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
                    hooks: Some(under(".claude", moved.as_ref(), "settings.json")),
                }
            }
            Self::Codex => Files {
                skill: under(".agents", None, skill),
                servers: under(".codex", moved("CODEX_HOME").as_ref(), "config.toml"),
                hooks: None,
            },
            Self::Cursor => Files {
                skill: under(".cursor", None, skill),
                servers: under(".cursor", None, "mcp.json"),
                hooks: None,
            },
        })
    }

    /// The file with an entry that runs `program`, or for None without the entry.
    pub(super) fn edit_servers(self, text: &str, program: Option<&str>) -> Result<String, EditError> {
        match self {
            Self::ClaudeCode | Self::Cursor => json::edit_server(text, program),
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
        }
    }
}

fn user_folder() -> Result<PathBuf, Refusal> {
    std::env::home_dir()
        .ok_or_else(|| Code::IoError.because("this user has no home folder").hint("Set HOME."))
}
