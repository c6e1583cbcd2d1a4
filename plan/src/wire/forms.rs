//! Some verbs take one of several sets of fields. Here each input is read as the one form that it has.

use super::{
    call::{Apply, Candidate, Push, Respond, Suggest},
    review::{AgentComment, Lines},
};
use crate::{
    ids::{Label, Revision},
    refusal::{Code, Refusal},
    text::Range,
    values::{CodePlace, QuotedEdit, RequestKind},
};

/// The ways of saying where an agent's write goes.
#[derive(Clone, Copy)]
pub enum Change<'a> {
    Quotes(&'a [QuotedEdit]),
    Range { base: Revision, rebase: bool, range: Range, text: &'a str },
    Document { base: Revision, rebase: bool, text: &'a str },
    Candidate(&'a Candidate),
    Selection { request: &'a Label, text: &'a str },
}

pub enum SuggestForm<'a> {
    Change(Change<'a>),
    /// With no text, it is only withdrawn.
    Revise {
        id: &'a Label,
        text: Option<&'a str>,
    },
}

pub enum CommentForm<'a> {
    OnPlan,
    OnQuote(&'a str),
    Reply(&'a Label),
}

impl Suggest {
    pub(crate) fn form(&self) -> Result<SuggestForm<'_>, Refusal> {
        let Self { edits, request, revision, range, text, document, revises, withdraw, rebase, .. } = self;
        let rebase = *rebase;
        Ok(SuggestForm::Change(
            match (edits, request, *range, document, revises, withdraw, *revision, text) {
                (Some(edits), None, None, None, None, None, _, None) => Change::Quotes(edits),
                (None, Some(request), None, None, None, None, _, Some(text)) => {
                    Change::Selection { request, text }
                }
                (None, None, Some(range), None, None, None, Some(base), Some(text)) => {
                    Change::Range { base, rebase, range, text }
                }
                (None, None, None, Some(text), None, None, Some(base), None) => {
                    Change::Document { base, rebase, text }
                }
                (None, None, None, None, Some(id), None, _, text @ Some(_))
                | (None, None, None, None, None, Some(id), _, text @ None) => {
                    return Ok(SuggestForm::Revise { id, text: text.as_deref() });
                }
                _ => {
                    return Err(Code::InvalidInput.because(
                    "`suggest` takes one of: `revision`, `range` and `text`; `edits`; `request` and `text`; \
                     `revision` and `document`; `revises` and `text`; or `withdraw`",
                ));
                }
            },
        ))
    }
}

impl Apply {
    pub(crate) fn change(&self) -> Result<Change<'_>, Refusal> {
        match (&self.edits, self.revision, &self.text) {
            (Some(edits), _, None) => Ok(Change::Quotes(edits)),
            (None, Some(base), Some(text)) => Ok(Change::Document { base, rebase: self.rebase, text }),
            _ => Err(Code::InvalidInput.because("`apply` takes `revision` and `text`, or `edits`")),
        }
    }
}

impl Respond {
    pub(crate) fn words(&self) -> Result<String, Refusal> {
        match (&self.text, self.replies.len()) {
            (Some(text), _) => Ok(text.clone()),
            (None, 0) => Err(Code::InvalidInput.because("missing field `text`")),
            (None, 1) => Ok("Replied to 1 comment.".into()),
            (None, count) => Ok(format!("Replied to {count} comments.")),
        }
    }

    /// Why it amends the plan, if it does.
    pub(crate) fn why(&self) -> Option<String> {
        let with_edits = self.replies.iter().find(|reply| !reply.edits.is_empty());
        let text = self.text.as_ref().filter(|text| !text.trim().is_empty());
        let reply = with_edits.or(self.replies.first().filter(|_| text.is_none()));
        self.reason.as_ref().or(reply.map(|reply| &reply.text)).or(text).cloned()
    }

    /// Those of its replies in their order, and then its own.
    pub(crate) fn all_edits(&self) -> Option<Vec<QuotedEdit>> {
        let of_replies = self.replies.iter().flat_map(|reply| &reply.edits);
        let all: Vec<QuotedEdit> = of_replies.chain(self.edits.iter().flatten()).cloned().collect();
        (self.edits.is_some() || !all.is_empty()).then_some(all)
    }

    /// `edits` are [`Self::all_edits`].
    pub(crate) fn change<'a>(
        &'a self,
        edits: Option<&'a [QuotedEdit]>,
        candidate: Option<&'a Candidate>,
    ) -> Result<Option<Change<'a>>, Refusal> {
        match (&self.replace, edits, candidate) {
            (None, None, None) if self.candidate.is_some() => Err(Code::InvalidInput
                .because("a `candidate` needs the seat that drafted it")
                .hint("Use `edits`.")),
            (None, None, None) => Ok(None),
            (Some(text), None, None) => Ok(Some(Change::Selection { request: &self.request, text })),
            (None, Some(edits), None) => Ok(Some(Change::Quotes(edits))),
            (None, None, Some(candidate)) => Ok(Some(Change::Candidate(candidate))),
            _ => Err(Code::InvalidInput.because("give at most one of `replace`, `edits` and `candidate`")),
        }
    }
}

impl Push {
    pub(crate) fn form(&self) -> Result<(RequestKind, &str), Refusal> {
        match (&self.prompt, &self.about) {
            (Some(text), None) => Ok((RequestKind::Relayed, text)),
            (None, Some(text)) => Ok((RequestKind::Raised, text)),
            _ => Err(Code::InvalidInput.because("give either `prompt` or `about`")),
        }
    }
}

impl AgentComment {
    pub(crate) fn form(&self) -> Result<CommentForm<'_>, Refusal> {
        match (&self.quote, &self.reply_to) {
            (None, None) => Ok(CommentForm::OnPlan),
            (Some(quote), None) => Ok(CommentForm::OnQuote(quote)),
            (None, Some(_)) if self.path.is_some() || self.verdict.is_some() => {
                Err(Code::InvalidInput.because("a reply takes no `path` or `verdict`"))
            }
            (None, Some(id)) => Ok(CommentForm::Reply(id)),
            (Some(_), Some(_)) => Err(Code::InvalidInput.because("give `quote` or `reply_to`, not both")),
        }
    }

    /// A file alone stands for its first line.
    pub fn place(&self) -> Result<Option<CodePlace>, Refusal> {
        let invalid = |problem: &str| Err(Code::InvalidInput.because(problem));
        let Some(path) = &self.path else {
            return if self.lines.is_some() { invalid("`lines` needs a `path`") } else { Ok(None) };
        };
        let parts: Vec<&str> = path.split('/').filter(|part| !["", "."].contains(part)).collect();
        if path.starts_with('/') || parts.contains(&"..") {
            return invalid("path: expected a file in the working tree, named from its root");
        }
        let lines = match &self.lines {
            None => [1, 1],
            Some(Lines::Range(lines)) => *lines,
            Some(Lines::One(line) | Lines::Listed([line])) => [*line; 2],
            Some(Lines::Written(words)) => {
                let (first, last) = words.split_once('-').unwrap_or((words, words));
                [first, last].map(|number| number.trim().parse().unwrap_or_default())
            }
        };
        Ok(Some(CodePlace { path: parts.join("/"), lines, fingerprint: self.fingerprint }))
    }
}
