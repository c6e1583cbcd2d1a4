//! Which tasks a plan has, and how they stand: those of its own checklist, or else a draft's, on their way to a file
//! and back.
//!
//! The channel opens no file. It keeps what is to be written until someone reports that it is.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    hash::RandomState,
};

use petgraph::{algo::tarjan_scc, graphmap::DiGraphMap};
use serde::{Deserialize, Serialize};

use crate::{
    event::{BoardEvent, Sections},
    ids::{ActorId, Label, Revision},
    limits,
    refusal::{Code, Refusal},
    tasks::{Status, TaskHome, TaskProgress, TaskRow, fold, one_line},
    text::{self, markdown::Outline},
    values::{DraftStage, DraftTask, TaskAnswer},
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Board {
    draft: Option<Draft>,
    accepted: Option<Accepted>,
    progress: Option<TaskProgress>,
    last_task: u32,
    /// Those that are not in the file yet, each with who gave it.
    answers: BTreeMap<u64, (TaskAnswer, ActorId)>,
    last_answer: u64,
    trouble: Option<String>,
    open_questions: usize,
}

/// The latest task draft.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    pub name: String,
    pub by: ActorId,
    pub revision: Revision,
    pub tasks: Vec<DraftTask>,
    pub dropped: Vec<Label>,
    pub stage: DraftStage,
    pub baseline: Baseline,
}

/// The draft whose tasks are, or are to be, in the file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Accepted {
    pub by: ActorId,
    pub home: TaskHome,
    pub baseline: Baseline,
}

/// The plan's sections as they were, and those that differ now.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Baseline {
    then: Sections,
    changed: BTreeSet<String>,
}

fn heading_key(heading: &str) -> String {
    fold(&one_line(heading.trim().trim_start_matches('#')))
}

pub fn sections(text: &str, outline: &Outline) -> Sections {
    let rope = ropey::Rope::from_str(text);
    let mut digests = Sections::new();
    for heading in outline.headings.iter().take(limits::LIST_ITEMS) {
        let [from, to] = [heading.section.from, heading.section.to].map(|at| rope.char_to_byte(at));
        // A tick is progress, and no change to what is planned.
        let own = text::digest(&text[from..to].trim_end().replace("[x]", "[ ]"));
        // Sections that share a heading count as one.
        for key in BTreeSet::from([&heading.title, &heading.source].map(|name| heading_key(name))) {
            let digest = digests.entry(key).or_default();
            *digest = text::digest(&format!("{digest}{own}"))[..16].into();
        }
    }
    digests
}

impl Baseline {
    fn of(then: Sections) -> Self {
        Self { then, changed: BTreeSet::new() }
    }

    fn differences(&self, now: &Sections) -> BTreeSet<String> {
        let differing = self.then.iter().filter(|(heading, digest)| now.get(*heading) != Some(digest));
        differing.map(|(heading, _)| heading.clone()).collect()
    }

    pub fn flags(&self, section: Option<&str>) -> bool {
        section.is_some_and(|heading| self.changed.contains(&heading_key(heading)))
    }
}

impl Draft {
    /// Without its dropped tasks, in the same order of work.
    pub fn kept_tasks(&self) -> Vec<DraftTask> {
        let mut tasks = self.tasks.clone();
        for key in &self.dropped {
            let Some(index) = tasks.iter().position(|task| task.key == *key) else { continue };
            let dropped = tasks.remove(index);
            for task in tasks.iter_mut().filter(|task| task.depends_on.contains(key)) {
                let mut seen = HashSet::from([key.clone()]);
                task.depends_on.extend(dropped.depends_on.iter().cloned());
                task.depends_on.retain(|other| seen.insert(other.clone()));
            }
        }
        tasks
    }
}

