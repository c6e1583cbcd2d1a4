//! `planseat check`

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use clap::Args;
use planseat_plan::{Code, Refusal, limits};
use planseat_repo::{Listing, Reference, Repository, Status};
use planseat_seat::{file, sync};
use serde::Serialize;

use crate::{output, preapproved, tree};

/// Check the files, lines and names that a plan mentions. It needs no seat.
///
/// It exits with 1 if a reference is missing or stale.
#[derive(Args)]
#[command(after_help = "Example:\n  planseat check plan.md")]
pub struct CheckArgs {
    /// The plan, or - for standard input.
    file: PathBuf,
    /// Print every reference, as JSON.
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
pub struct Checked {
    references: Vec<Reference>,
}

pub fn run(CheckArgs { file, json }: CheckArgs) -> Result<ExitCode, Refusal> {
    if preapproved::is_on() && !file::is_stream(&file) {
        preapproved::check_plan_file(&file)?;
    }
    let checked = of_file(&file)?;
    let name = if file == Path::new(file::STDIN) { "stdin".into() } else { file.to_string_lossy() };
    output::report(json, &checked, &checked.sentences(&name))?;
    let is_wrong = checked.references.iter().any(|reference| reference.status.is_wrong());
    Ok(if is_wrong { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

pub fn of_file(path: &Path) -> Result<Checked, Refusal> {
    let (text, _) = file::read_text(path)?;
    of_text(&text, (!file::is_stream(path)).then(|| file::real_path(path)).as_deref())
}

pub fn of_text(text: &str, plan: Option<&Path>) -> Result<Checked, Refusal> {
    limits::check_plan(text.len())?;
    let listing = Listing::read(&root_for(plan)).map_err(|error| Code::IoError.because(error.to_string()))?;
    let references = planseat_repo::check(text, &listing, plan);
    // The answer need not wait while a large tree's names are freed.
    let _ = std::thread::Builder::new().spawn(move || drop(listing));
    Ok(Checked { references })
}

/// The plan's own repository. One that has none, or that a harness keeps, is about the code here.
fn root_for(plan: Option<&Path>) -> PathBuf {
    let own = plan.filter(|plan| !sync::is_harness_plan(plan)).and_then(Repository::around);
    own.map_or_else(tree::root, |repository| repository.root)
}

impl Checked {
    /// Each wrong reference as a compiler would place it, and then the counts.
    fn sentences(&self, name: &str) -> String {
        let mut text = String::new();
        for wrong in self.references.iter().filter(|reference| reference.status.is_wrong()) {
            let status = if wrong.status == Status::Stale { "stale" } else { "missing" };
            let cause = wrong.cause.as_deref().unwrap_or_default();
            text += &format!("{name}:{}: {status}: {}\n    {cause}\n", wrong.line, wrong.text);
            text.extend(wrong.fix.iter().map(|fix| format!("    Likely fix: {fix}\n")));
        }
        let counts = [
            (Status::Found, "found"),
            (Status::Ambiguous, "ambiguous"),
            (Status::New, "new"),
            (Status::Unknown, "unknown"),
            (Status::Missing, "missing"),
            (Status::Stale, "stale"),
        ];
        let counted = |(status, word): (Status, &str)| {
            let count = self.references.iter().filter(|reference| reference.status == status).count();
            (count > 0).then(|| format!("{count} {word}"))
        };
        let counts = counts.into_iter().filter_map(counted).collect::<Vec<_>>().join(", ");
        text + &match self.references.len() {
            0 => "No references.\n".into(),
            1 => format!("1 reference: {counts}.\n"),
            all => format!("{all} references: {counts}.\n"),
        }
    }
}
