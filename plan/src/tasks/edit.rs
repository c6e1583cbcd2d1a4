//! Changing a list. Each change is a few splices, and every other byte stays.

use std::collections::{BTreeMap, HashSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Add, Found, Mark, Status, TaskList, field,
    list::Item,
    sheet::{Kind, LINK_STARTS, Sheet},
    words::{self, Role},
};
use crate::{
    Code, Refusal, limits,
    text::{Bytes, unified},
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
    pub(super) fn none(done: &'static str) -> Self {
        let (diff, no_longer_waiting, rewrites) = Default::default();
        Self { lines: BTreeMap::from([(done, Vec::new())]), diff, no_longer_waiting, rewrites }
    }
}

/// A byte of a sheet.
type Spot = (usize, usize);

/// The one stretch of text that an edit replaces.
pub(super) struct Splice {
    pub sheet: usize,
    pub old: Bytes,
    pub new: String,
    /// Where, in the new text, the lines of the tasks that it is about start.
    pub subjects: Vec<usize>,
}

impl Item<'_> {
    fn spot(self) -> Spot {
        (self.address().0, self.entry().span.start)
    }

    fn line(self) -> Line {
        let entry = self.entry();
        let text = self.text()[entry.bullet.start..entry.span.end].trim_end().into();
        Line { file: self.sheet().name.clone(), line: entry.line, text }
    }

    fn splice(self, old: Bytes, new: String) -> Splice {
        Splice { sheet: self.address().0, old, new, subjects: vec![self.entry().span.start] }
    }
}

impl TaskList {
    pub fn edit(self, edit: &Edit) -> Result<Change, Refusal> {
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
                ("answered", answering(self.named(question, "question", asks)?, answer)?)
            }
            Edit::Set(set) => ("set", setting(self.task_named(&set.task)?, set)?),
        };
        self.apply(done, splice)
    }

    /// A mark can add no error, and rarely moves a byte, so the list is not read again.
    fn mark(mut self, done: &'static str, names: &[String], mark: Mark) -> Result<Change, Refusal> {
        limits::check_list("tasks", names)?;
        if names.is_empty() {
            return Err(Code::InvalidInput.because("name at least one task"));
        }
        let mut tasks =
            names.iter().map(|name| Ok(self.task_named(name)?.index)).collect::<Result<Vec<_>, Refusal>>()?;
        tasks.sort_unstable();
        tasks.dedup();
        let waiting: Vec<usize> =
            self.tasks().filter(|task| task.is_waiting()).map(|task| task.index).collect();
        let mut before = BTreeMap::new();
        for index in &tasks {
            let (number, entry) = self.item(*index).address();
            let sheet = &mut self.sheets[number];
            let Kind::Task(own, at) = &mut sheet.entries[entry].kind else { continue };
            if std::mem::replace(own, mark) == mark {
                continue;
            }
            before.entry(number).or_insert_with(|| sheet.text.clone());
            let width = sheet.text[*at..].chars().next().map_or(0, char::len_utf8);
            // `[ ](soon)` is a task, but `[x](soon)` would be a link.
            let gap = if sheet.text[*at + width + 1..].starts_with(LINK_STARTS) { " " } else { "" };
            sheet.text.replace_range(*at..*at + width + 1, &format!("{}]{gap}", mark.sign()));
            // Only a no-break space in the box is wider than a mark.
            if width > 1 || !gap.is_empty() {
                sheet.reread();
            }
        }
        self.standings = self.assess();
        Ok(self.change(done, &tasks, &waiting, before))
    }

    /// Makes the splice, unless the list would be the worse for it.
    pub(super) fn apply(mut self, done: &'static str, splice: Splice) -> Result<Change, Refusal> {
        let Splice { sheet, old, new, subjects } = splice;
        let moved = |(own, at): Spot| {
            (own, if own == sheet && at > old.start { at + new.len() - old.len() } else { at })
        };
        let tasks: HashSet<Spot> = self.tasks().map(|task| moved(task.spot())).collect();
        let waiting: HashSet<Spot> =
            self.tasks().filter(|task| task.is_waiting()).map(|task| moved(task.spot())).collect();
        let (problems, before) = (self.check(), self.sheets[sheet].text.clone());
        self.sheets[sheet].text.replace_range(old, &new);
        self.sheets[sheet].reread();
        self.link();

        let subjects: HashSet<Spot> = subjects.into_iter().map(|at| (sheet, at)).collect();
        let at = |spots: &HashSet<Spot>| -> Vec<usize> {
            self.tasks().filter(|task| spots.contains(&task.spot())).map(|task| task.index).collect()
        };
        let lines = at(&subjects);
        if lines.len() < subjects.len() || at(&tasks).len() < tasks.len() {
            return Err(Code::ValidationError
                .because("nothing was written, because a task would end up in a code block or a comment")
                .hint(format!(
                    "Close the open block in {}, or name another place.",
                    self.sheets[sheet].name
                )));
        }
        self.check_no_worse(problems)?;
        let waiting = at(&waiting);
        Ok(self.change(done, &lines, &waiting, BTreeMap::from([(sheet, before)])))
    }

    /// `before` holds the former text of each sheet that was touched.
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
        for (sheet, old) in before {
            let Sheet { name, text, .. } = &mut self.sheets[sheet];
            if *text != old {
                change.diff += &unified([&format!("a/{name}"), &format!("b/{name}")], &old, text, usize::MAX);
                change.rewrites.push(Rewrite { file: name.clone(), text: std::mem::take(text) });
            }
        }
        change
    }
}

impl Sheet {
    fn reread(&mut self) {
        *self = Self::read(std::mem::take(&mut self.name), std::mem::take(&mut self.text));
    }
}

/// An answer's lines, as they are written and read back.
pub(super) fn answer_lines(answer: &str) -> Result<Vec<String>, Refusal> {
    limits::check_message("the answer", answer)?;
    let lines: Vec<String> = answer.lines().map(words::one_line).filter(|line| !line.is_empty()).collect();
    if lines.is_empty() { Err(Code::InvalidInput.because("the answer is empty")) } else { Ok(lines) }
}

pub(super) fn answering(question: Item<'_>, answer: &str) -> Result<Splice, Refusal> {
    let (lines, end) = (answer_lines(answer)?, question.entry().head_end);
    if question.status() == Some(Status::Answered) {
        let given = question.answer().unwrap_or_default();
        if given == lines.join("\n") {
            return Ok(question.splice(end..end, String::new()));
        }
        return Err(Code::Conflict
            .because(format!("{} is already answered: {given}", question.reference()))
            .hint("To change the answer, edit its `=` line."));
    }
    let start = format!("{}{}= ", question.sheet().line_break(end), question.inner_margin());
    Ok(question.splice(end..end, lines.iter().map(|line| format!("{start}{line}")).collect()))
}

fn setting(task: Item<'_>, SetField { key: name, value, .. }: &SetField) -> Result<Splice, Refusal> {
    if !words::is_field_name(name) {
        return Err(Code::InvalidInput
            .because(format!("{name:?} is not a field's name"))
            .hint("Use lower-case letters, digits, _ and -, such as `due`."));
    }
    let value = words::one_line(value.as_deref().unwrap_or_default());
    limits::check_message("the value", &value)?;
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
        return Err(Code::ValidationError
            .because(format!(
                "nothing was written, because {} would not read back with that value",
                task.reference()
            ))
            .hint("Close the open backtick or quote on that line first."));
    }
    Ok(task.splice(from..span.end, line))
}
