//! A plan and its review as HTML, for someone who has no Planseat.
//!
//! Each text is written out for a reader with no scripts, and has its markdown beside it, from which the
//! page's own renderer draws it again.

use std::collections::BTreeSet;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, html};

use super::{records, summary::title};
use crate::{
    ids::{ActorId, Time},
    image,
    plan::Plan,
    text::markdown,
    threads::Message,
    values::{Actor, CodePlace, CommentState},
    wire::{HtmlBody, IMAGE_TAG},
};

/// What follows these in an address opens a plan.
const SECRETS: [&str; 3] = ["#token=", "#share=", "#signin="];

struct Writer<'a> {
    plan: &'a Plan,
    reader: &'a Actor,
    html: String,
    images: Vec<String>,
}

pub fn html_body(plan: &Plan, reader: &Actor, text: &str) -> HtmlBody {
    let mut writer = Writer { plan, reader, html: String::new(), images: Vec::new() };
    let state = match plan.approval.get() {
        Some(approval) => format!("Approved by {} on {}", writer.name(&approval.by), day(approval.at)),
        None => format!("Draft of {}", day(plan.updated_at())),
    };
    writer.html += &format!("<header>{state}</header>\n");
    writer.markdown("article", text);
    writer.section("Decisions", Writer::decisions);
    writer.section("Open suggestions", Writer::suggestions);
    writer.section("Threads", Writer::threads);
    HtmlBody {
        title: escaped(&title(plan)),
        html: writer.html,
        images: writer.images,
        revision: plan.revision(),
    }
}

