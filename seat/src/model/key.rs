//! An API key, and keeping it out of everything that is shown.

use std::{env, fmt};

/// This much of a key gives it away; a shorter stretch may be an ordinary word.
const TELLING_LENGTH: usize = 12;
/// Local servers are given placeholders such as `ollama`, which a plan may well mention.
const SHORTEST_SECRET: usize = 8;

/// Printable ASCII, so it fits a header.
#[derive(Clone)]
pub(super) struct Key(String);

impl Key {
    pub fn from_env(variable: &str) -> Result<Self, String> {
        let key =
            env::var_os(variable).ok_or("is not set").and_then(|value| Self::new(&value.to_string_lossy()));
        key.map_err(|problem| format!("{} {problem}", shown_variable(variable)))
    }

    fn new(value: &str) -> Result<Self, &'static str> {
        match value.trim() {
            "" => Err("is empty"),
            key if key.bytes().all(|byte| byte.is_ascii_graphic()) => Ok(Self(key.into())),
            _ => Err("holds a space or another character that no key has"),
        }
    }

    pub fn reveal(&self) -> &str {
        &self.0
    }

    /// Replaces each word that holds the key, a part of it, or a provider's masked form of it.
    pub fn redact(&self, message: &str) -> String {
        let telling = |word: &str| self.is_partly_in(word) || word.contains("***");
        let words = message.split_whitespace().map(|word| if telling(word) { "[key]" } else { word });
        words.collect::<Vec<_>>().join(" ")
    }

    pub fn is_given_away_by(&self, text: &str) -> bool {
        self.0.len() >= SHORTEST_SECRET && self.is_partly_in(text)
    }

    fn is_partly_in(&self, text: &str) -> bool {
        let length = TELLING_LENGTH.min(self.0.len());
        (0..=self.0.len() - length).any(|start| text.contains(&self.0[start..start + length]))
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("[key]")
    }
}

pub(super) fn is_variable_name(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// Some keys would pass for a variable's name, so a long one that is not in capitals is not repeated.
fn shown_variable(name: &str) -> &str {
    let may_be_key = name.len() >= 2 * TELLING_LENGTH && name.contains(char::is_lowercase);
    if may_be_key { "the variable that `key_env` names" } else { name }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_cut_and_masked_keys_are_redacted() {
        let key = Key::new(" sk-live-0123456789abcdef\n").unwrap();
        for echo in ["\"sk-live-0123456789abcdef\",", "sk-live-01234…", "456789abcdef", "sk-li****cdef."] {
            assert_eq!(key.redact(&format!("bad key {echo} given")), "bad key [key] given");
        }
    }

    #[test]
    fn a_placeholder_key_does_not_forbid_ordinary_words() {
        assert!(!Key::new("ollama").unwrap().is_given_away_by("install ollama"));
        assert!(!Key::new("sk-no-key-required").unwrap().is_given_away_by("a login is required"));
    }
}
