//! Answers pages' questions about the code, and tells them when what they were shown may have changed.

use std::{
    collections::{BTreeSet, VecDeque},
    path::PathBuf,
    sync::Arc,
    time::Duration,
};

use planseat_plan::{
    ActorId, Code, Refusal,
    wire::{Call, CodeAnswer, CodePlace, CodeQuery, CodeRequest, CodeResult, CodeStatus},
};
use planseat_repo::{Repository, Watch};
use tokio::{task::JoinSet, time::sleep};

use super::tree::CodeTree;
use crate::{Start, file, joined::Joined, sync};

/// An editor's save, or a checkout, is several changes.
const SETTLE: Duration = Duration::from_millis(50);
const MOST_COMPLETIONS: usize = 30;
const MOST_AT_ONCE: usize = 16;
const MOST_REFERENCED: usize = 2_000;
const MOST_OPENED: usize = 50;

/// The paths that pages have been shown. Only these are watched, so a large repository costs no more.
#[derive(Clone, Default, PartialEq)]
struct Shown {
    referenced: BTreeSet<String>,
    opened: VecDeque<String>,
}

/// Until the seat is done with this plan.
pub fn start(joined: Arc<Joined>) {
    tokio::spawn(async move {
        tokio::select! {
            _ = joined.ended() => {}
            () = serve(&joined) => {}
        }
    });
}

async fn serve(joined: &Arc<Joined>) {
    let (mut requests, mut pages) =
        (joined.state.code_requests.subscribe(), joined.state.page_open.subscribe());
    let (mut tree, mut answers, mut changes) = (joined.code_tree().map(Arc::new), JoinSet::new(), 0);
    let (mut shown, mut watch) = (Shown::default(), Watch::default());
    let mut work_changes = joined.work.changes.subscribe();
    loop {
        let work = *work_changes.borrow_and_update();
        let status =
            tree.as_ref().map(|tree| CodeStatus { root: tree.root.to_string_lossy().into(), changes, work });
        joined.state.status.send_if_modified(|it| std::mem::replace(&mut it.code, status) != it.code);
        tokio::select! {
            Ok((asker, request)) = requests.recv(), if answers.len() < MOST_AT_ONCE => {
                // The plan's file may have been linked or moved since.
                if tree.as_ref().is_some_and(|tree| tree.plan != joined.plan_file()) {
                    tree = joined.code_tree().map(Arc::new);
                }
                answers.extend(tree.clone().map(|tree| answer(joined.clone(), tree, asker, request)));
            }
            Some(Ok(result)) = answers.join_next() => {
                if let Some(tree) = tree.as_ref().filter(|_| shown.take(result)) {
                    watch = shown.watch(tree);
                }
            }
            () = watch.changed() => {
                sleep(SETTLE).await;
                let _ = watch.renew();
                tree.iter().for_each(|tree| tree.forget_listing());
                changes += 1;
            }
            _ = work_changes.changed() => {}
            // With no page open, nothing is watched or kept.
            _ = pages.changed() => {
                (shown, watch, tree) = (Shown::default(), Watch::default(), joined.code_tree().map(Arc::new));
            }
        }
    }
}

impl Shown {
    /// False if it has all of the result's paths already.
    fn take(&mut self, result: CodeResult) -> bool {
        let before = self.clone();
        match result {
            CodeResult::References { references, .. } => {
                let paths = references
                    .into_iter()
                    .flat_map(|it| it.candidates.into_iter().chain([it.path.unwrap_or(it.text)]));
                // With the root, so that a plan with no references still hears of a new branch.
                let mut referenced: BTreeSet<_> =
                    paths.take(MOST_REFERENCED).chain([String::new()]).collect();
                // A file that has gone may come back, and the end of its path does not say where.
                let earlier = self.referenced.iter();
                referenced.extend(earlier.take(MOST_REFERENCED.saturating_sub(referenced.len())).cloned());
                self.referenced = referenced;
            }
            CodeResult::File { path, .. }
            | CodeResult::Image { path, .. }
            | CodeResult::SameImage { path }
            | CodeResult::Place { place: CodePlace { path, .. }, .. }
                if !self.opened.contains(&path) && !self.referenced.contains(&path) =>
            {
                self.opened.push_front(path);
                self.opened.truncate(MOST_OPENED);
            }
            _ => {}
        }
        *self != before
    }

    /// If the system has no watches left, a page still asks again when it gets the focus.
    fn watch(&self, tree: &CodeTree) -> Watch {
        let git = Repository { root: tree.root.clone() }.git_dir();
        let of_git = git.iter().flat_map(|git| ["HEAD", "index"].map(|name| (git.as_path(), git.join(name))));
        let files = self
            .referenced
            .iter()
            .chain(&self.opened)
            .filter(|path| !path.split('/').any(|part| part == ".."));
        let all: Vec<(_, PathBuf)> =
            files.map(|path| (tree.root.as_path(), tree.root.join(path))).chain(of_git).collect();
        Watch::new(all.iter().map(|(root, file)| (*root, file.as_path()))).unwrap_or_default()
    }
}

/// The plan is read at once, at the revision that the page had when it asked.
fn answer(
    joined: Arc<Joined>,
    tree: Arc<CodeTree>,
    asker: ActorId,
    CodeRequest { id, query, .. }: CodeRequest,
) -> impl Future<Output = CodeResult> {
    let replica = joined.state.replica().clone();
    async move {
        let outcome = match query {
            CodeQuery::Open { path } => open(&joined, &tree, &path).await,
            CodeQuery::Work { about } => joined.answer_on_work(about).await,
            query => {
                let is_place = matches!(query, CodeQuery::Place { .. });
                let tree = is_place.then(|| joined.commented_tree()).flatten().map_or(tree, Arc::new);
                let work = move || match query {
                    CodeQuery::Texts { texts } => tree.references_of(&texts, &replica),
                    CodeQuery::File { path, from, lines } => tree.file(&path, from.as_deref(), lines),
                    CodeQuery::Image { path, from, known } => {
                        tree.image(&path, from.as_deref(), known.as_deref())
                    }
                    CodeQuery::Place { place } => {
                        let (place, changed) = tree.locate(place);
                        Ok(CodeResult::Place { place, changed })
                    }
                    CodeQuery::Paths { typed } => {
                        Ok(CodeResult::Paths { paths: tree.listing()?.complete(&typed, MOST_COMPLETIONS) })
                    }
                    CodeQuery::References | CodeQuery::Open { .. } | CodeQuery::Work { .. } => {
                        tree.references_of_plan(&replica)
                    }
                };
                file::off_thread(work).await.flatten()
            }
        };
        let result =
            outcome.unwrap_or_else(|refusal| CodeResult::Notice { text: sentence(&refusal.message) });
        drop(joined.link.call(Call::Code(asker, CodeAnswer { id, result: result.clone() })));
        result
    }
}

fn sentence(message: &str) -> String {
    format!("{}.", message.trim_end_matches('.'))
}

async fn open(joined: &Joined, tree: &CodeTree, path: &str) -> Result<CodeResult, Refusal> {
    let (real, name) = tree.find(path, None)?;
    if !sync::is_markdown(&real) {
        return Err(Code::InvalidInput.because(format!("{name} is not a markdown file")));
    }
    let start =
        Start { file: Some(real), server: joined.server.clone(), for_person: true, ..Start::default() };
    let url = sync::open(&joined.settings.home, &start).await?.url;
    Ok(CodeResult::Open { page: url.rfind("/p/").map_or(&*url, |start| &url[start..]).into() })
}
