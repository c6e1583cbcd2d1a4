//! Bringing a draft's images along. Only the command that brings the text reads them, so nothing
//! that a person types into the plan ever opens a file.

use std::path::{Path, PathBuf};

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use planseat_plan::{Code, Refusal, image, wire::Draft};
use planseat_repo::Repository;
use reqwest::{Method, RequestBuilder};
use serde::{Deserialize, Serialize};

use crate::{channel::ChannelClient, file};

/// An image that the text names, but the page will not show.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SkippedImage {
    pub path: String,
    pub reason: String,
}

/// Uploads the image files that the draft names. One that cannot come never stops the plan.
pub async fn upload_images(channel: &ChannelClient, artifact: &str, draft: &Draft) -> Vec<SkippedImage> {
    let mut skipped = Vec::new();
    let place = Place::of(draft.source.path.as_deref().map(Path::new));
    // One past the limit, so that the channel's refusal says why the rest are missing.
    for path in image::named_in(&draft.text).into_iter().take(image::PLAN_IMAGES + 1) {
        let upload = async {
            let request = |method| image_request(channel, method, artifact, &path);
            match place.read(&path) {
                Ok(bytes) => channel.send::<()>(request(Method::PUT)?.body(bytes)).await,
                // One that was pasted into the plan need not be on this disk.
                Err(refusal) if image::pasted_in(&path).is_empty() => Err(refusal),
                Err(refusal) => channel.download(request(Method::HEAD)?).await.map(drop).or(Err(refusal)),
            }
        };
        if let Err(refusal) = upload.await {
            skipped.push(SkippedImage { path, reason: refusal.message });
        }
    }
    skipped
}

pub(crate) fn image_request(
    channel: &ChannelClient,
    method: Method,
    artifact: &str,
    path: &str,
) -> Result<RequestBuilder, Refusal> {
    let route = format!("/image?path={}", utf8_percent_encode(path, NON_ALPHANUMERIC));
    Ok(channel.request(method, &ChannelClient::plan_path(artifact, &route)?))
}

/// Where a draft's images are looked for.
struct Place {
    folder: PathBuf,
    /// No image may lie outside it: the draft's repository, or without one its folder.
    bound: PathBuf,
}

impl Place {
    /// A draft from standard input has no path, and counts as lying in the working folder.
    fn of(draft: Option<&Path>) -> Self {
        let folder = draft.and_then(Path::parent).unwrap_or(Path::new("."));
        let folder = folder.canonicalize().unwrap_or_else(|_| folder.into());
        let bound = Repository::around(&folder).map_or_else(|| folder.clone(), |repository| repository.root);
        Self { folder, bound }
    }

    fn read(&self, path: &str) -> Result<Vec<u8>, Refusal> {
        // As on GitHub, a leading slash may stand for the repository's root.
        let from_root = path.strip_prefix('/').map(|rest| self.bound.join(rest));
        let found = (from_root.into_iter().chain([self.folder.join(path)]))
            .find_map(|candidate| candidate.canonicalize().ok())
            .filter(|found| found.is_file())
            .ok_or_else(|| Code::NotFound.because("there is no such file"))?;
        if !found.starts_with(&self.bound) {
            return Err(Code::Forbidden.because(format!("it lies outside {}", self.bound.display())));
        }
        let size = found.metadata().map_err(|error| file::failed("read", &found, &error))?.len();
        image::check_size(size.try_into().unwrap_or(usize::MAX))?;
        let bytes = file::read_bytes(&found)?;
        image::check(&bytes).map(|_| bytes)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    const GIF: &[u8] = b"GIF89a";

    /// A repository with a draft in `docs/`, and an image beside the repository.
    fn repository() -> (tempfile::TempDir, Place) {
        let around = tempfile::tempdir().unwrap();
        for folder in ["repo/.git", "repo/docs"] {
            fs::create_dir_all(around.path().join(folder)).unwrap();
        }
        for image in ["outside.gif", "repo/top.gif", "repo/docs/near.gif"] {
            fs::write(around.path().join(image), GIF).unwrap();
        }
        let place = Place::of(Some(&around.path().join("repo/docs/plan.md")));
        (around, place)
    }

    fn refusal(place: &Place, path: &str) -> Code {
        place.read(path).unwrap_err().code
    }

    #[test]
    fn images_come_from_anywhere_in_the_repository_and_nowhere_else() {
        let (around, place) = repository();
        let absolute = |path| around.path().join(path).to_string_lossy().into_owned();
        for path in ["near.gif", "../top.gif", "/top.gif", &absolute("repo/top.gif")] {
            assert_eq!(place.read(path).unwrap(), GIF, "{path}");
        }
        for path in ["../../outside.gif", "/../outside.gif", &absolute("outside.gif")] {
            assert_eq!(refusal(&place, path), Code::Forbidden, "{path}");
        }
    }

    #[test]
    fn without_a_repository_the_drafts_folder_is_the_bound() {
        let (around, _) = repository();
        fs::remove_dir(around.path().join("repo/.git")).unwrap();
        let place = Place::of(Some(&around.path().join("repo/docs/plan.md")));
        assert_eq!(place.read("near.gif").unwrap(), GIF);
        assert_eq!(refusal(&place, "../top.gif"), Code::Forbidden);
    }

    #[cfg(unix)]
    #[test]
    fn a_link_is_judged_by_where_it_leads() {
        let (_around, place) = repository();
        fs::write(place.bound.join(".env"), "KEY=1").unwrap();
        for (link, target) in
            [("in.gif", "../top.gif"), ("out.gif", "../../outside.gif"), ("env.gif", "../.env")]
        {
            std::os::unix::fs::symlink(target, place.folder.join(link)).unwrap();
        }
        assert_eq!(place.read("in.gif").unwrap(), GIF);
        assert_eq!(refusal(&place, "out.gif"), Code::Forbidden);
        assert_eq!(refusal(&place, "env.gif"), Code::InvalidInput);
    }

    #[test]
    fn folders_and_huge_files_are_not_read() {
        let (_around, place) = repository();
        fs::File::create(place.folder.join("huge.gif"))
            .unwrap()
            .set_len(image::IMAGE_BYTES as u64 + 1)
            .unwrap();
        assert_eq!(refusal(&place, "huge.gif"), Code::TooLarge);
        assert_eq!(refusal(&place, "../docs"), Code::NotFound);
    }
}
