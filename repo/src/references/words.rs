//! Cutting prose into tokens.

use planseat_text::Bytes;

use super::{
    cues::Cue,
    mention::{Form, Mention, Token},
    spelling,
};

/// Mentions beyond so many are not read.
const MOST_MENTIONS: usize = 100_000;

pub struct Words<'a> {
    text: &'a str,
    /// Of the passage that is being read.
    pub tokens: Vec<Token>,
    pub mentions: Vec<Mention>,
    words: usize,
    english_words: usize,
}

impl<'a> Words<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, tokens: Vec::new(), mentions: Vec::new(), words: 0, english_words: 0 }
    }

    pub fn is_full(&self) -> bool {
        self.mentions.len() >= MOST_MENTIONS
    }

    /// Whether the cues can be trusted to have caught what the plan says.
    pub fn is_english(&self) -> bool {
        self.english_words * 5 >= self.words
    }

    pub fn add_mention(&mut self, bytes: Bytes, form: Form) -> bool {
        let found = (!self.is_full()).then(|| spelling::mentions(self.text, bytes, form)).flatten();
        let Some((first, name)) = found else { return false };
        let index = self.mentions.len();
        self.tokens.push(Token::Mention(index));
        self.mentions.push(first);
        if let Some(name) = name {
            self.tokens.push(Token::Mention(index + 1));
            self.mentions.push(Mention { file: Some(index), ..name });
        }
        true
    }

    pub fn add_code(&mut self, bytes: Bytes) {
        let written = &self.text[bytes.clone()];
        let lines = written.starts_with([':', 'L']).then(|| {
            spelling::numbers(self.text, bytes.start + usize::from(written.starts_with(':'))..bytes.end)
        });
        match lines.flatten() {
            Some(lines) => self.tokens.push(Token::Lines(lines.into())),
            None if self.add_mention(bytes, Form::Code) => {}
            None => self.tokens.push(Token::Code),
        }
    }

    pub fn add_prose(&mut self, Bytes { start: mut at, end }: Bytes) {
        while let Some(first) = self.text[at..end].chars().next() {
            let rest = &self.text[at..end];
            let until = |stops: fn(char) -> bool| rest.find(stops).unwrap_or(rest.len());
            at = if is_unspaced(first) {
                let run = &rest[..until(|it| !is_unspaced(it))];
                self.words += run.len() / 6;
                self.tokens.push(Token::Word(Cue::within(run)));
                at + run.len()
            } else if is_gap(first) {
                self.tokens.extend(punctuation(first));
                at + first.len_utf8()
            } else {
                self.add_chunk(at..at + until(|it| is_gap(it) || is_unspaced(it)), end)
            };
        }
    }

    /// What stands between two spaces. Gives where reading goes on.
    fn add_chunk(&mut self, bytes: Bytes, end: usize) -> usize {
        let text = self.text;
        let chunk = &text[bytes.clone()];
        if let Some(token) = match chunk {
            "-" | "--" => Some(Token::Dash),
            "->" | "=>" => Some(Token::Arrow),
            "&" | "+" | "/" => Some(Token::Word(Cue::And)),
            _ => None,
        } {
            self.tokens.push(token);
            return bytes.end;
        }
        let opened = chunk.trim_start_matches(['(', '[', '\'', '*', '<']);
        let mut word = opened.trim_end_matches([')', ']', '\'', '*', '>', '.', ',', ':', '!', '?']);
        if word.ends_with('(') && opened[word.len()..].starts_with(')') {
            word = &opened[..=word.len()];
        }
        let start = bytes.end - opened.len();
        self.tokens.extend(text[bytes.start..start].chars().filter_map(punctuation));
        if let Some(next) = self.add_lines(word, start, end) {
            self.tokens.extend(text[next.min(bytes.end)..bytes.end].chars().filter_map(punctuation));
            return next.max(bytes.end);
        }
        let bare = word.trim_matches('_');
        let is_stressed = word.starts_with('_') && word.ends_with('_') && !bare.is_empty();
        let (from, bare) = if is_stressed {
            (start + word.len() - word.trim_start_matches('_').len(), bare)
        } else {
            (start, word)
        };
        let owner = bare.strip_suffix("'s").unwrap_or(bare);
        // "Create/modify" is two words, and a path has more to show for itself.
        let is_marked = owner.contains(['.', '(', '/']);
        let is_cue = owner.eq_ignore_ascii_case("e.g") || is_choice(owner);
        if is_marked && !is_cue && self.add_mention(from..from + owner.len(), Form::Prose) {
            self.tokens.extend((owner != bare).then_some(Token::Word(Cue::Has)));
        } else {
            for part in bare.split(['/', '\'']).filter(|part| !part.is_empty()) {
                let cue = Cue::before(part, &text[bytes.end..end]);
                self.words += 1;
                self.english_words += usize::from(cue != Cue::Other);
                self.tokens.push(Token::Word(cue));
            }
        }
        let closing = &opened[word.len()..];
        let closing = if is_cue { closing.trim_start_matches('.') } else { closing };
        self.tokens.extend(closing.chars().filter_map(punctuation));
        bytes.end
    }

    /// "line 88", "lines 88-95" or "L88".
    fn add_lines(&mut self, word: &str, start: usize, end: usize) -> Option<usize> {
        let plain = word.trim_start_matches('~');
        let from = if plain.eq_ignore_ascii_case("line") || plain.eq_ignore_ascii_case("lines") {
            end - self.text[start + word.len()..end].strip_prefix(' ')?.len()
        } else {
            plain.starts_with('L').then_some(start).filter(|_| plain.len() > 2)?
        };
        let mut lines = spelling::numbers(self.text, from..end)?;
        lines.is_rough |= plain != word || matches!(self.tokens.last(), Some(Token::Word(Cue::Around)));
        let next = lines.bytes.end;
        self.tokens.push(Token::Lines(lines.into()));
        Some(next)
    }
}

fn is_choice(word: &str) -> bool {
    let is_verb = |part| matches!(Cue::of(part), Cue::New | Cue::Create | Cue::Add | Cue::Edit | Cue::Remove);
    word.split_once('/').is_some_and(|(one, other)| is_verb(one) || is_verb(other)) && !word.contains('.')
}

/// Chinese and Japanese, where a path can touch the words beside it.
fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{3040}'..='\u{9fff}')
}

fn is_gap(character: char) -> bool {
    if character.is_ascii() {
        return character.is_whitespace() || matches!(character, '"' | ';' | '|');
    }
    character.is_whitespace() || "—→“”‘’«»：，。（）、；「」".contains(character)
}

fn punctuation(character: char) -> Option<Token> {
    match character {
        '(' | '[' | '（' => Some(Token::Open),
        ')' | ']' | '）' => Some(Token::Close),
        ',' | '，' | '、' => Some(Token::Comma),
        ':' | '—' | '：' => Some(Token::Dash),
        '→' => Some(Token::Arrow),
        '.' | ';' | '!' | '?' | '。' | '；' => Some(Token::Stop),
        _ => None,
    }
}
