//! The names in git's index. Reading its usual form here takes a fraction of the time that starting git does.

const HEADER: usize = 12;
/// An entry's times, mode, size and SHA-1 come before its flags.
const BEFORE_FLAGS: usize = 60;
const CHECKSUM: usize = 20;
const IS_EXTENDED: u16 = 0x4000;
const NAME_LENGTH: u16 = 0x0fff;

/// In order. None unless it is of version 2 or 3, with SHA-1, and neither split nor sparse: then git must be asked.
pub fn names(index: &[u8]) -> Option<Vec<&str>> {
    let number =
        |bytes: &[u8], at: usize| Some(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    (index.starts_with(b"DIRC") && matches!(number(index, 4)?, 2 | 3)).then_some(())?;
    let mut rest = index.get(HEADER..index.len().checked_sub(CHECKSUM)?)?;
    let count = number(index, 8).filter(|count| *count <= rest.len() / BEFORE_FLAGS)?;
    let mut names = Vec::with_capacity(count);
    for _ in 0..count {
        let flags = u16::from_be_bytes(*rest.get(BEFORE_FLAGS..)?.first_chunk()?);
        let start = BEFORE_FLAGS + if flags & IS_EXTENDED == 0 { 2 } else { 4 };
        let length = memchr::memchr(0, rest.get(start..)?)?;
        (length > 0 && length == usize::from(flags & NAME_LENGTH)).then_some(())?;
        names.extend(str::from_utf8(&rest[start..start + length]).ok());
        rest = rest.get((start + length + 1).next_multiple_of(8)..)?;
    }
    // An extension whose name begins with a capital may be passed over.
    while let Some(first) = rest.first() {
        rest = rest.get(8..)?.get(number(rest, 4)?..).filter(|_| first.is_ascii_uppercase())?;
    }
    Some(names)
}
