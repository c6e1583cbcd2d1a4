//! The store in one SQLite file.

use std::{
    path::Path,
    sync::{Mutex, MutexGuard, PoisonError},
};

use rusqlite::{
    Connection, ErrorCode, OpenFlags, ToSql, params, params_from_iter,
    types::{Assign, Null, ValueRef},
};
use tokio::sync::mpsc;

use super::{
    append::{Append, AppendResults, Row},
    error::StoreError,
    migrate::{self, OLD_FORMAT},
    schema::{Dialect, FORMAT, TABLES, check_format},
    sql::{Cell, Exported, Record, Statement, sql},
};

const DIALECT: Dialect = Dialect { bytes: "BLOB", bytewise: "" };
const CACHED_STATEMENTS: usize = 64;
const LARGE_APPEND_BYTES: usize = 1 << 20;
/// SQLite's default.
const WAL_PAGES: i64 = 1_000;
/// Rewriting a larger store would hold up every plan for seconds.
const VACUUM_BYTES: i64 = 128 << 20;

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        let cause = error.to_string();
        match error.sqlite_error_code() {
            Some(ErrorCode::DiskFull) => Self::Full(cause),
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Self::DamagedFile(cause),
            Some(ErrorCode::DatabaseBusy) => Self::Locked,
            Some(
                ErrorCode::CannotOpen
                | ErrorCode::PermissionDenied
                | ErrorCode::ReadOnly
                | ErrorCode::SystemIoFailure,
            ) => Self::Inaccessible(cause),
            _ => Self::Database(cause),
        }
    }
}

/// Adds which file it is, for a user who has to find it.
pub fn in_file(path: &Path) -> impl Fn(StoreError) -> StoreError {
    move |error| match error {
        StoreError::DamagedFile(cause) => StoreError::DamagedFile(format!("{}: {cause}", path.display())),
        StoreError::Inaccessible(cause) => StoreError::Inaccessible(format!("{}: {cause}", path.display())),
        other => other,
    }
}

impl ToSql for Cell {
    fn to_sql(&self, parameter: Assign<'_>) -> rusqlite::Result<()> {
        match self {
            Self::Null => Null.to_sql(parameter),
            Self::Integer(number) => number.to_sql(parameter),
            Self::Text(text) => text.to_sql(parameter),
            Self::Bytes(bytes) => bytes.to_sql(parameter),
        }
    }
}

/// Two connections, so that a long read never holds up a commit.
pub struct Sqlite {
    writer: Mutex<Connection>,
    reader: Mutex<Connection>,
}

fn lock(connection: &Mutex<Connection>) -> MutexGuard<'_, Connection> {
    connection.lock().unwrap_or_else(PoisonError::into_inner)
}

fn format(connection: &Connection) -> Result<i64, StoreError> {
    Ok(connection.pragma_query_value(None, "user_version", |row| row.get(0))?)
}

impl Sqlite {
    pub fn open(path: &Path) -> Result<Self, StoreError> {
        let writer = Connection::open(path)?;
        let outdated = !DIALECT.migration(format(&writer)?)?.is_empty();
        writer.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
             PRAGMA foreign_keys = ON; PRAGMA journal_size_limit = 8000000; PRAGMA cache_size = -1000;
             PRAGMA secure_delete = ON;",
        )?;
        writer.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
        let reader = Connection::open(path)?;
        reader.execute_batch("PRAGMA cache_size = -250")?;
        let sqlite = Self { writer: writer.into(), reader: reader.into() };
        if outdated {
            sqlite.transact(|connection| {
                // Another process may have done it meanwhile.
                let found = format(connection)?;
                if found == OLD_FORMAT {
                    migrate::keep_copy(&lock(&sqlite.reader), path)?;
                }
                connection.execute_batch(&DIALECT.migration(found)?)?;
                if found == OLD_FORMAT {
                    migrate::convert_logs(connection)?;
                }
                Ok(connection.pragma_update(None, "user_version", FORMAT)?)
            })?;
        }
        Ok(sqlite)
    }

    /// Whether a write would start at once.
    pub fn is_free(&self) -> bool {
        self.writer.try_lock().is_ok()
    }

    fn transact<T>(&self, work: impl FnOnce(&Connection) -> Result<T, StoreError>) -> Result<T, StoreError> {
        let writer = lock(&self.writer);
        // rusqlite's own transactions parse these words afresh each time.
        let execute = |sql| Ok(writer.prepare_cached(sql)?.execute([])?);
        let outcome = execute("BEGIN IMMEDIATE")
            .and_then(|_| work(&writer))
            .and_then(|done| execute("COMMIT").map(|_| done));
        if !writer.is_autocommit() {
            execute("ROLLBACK")?;
        }
        outcome
    }

    pub fn read(&self, query: &Statement) -> Result<Vec<Record>, StoreError> {
        run_all(&lock(&self.reader), std::slice::from_ref(query))
    }

    pub fn write(&self, statements: &[Statement]) -> Result<Vec<Record>, StoreError> {
        self.transact(|connection| run_all(connection, statements))
    }

    pub fn append(&self, appends: &[Append]) -> AppendResults {
        let each = |connection: &Connection, append| match insert(connection, append) {
            Err(StoreError::LostRace) => Ok(Err(StoreError::LostRace)),
            other => other.map(Ok),
        };
        let commit =
            || self.transact(|connection| appends.iter().map(|append| each(connection, append)).collect());
        if appends.iter().flat_map(|append| &append.rows).map(Row::bytes).sum::<usize>() < LARGE_APPEND_BYTES
        {
            return commit();
        }
        // The plan's checkpoint follows, and moves both out of the WAL while nobody waits.
        lock(&self.writer).pragma_update(None, "wal_autocheckpoint", 0)?;
        let appended = commit();
        lock(&self.writer)
            .pragma_update(None, "wal_autocheckpoint", WAL_PAGES)
            .map_err(Into::into)
            .and(appended)
    }

    pub fn import(&self, mut rows: mpsc::Receiver<Exported>, is_backup: bool) -> Result<(), StoreError> {
        self.transact(|connection| {
            TABLES.iter().rev().try_for_each(|table| connection.execute_batch(table.clear))?;
            loop {
                match rows.blocking_recv().ok_or(StoreError::CopyInterrupted)? {
                    Exported::Row(row) => run_all(connection, &[row])?,
                    Exported::End { format: OLD_FORMAT } if !is_backup => {
                        return migrate::convert_logs(connection);
                    }
                    Exported::End { .. } => return Ok(()),
                };
            }
        })
    }

    /// Moves what the write-ahead log holds into the store's own file, and empties it.
    pub fn empty_wal(&self) -> Result<(), StoreError> {
        let (writer, _no_read) = (lock(&self.writer), lock(&self.reader));
        let is_busy = writer.query_one("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
        if is_busy { Err(StoreError::Locked) } else { Ok(()) }
    }

    /// Deleted rows are overwritten, but copies of them can remain where rows have moved, and in the write-ahead log.
    pub fn erase_deleted(&self) -> Result<(), StoreError> {
        let size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
        let bytes: i64 = lock(&self.writer).query_one(size, [], |row| row.get(0))?;
        let rewritten =
            if bytes <= VACUUM_BYTES { lock(&self.writer).execute_batch("VACUUM") } else { Ok(()) };
        self.empty_wal().and(Ok(rewritten?))
    }

    /// Leaves all of the store in its one file, which can then be moved, or read from a read-only disk.
    pub fn seal(path: &Path) -> Result<(), StoreError> {
        Ok(Connection::open(path)?.execute_batch("PRAGMA journal_mode = DELETE")?)
    }
}

