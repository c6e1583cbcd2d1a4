//! Reading the text: as it stands or stood, by section, and as a diff.

use std::borrow::Cow;

use super::if_cut::if_cut;
use crate::{
    document::{Mark, TextRef},
    error::CommandError,
    event::Round,
    plan::Plan,
    text::{
        self, CodePoints, Range,
        diff::Hunk,
        markdown::{Heading, Outline},
    },
    wire::{Between, ChangedWords, Changes, Diff, ListedSuggestion, Read, ReadResult, Shown},
};

pub fn read(plan: &Plan, Read { section: name, since }: &Read) -> Result<ReadResult, CommandError> {
    let document = &plan.document;
    let outline = document.clean().outline();
    let heading = name.as_ref().map(|name| outline.sections_named(name)).transpose()?.map(|found| found[0]);
    let section = heading.map(|heading| document.clean().section_to_marked(heading.section));
    let content = document.slice(section.unwrap_or(Range::new(0, document.len())));
    let diff = match since {
        Some(revision) => {
            let mut before = String::from(document.text_at(*revision)?);
            if let Some(name) = name {
                let then = Outline::of(&before)
                    .sections_named(name)
                    .map(|found| found[0].section)
                    .unwrap_or_default();
                before = before.chars().skip(then.from).take(then.len()).collect();
            }
            let names = [*revision, plan.revision()].map(|revision| format!("revision {revision}"));
            Some(text::unified([&names[0], &names[1]], &before, &content, usize::MAX))
        }
        None => None,
    };
    let listed = |Mark { suggestion, layout }: Mark| ListedSuggestion {
        id: suggestion.id.clone(),
        author: suggestion.author.clone(),
        kind: suggestion.kind,
        range: layout.range,
        old: document.half(layout.old),
        new: document.half(layout.new),
        reason: plan.approval.get().and_then(|it| it.reason_for(&suggestion.id)).map(Into::into),
        damaged: suggestion.is_damaged(),
        outdated: suggestion.is_outdated,
    };
    let suggestions: Vec<ListedSuggestion> = document.marks().into_iter().map(listed).collect();
    let suggested: usize = suggestions.iter().map(|it| it.old.len() + it.new.len()).sum();
    let is_inside = |inner: &&Heading| {
        heading.is_none_or(|outer| (outer.section.from + 1..outer.section.to).contains(&inner.section.from))
    };
    let inside: Vec<&Heading> = outline.headings.iter().filter(is_inside).collect();
    Ok(ReadResult {
        if_cut: if_cut(diff.as_ref().unwrap_or(&content).len() + suggested, &inside),
        content: diff.is_none().then_some(content),
        diff,
        offset: section.map(|section| section.from),
        revision: plan.revision(),
        state: plan.state(),
        suggestions,
    })
}

pub fn show(plan: &Plan, name: Option<&str>) -> Result<Shown, CommandError> {
    let at = plan.document.text_ref(name.unwrap_or("current"))?;
    let content = plan.document.text_of(at)?.into_owned();
    let version = match at {
        TextRef::Version(version) => Some(version),
        _ => plan.document.versions().latest().filter(|latest| latest.hash == text::digest(&content)),
    };
    Ok(Shown {
        name: at.name(),
        version: version.map(|version| version.name()),
        state: plan.state(),
        content,
    })
}

/// The plan as an agent sent it.
pub fn round_text<'a>(plan: &'a Plan, round: &Round) -> Result<Cow<'a, str>, CommandError> {
    let document = &plan.document;
    let text = document
        .text_of(document.versions().all().get(round.version).map_or(TextRef::Current, TextRef::Version))?;
    Ok(round.unmerge.as_ref().map(|op| op.applied_to(&text).into()).unwrap_or(text))
}

/// The names and texts at both ends. With neither given: what changed since the latest
/// version, or if nothing did, what that version changed.
fn ends<'a>(plan: &'a Plan, between: &Between) -> Result<[(String, Cow<'a, str>); 2], CommandError> {
    let end = |name: &str| {
        let at = plan.document.text_ref(name)?;
        Ok::<_, CommandError>((at.name(), plan.document.text_of(at)?))
    };
    let to = end(between.to.as_deref().unwrap_or("current"))?;
    let from = end(between.from.as_deref().unwrap_or("latest"))?;
    let unmoved = between.from.is_none() && from.1 == to.1 && plan.document.versions().all().len() > 1;
    Ok(if unmoved { [end("prev")?, from] } else { [from, to] })
}

pub fn diff(plan: &Plan, between: &Between) -> Result<Diff, CommandError> {
    let [(from, old), (to, new)] = ends(plan, between)?;
    Ok(Diff { diff: text::unified([&from, &to], &old, &new, usize::MAX), from, to })
}

pub fn changes(plan: &Plan, between: &Between) -> Result<Changes, CommandError> {
    let [(from, old), (to, text)] = ends(plan, between)?;
    let mut positions = CodePoints::new(&text);
    let change =
        |hunk: Hunk| ChangedWords { range: positions.range(&hunk.new), removed: old[hunk.old].into() };
    let changes = text::reworded(&old, &text).into_iter().map(change).collect();
    Ok(Changes { from, to, text: text.into_owned(), changes })
}
