//! Walking the markdown. A passage is a paragraph, a heading, an item's own text or a table's row.

use planseat_text::Bytes;
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use super::{
    binding, claims,
    mention::{Claim, Form, Reading, Token},
    words::Words,
};

/// Of its target and its title.
const LONGEST_LINK: usize = 600;
/// The parser needs memory for each character that could be markup. No real plan of 10 MB has so many.
const MOST_MARKS: usize = 2_000_000;

struct Walk<'a> {
    text: &'a str,
    words: Words<'a>,
    /// The parser cuts prose at brackets and underscores, also inside a path.
    prose: Option<Bytes>,
    /// The level of each heading above, and what it says of the files under it.
    headings: Vec<(usize, Claim)>,
    /// For each open list, what the passage that led to it says.
    lists: Vec<Claim>,
    /// What the last passage says of a list that follows it.
    lead: Claim,
    columns: Vec<Claim>,
    /// The mention of the file that this part of the plan is about.
    subject: Option<usize>,
    /// Mentions that are struck out, or the label of a link to elsewhere.
    doubted: Vec<Bytes>,
}

pub fn read(text: &str) -> Reading<'_> {
    let counted = if text.len() > MOST_MARKS { text } else { "" };
    let mut marks = counted.bytes().enumerate().filter(|(_, byte)| b"[]<>*_~&|`\\\n".contains(byte));
    let text = &text[..marks.nth(MOST_MARKS).map_or(text.len(), |(at, _)| at)];
    let mut walk = Walk {
        text,
        words: Words::new(text),
        prose: None,
        headings: Vec::new(),
        lists: Vec::new(),
        lead: Claim::Silent,
        columns: Vec::new(),
        subject: None,
        doubted: Vec::new(),
    };
    let (mut code_blocks, mut is_in_code) = (Vec::new(), false);
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    for (event, bytes) in Parser::new_ext(text, options).into_offset_iter() {
        match event {
            _ if walk.words.is_full() => break,
            Event::Start(Tag::CodeBlock(_)) => {
                walk.end_passage();
                code_blocks.extend(text.get(bytes));
                is_in_code = true;
            }
            Event::End(TagEnd::CodeBlock) => is_in_code = false,
            _ if is_in_code || text.get(bytes.clone()).is_none() => {}
            event => walk.take(event, bytes),
        }
    }
    walk.end_passage();
    let is_english = walk.words.is_english();
    let mut mentions = walk.words.mentions;
    for mention in mentions.iter_mut().filter(|it| !is_english && it.claim == Claim::Silent) {
        mention.claim = Claim::Doubts;
    }
    Reading { text, mentions, code_blocks }
}

impl Walk<'_> {
    fn take(&mut self, event: Event<'_>, bytes: Bytes) {
        let written = &self.text[bytes.clone()];
        let is_underscored = written.starts_with('_');
        match event {
            Event::Text(_) => return self.extend_prose(bytes),
            Event::Start(Tag::Emphasis | Tag::Strong) if is_underscored => {
                return self.extend_prose(bytes.start..bytes.start);
            }
            Event::End(TagEnd::Emphasis | TagEnd::Strong) if is_underscored => {
                return self.extend_prose(bytes.end..bytes.end);
            }
            _ => self.end_prose(),
        }
        match event {
            Event::Code(_) => {
                let opened = written.trim_start_matches('`').trim_start();
                let start = bytes.end - opened.len();
                self.words.add_code(start..start + opened.trim_end_matches('`').trim_end().len());
            }
            Event::Start(Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. }) => {
                let from = written.floor_char_boundary(written.len().saturating_sub(LONGEST_LINK));
                let at = written[from..].rfind(&*dest_url).filter(|_| link_type == LinkType::Inline);
                let at = at.map(|at| from + at);
                let place = at.map(|at| bytes.start + at..bytes.start + at + dest_url.len());
                if !place.is_some_and(|place| self.words.add_mention(place, Form::Link)) {
                    self.doubt(bytes);
                }
            }
            Event::Start(Tag::Strikethrough) => self.doubt(bytes),
            // A line that begins with a label, as in "**Create:**", is a statement of its own.
            Event::SoftBreak | Event::HardBreak if self.text[bytes.end..].starts_with("**") => {
                self.words.tokens.push(Token::Stop);
            }
            Event::End(TagEnd::TableCell) => self.words.tokens.push(Token::Cell),
            Event::End(TagEnd::TableHead) => {
                let cells = self.words.tokens.split(|token| matches!(token, Token::Cell));
                self.columns = cells.map(claims::of_label).collect();
                self.end_passage();
            }
            Event::Start(Tag::List(_) | Tag::Table(_)) => {
                self.end_passage();
                let inherited = if self.lead == Claim::Silent { self.inherited() } else { self.lead };
                self.lists.push(inherited);
            }
            Event::End(TagEnd::List(_) | TagEnd::Table) => {
                self.lists.pop();
                self.columns.clear();
                self.lead = Claim::Silent;
            }
            Event::End(TagEnd::Heading(level)) => {
                self.subject = None;
                while self.headings.pop_if(|(above, _)| *above >= level as usize).is_some() {}
                let says = claims::of_heading(&self.words.tokens);
                self.end_passage();
                self.headings.push((level as usize, says.unwrap_or(self.inherited())));
                self.lead = Claim::Silent;
            }
            Event::Start(Tag::Paragraph | Tag::Heading { .. })
            | Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::TableRow) => self.end_passage(),
            _ => {}
        }
    }

    fn doubt(&mut self, bytes: Bytes) {
        if self.doubted.last().is_none_or(|last| last.end <= bytes.start) {
            self.doubted.push(bytes);
        }
    }

    fn extend_prose(&mut self, bytes: Bytes) {
        let start = self.prose.as_ref().map_or(bytes.start, |prose| prose.start.min(bytes.start));
        self.prose = Some(start..bytes.end);
    }

    fn end_prose(&mut self) {
        if let Some(prose) = self.prose.take() {
            self.words.add_prose(prose);
        }
    }

    fn inherited(&self) -> Claim {
        self.lists.last().or(self.headings.last().map(|(_, claim)| claim)).copied().unwrap_or(Claim::Silent)
    }

    fn end_passage(&mut self) {
        self.end_prose();
        let inherited = self.inherited();
        let Words { tokens, mentions, .. } = &mut self.words;
        if tokens.is_empty() {
            return;
        }
        let first = tokens.iter().find_map(|token| match token {
            Token::Mention(index) => Some(*index),
            _ => None,
        });
        if let Some(first) = first {
            claims::read(tokens, mentions, inherited, &self.columns);
            binding::bind(tokens, mentions, &mut self.subject);
            for mention in &mut mentions[first..] {
                let after = self.doubted.partition_point(|doubted| doubted.end <= mention.bytes.start);
                if self.doubted.get(after).is_some_and(|doubted| doubted.contains(&mention.bytes.start)) {
                    (mention.claim, mention.lines) = (Claim::Denies, None);
                }
            }
        }
        self.lead = claims::of_lead(tokens);
        self.doubted.clear();
        tokens.clear();
    }
}
