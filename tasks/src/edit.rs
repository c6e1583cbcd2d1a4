//! Changing a list. Each change is a few splices, and every other byte stays.

use std::collections::{BTreeMap, HashSet};

use planseat_text::{Bytes, unified};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Add, Error, Found, Mark, Status, TaskList, field,
    file::{Kind, Splice, TaskFile},
    limits,
    list::Item,
    words::{self, Role},
};

#[derive(Clone, Debug)]
pub enum Edit {
    Tick(Tick),
    Mark(SetMark),
    Add(Add),
    Answer(AnswerQuestion),
    Set(SetField),
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Tick {
    /// Each is ^key, file:line, or words that match one task.
    pub refs: Vec<String>,
    /// Mark them to do again.
    #[serde(default)]
    pub reopen: bool,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct SetMark {
    /// ^key, file:line, or words that match one task.
    #[serde(rename = "ref")]
    pub task: String,
    /// todo, doing, done, dropped, later or question; or its sign: - ~ x / > ?
    pub mark: Mark,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct AnswerQuestion {
    /// ^key, file:line, or words that match one question.
    #[serde(rename = "ref")]
    pub question: String,
    /// What the person answered.
    pub answer: String,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct SetField {
    /// ^key, file:line, or words that match one task.
    #[serde(rename = "ref")]
    pub task: String,
    /// The field's name, such as after, due, est, risk or area.
    pub key: String,
    /// Left out or empty, the field is removed.
    pub value: Option<String>,
}

/// A line as a change left it.
#[derive(Clone, Debug, Serialize)]
pub struct Line {
    pub file: String,
    pub line: usize,
    pub text: String,
}

#[derive(Clone, Debug)]
pub struct Rewrite {
    pub file: String,
    pub text: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Change {
    /// The items that it was about, under a word for what was done, such as `ticked`.
    #[serde(flatten)]
    pub lines: BTreeMap<&'static str, Vec<Line>>,
    pub diff: String,
    pub no_longer_waiting: Vec<Found>,
    /// The new text of each file that changed.
    #[serde(skip)]
    pub rewrites: Vec<Rewrite>,
}

impl Change {
    pub(crate) fn none(done: &'static str) -> Self {
        let (diff, no_longer_waiting, rewrites) = Default::default();
        Self { lines: BTreeMap::from([(done, Vec::new())]), diff, no_longer_waiting, rewrites }
    }
}

/// A byte of a file.
type Position = (usize, usize);

impl Item<'_> {
    fn position(self) -> Position {
        (self.address().0, self.entry().span.start)
    }

    fn line(self) -> Line {
        let entry = self.entry();
        let text = self.text()[entry.bullet.start..entry.span.end].trim_end().into();
        Line { file: self.file().name.clone(), line: entry.line, text }
    }

    fn splice(self, old: Bytes, new: String) -> Splice {
        Splice { file: self.address().0, old, new, subjects: vec![self.entry().span.start] }
    }
}

impl TaskList {
    pub fn edit(self, edit: &Edit) -> Result<Change, Error> {
        let (done, splice) = match edit {
            Edit::Tick(Tick { refs, reopen }) => {
                return self.mark("ticked", refs, if *reopen { Mark::Todo } else { Mark::Done });
            }
            Edit::Mark(SetMark { task, mark }) => {
                return self.mark("marked", std::slice::from_ref(task), *mark);
            }
            Edit::Add(add) => ("added", self.add(add)?),
            Edit::Answer(AnswerQuestion { question, answer }) => {
                let asks = |item: Item<'_>| item.mark() == Some(Mark::Question);
                ("answered", answer_splice(self.named(question, "question", asks)?, answer)?)
            }
            Edit::Set(set) => ("set", field_splice(self.task_named(&set.task)?, set)?),
        };
        self.apply(done, splice)
    }

    /// A mark can add no error, and rarely moves a byte, so the list is not read again.
    fn mark(mut self, done: &'static str, names: &[String], mark: Mark) -> Result<Change, Error> {
        limits::check_list("tasks", names)?;
        if names.is_empty() {
            return Err(Error::NoTasks);
        }
        let mut tasks =
            names.iter().map(|name| Ok(self.task_named(name)?.index)).collect::<Result<Vec<_>, Error>>()?;
        tasks.sort_unstable();
        tasks.dedup();
        let waiting: Vec<usize> =
            self.tasks().filter(|task| task.is_waiting()).map(|task| task.index).collect();
        let mut before = BTreeMap::new();
        for index in &tasks {
            let task = self.item(*index);
            let ((number, entry), Some((old, sign))) = (task.address(), task.marking(mark)?) else {
                continue;
            };
            let file = &mut self.files[number];
            before.entry(number).or_insert_with(|| file.text.clone());
            file.text.replace_range(old.clone(), &sign);
            match &mut file.entries[entry].kind {
                Kind::Task(own, _) if old.len() == sign.len() => *own = mark,
                _ => file.reread(),
            }
        }
        self.states = self.derive_states();
        Ok(self.change(done, &tasks, &waiting, before))
    }

    /// Makes the splice, unless the list would be the worse for it.
    pub(crate) fn apply(mut self, done: &'static str, splice: Splice) -> Result<Change, Error> {
        let Splice { file, old, new, subjects } = splice;
        let moved = |(own, at): Position| {
            (own, if own == file && at > old.start { at + new.len() - old.len() } else { at })
        };
        let tasks: HashSet<Position> = self.tasks().map(|task| moved(task.position())).collect();
        let waiting: HashSet<Position> =
            self.tasks().filter(|task| task.is_waiting()).map(|task| moved(task.position())).collect();
        let (problems, before) = (self.check(), self.files[file].text.clone());
        self.files[file].text.replace_range(old, &new);
        self.files[file].reread();
        self.link();

        let subjects: HashSet<Position> = subjects.into_iter().map(|at| (file, at)).collect();
        let at = |positions: &HashSet<Position>| -> Vec<usize> {
            self.tasks().filter(|task| positions.contains(&task.position())).map(|task| task.index).collect()
        };
        let lines = at(&subjects);
        if lines.len() < subjects.len() || at(&tasks).len() < tasks.len() {
            return Err(Error::InsideBlock(self.files[file].name.clone()));
        }
        self.check_no_worse(problems)?;
        let waiting = at(&waiting);
        Ok(self.change(done, &lines, &waiting, BTreeMap::from([(file, before)])))
    }

    /// Makes changes that do not overlap, each in its file. `keys` name the tasks that they are about.
    pub(crate) fn rewrite(
        mut self,
        done: &'static str,
        mut changes: Vec<(usize, Bytes, String)>,
        keys: &[String],
    ) -> Result<Change, Error> {
        let (problems, mut before) = (self.check(), BTreeMap::new());
        changes.sort_by_key(|(file, old, _)| (*file, old.start, old.end));
        for (file, old, new) in changes.into_iter().rev() {
            before.entry(file).or_insert_with(|| self.files[file].text.clone());
            self.files[file].text.replace_range(old, &new);
        }
        before.keys().for_each(|file| self.files[*file].reread());
        self.link();
        self.check_no_worse(problems)?;
        let lines: Option<Vec<usize>> = keys.iter().map(|key| Some(self.keyed(key)?.index)).collect();
        let lines = lines.ok_or_else(|| Error::InsideBlock(self.name().into()))?;
        Ok(self.change(done, &lines, &[], before))
    }

    /// `before` holds the former text of each file that was touched.
    fn change(
        mut self,
        done: &'static str,
        lines: &[usize],
        waited: &[usize],
        before: BTreeMap<usize, String>,
    ) -> Change {
        let freed =
            waited.iter().map(|index| self.item(*index)).filter(|task| task.is_open() && !task.is_waiting());
        let mut change = Change {
            lines: BTreeMap::from([(done, lines.iter().map(|index| self.item(*index).line()).collect())]),
            diff: String::new(),
            no_longer_waiting: freed.map(Item::found).collect(),
            rewrites: Vec::new(),
        };
        for (file, old) in before {
            let TaskFile { name, text, .. } = &mut self.files[file];
            if *text != old {
                change.diff += &unified([&format!("a/{name}"), &format!("b/{name}")], &old, text, usize::MAX);
                change.rewrites.push(Rewrite { file: name.clone(), text: std::mem::take(text) });
            }
        }
        change
    }
}

impl TaskFile {
    fn reread(&mut self) {
        *self = Self::read(std::mem::take(&mut self.name), std::mem::take(&mut self.text));
    }
}

/// An answer's lines, as they are written and read back.
pub fn answer_lines(answer: &str) -> Result<Vec<String>, Error> {
    limits::check_text("the answer", answer)?;
    let lines: Vec<String> = answer.lines().map(words::one_line).filter(|line| !line.is_empty()).collect();
    if lines.is_empty() { Err(Error::EmptyAnswer) } else { Ok(lines) }
}

pub(crate) fn answer_splice(question: Item<'_>, answer: &str) -> Result<Splice, Error> {
    let (lines, end) = (answer_lines(answer)?, question.entry().head_end);
    if question.status() == Some(Status::Answered) {
        let given = question.answer().unwrap_or_default();
        if given == lines.join("\n") {
            return Ok(question.splice(end..end, String::new()));
        }
        return Err(Error::AlreadyAnswered { question: question.reference(), answer: given });
    }
    let start = format!("{}{}= ", question.file().line_break(end), question.inner_indent());
    Ok(question.splice(end..end, lines.iter().map(|line| format!("{start}{line}")).collect()))
}

fn field_splice(task: Item<'_>, SetField { key: name, value, .. }: &SetField) -> Result<Splice, Error> {
    if !words::is_field_name(name) {
        return Err(Error::BadFieldName(name.clone()));
    }
    let value = words::one_line(value.as_deref().unwrap_or_default());
    limits::check_text("the value", &value)?;
    let value = match name.as_str() {
        "after" => field::after(field::keys(&value).map(|(_, key)| key)),
        "due" => field::date(&value).map_or(value, |date| date.to_string()),
        _ => value,
    };
    let (text, span) = (task.text(), task.entry().words.clone());
    // From the box on, so that the space before the first word is part of it.
    let from = text[..span.start].trim_end().len();
    let mut line = text[from..span.end].to_owned();
    let tokens: Vec<_> = task.fields_named(name).collect();
    for (nth, token) in tokens.iter().enumerate().rev() {
        if nth == 0 && !value.is_empty() {
            line.replace_range(token.value.start - from..token.value.end - from, &words::quote(&value));
        } else {
            line.replace_range(line[..token.span.start - from].trim_end().len()..token.span.end - from, "");
        }
    }
    if tokens.is_empty() && !value.is_empty() {
        let end = text[..span.end].trim_end().len();
        let comment = task.tokens().last().filter(|last| last.role == Role::Comment && last.span.end == end);
        let at = text[..comment.map_or(end, |comment| comment.span.start)].trim_end().len();
        line.insert_str(at - from, &format!(" {name}:{}", words::quote(&value)));
    }
    let mut read = Vec::new();
    words::scan(&line, 0..line.len(), &mut read);
    if read
        .iter()
        .find(|token| token.is_field(&line, name))
        .map(|token| token.value(&line))
        .unwrap_or_default()
        != value
    {
        return Err(Error::ValueUnreadable(task.reference()));
    }
    Ok(task.splice(from..span.end, line))
}
