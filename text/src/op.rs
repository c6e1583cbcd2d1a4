//! Operations: the `operational-transform` crate's, with checked parsing and applied to a rope.

use std::fmt;

use operational_transform::{Operation, OperationSeq};
use ropey::Rope;
use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{self, SeqAccess, Visitor},
};
use ts_rs::TS;

use crate::Range;

/// Far above any plan's length, and far below where sums of lengths could wrap.
const MAX_SPAN: u64 = 1 << 31;

/// Retain (positive), insert (string) and delete (negative), spanning the whole text.
#[derive(Clone, Debug, Default, PartialEq, TS)]
#[ts(type = "Array<number | string>")]
pub struct Op(OperationSeq);

/// New text for a range.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replacement {
    pub range: Range,
    pub text: String,
}

impl Replacement {
    pub fn new(range: Range, text: impl Into<String>) -> Self {
        Self { range, text: text.into() }
    }

    pub fn deletion(range: Range) -> Self {
        Self::new(range, "")
    }
}

/// One place that an operation changes.
#[derive(Clone, Copy, Debug)]
pub struct Splice<'a> {
    /// What it deletes, in the text before.
    pub old: Range,
    /// What it inserts, in the text after.
    pub new: Range,
    pub text: &'a str,
}

/// The text after these changes, which must be in order.
pub fn replaced(text: &str, changes: &[Replacement]) -> String {
    Op::replacing(text.chars().count(), changes).applied_to(text)
}

impl Op {
    /// The replacements must be in order, apart and within `len`.
    pub fn replacing<'a>(len: usize, replacements: impl IntoIterator<Item = &'a Replacement>) -> Self {
        let mut op = OperationSeq::default();
        for Replacement { range, text } in replacements {
            op.retain((range.from - op.base_len()) as u64);
            op.insert(text);
            op.delete(range.len() as u64);
        }
        op.retain((len - op.base_len()) as u64);
        Self(op)
    }

    /// The ranges must be in order, apart and within `len`.
    pub fn deleting(len: usize, ranges: impl IntoIterator<Item = Range>) -> Self {
        Self::replacing(len, &ranges.into_iter().map(Replacement::deletion).collect::<Vec<_>>())
    }

    pub fn base_len(&self) -> usize {
        self.0.base_len()
    }

    pub fn target_len(&self) -> usize {
        self.0.target_len()
    }

    pub fn is_noop(&self) -> bool {
        self.0.is_noop()
    }

    pub fn inserted_bytes(&self) -> usize {
        self.0.ops().iter().map(|part| if let Operation::Insert(text) = part { text.len() } else { 0 }).sum()
    }

    /// Both operations, each carried over the other. Where both insert, this one's text goes first.
    /// `None` if they span texts of different lengths.
    pub fn transform(&self, other: &Self) -> Option<(Self, Self)> {
        self.0.transform(&other.0).ok().map(|(mine, theirs)| (Self(mine), Self(theirs)))
    }

    /// What takes it back. `text` is the one that it applies to.
    pub fn inverse(&self, text: &Rope) -> Self {
        let restore = |splice: &Splice<'_>| Replacement::new(splice.new, crate::slice(text, splice.old));
        Self::replacing(self.target_len(), &self.splices().iter().map(restore).collect::<Vec<_>>())
    }

    pub fn splices(&self) -> Vec<Splice<'_>> {
        let mut splices: Vec<Splice<'_>> = Vec::new();
        let (mut before, mut after) = (0, 0);
        for component in self.0.ops() {
            match component {
                Operation::Retain(count) => {
                    before += *count as usize;
                    after += *count as usize;
                }
                Operation::Insert(text) => {
                    let new = Range::sized(after, text.chars().count());
                    splices.push(Splice { old: Range::at(before), new, text });
                    after = new.to;
                }
                Operation::Delete(count) => {
                    let old = Range::sized(before, *count as usize);
                    // The crate always puts a replacement's insert before its delete.
                    match splices.last_mut() {
                        Some(last) if last.old.to == before => last.old = old,
                        _ => splices.push(Splice { old, new: Range::at(after), text: "" }),
                    }
                    before = old.to;
                }
            }
        }
        splices
    }

    /// Like [`Self::apply`], for a text that is not a rope.
    pub fn applied_to(&self, mut text: &str) -> String {
        let mut result = String::with_capacity(text.len() + self.inserted_bytes());
        let mut take = |count: &u64| {
            let taken;
            (taken, text) = text.split_at(ropey::str_utils::char_to_byte_idx(text, *count as usize));
            taken
        };
        for component in self.0.ops() {
            match component {
                Operation::Retain(count) => result.push_str(take(count)),
                Operation::Insert(inserted) => result.push_str(inserted),
                Operation::Delete(count) => drop(take(count)),
            }
        }
        result
    }

    /// The text must be `base_len` long.
    pub fn apply(&self, text: &mut Rope) {
        // Building a rope afresh costs about as much as one splice for each kilobyte.
        if self.0.ops().len() > 16 + text.len_bytes() / 512
            || self.inserted_bytes() > text.len_bytes() / 2 + 4_096
        {
            *text = Rope::from_str(&self.applied_to(&String::from(&*text)));
            return;
        }
        for splice in self.splices() {
            crate::splice(text, Range::sized(splice.new.from, splice.old.len()), splice.text);
        }
    }
}

impl Serialize for Op {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        #[serde(untagged)]
        enum Component<'a> {
            Count(i64),
            Text(&'a str),
        }
        serializer.collect_seq(self.0.ops().iter().map(|component| match component {
            Operation::Retain(count) => Component::Count(*count as i64),
            Operation::Delete(count) => Component::Count(-(*count as i64)),
            Operation::Insert(text) => Component::Text(text),
        }))
    }
}

/// The crate's own deserialiser lets lengths wrap, so that a misfitting operation seems to fit.
impl<'de> Deserialize<'de> for Op {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Components;

        impl<'de> Visitor<'de> for Components {
            type Value = Op;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str("a list of integers and strings")
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut components: A) -> Result<Op, A::Error> {
                let mut op = OperationSeq::default();
                while let Some(component) = components.next_element::<serde_json::Value>()? {
                    match (component.as_str(), component.as_i64()) {
                        (Some(text), _) => op.insert(text),
                        (_, Some(count)) if count.unsigned_abs() + op.base_len() as u64 > MAX_SPAN => {
                            return Err(de::Error::custom("the operation is longer than any plan"));
                        }
                        (_, Some(count)) if count < 0 => op.delete(count.unsigned_abs()),
                        (_, Some(count)) => op.retain(count.unsigned_abs()),
                        _ => return Err(de::Error::custom("a component is an integer or a string")),
                    }
                }
                Ok(Op(op))
            }
        }

        deserializer.deserialize_seq(Components)
    }
}
