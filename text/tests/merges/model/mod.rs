//! Pairs of edits whose right result is known, since they are made to blocks that keep their identity.
//! It shares no code with the merge. The benchmark uses it too.

mod edit;
mod tree;

use edit::{Anchor, Edit};
use planseat_text::unified;
use pulldown_cmark::{Event, Options, Parser, Tag};
use rand::{RngExt, rngs::StdRng, seq::IndexedRandom};
use tree::Node;

const WORDS: &str = "the a of to and in for with when each worker queue retry delivery table index row endpoint \
    customer flag migration schema timeout request error log metric alert deploy cache token batch lock größe";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Right,
    Conflict,
    Wrong,
}

pub struct Case {
    pub base: String,
    pub current: String,
    pub proposed: String,
    /// There are several if the edits leave a block's place open, and none if they contradict each other.
    pub right: Vec<String>,
    edits: [Vec<Edit>; 2],
}

impl Case {
    /// Each side makes so many edits. Half of the time, they are all in one section.
    pub fn concurrent(plan: &str, count: usize, random: &mut StdRng) -> Self {
        let base = Node::parse(plan);
        let focus = edit::focus(&base, random);
        let edits = [(); 2].map(|()| Edit::several(&base, focus, count, random));
        let [ours, theirs] = &edits;
        let right = match edit::contradict(&base, ours, theirs) {
            true => Vec::new(),
            false => [outcomes(&base, &[ours, theirs]), outcomes(&base, &[theirs, ours])].concat(),
        };
        let [current, proposed] = [ours, theirs].map(|edits| edited(&base, &[edits], Anchor::Above).text());
        Self { base: base.text(), current, proposed, right, edits }
    }

    /// A run makes an edit, a person makes one after it, and the run is undone.
    pub fn undo(plan: &str, random: &mut StdRng) -> Self {
        let before = Node::parse(plan);
        let focus = edit::focus(&before, random);
        let run = Edit::several(&before, focus, 1, random);
        let after = edited(&before, &[&run], Anchor::Above);
        let person = Edit::several(&after, focus, 1, random);
        let back = run.iter().map(|edit| edit.inverse(&before)).collect::<Vec<_>>();
        let right = match edit::contradict(&after, &person, &back) {
            true => Vec::new(),
            false => [outcomes(&after, &[&person, &back]), outcomes(&after, &[&back, &person])].concat(),
        };
        let current = edited(&after, &[&person], Anchor::Above).text();
        Self { base: after.text(), current, proposed: before.text(), right, edits: [person, back] }
    }

    /// Takes None for a conflict. Wrapping and padding may differ from the model's.
    pub fn judge(&self, result: Option<&str>) -> Verdict {
        let Some(result) = result else { return Verdict::Conflict };
        // An edit that changed nothing, or that both made, contradicts nothing.
        let trivial =
            [(&self.base, &self.current, &self.proposed), (&self.base, &self.proposed, &self.current)]
                .into_iter()
                .filter(|(base, one, other)| one == base || one == other)
                .map(|(.., other)| other);
        let is_right = |right: &String| {
            right == result || (content(right) == content(result) && blocks(right) == blocks(result))
        };
        if self.right.iter().chain(trivial).any(is_right) { Verdict::Right } else { Verdict::Wrong }
    }

    pub fn report(&self, result: &str) -> String {
        let names = self.edits.each_ref().map(|edits| edits.iter().map(Edit::name).collect::<Vec<_>>());
        let diffs = [("current", &*self.current), ("proposed", &self.proposed), ("result", result)]
            .map(|(name, text)| unified(["base", name], &self.base, text, usize::MAX));
        format!("{names:?}, with {} right results\n{}", self.right.len(), diffs.concat())
    }
}

fn edited(base: &Node, sides: &[&Vec<Edit>], anchor: Anchor) -> Node {
    let mut plan = base.clone();
    sides.iter().copied().flatten().for_each(|edit| edit.apply(&mut plan, anchor));
    plan
}

fn outcomes(base: &Node, sides: &[&Vec<Edit>]) -> Vec<String> {
    [Anchor::Above, Anchor::Below, Anchor::Place].map(|anchor| edited(base, sides, anchor).text()).into()
}

fn content(text: &str) -> Vec<&str> {
    text.split_whitespace().filter(|word| !word.starts_with("---")).collect()
}

/// The blocks that a markdown parser finds.
fn blocks(text: &str) -> Vec<Tag<'_>> {
    let opened = |event| match event {
        Event::Start(Tag::Emphasis | Tag::Strong | Tag::Link { .. }) => None,
        Event::Start(tag) => Some(tag),
        _ => None,
    };
    Parser::new_ext(text, Options::ENABLE_TABLES).filter_map(opened).collect()
}

/// Whether a text made of [`plan`]s has its markers at the start of lines and one blank line between blocks.
pub fn is_sound(text: &str) -> bool {
    let is_glued = |line: &str| {
        !line.starts_with("| -")
            && ["## ", "- ", "```"]
                .iter()
                .any(|marker| line.trim_start_matches(['#', ' ']).rfind(marker) > Some(0))
    };
    let blank_lines = |text: &str| text.lines().map(str::is_empty).collect::<Vec<_>>();
    !text.lines().any(is_glued) && blank_lines(&Node::parse(text).text()) == blank_lines(text)
}

fn phrase(words: usize, random: &mut StdRng) -> String {
    let all: Vec<&str> = WORDS.split(' ').collect();
    (0..words).map(|_| *all.choose(random).unwrap()).collect::<Vec<_>>().join(" ")
}

/// Sections of prose, lists, tables and code, with some lines that they all repeat.
pub fn plan(sections: usize, random: &mut StdRng) -> String {
    let mut text = String::from("# Plan\n\n");
    for section in 0..sections {
        let level = if section > 0 && random.random_bool(0.3) { "###" } else { "##" };
        let mut lines = |count: usize, line: fn(String) -> String| -> String {
            (0..count).map(|_| line(phrase(random.random_range(3..8), random)) + "\n").collect()
        };
        let heading = format!("{level} {}", lines(1, |words| words));
        let parts = [
            lines(3, |words| format!("Then {words}, and so on.")),
            lines(4, |words| format!("1. [ ] {words}")),
            "Approval needed: no\n".into(),
            format!(
                "| Name | Use |\n|---|---|\n{}",
                lines(3, |words| format!("| {} |", words.replacen(' ', " | ", 1)))
            ),
            format!("{}- Run the tests\n", lines(2, |words| format!("- {words}\n  - Commit"))),
            format!("```sh\n{}make test\n```\n", lines(2, |words| words)),
        ];
        text.extend([heading, "\n".into()]);
        text.extend(parts.into_iter().filter(|_| random.random_bool(0.7)).map(|part| part + "\n"));
    }
    text
}
