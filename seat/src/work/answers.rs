//! The work as a page gets it: each change under the sections that name it.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use planseat_plan::{
    Code, Refusal, Revision, input,
    wire::{
        self, Call, CodeResult, FileChange, Shown, Untouched, WorkBase, WorkFile, WorkNotice, WorkQuery,
        WorkStep, WorkingTree,
    },
};
use planseat_repo::{
    Listing, Repository,
    work::{Base, BroughtIn, Change, Scope, Step, View},
};

use super::{Looker, refusal};
use crate::{file, joined::Joined, tasks::ListFile};

/// How many files a page is sent, and as many again for all of the steps.
const MOST_FILES: usize = 10_000;
const DIFF_BYTES: usize = 512 << 10;

/// What the work is held against.
pub struct Planned {
    revision: Revision,
    text: String,
    /// The seat's own working tree.
    own: Repository,
    file: Option<PathBuf>,
    /// The plan's file and its task list, by their names in the tree.
    left_out: HashSet<String>,
}

/// The state of the tree, and the plan as it reads there.
pub struct Comparison<'a> {
    pub view: &'a mut View,
    scope: &'a Scope,
    planned: &'a Planned,
}

impl Looker {
    pub(super) fn compare<'a>(
        &'a mut self,
        planned: &'a Planned,
        is_thorough: bool,
    ) -> Result<Comparison<'a>, Refusal> {
        let view = self.work.update(is_thorough).map_err(refusal)?;
        let scope = match self.scope.take().filter(|(revision, _)| *revision == planned.revision) {
            Some((_, scope)) => scope,
            None => {
                let listing =
                    Listing::read(&planned.own.root).map_err(|it| Code::IoError.because(it.to_string()))?;
                Scope::of(&planned.text, &listing, planned.file.as_deref())
            }
        };
        Ok(Comparison { view, scope: &self.scope.insert((planned.revision, scope)).1, planned })
    }
}

