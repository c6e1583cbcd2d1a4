//! Where words begin and end, also in scripts that put no spaces between them.

/// Thai, Lao, Khmer, Chinese and Japanese, with their punctuation. Each character counts as a word.
pub(super) fn is_unspaced(character: char) -> bool {
    matches!(
        character,
        '\u{0E00}'..='\u{0EFF}'
            | '\u{1780}'..='\u{17FF}'
            | '\u{2E80}'..='\u{9FFF}'
            | '\u{F900}'..='\u{FAFF}'
            | '\u{FF00}'..='\u{FFEF}'
            | '\u{20000}'..='\u{3FFFF}'
    )
}

pub(super) fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() && !is_unspaced(character)
}

/// Whether the two would run together into one word.
pub(super) fn run_together(left: &str, right: &str) -> bool {
    left.ends_with(is_in_word) && right.starts_with(is_in_word)
}

/// The byte offset of each word and each mark of punctuation.
pub(super) fn starts(text: &str) -> impl Iterator<Item = usize> {
    let is_start =
        |&(at, first): &(usize, char)| !first.is_whitespace() && !run_together(&text[..at], &text[at..]);
    text.char_indices().filter(is_start).map(|(at, _)| at)
}

pub(super) fn count(text: &str) -> usize {
    starts(text).filter(|&at| text[at..].starts_with(char::is_alphanumeric)).count()
}

/// Leaves out a last word that may still grow.
pub(super) fn stable_prefix(text: &str) -> &str {
    text.trim_end_matches(|last: char| !last.is_whitespace() && !is_unspaced(last))
}

/// Models change the case of what they repeat, so ASCII case is ignored.
pub(super) fn strip_start<'a>(text: &'a str, start: &str) -> Option<&'a str> {
    let (head, rest) = text.split_at_checked(start.len())?;
    head.eq_ignore_ascii_case(start).then_some(rest)
}

/// What follows a leading bullet, number, checkbox, heading mark or quote mark.
pub(super) fn after_block_marks(line: &str) -> &str {
    std::iter::successors(Some(line), |line| after_block_mark(line.trim_start()))
        .last()
        .unwrap_or(line)
        .trim_start()
}

fn after_block_mark(line: &str) -> Option<&str> {
    let (mark, rest) = line.split_once(' ').unwrap_or((line, ""));
    let is_run_of = |text: &str, fits: fn(u8) -> bool| !text.is_empty() && text.bytes().all(fits);
    let is_mark = matches!(mark, "-" | "*" | "+" | ">" | "[x]")
        || is_run_of(mark, |byte| byte == b'#')
        || mark
            .strip_suffix(['.', ')'])
            .is_some_and(|number| is_run_of(number, |byte| byte.is_ascii_digit()));
    if is_mark { Some(rest) } else { line.strip_prefix("[ ]") }
}