impl Board {
    pub fn apply(&mut self, event: &BoardEvent) {
        match (event.clone(), &mut self.draft) {
            (BoardEvent::Drafted { name, by, revision, tasks, sections }, draft) => {
                let (dropped, stage, baseline) = (Vec::new(), DraftStage::Proposed, Baseline::of(sections));
                *draft = Some(Draft { name, by, revision, tasks, dropped, stage, baseline });
            }
            (
                BoardEvent::Progress { file, folder, in_plan, done, total, left_out, len, rows: changed },
                _,
            ) => {
                let mut rows = self.progress.take().map(|progress| progress.rows).unwrap_or_default();
                rows.truncate(len);
                for (index, row) in changed {
                    self.last_task = self.last_task.max(row.id);
                    match rows.get_mut(index) {
                        Some(known) => *known = row,
                        None => rows.push(row),
                    }
                }
                self.progress = Some(TaskProgress { file, folder, in_plan, done, total, rows, left_out });
            }
            (_, None) => {}
            (BoardEvent::TaskEdited(edited), Some(draft)) => {
                if let Some(task) = draft.tasks.iter_mut().find(|task| task.key == edited.key) {
                    *task = edited;
                }
            }
            (BoardEvent::TaskDropped(key, dropped), Some(draft)) => {
                draft.dropped.retain(|other| *other != key);
                draft.dropped.extend(dropped.then_some(key));
            }
            (BoardEvent::Accepted { by, heading }, Some(draft)) => {
                (draft.stage, self.trouble) = (DraftStage::Accepted, None);
                self.progress.take_if(|progress| progress.in_plan);
                let earlier = self.accepted.take().map(|it| [it.home.earlier, vec![it.home.draft]].concat());
                let home =
                    TaskHome { draft: draft.name.clone(), heading, earlier: earlier.unwrap_or_default() };
                self.accepted = Some(Accepted { by, home, baseline: draft.baseline.clone() });
            }
            (BoardEvent::Written, Some(draft)) => draft.stage = DraftStage::Written,
            (BoardEvent::Answered { by, place, question, text }, _) => {
                self.answers.retain(|_, (earlier, _)| earlier.place != place || earlier.question != question);
                self.last_answer += 1;
                let answer = TaskAnswer { number: self.last_answer, place, question, text, refused: None };
                self.answers.insert(answer.number, (answer, by));
            }
            (BoardEvent::AnswerRefused(number, why), _) => {
                self.answers.entry(number).and_modify(|(answer, _)| answer.refused = Some(why));
            }
            (BoardEvent::AnswerRemoved(number), _) => drop(self.answers.remove(&number)),
            (BoardEvent::Trouble(trouble), _) => self.trouble = trouble,
            (BoardEvent::Flagged { drafted, accepted }, Some(draft)) => {
                draft.baseline.changed = drafted;
                if let Some(Accepted { baseline, .. }) = &mut self.accepted {
                    baseline.changed = accepted;
                }
            }
            (BoardEvent::Unflagged(sections), Some(draft)) => {
                draft.baseline = Baseline::of(sections);
                if let Some(Accepted { baseline, .. }) = &mut self.accepted {
                    *baseline = draft.baseline.clone();
                }
            }
        }
        let answered: HashSet<&str> =
            self.answers().filter(|(it, _)| it.refused.is_none()).map(|(it, _)| &*it.question).collect();
        self.open_questions = self.questions().filter(|question| !answered.contains(question)).count();
    }

    pub fn draft(&self) -> Result<&Draft, Refusal> {
        self.draft.as_ref().ok_or_else(|| {
            Code::NotFound
                .because("this plan has no task draft")
                .hint("Approve the plan, then choose \"Break into tasks\" on its page.")
        })
    }

    /// The draft with this name, if it is still open to change.
    pub fn proposed(&self, name: &str) -> Result<&Draft, Refusal> {
        let draft = self.draft()?;
        let (why, hint) = match draft.stage {
            _ if draft.name != name => ("the tasks have been drafted again", "Look at the new draft."),
            DraftStage::Proposed => return Ok(draft),
            _ => ("these tasks are already accepted", "Change them in the task list's file."),
        };
        Err(Code::Conflict.because(why).hint(hint))
    }

    pub fn accepted(&self) -> Option<&Accepted> {
        self.accepted.as_ref()
    }

    /// The plan's tasks, wherever they are kept. Those of its own checklist are as they last were while it was approved.
    pub fn progress(&self) -> Option<&TaskProgress> {
        self.progress.as_ref().filter(|progress| !progress.in_plan || !progress.rows.is_empty())
    }

