//! `planseat export`

use std::path::{Path, PathBuf};

use clap::{Args, builder::TypedValueParser};
use planseat_plan::{
    Refusal, text,
    wire::{Call, Export, Exported, Pending},
};
use planseat_seat::{Home, Verb, channel::ChannelClient, file};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::{
    args::{SeatArg, ServerArg},
    output,
};

/// Print the plan's text, with the draft's own encoding and line endings
#[derive(Args)]
#[command(after_help = "Example:\n  planseat export --out plan.md")]
pub struct ExportArgs {
    #[command(flatten)]
    seat: SeatArg,
    #[command(flatten)]
    options: ExportOptions,
}

#[derive(Args, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ExportOptions {
    /// Export this plan, with no seat
    #[arg(long, value_name = "ID")]
    artifact: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    server: ServerArg,
    /// Write to this file, if it holds only the draft or an earlier export
    #[arg(long, value_name = "PATH")]
    pub out: Option<PathBuf>,
    /// What to do with pending suggestions
    #[arg(long, default_value = "reject", value_parser = pending_parser())]
    pending: Pending,
    /// Overwrite the file whatever it holds
    #[arg(long, requires = "out")]
    force: bool,
}

fn pending_parser() -> impl TypedValueParser<Value = Pending> {
    clap::builder::PossibleValuesParser::new(["reject", "accept", "keep"])
        .try_map(|word| serde_json::from_value(json!(word)))
}

impl ExportOptions {
    /// From the channel if it names an artifact, or else from the seat.
    pub async fn fetch<F>(&self, from_seat: impl FnOnce(Verb) -> F) -> Result<Exported, Refusal>
    where
        F: Future<Output = Result<Exported, Refusal>>,
    {
        let call = request(self.pending, self.out.as_deref(), self.force);
        let Some(artifact) = &self.artifact else { return from_seat(Verb::Call(call)).await };
        let path = ChannelClient::plan_path(artifact, "/call")?;
        self.server.reach(&Home::find()?).await?.post(&path, &call).await
    }
}

pub async fn run(ExportArgs { seat, mut options }: ExportArgs) -> Result<(), Refusal> {
    // Here `-` is standard output.
    options.out.take_if(|path| path.as_os_str() == file::STDIN);
    let exported = options.fetch(|verb| async move { seat.find()?.perform(&verb).await }).await?;
    match &options.out {
        Some(path) => output::line(&save(exported, path)?),
        None => output::bytes(&exported.format.encode(exported.text)),
    }
}

/// Tells the channel what the export would overwrite, for it to judge.
pub fn request(pending: Pending, out: Option<&Path>, force: bool) -> Call {
    let occupied =
        out.filter(|path| !force && path.metadata().is_ok_and(|found| found.is_file() && found.len() > 0));
    // A file that is not even text is certainly not a copy of the plan.
    let overwrites =
        occupied.map(|path| file::read_text(path).map(|(held, _)| text::digest(&held)).unwrap_or_default());
    Call::Export(Export { pending, overwrites })
}

pub fn save(
    Exported { text, format, revision }: Exported,
    path: &Path,
) -> Result<serde_json::Value, Refusal> {
    file::replace(path, &format.encode(text))?;
    Ok(json!({ "ok": true, "out": path.to_string_lossy(), "revision": revision }))
}
