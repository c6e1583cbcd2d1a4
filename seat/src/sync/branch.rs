//! Whether a checkout has put another version of the plan's file in its place.

use std::path::Path;

use planseat_plan::Refusal;
use planseat_repo::Repository;

use crate::file::off_thread;

/// Remembers the last two branches on which the file was found to differ, so that a pause runs git once.
#[derive(Default)]
pub struct Branches(Option<[Option<String>; 2]>);

impl Branches {
    /// `home` is the plan's branch, and `here` the one that is checked out. None is a detached head.
    pub async fn differ(
        &mut self,
        repository: &Repository,
        path: &Path,
        home: Option<String>,
        here: Option<String>,
    ) -> Result<bool, Refusal> {
        let pair = Some([home.clone(), here]);
        let (repository, path) = (repository.clone(), path.to_owned());
        let differs = self.0 == pair
            || off_thread(move || home.is_some_and(|home| repository.differs_on(&home, &path))).await?;
        self.0 = pair.filter(|_| differs);
        Ok(differs)
    }
}
