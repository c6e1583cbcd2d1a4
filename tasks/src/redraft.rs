//! Merging a new draft into the tasks that an earlier one left in the list. Marks and notes stay.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};

use planseat_text::Bytes;

use crate::{
    Change, Error, Mark, NewTask, Status, TaskHome, TaskList, TaskRow,
    identity::{Identity, same_tasks},
    import::{DRAFTED_FIELDS, Marker, line},
    list::Item,
    progress::row,
    words::{Role, one_line},
};

/// What accepting a draft does to the rows that are there.
pub struct Redraft {
    /// For each of the draft's tasks, the index of the row that it takes the place of.
    pub replaces: Vec<Option<usize>>,
    /// The rows that an earlier draft made, that nobody has begun, and that this one leaves out.
    pub drops: Vec<usize>,
}

impl Redraft {
    pub fn of(rows: &[TaskRow], tasks: &[NewTask]) -> Self {
        let keys: HashSet<&str> = tasks.iter().map(|task| &*task.key).collect();
        // A key that was taken in the file was written as `t1-2`.
        let drafted_key = |key: &str| match key.rsplit_once('-') {
            Some((own, number)) if !keys.contains(key) && number.parse::<u32>().is_ok() => own.to_owned(),
            _ => key.to_owned(),
        };
        let identity = |key, label: &str| Identity { key, under: String::new(), label: one_line(label) };
        let keyed =
            |index: &usize| rows[*index].key.is_some() && rows[*index].status.mark() != Mark::Question;
        let known: Vec<usize> = (0..rows.len()).filter(keyed).collect();
        let old = known.iter().map(|index| &rows[*index]);
        let old: Vec<_> = old.map(|row| identity(row.key.as_deref().map(drafted_key), &row.label)).collect();
        let new: Vec<_> = tasks.iter().map(|task| identity(Some(task.key.clone()), &task.title)).collect();
        let replaces: Vec<_> = same_tasks(&old, &new).into_iter().map(|same| Some(known[same?])).collect();
        let is_begun = |index: usize| {
            let under = rows[index + 1..].iter().take_while(|row| row.depth > rows[index].depth);
            rows[index].status != Status::Todo
                || under.into_iter().any(|row| matches!(row.status, Status::Doing | Status::Done))
        };
        let is_left_out = |index: &usize| {
            rows[*index].risk.is_some() && !is_begun(*index) && !replaces.contains(&Some(*index))
        };
        Self { drops: known.into_iter().filter(is_left_out).collect(), replaces }
    }
}

impl TaskList {
    /// `places` are those of the tasks under the earlier draft's marker.
    pub(crate) fn redraft(
        self,
        home: &TaskHome,
        marker: Marker,
        places: Range<usize>,
        tasks: &[NewTask],
    ) -> Result<Change, Error> {
        let known: Vec<Item<'_>> = self.tasks_in(places).collect();
        let rows: Vec<TaskRow> = known.iter().copied().filter_map(row).collect();
        let Redraft { replaces, drops } = Redraft::of(&rows, tasks);
        let paired =
            || tasks.iter().zip(&replaces).map(|(task, same)| (task, same.map(|index| known[index])));
        let mut keys: HashMap<String, String> = self.free_keys(tasks);
        keys.extend(paired().filter_map(|(task, old)| Some((task.key.clone(), old?.key()?.into()))));

        let mut changes: Vec<(usize, Bytes, String)> =
            vec![(marker.file, marker.span.clone(), home.marker())];
        let mut marks: Vec<_> = drops.into_iter().map(|index| (known[index], Mark::Dropped)).collect();
        for (task, old) in paired().filter_map(|(task, old)| Some((task, old?))) {
            let words = line(task, &keys) + &added_by_hand(old);
            changes.push((old.address().0, old.entry().words.clone(), words));
            marks.extend((old.mark() == Some(Mark::Dropped)).then_some((old, Mark::Todo)));
        }
        for (task, mark) in marks {
            changes.extend(task.marking(mark)?.map(|(bytes, sign)| (task.address().0, bytes, sign)));
        }
        let added: Vec<_> =
            paired().filter(|(_, old)| old.is_none()).map(|(it, _)| line(it, &keys)).collect();
        let last = known.iter().rfind(|task| {
            task.address().0 == marker.file && task.parent().is_none_or(|parent| parent.is_heading())
        });
        let point = last.map_or_else(|| marker.point_after(), |last| last.point_after());
        let splice = self.fill(point, &added.iter().map(|line| (Mark::Todo, &**line)).collect::<Vec<_>>());
        changes.push((splice.file, splice.old, splice.new));
        let new_keys: Vec<_> = paired()
            .filter(|(_, old)| old.is_none())
            .filter_map(|(task, _)| keys.remove(&task.key))
            .collect();
        self.rewrite("added", changes, &new_keys)
    }
}

/// The people, tags, fields and comments at the end of its line that no draft wrote.
fn added_by_hand(task: Item<'_>) -> String {
    let mut after_key = task.tokens().iter().skip_while(|token| token.role != Role::Key);
    after_key.next();
    let own = after_key.filter(|token| !DRAFTED_FIELDS.iter().any(|name| token.is_field(task.text(), name)));
    own.map(|token| format!(" {}", &task.text()[token.span.clone()])).collect()
}