impl Writer<'_> {
    fn name(&self, actor: &ActorId) -> String {
        escaped(&self.plan.roster.signature(actor))
    }

    /// An agent is given only the words of people whom it serves.
    fn may_read(&self, author: &ActorId) -> bool {
        let roster = &self.plan.roster;
        !roster.is_agent(&self.reader.id) || roster.actor_serves(self.reader, roster.owner(author))
    }

    fn section(&mut self, heading: &str, write: fn(&mut Self)) {
        let start = self.html.len();
        write(self);
        if self.html.len() > start {
            self.html.insert_str(start, &format!("<section class=\"review\"><h2>{heading}</h2>\n"));
            self.html += "</section>\n";
        }
    }

    fn card(&mut self, label: &str, write: impl FnOnce(&mut Self)) {
        self.html += &format!("<div class=\"review-card\"><h3>{label}</h3>\n");
        write(self);
        self.html += "</div>\n";
    }

    fn decisions(&mut self) {
        let plan = self.plan;
        if let Some(approval) = plan.approval.get() {
            self.card(&format!("Approved by {} on {}", self.name(&approval.by), day(approval.at)), |card| {
                card.said(&approval.by, approval.at, approval.note.as_deref().unwrap_or_default());
                approval.report.iter().for_each(|report| card.message("div", &report.summary));
            });
        }
        let suggestions = plan.document.suggestions();
        let authors: Vec<&ActorId> = suggestions.acceptances().map(|(author, _)| author).collect();
        for author in BTreeSet::from_iter(&authors) {
            let count = authors.iter().filter(|it| *it == author).count();
            let noun = if count == 1 { "suggestion" } else { "suggestions" };
            self.card(&format!("Accepted: {count} {noun} by {}", self.name(author)), |_| {});
        }
        for (rejection, at) in suggestions.rejections().iter().flatten() {
            self.card(&format!("Rejected on {}", day(*at)), |card| {
                card.change(&rejection.old, &rejection.new);
                rejection.reason.iter().for_each(|reason| card.message("div", reason));
            });
        }
    }

    fn suggestions(&mut self) {
        let document = &self.plan.document;
        for mark in document.marks() {
            let [old, new] = [mark.layout.old, mark.layout.new].map(|half| half.map(|it| document.slice(it)));
            self.card(&format!("Suggested by {}", escaped(&mark.suggestion.author)), |card| {
                card.change(&old.unwrap_or_default(), &new.unwrap_or_default());
            });
        }
    }

    fn threads(&mut self) {
        for message in self.plan.threads.messages() {
            if self.may_read(&message.from) {
                self.comment(message);
                self.request(message);
            }
        }
    }

    fn comment(&mut self, first: &Message) {
        let threads = &self.plan.threads;
        let Some(comment) = threads.comment(first.number).filter(|it| it.state != CommentState::Deleted)
        else {
            return;
        };
        self.card(if comment.is_open() { "Comment" } else { "Resolved comment" }, |card| {
            card.subject(comment.quote.as_deref(), comment.code.as_ref());
            card.said(&comment.author, first.at, threads.wording(comment, threads.next_number()));
            for reply in comment.replies.iter().filter_map(|number| threads.message(*number)) {
                card.said(&reply.from, reply.at, &reply.text);
            }
        });
    }

    fn request(&mut self, first: &Message) {
        let threads = &self.plan.threads;
        let Some(prompt) = first.prompt().filter(|_| first.thread == first.number) else { return };
        let turns = threads.turns(first.number).iter().filter_map(|number| threads.request(*number));
        let turns = turns.filter(|turn| !turn.delivery.is_taken_back());
        let messages: Vec<&Message> =
            turns.flat_map(|turn| [Some(turn.message), turn.answer]).flatten().collect();
        if messages.iter().all(|message| message.text.is_empty()) {
            return;
        }
        self.card("Request", |card| {
            card.subject(
                prompt.quote.as_deref().map(records::without_marks).as_deref(),
                prompt.code.as_ref(),
            );
            messages.into_iter().for_each(|message| card.said(&message.from, message.at, &message.text));
        });
    }

    /// Of code, only the place is named.
    fn subject(&mut self, quote: Option<&str>, code: Option<&CodePlace>) {
        if let Some(CodePlace { path, lines: [first, last], .. }) = code {
            self.html += &format!("<p><code>{}:{first}-{last}</code></p>\n", escaped(&self.relative(path)));
        } else if let Some(quote) = quote {
            self.message("blockquote", quote);
        }
    }

    fn said(&mut self, author: &ActorId, at: Time, text: &str) {
        if !text.is_empty() && self.may_read(author) {
            self.html += &format!("<p><b>{}</b> <time>{}</time></p>\n", self.name(author), day(at));
            self.message("div", text);
        }
    }

    fn change(&mut self, old: &str, new: &str) {
        let [old, new] = [old, new].map(|half| escaped(&self.relative(half)));
        self.html += &format!("<p class=\"words\"><del>{old}</del> <ins>{new}</ins></p>\n");
    }

    /// Agents name files by their whole paths, which say where the plan's owner keeps things.
    fn relative(&self, text: &str) -> String {
        let source = self.plan.origin.source();
        let folder = source.path.as_deref().and_then(|path| Some(path.rsplit_once('/')?.0));
        let roots = [source.repository.as_deref(), folder].into_iter().flatten();
        let roots = roots.filter(|root| root.len() > 1 && root.starts_with('/'));
        roots.fold(text.into(), |text, root| text.replace(&format!("{root}/"), ""))
    }

    fn message(&mut self, tag: &str, text: &str) {
        self.markdown(tag, &self.relative(text));
    }

    fn markdown(&mut self, tag: &str, text: &str) {
        let text = without_secrets(text);
        self.html += &format!("<{tag} class=\"prose\" data-markdown=\"{}\">\n", escaped(&text));
        let options = Options::ENABLE_TABLES
            | Options::ENABLE_STRIKETHROUGH
            | Options::ENABLE_TASKLISTS
            | Options::ENABLE_FOOTNOTES;
        let (front_matter, body) = text.split_at(markdown::front_matter_len(&text));
        if !front_matter.is_empty() {
            self.html += &format!("<pre>{}</pre>\n", escaped(front_matter));
        }
        let mut events: Vec<Event> = Parser::new_ext(body, options).filter_map(|it| self.inert(it)).collect();
        // Those that only the page's renderer draws.
        events.extend(image::named_in(&text).into_iter().filter_map(|path| self.image(path)));
        html::push_html(&mut self.html, events.into_iter());
        self.html += &format!("</{tag}>\n");
    }

    /// HTML is text, a link leads only to the web or to mail, and no image is fetched.
    fn inert<'a>(&mut self, event: Event<'a>) -> Option<Event<'a>> {
        let opens = |url: &str| ["http://", "https://", "mailto:"].iter().any(|it| url.starts_with(it));
        match event {
            Event::InlineHtml(tag) if markdown::is_drawn(&tag) => Some(Event::Text(" ".into())),
            Event::Html(html) | Event::InlineHtml(html) => Some(Event::Text(html)),
            Event::Start(Tag::Link { dest_url, .. }) if !opens(&dest_url) => Some(Event::Html("<a>".into())),
            Event::Start(Tag::Image { dest_url, .. }) => self.image(image::local_path(&dest_url)?),
            Event::End(TagEnd::Image) => None,
            other => Some(other),
        }
    }

    /// The file holds each image once.
    fn image(&mut self, path: String) -> Option<Event<'static>> {
        if self.images.len() >= image::PLAN_IMAGES || self.images.contains(&path) {
            return None;
        }
        let tag = format!("{IMAGE_TAG} data-path=\"{}\" alt=\"\">", escaped(&path));
        self.images.push(path);
        Some(Event::Html(tag.into()))
    }
}

fn without_secrets(text: &str) -> String {
    SECRETS.iter().fold(text.into(), |text, secret| {
        let mut parts = text.split(secret);
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |kept, rest| {
            kept + rest.trim_start_matches(|it: char| it.is_ascii_alphanumeric() || "-_".contains(it))
        })
    })
}

/// All text passes through here, so this is also where it loses its tokens.
fn escaped(text: &str) -> String {
    without_secrets(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

/// In UTC, since the reader's time zone is not known.
fn day(Time(milliseconds): Time) -> String {
    let at =
        jiff::Timestamp::from_millisecond(milliseconds.try_into().unwrap_or_default()).unwrap_or_default();
    at.strftime("%Y-%m-%d").to_string()
}
