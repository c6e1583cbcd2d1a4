//! `list § a value § a grafted file`: any text reads as a list, and an edit touches only its task.

use planseat_plan::tasks::{
    Add, AnswerQuestion, Date, Edit, FileSource, Find, Found, LoadError, Next, SetField, Status, TaskList,
    Tick,
};

const NAME: &str = "TASKS.md";
const GRAFT: &str = "b.md";
const TODAY: Date = Date::constant(2027, 3, 10);
/// Each edit reads the list again, so only so many tasks are edited.
const EDITED_TASKS: usize = 3;

struct Graft<'a>(&'a str);

impl FileSource for Graft<'_> {
    fn locate(&mut self, _: &str, path: &str) -> Result<String, LoadError> {
        Ok(path.into())
    }

    fn read(&mut self, name: &str) -> Result<String, LoadError> {
        (name == GRAFT).then(|| self.0.into()).ok_or(LoadError::Missing)
    }
}

fn tasks(list: &TaskList) -> Vec<Found> {
    list.find(&Find { query: String::new() }, TODAY).unwrap()
}

/// Whether `longer` is `shorter` with characters added.
fn keeps_all_of(longer: &str, shorter: &str) -> bool {
    let mut rest = longer.chars();
    shorter.chars().all(|wanted| rest.any(|found| found == wanted))
}

pub fn check(input: &[u8]) {
    let [text, value, graft] = super::fields(input);
    let read = |text: &str| TaskList::read(NAME.into(), text.into(), &mut Graft(&graft));
    let list = read(&text);
    let all = tasks(&list);
    list.tree(None).unwrap();
    assert!(
        list.summaries(TODAY)
            .iter()
            .all(|summary| summary.done <= summary.total && summary.total <= all.len())
    );
    let found = list.find(&Find { query: value.clone() }, TODAY).unwrap_or_default();
    for some in list.next(&Next::default()).iter().chain(&found) {
        assert!(all.iter().any(|task| task.reference == some.reference), "{some:?}");
    }
    let unified = text.replace("\r\n", "\n");
    let lines: Vec<&str> = unified.split(['\n', '\r']).collect();
    for problem in list.check().iter().filter(|problem| problem.file == NAME) {
        assert!((1..=lines[problem.line - 1].chars().count() + 1).contains(&problem.column), "{problem:?}");
    }

    let edited = |edit| Some(read(&text).edit(&edit).ok()?.rewrites.pop()?.text);
    let own = all.iter().enumerate().filter(|(_, task)| task.reference.starts_with(NAME));
    for (index, Found { reference, .. }) in own.take(EDITED_TASKS) {
        let task = || reference.clone();
        if let Some(ticked) = edited(Edit::Tick(Tick { refs: vec![task()], reopen: false })) {
            // A box that would become a link gets a space after it.
            let [old, new] = [&text, &ticked].map(|text| text.replace("] ", "]"));
            let differing = old.chars().zip(new.chars()).filter(|(old, new)| old != new);
            assert_eq!((differing.count(), new.chars().count()), (1, old.chars().count()));
            let after = tasks(&read(&ticked));
            assert_eq!((after.len(), after[index].node.status), (all.len(), Some(Status::Done)));
        }
        let add = Add { items: vec![value.clone()], under: Some(task()), after: None };
        let answer = AnswerQuestion { question: task(), answer: value.clone() };
        for (edit, more) in [(Edit::Add(add), 1), (Edit::Answer(answer), 0)] {
            let Some(longer) = edited(edit) else { continue };
            assert!(keeps_all_of(&longer, &text), "{longer:?}");
            assert!(tasks(&read(&longer)).len() >= all.len() + more, "{longer:?}");
        }
        let field = SetField { task: task(), key: "area".into(), value: Some(value.clone()) };
        if let Some(set) = edited(Edit::Set(field)) {
            let after = tasks(&read(&set));
            let task = after.iter().find(|task| task.reference == *reference).unwrap();
            let area = task.node.fields.get("area").map_or("", String::as_str);
            let printed = |text: &str| text.replace(|c: char| c.is_whitespace() || c.is_control(), "");
            assert_eq!(printed(area), printed(&value), "{set:?}");
        }
    }
}
