//! Ghost text: from a caret in the plan, through a model, to a few words worth offering.

mod clean;
mod completer;
mod prompt;
mod window;
mod words;

pub use completer::{Completer, Offer};
pub use window::Window;