/// Checks the file's structure, and gives its format.
pub fn check(path: &Path) -> Result<i64, StoreError> {
    let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let verdict: String = connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
    if verdict != "ok" {
        return Err(StoreError::DamagedFile(verdict.replace('\n', " ")));
    }
    format(&connection).and_then(|found| DIALECT.migration(found).map(|_| found))
}

pub fn export(path: &Path, rows: &mpsc::Sender<Exported>) -> Result<i64, StoreError> {
    let mut connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let snapshot = connection.transaction()?;
    let format = format(&snapshot)?;
    check_format(format)?;
    let send = |row| rows.blocking_send(row).map_err(|_| StoreError::CopyInterrupted);
    for table in &TABLES {
        let select = sql!(migrate::select_in(format, table.select));
        run(&snapshot, &select, |cells| send(Exported::Row(Statement { sql: table.insert, cells })))?;
    }
    send(Exported::End { format }).map(|()| format)
}

pub(super) fn run_all(connection: &Connection, statements: &[Statement]) -> Result<Vec<Record>, StoreError> {
    let mut records = Vec::new();
    for statement in statements {
        run(connection, statement, |cells| {
            records.push(cells.into());
            Ok(())
        })?;
    }
    Ok(records)
}

fn run(
    connection: &Connection,
    statement: &Statement,
    mut visit: impl FnMut(Vec<Cell>) -> Result<(), StoreError>,
) -> Result<(), StoreError> {
    // SQLite would number `$1` and `$2` in the order that they first appear.
    let mut prepared = connection.prepare_cached(&statement.sql.replace('$', "?"))?;
    let columns = prepared.column_count();
    let mut rows = prepared.query(params_from_iter(&statement.cells))?;
    while let Some(row) = rows.next()? {
        let cell = |column| {
            Ok(match row.get_ref(column)? {
                ValueRef::Integer(number) => Cell::Integer(number),
                // One damaged row must not fail the rows beside it.
                ValueRef::Text(text) => String::from_utf8(text.into())
                    .map_or_else(|damaged| Cell::Bytes(damaged.into_bytes()), Cell::Text),
                ValueRef::Blob(bytes) => Cell::Bytes(bytes.into()),
                ValueRef::Null | ValueRef::Real(_) => Cell::Null,
            })
        };
        visit((0..columns).map(cell).collect::<rusqlite::Result<_>>()?)?;
    }
    Ok(())
}

fn insert(connection: &Connection, append: &Append) -> Result<(), StoreError> {
    let mut statement = connection.prepare_cached("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?)")?;
    for (position, row) in (append.position..).zip(&append.rows) {
        let (plan, revision) = (append.plan.0, row.revision.0 as i64);
        match statement.execute(params![plan, position as i64, revision, row.client(), row.seq(), row.json]) {
            // The log has no gaps, so only the first row can find its place taken.
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::ConstraintViolation) => {
                return Err(StoreError::LostRace);
            }
            result => result?,
        };
    }
    if let Some(summary) = &append.summary {
        let sql = "UPDATE plans SET summary = ?1, summarized = ?2 WHERE key = ?3 AND summarized <= ?2";
        let cells = params![serde_json::to_string(summary)?, append.last_position(), append.plan.0];
        connection.prepare_cached(sql)?.execute(cells)?;
    }
    Ok(())
}
