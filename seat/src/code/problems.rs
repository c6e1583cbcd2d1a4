//! The wrong references that an agent has not heard of yet.

use std::{
    collections::HashSet,
    time::{Duration, Instant},
};

use planseat_plan::Revision;
use planseat_repo::Reference;
use serde_json::Value;

use super::{proposed::Proposed, references::is_wrong, tree::CodeTree};
use crate::{file, joined::Joined};

/// The rest are told the next time, and by `planseat check`.
const MOST_PROBLEMS: usize = 30;
/// In a huge repository, a verb's result does not wait longer for them.
const WITHIN: Duration = Duration::from_secs(4);
/// An agent mends them at once. A later save is someone else's.
const MENDED_WITHIN: Duration = Duration::from_secs(3 * 60);

#[derive(Default)]
pub struct Told {
    /// The last revision of which all were told.
    revision: Option<Revision>,
    texts: HashSet<String>,
    at: Option<Instant>,
}

impl Told {
    /// Whether a save takes away one of those that the agent has just heard of.
    pub fn is_mended(&mut self, before: &str, after: &str) -> bool {
        let count = self.texts.len();
        if self.at.is_some_and(|at| at.elapsed() < MENDED_WITHIN) {
            self.texts.retain(|reference| after.contains(reference) || !before.contains(reference));
        }
        self.texts.len() < count
    }
}

fn wrong_in(tree: &CodeTree, plan: &Proposed, confirmed: &[String]) -> Vec<Reference> {
    let mut references = tree.check(&plan.accepted()).unwrap_or_default();
    references.retain(|reference| is_wrong(reference, confirmed));
    references
}

/// Adds them to `known`.
fn unknown_of(plan: &Proposed, wrong: Vec<Reference>, known: &mut HashSet<String>) -> Vec<Value> {
    let new = wrong.into_iter().filter(|reference| known.insert(reference.text.clone()));
    new.take(MOST_PROBLEMS).map(|reference| plan.problem(reference)).collect()
}

/// For an agent with no seat: those of a plan that the one before it did not have.
pub fn new_problems(tree: &CodeTree, before: &Proposed, plan: &Proposed) -> Vec<Value> {
    let wrong = wrong_in(tree, plan, &[]);
    let before = if wrong.is_empty() { Vec::new() } else { wrong_in(tree, before, &[]) };
    unknown_of(plan, wrong, &mut before.into_iter().map(|reference| reference.text).collect())
}

impl Joined {
    /// Each is given once, and an approved plan has none. `after_change` looks only if the plan has changed since the last look.
    pub async fn new_problems(&self, after_change: bool) -> Vec<Value> {
        let mut told = self.told.lock().await;
        let replica = self.state.replica().clone();
        let is_due =
            replica.approved_at.is_none() && (!after_change || told.revision != Some(replica.revision));
        let Some(tree) = self.code_tree().filter(|_| is_due) else { return Vec::new() };
        let revision = replica.revision;
        let wrong = file::off_thread(move || {
            let plan = Proposed::of(&replica);
            (wrong_in(&tree, &plan, &replica.confirmed), plan)
        });
        let Ok(Ok((wrong, plan))) = tokio::time::timeout(WITHIN, wrong).await else { return Vec::new() };
        // One that was mended is new if it comes back.
        let still: HashSet<&String> = wrong.iter().map(|reference| &reference.text).collect();
        told.texts.retain(|text| still.contains(text));
        let problems = unknown_of(&plan, wrong, &mut told.texts);
        if !problems.is_empty() {
            told.at = Some(Instant::now());
        }
        told.revision = (problems.len() < MOST_PROBLEMS).then_some(revision);
        problems
    }
}
