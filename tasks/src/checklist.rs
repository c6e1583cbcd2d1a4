//! A plan's own checklist. The plan's text is its only state, and only the marks in it may change.

use planseat_text::{Bytes, CodePoints, Replacement};

use crate::{
    Error, Mark, TaskList, TaskProgress,
    file::{Kind, TaskFile},
    identity::{Identity, same_or_reworded_tasks},
    list::Item,
};

impl TaskList {
    /// A plan stands alone, so a `[[link]]` in it grafts nothing.
    pub fn of_plan(name: String, text: String) -> Self {
        let mut file = TaskFile::read(name, text);
        let grafts = file.entries.iter_mut().filter(|entry| matches!(entry.kind, Kind::Graft(_)));
        grafts.for_each(|entry| entry.kind = Kind::Bullet);
        let mut list = Self { files: vec![file], ..Self::default() };
        list.link();
        list
    }

    /// It has no rows if there are only questions, or no boxes at all.
    pub fn checklist(&self) -> TaskProgress {
        let has_tasks = self.tasks().any(|task| task.mark() != Some(Mark::Question));
        let places = if has_tasks { 0..self.places.len() } else { 0..0 };
        TaskProgress { in_plan: true, ..self.progress_in(places) }
    }

    /// The changes that give this mark to the tasks on these lines.
    pub fn marks_on(&self, lines: &[usize], mark: Mark) -> Result<Vec<Replacement>, Error> {
        let tasks = self.tasks().filter(|task| lines.contains(&task.entry().line));
        let changes = tasks.filter_map(|task| task.marking(mark).transpose());
        Ok(self.in_code_points(changes.collect::<Result<_, _>>()?))
    }

    /// The changes that give its tasks the marks that they have in another text of the plan.
    pub fn marks_from(&self, text: &str) -> Vec<Replacement> {
        let other = Self::of_plan(String::new(), text.into());
        let differing = self.paired_with(&other).into_iter().filter(|(own, other)| {
            own.sign() != other.sign() && own.entry().in_front_matter == other.entry().in_front_matter
        });
        self.in_code_points(differing.map(|(own, other)| own.signing(other.sign())).collect())
    }

    /// Whether it has tasks, none of which is in the plan.
    pub fn is_unrelated_to(&self, plan: &Self) -> bool {
        self.tasks().next().is_some() && self.paired_with(plan).is_empty()
    }

    fn paired_with<'a>(&'a self, other: &'a Self) -> Vec<(Item<'a>, Item<'a>)> {
        let [own, others] = [self, other].map(|list| list.tasks().collect::<Vec<_>>());
        let [old, new] = [&own, &others].map(|tasks| tasks.iter().map(identity).collect::<Vec<_>>());
        let pairs = same_or_reworded_tasks(&old, &new).into_iter().zip(others);
        pairs.filter_map(|(index, other)| Some((own[index?], other))).collect()
    }

    fn in_code_points(&self, mut changes: Vec<(Bytes, String)>) -> Vec<Replacement> {
        changes.sort_by_key(|(bytes, _)| bytes.start);
        let mut places = CodePoints::new(&self.files[0].text);
        changes.into_iter().map(|(bytes, text)| Replacement::new(places.range(&bytes), text)).collect()
    }
}

fn identity(task: &Item<'_>) -> Identity {
    let under = task.ancestors().skip(1).map(Item::label).collect::<Vec<_>>().join("\n");
    Identity { key: task.key().map(Into::into), under, label: task.label() }
}
