//! How much one edit may hold.

use crate::Error;

pub const LIST_ITEMS: usize = 1_000;
pub const TEXT_BYTES: usize = 64 << 10;

pub(crate) fn check_text(what: &'static str, text: &str) -> Result<(), Error> {
    if text.len() <= TEXT_BYTES {
        Ok(())
    } else {
        Err(Error::TooLong { what, bytes: text.len(), limit: TEXT_BYTES })
    }
}

pub(crate) fn check_list<T>(what: &'static str, items: &[T]) -> Result<(), Error> {
    if items.len() <= LIST_ITEMS {
        Ok(())
    } else {
        Err(Error::TooMany { what, count: items.len(), limit: LIST_ITEMS })
    }
}
