//! Completing a path as it is typed.

use super::{Listing, split_name};

impl Listing {
    /// The files that best fit what is typed so far, whatever its case.
    pub fn complete(&self, typed: &str, most: usize) -> Vec<String> {
        let typed = typed.trim_start_matches("./").replace('\\', "/").to_ascii_lowercase();
        let mut lower = String::new();
        let mut ranked: Vec<_> = (self.paths())
            .filter_map(|path| {
                path.clone_into(&mut lower);
                lower.make_ascii_lowercase();
                Some((rank(&lower, &typed)?, path.starts_with('.'), path.len(), path))
            })
            .collect();
        if most < ranked.len() {
            ranked.select_nth_unstable(most);
            ranked.truncate(most);
        }
        ranked.sort_unstable();
        ranked.into_iter().map(|(.., path)| path.into()).collect()
    }
}

fn rank(path: &str, typed: &str) -> Option<usize> {
    let mut rest = path.bytes();
    typed.bytes().all(|wanted| rest.any(|byte| byte == wanted)).then_some(())?;
    let name = split_name(path).1;
    let begins_a_part = path.match_indices(typed).any(|(at, _)| path[..at].ends_with('/'));
    let fits = [path.starts_with(typed), name.starts_with(typed), begins_a_part, path.contains(typed), true];
    fits.iter().position(|fits| *fits)
}
