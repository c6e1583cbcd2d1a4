//! Ghost text: from a caret in the plan, through a model, to a few words worth offering.

mod clean;
mod completer;
mod prompt;
mod trial;
mod window;
mod words;
mod writer;

pub use completer::{Completer, Offer};
pub use trial::Trial;
pub use window::Window;
pub(crate) use writer::Writer;
