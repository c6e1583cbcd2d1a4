//! `planseat capture`

use std::path::{Path, PathBuf};

use clap::Args;
use planseat_plan::{
    Code, Refusal, clean_name, text,
    wire::{CaptureRequest, Captured, Draft},
};
use planseat_seat::{
    DEFAULT_AGENT, SeatClient, SkippedImage, file, read_draft, registry::FileEntry, sync, upload_images,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::plans::Plans;
use crate::args::ServerArg;

const TITLE_CHARS: usize = 200;

#[derive(Args)]
pub struct CaptureArgs {
    /// The markdown file
    #[arg(long, value_name = "PATH", required_unless_present = "stdin", conflicts_with = "stdin")]
    file: Option<PathBuf>,
    /// Read the text from standard input
    #[arg(long)]
    stdin: bool,
    #[command(flatten)]
    options: CaptureOptions,
}

#[derive(Args, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CaptureOptions {
    /// What to call the plan, in place of its first heading
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// Make the next version of this plan, named by its id or file; without it, a new plan begins
    #[arg(long, value_name = "ID")]
    artifact: Option<String>,
    /// The version that the text is based on; by default, the text that you sent last
    #[arg(long, value_name = "REF", requires = "artifact")]
    parent: Option<String>,
    /// Put each lock's lines in place of its [[planseat:keep L1]] line
    #[arg(long)]
    splice: bool,
    /// The agent's name, as the person sees it
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    server: ServerArg,
}

impl CaptureArgs {
    pub async fn run(self) -> Result<Value, Refusal> {
        self.options.send(read_draft(self.file.as_deref().unwrap_or(Path::new(file::STDIN)))?).await
    }
}

impl CaptureOptions {
    pub fn begins_on_named_server(&self) -> bool {
        self.artifact.is_none() && self.server.server.is_some()
    }

    pub async fn send(self, mut draft: Draft) -> Result<Value, Refusal> {
        let Self { title, artifact, parent, splice, agent, server } = self;
        if artifact.is_none() && (parent.is_some() || (splice && planseat_plan::has_keep_marker(&draft.text)))
        {
            return Err(Code::InvalidInput
                .because("a parent or a keep marker needs the `artifact` that it belongs to"));
        }
        let too_long =
            || Code::InvalidInput.because(format!("a title is one line of 1 to {TITLE_CHARS} characters"));
        draft.source.title =
            title.map(|title| clean_name(&title, TITLE_CHARS).ok_or_else(too_long)).transpose()?;
        // So that sending the same text twice makes one plan.
        if draft.source.path.is_none() {
            let folder = std::env::current_dir().unwrap_or_default();
            let sameness = format!("{}\0{:?}\0{}", folder.display(), draft.source.title, draft.text);
            draft.source.key = Some(format!("text:{}", text::digest(&sameness)));
        }
        let agent = agent.unwrap_or_else(|| DEFAULT_AGENT.into());
        let plans = Plans::reach(&server).await?;
        let path = draft.source.path.as_deref().map(Path::new);
        let synced = path.and_then(|path| FileEntry::synced(&plans.home, path));
        let artifact = match (artifact, synced) {
            (name, Some(FileEntry { path, artifact, .. }))
                if sync::resume(&plans.home, &plans.channel, &path, &artifact).await?.is_some() =>
            {
                Some(plans.in_step(name.as_deref().unwrap_or(&path.to_string_lossy())).await?)
            }
            (Some(name), _) => Some(plans.in_step(&name).await?),
            (None, _) => None,
        };
        let before = match &artifact {
            Some(artifact) => plans.text_to_check(artifact).await,
            None => None,
        };
        let (captured, skipped) = plans
            .capture(&CaptureRequest { artifact, draft, parent, splice, continues: false, agent })
            .await?;
        let Captured { artifact, version, page, .. } = captured;
        let mut result = json!({
            "artifact": artifact, "version": version, "url": format!("{}{page}", plans.channel.url),
            "open": plans.command(&["open", &artifact]), "revise": plans.command(&["revise", &artifact]),
        });
        plans.add_problems(&mut result, &artifact, before).await;
        if !skipped.is_empty() {
            result["skipped_images"] = json!(skipped);
        }
        Ok(result)
    }
}

impl Plans {
    pub async fn capture(&self, request: &CaptureRequest) -> Result<(Captured, Vec<SkippedImage>), Refusal> {
        let captured: Captured = self.channel.post("/api/captures", request).await?;
        let skipped = upload_images(&self.channel, &captured.artifact, &request.draft).await;
        let path = request.draft.source.path.iter();
        path.for_each(|path| sync::remember(&self.home, &self.channel, path.into(), &captured.artifact));
        let _ = SeatClient::sync_plan(&self.home, &captured.artifact).await;
        Ok((captured, skipped))
    }
}
