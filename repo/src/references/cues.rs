//! The words that say something about a reference near them.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    New,
    Create,
    Add,
    Write,
    /// What follows "to" is made, and what comes before it exists.
    Move,
    /// The same, but what comes before may be new too.
    Extract,
    Edit,
    Remove,
    Existing,
    /// "As it does today".
    AsToday,
    /// As in "X defines Y".
    Has,
    See,
    Use,
    Example,
    If,
    Or,
    Not,
    In,
    Of,
    To,
    From,
    /// Any other preposition.
    For,
    And,
    /// "The", "function", "is" and the like, which do not part a cue from its reference.
    Filler,
    Around,
    Other,
}

impl Cue {
    pub fn of(word: &str) -> Self {
        if word.bytes().all(|byte| byte.is_ascii_lowercase()) {
            return english(word);
        }
        let mut buffer = [0; 24];
        let Some(lower) = buffer.get_mut(..word.len()) else { return Self::Other };
        lower.copy_from_slice(word.as_bytes());
        lower.make_ascii_lowercase();
        if word.is_ascii() {
            english(str::from_utf8(lower).unwrap_or_default())
        } else {
            other(&word.to_lowercase())
        }
    }

    /// The same, where the text after the word can change what it says.
    pub fn before(word: &str, after: &str) -> Self {
        let goes_on = |phrases: &[&str]| phrases.iter().any(|phrase| after.starts_with(phrase));
        match word {
            "as" if goes_on(&[
                " today",
                " before",
                " it does today",
                " it does now",
                " it already",
                " it is today",
            ]) =>
            {
                Self::AsToday
            }
            // "Document the findings in X" may well make X.
            "Document" | "document" if goes_on(&[" it in ", " this in ", " them in "]) => Self::Edit,
            _ => Self::of(word),
        }
    }

    /// The last cue in a run of Chinese or Japanese, which has no spaces.
    pub fn within(run: &str) -> Self {
        const CUES: [(Cue, &[&str]); 3] = [
            (Cue::Create, &["新建", "创建", "新增", "新文件", "建立", "生成", "新規", "作成"]),
            (Cue::Edit, &["修改文件", "修改", "编辑", "更新"]),
            (Cue::Example, &["例如", "示例", "如果", "可选"]),
        ];
        let ends = |words: &[&str]| words.iter().any(|word| run.ends_with(word) || run.starts_with(word));
        CUES.iter().find(|(_, words)| ends(words)).map_or(Self::Other, |(cue, _)| *cue)
    }
}

fn english(word: &str) -> Cue {
    match word {
        "new" | "newly" | "neue" | "neu" | "nuevo" | "nueva" | "novo" | "nouveau" => Cue::New,
        "create" | "creates" | "creating" | "created" | "creation" | "scaffold" | "generate"
        | "generates" | "generated" | "introduce" | "introduces" | "initialize" | "produce" | "produces"
        | "crear" | "criar" | "erstellen" | "erstelle" => Cue::Create,
        "add" | "adds" | "adding" | "added" | "append" | "insert" => Cue::Add,
        "write" | "writes" | "writing" | "written" | "implement" | "implements" | "implementing"
        | "define" | "build" | "test" | "tests" | "document" | "put" | "place" | "output" | "outputs"
        | "deliverable" | "deliverables" | "expose" | "author" | "draft" | "setup" => Cue::Write,
        "move" | "moves" | "moved" | "moving" | "rename" | "renames" | "renamed" | "renaming"
        | "relocate" | "split" | "convert" | "migrate" | "replace" | "replaces" | "replacing" => Cue::Move,
        "extract" | "extracts" | "extracted" | "copy" | "copied" | "save" | "saves" | "saved" | "store"
        | "stores" | "stored" | "become" | "becomes" | "port" => Cue::Extract,
        "modify" | "modifies" | "modified" | "modifying" | "update" | "updates" | "updated" | "updating"
        | "edit" | "edits" | "editing" | "change" | "changed" | "refactor" | "extend" | "extends" | "fix"
        | "patch" | "rewrite" | "adjust" | "tweak" | "simplify" => Cue::Edit,
        "remove" | "removes" | "delete" | "deletes" | "drop" => Cue::Remove,
        "existing" | "current" | "currently" | "already" | "today" | "exists" | "unchanged" => Cue::Existing,
        "defines" | "declares" | "has" | "contains" | "exports" | "holds" | "handles" | "exposes"
        | "provides" | "s" => Cue::Has,
        "see" | "read" | "follow" | "follows" | "following" | "mirror" | "mirrors" | "mirroring" | "per"
        | "reference" | "references" | "pattern" | "patterns" | "defined" | "declared" | "lives"
        | "located" | "found" | "review" | "inspect" | "look" | "similar" | "matching" | "reuse"
        | "reuses" | "described" | "open" | "implemented" | "handled" => Cue::See,
        "use" | "uses" | "using" | "call" | "calls" | "calling" | "via" | "import" | "imports" | "run"
        | "reads" | "load" | "loads" | "return" | "returns" | "pass" | "set" | "wrap" | "register"
        | "wire" => Cue::Use,
        "e.g" | "eg" | "example" | "examples" | "such" | "like" | "say" | "hypothetical" | "upstream"
        | "external" | "future" | "later" | "proposed" | "suggested" | "was" => Cue::Example,
        "if" | "unless" | "whether" | "optional" | "optionally" | "maybe" | "may" | "might" | "could"
        | "would" | "possibly" | "likely" | "probably" | "consider" | "wherever" | "equivalent" | "tbd" => {
            Cue::If
        }
        "or" => Cue::Or,
        "no" | "not" | "never" | "without" | "don" | "doesn" | "isn" | "missing" | "absent" | "instead"
        | "deleted" | "removed" | "formerly" | "previously" | "rather" | "nonexistent" => Cue::Not,
        "in" | "at" | "inside" | "within" | "under" => Cue::In,
        "of" | "on" => Cue::Of,
        "from" => Cue::From,
        "to" | "into" | "as" => Cue::To,
        "for" | "with" | "by" | "after" | "before" | "that" | "which" | "so" | "when" | "against"
        | "alongside" | "beside" | "near" | "next" | "because" | "where" => Cue::For,
        "and" => Cue::And,
        "the" | "a" | "an" | "is" | "are" | "be" | "will" | "its" | "file" | "files" | "folder"
        | "directory" | "module" | "function" | "functions" | "method" | "methods" | "helper" | "struct"
        | "class" | "type" | "handler" | "component" | "hook" | "interface" | "enum" | "constant"
        | "trait" | "called" | "named" => Cue::Filler,
        "around" | "about" | "approximately" | "approx" | "roughly" => Cue::Around,
        _ => Cue::Other,
    }
}

fn other(word: &str) -> Cue {
    match word {
        "créer" | "создать" | "생성" | "신규" => Cue::Create,
        "новый" => Cue::New,
        _ => Cue::Other,
    }
}
