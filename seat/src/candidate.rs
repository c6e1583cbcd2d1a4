//! Copies of the plan for the agent's own edit tool. A copy's name says which revision it is of,
//! so it still works after the seat restarts.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    sync::Mutex,
};

use planseat_plan::{Code, Refusal, Revision, wire::Candidate};

use crate::{file, platform, state::lock};

pub struct Candidates {
    /// What every copy's path starts with.
    stem: String,
    /// The copies that have landed. They stay for now, since a response may be sent twice.
    spent: Mutex<Vec<PathBuf>>,
}

impl Candidates {
    pub fn new(handle: &Path, artifact: &str) -> Self {
        Self { stem: format!("{}.{artifact}-", handle.with_extension("").display()), spent: Mutex::default() }
    }

    pub fn write(&self, text: &str, revision: Revision) -> Result<PathBuf, Refusal> {
        self.sweep();
        let path = PathBuf::from(format!("{}r{revision}-{:.6}.md", self.stem, crate::random_token()));
        planseat_repo::exclude(Path::new(&self.stem), "*.md");
        let written = platform::open_private(&path).and_then(|mut file| file.write_all(text.as_bytes()));
        match written {
            Ok(()) => Ok(path),
            Err(error) => {
                let _ = fs::remove_file(&path);
                Err(file::failed("write", &path, &error))
            }
        }
    }

    /// Also gives the copy's own path.
    pub fn read(&self, path: &Path) -> Result<(Candidate, PathBuf), Refusal> {
        let path = file::resolve(path)?;
        let revision =
            || path.to_str()?.strip_prefix(&self.stem)?.strip_prefix('r')?.split_once('-')?.0.parse().ok();
        let revision = revision().map(Revision).ok_or_else(|| {
            Code::InvalidInput
                .because(format!(
                    "candidate: {} is not a copy that `draft` made for this seat",
                    path.display()
                ))
                .hint("Run `planseat draft`, edit the file that it names, and pass that path.")
        })?;
        Ok((Candidate { revision, document: file::read_text(&path)?.0 }, path))
    }

    pub fn spend(&self, path: PathBuf) {
        lock(&self.spent).push(path);
    }

    /// Deletes the copies that have landed.
    pub fn sweep(&self) {
        lock(&self.spent).drain(..).for_each(|path| drop(fs::remove_file(path)));
    }
}
