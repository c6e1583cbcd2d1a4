//! Finds whom a piece of text names: `@otto`, `Otto and Ada`, `everyone`.

/// Ways to call on every agent that read as nothing else. A bare "all" starts too many sentences.
const EVERYONE: [&str; 6] =
    ["everyone", "everybody", "all agents", "all the agents", "all of you", "both of you"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Addressee<'a> {
    Everyone,
    /// As the roster spells it.
    Agent(&'a str),
    /// An `@name` that no agent has.
    Unknown(&'a str),
}

impl Addressee<'_> {
    pub fn is_known(&self) -> bool {
        !matches!(self, Self::Unknown(_))
    }
}

/// An addressee at the start of some text.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub whom: Addressee<'a>,
    /// It was written with an `@`.
    pub marked: bool,
    pub rest: &'a str,
}

/// Scripts without letter case are also written without spaces, so their letters end a word.
fn continues_word(character: char) -> bool {
    character.is_lowercase() || character.is_uppercase() || character.is_numeric() || character == '_'
}

fn starts_at_word_end(rest: &str) -> bool {
    let mut characters = rest.chars();
    match characters.next() {
        // As in `claude-2`, `Otto's`, `@types/node` and `otto.rs`.
        Some('-' | '\'' | '’' | '/' | '.') => !characters.next().is_some_and(continues_word),
        next => !next.is_some_and(continues_word),
    }
}

/// What follows `phrase`, in any letter case. A space in it may be written as `-`, `_` or nothing.
pub fn after<'a>(text: &'a str, phrase: &str) -> Option<&'a str> {
    let mut rest = text.trim_start();
    for wanted in phrase.chars() {
        rest = match wanted {
            ' ' => rest.trim_start_matches([' ', '-', '_']),
            _ => rest.strip_prefix(|found: char| found.to_lowercase().eq(wanted.to_lowercase()))?,
        };
    }
    starts_at_word_end(rest).then_some(rest)
}

pub fn after_any<'a>(text: &'a str, phrases: &[&str]) -> Option<&'a str> {
    phrases.iter().find_map(|phrase| after(text, phrase))
}

/// The longest name wins, so that "Claude Code" is not taken for "Claude".
pub fn call<'a>(text: &'a str, names: &[&'a str]) -> Option<Call<'a>> {
    let text = text.trim_start();
    let (marked, bare) = text.strip_prefix('@').map_or((false, text), |bare| (true, bare));
    if bare.starts_with(char::is_whitespace) {
        return None;
    }
    let agents = names.iter().filter_map(|name| Some((Addressee::Agent(name), after(bare, name)?)));
    let everyone = after_any(bare, &EVERYONE).or_else(|| after(bare, "all").filter(|_| marked));
    let known = everyone.map(|rest| (Addressee::Everyone, rest)).into_iter().chain(agents);
    let unknown = || {
        let end = bare.find(|next: char| !next.is_alphanumeric() && !"_-".contains(next));
        let (name, rest) = bare.split_at(end.unwrap_or(bare.len()));
        (marked && name.starts_with(char::is_alphabetic) && starts_at_word_end(rest))
            .then_some((Addressee::Unknown(name), rest))
    };
    let (whom, rest) = known.min_by_key(|(_, rest)| rest.len()).or_else(unknown)?;
    Some(Call { whom, marked, rest })
}

/// The longest list of addressees at the start of `text` that `ending` accepts, and what `ending`
/// leaves of the text. In "Otto, Ada is wrong" only the first name ends as an address does.
pub fn list<'a>(
    text: &'a str,
    names: &[&'a str],
    ending: impl Fn(Call<'a>) -> Option<&'a str>,
) -> Option<(Vec<Addressee<'a>>, &'a str)> {
    let next = |last: &Call<'a>| {
        let rest = last.rest.trim_start();
        let joined = rest.trim_start_matches([',', '，', '、', '&', '+']);
        let joined = after(joined, "and").unwrap_or(joined);
        call(joined, names).filter(|call| call.marked || joined.len() < rest.len())
    };
    let calls: Vec<Call> = std::iter::successors(call(text, names), next).collect();
    let (last, rest) =
        calls.iter().enumerate().rev().find_map(|(index, call)| Some((index, ending(*call)?)))?;
    Some((calls[..=last].iter().map(|call| call.whom).collect(), rest))
}

/// Each `@name` with where it starts, leaving out code and e-mail addresses.
pub fn mentions<'a>(text: &'a str, names: &[&'a str]) -> Vec<(usize, Call<'a>)> {
    let mut found = Vec::new();
    let (mut in_code, mut previous) = (false, ' ');
    for (at, character) in text.char_indices() {
        match character {
            '`' if previous != '`' => in_code = !in_code,
            '@' if !in_code && !continues_word(previous) && !"/\\".contains(previous) => {
                found.extend(call(&text[at..], names).map(|call| (at, call)));
            }
            _ => {}
        }
        previous = character;
    }
    found
}
