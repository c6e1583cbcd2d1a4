//! A reply, as the steps of cleaning see it.

/// How a model writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    /// It continues the text exactly, spaces included.
    Text,
    /// It answers a message, and the whitespace that starts an answer means little.
    Chat,
}

/// The model's own words.
pub(super) struct Body<'a> {
    pub text: &'a str,
    /// They follow on exactly from the text before the caret.
    pub exact: bool,
    /// The quotation mark that ends them, if they came in quotes.
    pub closer: Option<char>,
}
