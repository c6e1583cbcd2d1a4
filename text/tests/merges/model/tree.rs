//! A plan as blocks that keep their identity.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Section(usize),
    Paragraph,
    /// Code, a quotation or a rule.
    Verbatim,
    Bullets,
    Numbers,
    Item,
    Table,
    Row,
}

#[derive(Clone)]
pub struct Node {
    pub id: u64,
    pub kind: Kind,
    /// An item's is without its marker, and with all that is nested in it.
    pub text: String,
    pub children: Vec<Node>,
    /// It was deleted or moved, and only marks a place.
    pub gone: bool,
    /// The width of a paragraph's lines or of a table's cells, if it is not as written.
    pub width: Option<usize>,
}

fn item(line: &str) -> Option<(Kind, &str)> {
    let numbered = line.split_once(". ").filter(|(number, _)| number.parse::<u8>().is_ok());
    (line.strip_prefix("- ").map(|text| (Kind::Bullets, text)))
        .or(numbered.map(|(_, text)| (Kind::Numbers, text)))
}

impl Node {
    pub fn new(id: u64, kind: Kind, text: &str) -> Self {
        Self { id, kind, text: text.into(), children: Vec::new(), gone: false, width: None }
    }

    pub fn parse(text: &str) -> Self {
        let mut root = Self::new(0, Kind::Section(0), "");
        let (mut fence, mut after_blank): (Option<&str>, bool) = (None, true);
        for (line, id) in text.lines().zip((2..).step_by(2)) {
            let signs = line.len() - line.trim_start_matches('#').len();
            let opening = &line.trim()[..line.trim().len() - line.trim().trim_start_matches('`').len()];
            if let Some(closing) = fence {
                root.last().text += &format!("\n{line}");
                fence = fence.filter(|_| line.trim() != closing);
            } else if line.trim().is_empty() {
                after_blank = true;
                continue;
            } else if signs > 0 && line[signs..].starts_with(' ') {
                root.section(signs).children.push(Self::new(id, Kind::Section(signs), &line[signs + 1..]));
            } else {
                let front_matter = id == 2 && line == "---";
                fence = Some(opening).filter(|it| it.len() >= 3).or(front_matter.then_some(line));
                root.section(usize::MAX).add_line(id, line, after_blank, fence.is_some());
            }
            after_blank = false;
        }
        root
    }

    fn add_line(&mut self, id: u64, line: &str, after_blank: bool, opens_fence: bool) {
        let last = self.children.last().map(|last| last.kind);
        let verbatim =
            opens_fence || line.starts_with(['>', ' ', '<']) || line.starts_with("* ") || line == "---";
        let mut add = |kind, continues: bool, child: Node| {
            self.children.extend((!continues).then(|| Self::new(id + 1, kind, "")));
            self.children.last_mut().unwrap().children.push(child);
        };
        if let Some((kind, text)) = item(line) {
            add(kind, last == Some(kind), Self::new(id, Kind::Item, text));
        } else if line.starts_with('|') {
            add(Kind::Table, last == Some(Kind::Table) && !after_blank, Self::new(id, Kind::Row, line));
        } else if line.starts_with(' ') && matches!(last, Some(Kind::Bullets | Kind::Numbers)) {
            self.last().text += &format!("\n{}{line}", if after_blank { "\n" } else { "" });
        } else if !after_blank
            && !opens_fence
            && last == Some(if verbatim { Kind::Verbatim } else { Kind::Paragraph })
        {
            self.last().text += &format!("\n{line}");
        } else {
            self.children.push(Self::new(id, if verbatim { Kind::Verbatim } else { Kind::Paragraph }, line));
        }
    }

    /// The last section above a level.
    fn section(&mut self, level: usize) -> &mut Self {
        match self.children.last().map(|last| last.kind) {
            Some(Kind::Section(last)) if last < level => self.children.last_mut().unwrap().section(level),
            _ => self,
        }
    }

    fn last(&mut self) -> &mut Self {
        if self.children.is_empty() { self } else { self.children.last_mut().unwrap().last() }
    }

    pub fn live(&self) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(|child| !child.gone)
    }

    /// Each descendant, with its parent.
    pub fn all(&self) -> Vec<(&Self, &Self)> {
        self.live().flat_map(|child| [vec![(self, child)], child.all()].concat()).collect()
    }

    pub fn holds(&self, id: u64) -> bool {
        self.id == id || self.live().any(|child| child.holds(id))
    }

    pub fn find(&mut self, id: u64) -> Option<&mut Self> {
        if self.id == id {
            return Some(self);
        }
        self.children.iter_mut().filter(|child| !child.gone).find_map(|child| child.find(id))
    }

    /// Two lists of one kind with nothing between them are one list.
    fn parts(&self) -> Vec<Self> {
        let mut parts: Vec<Self> = Vec::new();
        for child in self.live() {
            let is_list = matches!(child.kind, Kind::Bullets | Kind::Numbers);
            match parts.last_mut() {
                Some(last) if is_list && last.kind == child.kind => {
                    last.children.extend(child.live().cloned())
                }
                _ if is_list && child.live().next().is_none() => {}
                _ => parts.push(child.clone()),
            }
        }
        parts
    }

    pub fn text(&self) -> String {
        let children = self.live().map(Self::text);
        match (self.kind, self.width) {
            (Kind::Section(level), _) => {
                let heading = (level > 0).then(|| format!("{} {}\n", "#".repeat(level), self.text));
                heading.into_iter().chain(self.parts().iter().map(Self::text)).collect::<Vec<_>>().join("\n")
            }
            (Kind::Bullets, _) => children.map(|item| format!("- {item}")).collect(),
            (Kind::Numbers, _) => {
                children.zip(1..).map(|(item, number)| format!("{number}. {item}")).collect()
            }
            (Kind::Table, Some(width)) => children.map(|row| padded(&row, width)).collect(),
            (Kind::Table, None) => children.collect(),
            (Kind::Paragraph, Some(width)) => wrapped(&self.text, width),
            _ => format!("{}\n", self.text),
        }
    }
}

fn padded(row: &str, width: usize) -> String {
    let cell = |cell: &str| match cell.trim() {
        dashes if dashes.starts_with("---") => format!("| {dashes:-<width$} "),
        words => format!("| {words:width$} "),
    };
    let cells = row.trim().trim_matches('|').replace("\\|", "\0");
    cells.split('|').map(cell).collect::<String>().replace('\0', "\\|") + "|\n"
}

fn wrapped(text: &str, width: usize) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < width || !word.starts_with(char::is_alphabetic) => {
                *line += &format!(" {word}")
            }
            _ => lines.push(word.into()),
        }
    }
    lines.join("\n") + "\n"
}
