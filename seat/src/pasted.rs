//! Turns the images that people paste into files: beside the plan's file, and where an agent can read them.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use planseat_plan::{
    Code, Refusal, image,
    wire::{ImageFile, ImagePlace},
};
use planseat_repo::{exclude, working_tree};
use reqwest::Method;
use serde_json::{Value, json};

use crate::{Home, SkippedImage, channel::ChannelClient, file, images::image_request, joined::Joined};

/// In the working tree, where a harness lets its agent read unasked. Git is told to pass it over.
const AGENT_FOLDER: &str = ".planseat";
const DOWNLOAD_WITHIN: Duration = Duration::from_secs(20);

enum Source<'a> {
    Channel(&'a ChannelClient),
    /// The channel is looked for only when an image is missing.
    Address(&'a Home, Option<&'a str>),
}

/// Those of one plan. Names must come from [`image::pasted_in`].
pub struct PastedImages<'a> {
    source: Source<'a>,
    artifact: &'a str,
}

impl<'a> PastedImages<'a> {
    pub fn of(channel: &'a ChannelClient, artifact: &'a str) -> Self {
        Self { source: Source::Channel(channel), artifact }
    }

    /// With no server, the user's own channel.
    pub fn on(home: &'a Home, server: Option<&'a str>, artifact: &'a str) -> Self {
        Self { source: Source::Address(home, server), artifact }
    }

    pub(crate) fn of_seat(joined: &'a Joined) -> Self {
        Self::on(&joined.settings.home, joined.server.as_deref(), &joined.artifact)
    }

    /// Those that the file's text names. Gives the ones that could not be saved.
    pub async fn save_all_beside(&self, markdown: &Path, text: &str) -> Vec<SkippedImage> {
        let mut skipped = Vec::new();
        for name in image::pasted_in(text).into_iter().take(image::PLAN_IMAGES) {
            if let Err(refusal) = self.save_beside(markdown, name).await {
                skipped.push(SkippedImage { path: name.into(), reason: refusal.message });
            }
        }
        skipped
    }

    /// Where the markdown in that file looks for it.
    pub(crate) async fn save_beside(&self, markdown: &Path, name: &str) -> Result<PathBuf, Refusal> {
        let folder = markdown.parent().unwrap_or(markdown);
        self.save(place(folder, Path::new(name))?, name).await
    }

    /// A file for each one that the text names: that beside the plan's file if it is there, or else a copy in the
    /// working tree around `folder`.
    pub async fn for_agent(&self, text: &str, plan: Option<&Path>, folder: &Path) -> Vec<ImageFile> {
        let mut files = Vec::new();
        for name in image::pasted_in(text).into_iter().take(image::PLAN_IMAGES) {
            let saved = async {
                let beside = plan.and_then(|plan| place(plan.parent()?, Path::new(name)).ok());
                if let Some(path) = beside.filter(|path| path.is_file()) {
                    return Ok(path);
                }
                let tree = working_tree(&file::real_path(folder));
                let path = place(&tree, &Path::new(AGENT_FOLDER).join(name))?;
                exclude(&tree.join(AGENT_FOLDER).join("images"), "");
                self.save(path, name).await
            };
            let place = match saved.await {
                Ok(path) => ImagePlace::Path(path.to_string_lossy().into()),
                Err(refusal) => ImagePlace::Problem(refusal.message),
            };
            files.push(ImageFile { name: name.into(), place });
        }
        files
    }

    /// A file that is there already stays as it is.
    async fn save(&self, path: PathBuf, name: &str) -> Result<PathBuf, Refusal> {
        if path.exists() {
            return Ok(path);
        }
        let channel = match self.source {
            Source::Channel(channel) => channel.clone(),
            Source::Address(home, server) => ChannelClient::reach(home, server).await?,
        };
        let request = image_request(&channel, Method::GET, self.artifact, name)?;
        let bytes = channel.download(request.timeout(DOWNLOAD_WITHIN)).await?;
        image::check(&bytes)?;
        file::off_thread(move || {
            let folder = path.parent().unwrap_or(&path);
            fs::create_dir_all(folder).map_err(|error| file::failed("make", folder, &error))?;
            file::write_if(&path, None, &bytes).map(|_| path)
        })
        .await?
    }
}

/// Refused if the way there leads through a link, since a checkout can bring one to anywhere.
fn place(folder: &Path, name: &Path) -> Result<PathBuf, Refusal> {
    match name.ancestors().map(|part| folder.join(part)).find(|path| path != folder && path.is_symlink()) {
        Some(link) => Err(Code::Forbidden.because(format!("{} is a link", link.display()))),
        None => Ok(folder.join(name)),
    }
}

impl Joined {
    /// Adds `images` to a result that names any. Whoever builds an approved plan needs all of the plan's too.
    pub async fn add_images(&self, result: &mut Value) {
        let mut text = result.to_string();
        if result["kind"] == "plan.approved" {
            text.extend(self.state.replica().text.chunks());
        }
        if image::pasted_in(&text).is_empty() {
            return;
        }
        let (plan, folder) = (self.plan_file(), self.work_folder());
        let images = PastedImages::of_seat(self).for_agent(&text, plan.as_deref(), &folder).await;
        result["images"] = json!(images);
    }
}
