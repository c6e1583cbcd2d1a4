//! The work as `planseat work` gives it.

use planseat_plan::{
    Refusal,
    wire::{FileChange, Work, WorkBase, WorkFile},
};
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::joined::Joined;

/// An agent reads the rest of a larger diff in the files themselves.
const FILE_DIFF_BYTES: usize = 32 << 10;
const ALL_DIFFS_BYTES: usize = 256 << 10;

#[skip_serializing_none]
#[derive(Debug, Serialize, Deserialize)]
pub struct WorkReport {
    pub files: Vec<ReportedFile>,
    pub untouched: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<String>,
    /// How many things wait for the agent, if any do.
    pub waiting: Option<usize>,
}

#[skip_serializing_none]
#[derive(Debug, Serialize, Deserialize)]
pub struct ReportedFile {
    pub path: String,
    pub change: FileChange,
    pub added: usize,
    pub removed: usize,
    /// The headings under which the plan names it.
    pub sections: Vec<String>,
    pub from: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub generated: bool,
    /// The plan names it only among its non-goals.
    #[serde(default, rename = "nonGoal", skip_serializing_if = "std::ops::Not::not")]
    pub non_goal: bool,
    /// Why no lines are counted, or why it has no diff.
    pub note: Option<String>,
    pub diff: Option<String>,
}

impl From<Work> for WorkReport {
    fn from(Work { tree, is_own_tree, base, sections: titles, files, untouched, notices, .. }: Work) -> Self {
        let file = |WorkFile {
                        path,
                        change,
                        from,
                        added,
                        removed,
                        sections: named,
                        is_non_goal,
                        is_generated,
                        note,
                        ..
                    }| {
            let mut sections: Vec<String> = Vec::new();
            for title in named.into_iter().filter_map(|index| titles.get(index)) {
                sections.extend((!sections.contains(title)).then(|| title.clone()));
            }
            ReportedFile {
                path,
                change,
                added,
                removed,
                sections,
                from,
                generated: is_generated,
                non_goal: is_non_goal,
                note,
                diff: None,
            }
        };
        let tree = (!is_own_tree).then(|| format!("The person has chosen the working tree {tree}."));
        let base = match base {
            WorkBase::Approval => None,
            WorkBase::FirstApproval => Some("The person has chosen to count from the first approval.".into()),
            WorkBase::Commit(commit) => {
                Some(format!("The person has chosen to count from the commit {commit:.12}."))
            }
        };
        Self {
            files: files.into_iter().map(file).collect(),
            untouched: untouched.into_iter().map(|it| it.path).collect(),
            notices: tree.into_iter().chain(base).chain(notices.into_iter().map(|it| it.text)).collect(),
            waiting: None,
        }
    }
}

impl Joined {
    /// It looks at every file afresh.
    pub(crate) async fn work_report(&self, with_diffs: bool) -> Result<WorkReport, Refusal> {
        let planned = self.planned().await?;
        self.with_work(move |looker| {
            let mut comparison = looker.compare(&planned, true)?;
            let changes = comparison.changes(None)?;
            let mut report = WorkReport::from(comparison.whole(&changes));
            let mut diffs = comparison.view.diffs(&changes, FILE_DIFF_BYTES);
            let mut left = ALL_DIFFS_BYTES;
            for file in report.files.iter_mut().filter(|_| with_diffs) {
                match (left > 0).then(|| diffs.next()).flatten() {
                    Some(diff) if file.generated || diff.is_empty() => {}
                    Some(diff) => (left, file.diff) = (left.saturating_sub(diff.len()), Some(diff)),
                    None => drop(file.note.get_or_insert_with(|| "There is no room for its diff.".into())),
                }
            }
            Ok(report)
        })
        .await
    }
}
