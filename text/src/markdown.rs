//! The little that the rules need to know of markdown: headings and code.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::{CodePoints, Range};

#[derive(Clone, Debug, thiserror::Error)]
#[error("no section is headed {wanted:?}")]
pub struct NoSuchSection {
    wanted: String,
    /// The first headings that there are.
    pub titles: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Heading {
    pub level: u8,
    /// Its words, without emphasis or links.
    pub title: String,
    /// The heading as it is written, after its `#` signs.
    pub source: String,
    pub line: Range,
    /// The heading and all under it, subsections included.
    pub section: Range,
}

#[derive(Clone, Debug, Default)]
pub struct Outline {
    pub headings: Vec<Heading>,
    pub fences: Vec<Fence>,
    /// Code of every kind, in order.
    pub code: Vec<Range>,
}

#[derive(Clone, Copy, Debug)]
pub struct Fence {
    pub range: Range,
    pub closed: bool,
}

impl Outline {
    pub fn of(text: &str) -> Self {
        let mut outline = Self::default();
        let mut positions = CodePoints::new(text);
        let mut heading: Option<Heading> = None;
        let mut open_sections: Vec<usize> = Vec::new();
        let len = text.chars().count();
        let front_matter = if text.starts_with("---") {
            Options::ENABLE_YAML_STYLE_METADATA_BLOCKS
        } else {
            Options::empty()
        };
        for (event, bytes) in Parser::new_ext(text, Options::ENABLE_TABLES | front_matter).into_offset_iter()
        {
            match event {
                Event::Start(Tag::Heading { level, .. }) => {
                    let line = positions.range(&bytes);
                    let source = bare(text[bytes].lines().next().unwrap_or_default()).into();
                    let section = Range::new(line.from, len);
                    heading =
                        Some(Heading { level: level as u8, title: String::new(), source, line, section });
                }
                Event::End(TagEnd::Heading(_)) => {
                    let Some(heading) = heading.take() else { continue };
                    let headings = &mut outline.headings;
                    while let Some(ended) =
                        open_sections.pop_if(|open| headings[*open].level >= heading.level)
                    {
                        headings[ended].section.to = heading.line.from;
                    }
                    open_sections.push(headings.len());
                    headings.push(heading);
                }
                Event::Start(Tag::CodeBlock(kind)) => {
                    let range = positions.range(&bytes);
                    outline.code.push(range);
                    if matches!(kind, CodeBlockKind::Fenced(_)) {
                        outline.fences.push(Fence { range, closed: is_closed(&text[bytes]) });
                    }
                }
                Event::Code(words) => {
                    outline.code.push(positions.range(&bytes));
                    heading.iter_mut().for_each(|heading| heading.title.push_str(&words));
                }
                Event::Text(words) => heading.iter_mut().for_each(|heading| heading.title.push_str(&words)),
                _ => {}
            }
        }
        outline
    }

    pub fn in_code(&self, position: usize) -> bool {
        let next = self.code.partition_point(|code| code.to <= position);
        self.code.get(next).is_some_and(|code| code.from <= position)
    }

    /// The innermost section around a position.
    pub fn section_at(&self, position: usize) -> Option<&Heading> {
        self.headings[..self.headings.partition_point(|heading| heading.line.from <= position)].last()
    }

    /// The sections with this heading, given with or without its `#` signs. Case counts only if it
    /// tells sections apart.
    pub fn sections_named(&self, name: &str) -> Result<Vec<&Heading>, NoSuchSection> {
        let wanted = bare(name);
        let matching = |same: &dyn Fn(&str) -> bool| -> Vec<&Heading> {
            self.headings.iter().filter(|heading| same(&heading.title) || same(&heading.source)).collect()
        };
        let mut found = matching(&|title| title == wanted);
        if found.is_empty() {
            let wanted = wanted.to_lowercase();
            found = matching(&|title| title.to_lowercase() == wanted);
        }
        if found.is_empty() {
            let titles = self.headings.iter().take(100).map(|heading| heading.title.clone()).collect();
            return Err(NoSuchSection { wanted: wanted.into(), titles });
        }
        Ok(found)
    }
}

/// A heading's line without its `#` signs.
pub fn bare(heading: &str) -> &str {
    heading.trim().trim_start_matches('#').trim_start()
}

fn is_closed(block: &str) -> bool {
    let mut lines = block.lines().map(|line| line.trim_start_matches([' ', '\t', '>']).trim_end());
    let (Some(first), Some(last)) = (lines.next(), lines.next_back()) else { return false };
    let marker = first.chars().next();
    let width = first.chars().take_while(|&c| Some(c) == marker).count();
    last.len() >= width && last.chars().all(|c| Some(c) == marker)
}
