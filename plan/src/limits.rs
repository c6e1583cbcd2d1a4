//! The stated limits. Past one, the answer is `TOO_LARGE`.

use crate::{Code, Refusal};

pub const PLAN_BYTES: usize = 10 << 20;
pub const MESSAGE_BYTES: usize = 64 << 10;
pub const OPEN_REQUESTS: usize = 1_000;
pub const NAME_CHARS: usize = 80;
/// Items in one list of edits, steps, choices or tasks.
pub const LIST_ITEMS: usize = 1_000;
/// A file, an input or a frame: room for the largest plan in UTF-16, or escaped in JSON.
pub const TRANSPORT_BYTES: usize = 64 << 20;

pub fn check_plan(bytes: usize) -> Result<(), Refusal> {
    if bytes <= PLAN_BYTES {
        return Ok(());
    }
    Err(Code::TooLarge
        .because(format!("the plan would be {bytes} bytes of UTF-8; the limit is 10 MB"))
        .hint("Split it into several plans."))
}

pub fn check_message(what: &str, text: &str) -> Result<(), Refusal> {
    if text.len() <= MESSAGE_BYTES {
        return Ok(());
    }
    Err(Code::TooLarge.because(format!("{what} is {} bytes; the limit is 64 KB", text.len())))
}

pub fn check_list<T>(what: &str, items: &[T]) -> Result<(), Refusal> {
    if items.len() <= LIST_ITEMS {
        return Ok(());
    }
    Err(Code::TooLarge.because(format!("there are {} {what}; the limit is {LIST_ITEMS}", items.len())))
}