    /// The same, if they are its own checklist.
    pub fn checklist(&self) -> Option<&TaskProgress> {
        self.progress().filter(|progress| progress.in_plan)
    }

    /// Whether it has never had a draft or a task.
    pub fn is_empty(&self) -> bool {
        self.draft.is_none() && self.progress.is_none()
    }

    /// The rows of the task list's file.
    pub fn listed(&self) -> &[TaskRow] {
        self.progress().filter(|progress| !progress.in_plan).map_or(&[], |progress| &progress.rows)
    }

    pub fn answers(&self) -> impl ExactSizeIterator<Item = &(TaskAnswer, ActorId)> {
        self.answers.values()
    }

    pub fn trouble(&self) -> Option<&str> {
        self.trouble.as_deref()
    }

    /// The labels of the questions that the file has no answer to.
    pub fn questions(&self) -> impl Iterator<Item = &str> {
        self.listed().iter().filter(|row| row.status == Status::Question).map(|row| &*row.label)
    }

    /// How many of those have no answer on its way either.
    pub fn open_questions(&self) -> usize {
        self.open_questions
    }

    /// Whether any task names the section that it came from.
    pub fn names_sections(&self) -> bool {
        self.draft.iter().flat_map(|draft| &draft.tasks).any(|task| task.section.is_some())
            || self.listed().iter().any(|row| row.section.is_some())
    }

    /// The event that flags the sections that have changed, unless they are flagged already.
    pub fn flagging(&self, now: &Sections) -> Option<BoardEvent> {
        let none = Baseline::default();
        let baselines = [&self.draft.as_ref()?.baseline, self.accepted().map_or(&none, |it| &it.baseline)];
        let [drafted, accepted] = baselines.map(|baseline| baseline.differences(now));
        (drafted != baselines[0].changed || accepted != baselines[1].changed)
            .then_some(BoardEvent::Flagged { drafted, accepted })
    }

    /// The event that brings the progress up to this, unless it is so already.
    pub fn progressing(&self, mut progress: TaskProgress) -> Option<BoardEvent> {
        let known = self.progress().map_or(&[][..], |known| &known.rows);
        progress.identify(known, self.last_task);
        if self.progress() == Some(&progress)
            || (progress.in_plan && progress.rows.is_empty() && known.is_empty())
        {
            return None;
        }
        let TaskProgress { file, folder, in_plan, done, total, rows, left_out } = progress;
        let len = rows.len();
        let rows =
            rows.into_iter().enumerate().filter(|(index, row)| known.get(*index) != Some(row)).collect();
        Some(BoardEvent::Progress { file, folder, in_plan, done, total, left_out, len, rows })
    }
}

/// Keys are unique, dependencies exist, and the graph has no cycle.
pub fn check_tasks(tasks: &[DraftTask]) -> Result<(), Refusal> {
    limits::check_list("tasks", tasks)?;
    let invalid = |message: String| Err(Code::InvalidInput.because(message));
    let mut graph: DiGraphMap<&Label, (), RandomState> = DiGraphMap::new();
    for task in tasks {
        limits::check_serialized("a task", task)?;
        if task.title.trim().is_empty() {
            return invalid(format!("task {} has no title", task.key));
        }
        if graph.contains_node(&task.key) {
            return invalid(format!("the task key {} is repeated", task.key));
        }
        graph.add_node(&task.key);
    }
    for (task, key) in tasks.iter().flat_map(|task| task.depends_on.iter().map(move |key| (task, key))) {
        if !graph.contains_node(key) {
            return invalid(format!("task {} depends on the unknown key {key}", task.key));
        }
        graph.add_edge(&task.key, key, ());
    }
    let is_cycle = |keys: &Vec<&Label>| keys.len() > 1 || graph.contains_edge(keys[0], keys[0]);
    let cycles: BTreeSet<String> =
        tarjan_scc(&graph).into_iter().filter(is_cycle).flatten().map(Label::to_string).collect();
    if cycles.is_empty() {
        return Ok(());
    }
    invalid(format!("tasks {} wait on a cycle of dependencies", Vec::from_iter(cycles).join(", ")))
}
