//! `planseat export`

use std::{
    fs,
    path::{Path, PathBuf},
};

use clap::{Args, ValueEnum, builder::TypedValueParser};
use planseat_plan::{
    Code, Refusal, text,
    wire::{Call, Export, Exported, Pending},
};
use planseat_seat::{Home, PastedImages, Verb, file, registry::FileEntry, sync};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    args::{SeatArg, ServerArg},
    output,
    review::Plans,
    waiting::Waiting,
};

/// Print the plan's text, with the draft's own encoding and line endings, or a web page of it and its review
#[derive(Args)]
#[command(
    after_help = "Example:\n  planseat export --out plan.md\n  planseat export --format html --out plan.html"
)]
pub struct ExportArgs {
    #[command(flatten)]
    seat: SeatArg,
    #[command(flatten)]
    options: ExportOptions,
}

#[derive(Args, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ExportOptions {
    /// Export this plan, named by its id or file, with no seat
    #[arg(long, value_name = "ID")]
    artifact: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    server: ServerArg,
    /// Write to this file, if it holds only the draft or an earlier export
    #[arg(long, value_name = "PATH")]
    pub out: Option<PathBuf>,
    /// `html` is the drawn plan with its threads and decisions, in one file that needs nothing else
    #[arg(long, default_value = "markdown")]
    format: ExportFormat,
    /// What to do with pending suggestions
    #[arg(long, default_value = "reject", value_parser = pending_parser())]
    pending: Pending,
    /// Overwrite the file whatever it holds
    #[arg(long, requires = "out")]
    force: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema, ValueEnum)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
enum ExportFormat {
    #[default]
    #[value(alias = "md")]
    Markdown,
    Html,
}

fn pending_parser() -> impl TypedValueParser<Value = Pending> {
    clap::builder::PossibleValuesParser::new(["reject", "accept", "keep"])
        .try_map(|word| serde_json::from_value(json!(word)))
}

#[derive(Deserialize)]
pub struct Fetched {
    #[serde(flatten)]
    pub exported: Exported,
    /// Only a seat says how many things wait for its agent.
    waiting: Option<usize>,
    /// Where the markdown's pasted images are.
    artifact: Option<String>,
    server: Option<String>,
}

impl ExportOptions {
    /// From the channel if it names an artifact, or else from the seat. `overwrites` is for the channel to judge.
    pub async fn fetch<F>(
        &self,
        overwrites: Option<String>,
        from_seat: impl FnOnce(Verb) -> F,
    ) -> Result<Fetched, Refusal>
    where
        F: Future<Output = Result<Fetched, Refusal>>,
    {
        let call = Call::Export(Export { pending: self.pending, overwrites });
        let is_html = self.format == ExportFormat::Html;
        let Some(name) = &self.artifact else {
            return from_seat(if is_html { Verb::ExportHtml(self.pending) } else { Verb::Call(call) }).await;
        };
        let plans = Plans::reach(&self.server).await?;
        let artifact = plans.in_step(name).await?;
        if is_html {
            plans.channel.export_html(&artifact, self.pending).await
        } else {
            let fetched: Fetched = plans.call(&artifact, call).await?;
            Ok(Fetched { artifact: Some(artifact), server: plans.channel.server(), ..fetched })
        }
    }

    /// A model has no use for a megabyte of script.
    pub fn check_is_text(&self) -> Result<(), Refusal> {
        match self.format {
            ExportFormat::Markdown => Ok(()),
            ExportFormat::Html => {
                Err(Code::InvalidInput.because("the format `html` needs `out`, the file to write"))
            }
        }
    }

    pub async fn save<F>(&self, path: &Path, from_seat: impl FnOnce(Verb) -> F) -> Result<Value, Refusal>
    where
        F: Future<Output = Result<Fetched, Refusal>>,
    {
        let (home, real) = (Home::find()?, file::real_path(path));
        let synced = FileEntry::synced(&home, &real);
        if let Some(entry) = &synced {
            if self.pending != Pending::Reject || self.format == ExportFormat::Html {
                let message =
                    format!("{} is synced with its plan, and holds no suggestions or HTML", path.display());
                return Err(Code::FileExists.because(message).hint("Choose another path."));
            }
            sync::resume(&home, &self.server.reach(&home).await?, &real, &entry.artifact).await?;
        }
        let held = if file::is_stream(path) { None } else { file::read_if_any(path)? };
        // A file that is not even text is certainly not a copy of the plan.
        let digest = |bytes: &Vec<u8>| {
            text::decode("", bytes).map(|(held, _)| text::digest(&held)).unwrap_or_default()
        };
        let overwrites = held.as_ref().filter(|bytes| !bytes.is_empty()).map(digest);
        let Fetched { exported: Exported { text, format, revision }, waiting, artifact, server } =
            self.fetch(overwrites.clone().filter(|_| !self.force), from_seat).await?;
        // The first line of a web page says which plan it is of.
        let first_line = text.lines().next().unwrap_or_default().as_bytes();
        let is_other = held.as_ref().is_some_and(|bytes| !bytes.is_empty() && !bytes.starts_with(first_line));
        if self.format == ExportFormat::Html && is_other && !self.force {
            let message =
                format!("{} holds something other than an earlier HTML export of this plan", path.display());
            return Err(Code::FileExists.because(message).hint("Choose another path, or pass `--force`."));
        }
        let mut result = json!({ "ok": true, "out": path.to_string_lossy(), "revision": revision });
        if let Some(waiting) = waiting {
            result["waiting"] = json!(waiting);
        }
        if synced.is_some() && overwrites == Some(text::digest(&text)) {
            result["synced"] = json!(true);
        } else if file::is_stream(path) {
            fs::write(path, format.encode(text)).map_err(|error| file::failed("write", path, &error))?;
        } else {
            file::replace(path, held.as_deref(), &format.encode(text.clone()))?;
            if let Some(artifact) = artifact {
                let skipped =
                    PastedImages::on(&home, server.as_deref(), &artifact).save_all_beside(&real, &text).await;
                if !skipped.is_empty() {
                    result["skipped_images"] = json!(skipped);
                }
            }
        }
        Ok(result)
    }
}

pub async fn run(ExportArgs { seat, mut options }: ExportArgs) -> Result<(), Refusal> {
    // Here `-` is standard output.
    options.out.take_if(|path| path.as_os_str() == file::STDIN);
    let seat = &seat;
    let from_seat = |verb| async move { seat.find()?.perform(&verb).await };
    match &options.out {
        Some(path) => output::line(&options.save(path, from_seat).await?),
        None => {
            let Fetched { exported, waiting, .. } = options.fetch(None, from_seat).await?;
            output::bytes(&exported.format.encode(exported.text))?;
            // Standard output is the plan.
            if let Some(count) = waiting {
                output::remark(&Waiting::by_command(count, &Home::find()?, seat.handle.as_deref()).hint);
            }
            Ok(())
        }
    }
}
