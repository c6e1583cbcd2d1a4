//! Where new items go, and how they are written to look like their neighbours.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    Error, Mark, TaskList,
    file::{Kind, Splice, checkbox, list_item},
    limits,
    list::Item,
};

/// The heading that keeps new items out of a plan's tasks.
const CHORES: &str = "Other tasks";

/// With neither `under` nor `after`, the items go to the end of the list.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Add {
    /// One line each, with any ^key, @who, #tag and fields. Start a question with "? ".
    pub items: Vec<String>,
    /// The task or heading to put them under.
    pub under: Option<String>,
    /// The task to put them next to.
    pub after: Option<String>,
}

/// A place for new items.
pub(crate) struct InsertionPoint {
    file: usize,
    /// The end of the line that they follow.
    at: usize,
    indent: String,
    /// The bullet or number of the item before them.
    bullet: String,
    /// Lines to write before them.
    pub lead: Vec<String>,
}

impl<'a> Item<'a> {
    fn indent(self) -> &'a str {
        &self.text()[self.entry().span.start..self.entry().bullet.start]
    }

    pub(crate) fn bullet(self) -> &'a str {
        &self.text()[self.entry().bullet.clone()]
    }

    fn own_items(self) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.address().0 == self.address().0 && !child.is_heading())
    }

    /// The indentation of a line that belongs to this item: that of its subtasks or notes, or else
    /// as many steps as the file's other items nest by.
    pub fn inner_indent(self) -> String {
        if let Some(child) = self.own_items().last() {
            return child.indent().into();
        }
        let least = " ".repeat(self.bullet().len() + 1);
        // Four columns more than the least would make it code.
        let step = |outer: Self, inner: &'a str| {
            let step = inner.strip_prefix(outer.indent()).filter(|_| !outer.is_heading())?;
            Some(step)
                .filter(|step| *step == "\t" || (step.starts_with(&least) && step.len() < least.len() + 4))
        };
        let note =
            self.entry().notes.first().and_then(|note| self.text()[..note.start].rsplit(['\r', '\n']).next());
        let mut others = self.list.items().filter(|item| item.address().0 == self.address().0);
        let usual = || others.find_map(|item| step(item, item.own_items().next()?.indent()));
        format!(
            "{}{}",
            self.indent(),
            note.and_then(|note| step(self, note)).or_else(usual).unwrap_or(&least)
        )
    }

    pub(crate) fn point_after(self) -> InsertionPoint {
        let (indent, bullet) = (self.indent().into(), self.bullet().into());
        InsertionPoint { file: self.address().0, at: self.entry().end, indent, bullet, lead: Vec::new() }
    }

    pub(crate) fn point_under(self) -> InsertionPoint {
        let last = self.own_items().last();
        if self.is_heading() {
            let last = last.filter(|last| last.entry().kind != Kind::Bullet || last.state().holds_tasks);
            return last.map_or_else(
                || InsertionPoint::apart(self.address().0, self.entry().end),
                Item::point_after,
            );
        }
        let own = if self.bullet().len() == 1 { self.bullet() } else { "-" };
        let bullet = last.map_or(own, Item::bullet).into();
        InsertionPoint { indent: self.inner_indent(), bullet, ..self.point_after() }
    }
}

impl InsertionPoint {
    /// For a new list, after a blank line.
    pub fn apart(file: usize, at: usize) -> Self {
        let lead = if at == 0 { Vec::new() } else { vec![String::new()] };
        Self { file, at, indent: String::new(), bullet: "-".into(), lead }
    }

    fn next_bullet(&mut self) -> &str {
        let (number, sign) = self.bullet.split_at(self.bullet.len() - 1);
        if let Ok(number) = number.parse::<u32>() {
            self.bullet = format!("{}{sign}", number + 1);
        }
        &self.bullet
    }
}