impl Comparison<'_> {
    pub fn changes(&mut self, step: Option<u32>) -> Result<Vec<Change>, Refusal> {
        self.changes_where(step, |_| true)
    }

    fn changes_where(
        &mut self,
        step: Option<u32>,
        wanted: impl Fn(&str) -> bool,
    ) -> Result<Vec<Change>, Refusal> {
        let changes = self.view.changes(step).map_err(refusal)?;
        Ok(changes
            .iter()
            .filter(|it| wanted(&it.path) && !self.planned.left_out.contains(&it.path))
            .cloned()
            .collect())
    }

    fn file(&self, change: &Change) -> WorkFile {
        let Change { path, from, lines, .. } = change;
        let sections = from.iter().chain([path]).flat_map(|path| self.scope.sections_of(path)).collect();
        WorkFile {
            path: path.clone(),
            change: match () {
                () if from.is_some() => FileChange::Renamed,
                () if change.is_added() => FileChange::Added,
                () if change.is_deleted() => FileChange::Deleted,
                () => FileChange::Modified,
            },
            from: from.clone(),
            added: lines.added,
            removed: lines.removed,
            is_non_goal: self.scope.are_non_goals(&sections),
            sections: sections.into_iter().collect(),
            is_generated: lines.is_generated,
            note: lines.none.map(|cause| cause.to_string()),
            stamp: change.stamp(),
        }
    }

    /// With every file, and no steps.
    pub fn whole(&self, changes: &[Change]) -> wire::Work {
        let touched = changes.iter().flat_map(|change| change.from.iter().chain([&change.path]));
        let untouched = self.scope.untouched(touched.chain(&self.planned.left_out).map(String::as_str));
        let untouched = untouched.into_iter().map(|(path, sections)| Untouched {
            path: path.into(),
            sections: sections.iter().copied().collect(),
        });
        wire::Work {
            tree: self.view.root().to_string_lossy().into(),
            is_own_tree: self.view.root() == self.planned.own.root,
            base: match self.view.base().clone() {
                Base::Approval => WorkBase::Approval,
                Base::FirstApproval => WorkBase::FirstApproval,
                Base::Commit(commit) => WorkBase::Commit(commit),
            },
            was_approved_before: self.view.was_approved_before(),
            sections: self.scope.titles.clone(),
            files: changes.iter().map(|change| self.file(change)).collect(),
            untouched: untouched.collect(),
            steps: Vec::new(),
            notices: notices(self.view),
        }
    }

    fn for_page(&mut self) -> Result<CodeResult, Refusal> {
        let changes = self.changes(None)?;
        let mut work = self.whole(&changes);
        let notice = |text: String| WorkNotice { text, base: None };
        if work.files.len() > MOST_FILES {
            work.files.truncate(MOST_FILES);
            let all = changes.len();
            work.notices.push(notice(format!(
                "{all} files have changed, and only the first {MOST_FILES} are shown. `planseat work` lists them all."
            )));
        }
        if !self.view.is_live() {
            work.notices.push(notice(
                "The system cannot watch all of this working tree, so some changes show only when you come back to \
                 this tab."
                    .into(),
            ));
        }
        let mut left = MOST_FILES;
        for Step { number, tasks } in self.view.steps() {
            let changes = self.changes(Some(number))?;
            let files: Vec<WorkFile> = changes.iter().take(left).map(|change| self.file(change)).collect();
            left -= files.len();
            work.steps.push(WorkStep { number, tasks, files });
        }
        Ok(CodeResult::Work(work))
    }

    fn diff(&mut self, path: &str, step: Option<u32>) -> Result<CodeResult, Refusal> {
        let changes = self.changes_where(step, |changed| changed == path)?;
        let diff = self.view.diffs(&changes, DIFF_BYTES).next();
        Ok(CodeResult::Diff {
            diff: diff.ok_or_else(|| Code::NotFound.because(format!("{path} has not changed")))?,
        })
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn notices(view: &View) -> Vec<WorkNotice> {
    let brought_in = view.brought_in.as_ref().map(|BroughtIn { commits, authors, tip }| WorkNotice {
        text: format!(
            "A pull, merge, rebase or checkout has brought in {} from elsewhere, by {}. Those changes are counted here too.",
            counted(*commits, "commit"),
            authors.join(", ")
        ),
        base: Some(WorkBase::Commit(tip.clone())),
    });
    let estimated = (view.estimated() > 0).then(|| WorkNotice {
        text: format!(
            "{} changed between the approval and the noting of the working tree. There, the work is counted from the \
             commit that was checked out, so it may include earlier changes.",
            counted(view.estimated(), "file")
        ),
        base: None,
    });
    let again = (view.was_approved_before() && *view.base() == Base::Approval).then(|| WorkNotice {
        text: "The plan was reopened and approved again. What was done before that is not counted.".into(),
        base: Some(WorkBase::FirstApproval),
    });
    [brought_in, estimated, again].into_iter().flatten().collect()
}

impl Joined {
    pub(super) async fn planned(&self) -> Result<Planned, Refusal> {
        let revision = self.state.replica().revision;
        let Shown { content: text, .. } = input::lenient(self.link.call(Call::Show(None)).await?)?;
        if self.state.replica().approved_at.is_none() {
            return Err(
                Code::NotApproved.because("the plan is not approved, so there is no work to hold against it")
            );
        }
        self.note(true).await?;
        let folder = file::real_path(&self.work_folder());
        let (own, file) = (Repository { root: planseat_repo::working_tree(&folder) }, self.plan_file());
        let list = ListFile::for_draft_in(&folder).path().to_owned();
        let files = file.iter().map(|path| file::real_path(path)).chain([list]);
        let mut left_out: HashSet<String> = files.filter_map(|path| own.name_of(&path)).collect();
        let replica = self.state.replica();
        let rows = replica.progress.iter().filter(|it| !it.in_plan).flat_map(|progress| &progress.rows);
        left_out.extend(rows.filter_map(|row| Some(row.place.rsplit_once(':')?.0.into())));
        Ok(Planned { revision, text, own, file, left_out })
    }

    pub(crate) async fn answer_on_work(&self, query: WorkQuery) -> Result<CodeResult, Refusal> {
        let (planned, touched) = (self.planned().await?, self.work.touched.clone());
        self.with_work(move |looker| match query {
            WorkQuery::Changes => looker.compare(&planned, false)?.for_page(),
            WorkQuery::Diff { path, step } => looker.compare(&planned, false)?.diff(&path, step),
            WorkQuery::Trees => {
                let tree = |it: Repository| WorkingTree {
                    branch: it.branch(),
                    root: it.root.to_string_lossy().into(),
                };
                Ok(CodeResult::Trees { trees: looker.work.working_trees().into_iter().map(tree).collect() })
            }
            WorkQuery::Compare { tree, base } => {
                let base = match base {
                    WorkBase::Approval => Base::Approval,
                    WorkBase::FirstApproval => Base::FirstApproval,
                    WorkBase::Commit(name) => Base::Commit(name),
                };
                looker.work.point_at(Path::new(&tree), base).map_err(refusal)?;
                touched.notify_one();
                looker.compare(&planned, false)?.for_page()
            }
        })
        .await
    }
}
