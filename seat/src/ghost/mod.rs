//! Ghost text: from a caret in the plan, through a model, to a few words worth offering.

mod clean;
pub(crate) mod completer;
mod prompt;
mod trial;
pub(crate) mod window;
mod words;
mod writer;

pub(crate) use completer::{Completer, Offer};
pub use trial::Trial;
pub(crate) use window::Window;
pub(crate) use writer::Writer;
