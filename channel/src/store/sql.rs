//! Statements and their results, in a form that both databases take.

use planseat_plan::ActorId;

use super::error::StoreError;

/// A plan's row number. It is never used twice.
#[derive(Clone, Copy, Debug)]
pub struct PlanKey(pub(super) i64);

#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    Null,
    Integer(i64),
    Text(String),
    Bytes(Vec<u8>),
}

/// SQL that SQLite and Postgres both understand, with `$1`, `$2`… for its cells.
pub struct Statement {
    pub sql: &'static str,
    pub cells: Vec<Cell>,
}

/// What one store sends for another to import.
pub enum Exported {
    Row(Statement),
    /// Without it, no row is kept.
    End {
        format: i64,
    },
}

macro_rules! sql {
    ($sql:expr $(, $cell:expr)* $(,)?) => {
        $crate::store::sql::Statement { sql: $sql, cells: vec![$($cell.into()),*] }
    };
}
pub(crate) use sql;

macro_rules! cells_from {
    ($($source:ty: |$value:ident| $cell:expr;)*) => {
        $(impl From<$source> for Cell {
            fn from($value: $source) -> Self {
                $cell
            }
        })*
    };
}

cells_from! {
    u64: |number| Self::Integer(number as i64);
    usize: |number| Self::Integer(number as i64);
    PlanKey: |key| Self::Integer(key.0);
    String: |text| Self::Text(text);
    &str: |text| Self::Text(text.into());
    &ActorId: |actor| Self::Text(actor.to_string());
    Vec<u8>: |bytes| Self::Bytes(bytes);
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

/// One row of a result. Its cells are taken from left to right.
pub struct Record(std::vec::IntoIter<Cell>);

impl From<Vec<Cell>> for Record {
    fn from(cells: Vec<Cell>) -> Self {
        Self(cells.into_iter())
    }
}

fn wrong_type<T>() -> Result<T, StoreError> {
    Err(StoreError::Corrupt("a column has the wrong type".into()))
}

impl Record {
    pub fn number(&mut self) -> Result<u64, StoreError> {
        if let Some(Cell::Integer(number)) = self.0.next() { Ok(number as u64) } else { wrong_type() }
    }

    pub fn text(&mut self) -> Result<String, StoreError> {
        self.optional_text()?.map_or_else(wrong_type, Ok)
    }

    pub fn optional_text(&mut self) -> Result<Option<String>, StoreError> {
        match self.0.next() {
            Some(Cell::Text(text)) => Ok(Some(text)),
            Some(Cell::Null) => Ok(None),
            _ => wrong_type(),
        }
    }

    pub fn json<T: serde::de::DeserializeOwned>(&mut self) -> Result<T, StoreError> {
        Ok(serde_json::from_str(&self.text()?)?)
    }

    pub fn bytes(&mut self) -> Result<Vec<u8>, StoreError> {
        if let Some(Cell::Bytes(bytes)) = self.0.next() { Ok(bytes) } else { wrong_type() }
    }
}