impl TaskList {
    pub(crate) fn add(&self, Add { items, under, after }: &Add) -> Result<Splice, Error> {
        limits::check_list("items", items)?;
        let items = items.iter().map(|item| new_item(item)).collect::<Result<Vec<_>, _>>()?;
        if items.is_empty() {
            return Err(Error::NoItems);
        }
        let point = match (under, after) {
            (Some(_), Some(_)) => return Err(Error::UnderAndAfter),
            (Some(name), None) => {
                let holds = |item: Item<'_>| match item.entry().kind {
                    Kind::Task(..) | Kind::Heading(_) => true,
                    Kind::Graft(_) => false,
                    Kind::Bullet | Kind::UnknownMark(_) => item.state().holds_tasks,
                };
                self.named(name, "task or heading", holds)?.point_under()
            }
            (None, Some(name)) => self.task_named(name)?.point_after(),
            (None, None) => self.point_for_chores(&items).unwrap_or_else(|| self.last_point()),
        };
        Ok(self.fill(point, &items))
    }

    /// The end of the last line of the list's own file that is not blank.
    pub(crate) fn end(&self) -> usize {
        let text = &self.files[0].text;
        match text.trim_end().len() {
            0 => 0,
            end => end + text[end..].find(['\r', '\n']).unwrap_or(text.len() - end),
        }
    }

    /// Where a list that ends with a plan's tasks takes others. Questions, and what comes after a task, stay with them.
    fn point_for_chores(&self, items: &[(Mark, &str)]) -> Option<InsertionPoint> {
        let is_chore = |(mark, words): &(Mark, &str)| *mark != Mark::Question && !words.contains("after:");
        let marker =
            self.markers().rfind(|marker| marker.file == 0).filter(|_| items.iter().all(is_chore))?;
        let mut point = InsertionPoint::apart(0, self.end());
        let level = self.heading_above(&marker).map_or(2, Item::level);
        point.lead.extend([format!("{} {CHORES}", "#".repeat(level.into())), String::new()]);
        (self.places_under(&marker).end == self.places.len()).then_some(point)
    }

    fn last_point(&self) -> InsertionPoint {
        let end = self.end();
        let last =
            self.items().find(|item| item.address().0 == 0 && !item.is_heading() && item.entry().end == end);
        last.map_or_else(|| InsertionPoint::apart(0, end), Item::point_after)
    }

    pub(crate) fn fill(&self, mut point: InsertionPoint, items: &[(Mark, &str)]) -> Splice {
        let line_break = self.files[point.file].line_break(point.at);
        // A file that ends without a line break still does afterwards; an empty one gets one.
        let (before, after) = if point.at == 0 { ("", line_break) } else { (line_break, "") };
        let mut new: String = point.lead.iter().map(|line| format!("{before}{line}{after}")).collect();
        let (indent, mut subjects) = (std::mem::take(&mut point.indent), Vec::new());
        for (mark, words) in items {
            subjects.push(point.at + new.len() + before.len());
            new += &format!("{before}{indent}{} [{}] {words}{after}", point.next_bullet(), mark.sign());
        }
        Splice { file: point.file, old: point.at..point.at, new, subjects }
    }
}

/// An item as someone gave it, with or without a bullet and a box.
fn new_item(given: &str) -> Result<(Mark, &str), Error> {
    limits::check_text("an item", given)?;
    let given = given.trim();
    if given.contains(|c: char| (c.is_control() && c != '\t') || matches!(c, '\u{2028}' | '\u{2029}')) {
        return Err(Error::NotOneLine(given.into()));
    }
    let content = list_item(given).map_or(given, |(_, content)| content);
    let boxed = checkbox(content).and_then(|(sign, words)| Some((Mark::of(sign)?, words)));
    let signed = [("? ", Mark::Question), ("~ ", Mark::Doing)]
        .into_iter()
        .find_map(|(sign, mark)| Some((mark, content.strip_prefix(sign)?.trim_start())));
    match boxed.or(signed).unwrap_or((Mark::Todo, content)) {
        (_, "") => Err(Error::EmptyItem),
        item => Ok(item),
    }
}
