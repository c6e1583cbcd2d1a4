//! Which files a working tree has, and which of them may be read.

mod complete;
mod guard;
mod ignores;
mod index;
mod listing;
mod scan;
mod tracked;

pub use guard::{Denied, readable};
pub(crate) use guard::{read_regular, resolve};
pub(crate) use ignores::Ignores;
pub use listing::{Listing, Unlisted};

/// The folder with its slash, and the name. A folder's name keeps its slash.
pub(crate) fn split_name(path: &str) -> (&str, &str) {
    let stem = path.strip_suffix('/').unwrap_or(path);
    path.split_at(memchr::memrchr(b'/', stem.as_bytes()).map_or(0, |slash| slash + 1))
}

/// The folders above a path, outermost first, each with its slash.
pub(crate) fn folders_of(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    split_name(path).0.match_indices('/').map(|(slash, _)| &path[..=slash])
}

fn is_git_folder(name: &str) -> bool {
    name.eq_ignore_ascii_case(".git")
}
