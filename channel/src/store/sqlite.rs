//! The store's tables in SQLite.

mod images;

use std::{
    path::Path,
    sync::{Mutex, MutexGuard, PoisonError},
};

use planseat_plan::{ClientId, Revision, wire::Summary};
use rusqlite::{Connection, ErrorCode, OptionalExtension, TransactionBehavior, params};

use super::{Append, PlanKey, Row, StoreError};

/// Step `n` takes a store from format `n` to `n + 1`.
const MIGRATIONS: [&str; 1] = ["
    CREATE TABLE secret (bytes BLOB NOT NULL);
    CREATE TABLE plans (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
        artifact TEXT NOT NULL UNIQUE,
        path TEXT,
        summary TEXT NOT NULL
    );
    CREATE INDEX plans_by_path ON plans (path);
    CREATE TABLE log (
        plan INTEGER NOT NULL REFERENCES plans ON DELETE CASCADE,
        position INTEGER NOT NULL,
        revision INTEGER NOT NULL,
        client TEXT,
        seq INTEGER,
        entry TEXT NOT NULL,
        PRIMARY KEY (plan, position)
    ) WITHOUT ROWID;
    CREATE TABLE checkpoints (
        plan INTEGER PRIMARY KEY REFERENCES plans ON DELETE CASCADE,
        position INTEGER NOT NULL,
        state TEXT NOT NULL
    );
    CREATE TABLE images (
        plan INTEGER NOT NULL REFERENCES plans ON DELETE CASCADE,
        path TEXT NOT NULL,
        bytes BLOB NOT NULL,
        PRIMARY KEY (plan, path)
    );
"];

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        Self::Database(error.to_string())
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

impl Sqlite {
    pub fn open(path: &Path) -> Result<(Self, [u8; 64]), StoreError> {
        let mut writer = Connection::open(path)?;
        let format: i64 = writer.pragma_query_value(None, "user_version", |row| row.get(0))?;
        let pending = usize::try_from(format)
            .ok()
            .and_then(|done| MIGRATIONS.get(done..))
            .ok_or(StoreError::Newer(format))?;
        writer.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
             PRAGMA foreign_keys = ON; PRAGMA journal_size_limit = 8000000;",
        )?;
        if !pending.is_empty() {
            let transaction = writer.transaction()?;
            pending.iter().try_for_each(|step| transaction.execute_batch(step))?;
            if format == 0 {
                transaction.execute("INSERT INTO secret VALUES (?)", [rand::random::<[u8; 64]>()])?;
            }
            transaction.pragma_update(None, "user_version", MIGRATIONS.len() as i64)?;
            transaction.commit()?;
        }
        let secret = writer.query_one("SELECT bytes FROM secret", [], |row| row.get(0))?;
        Ok((Self { writer: writer.into(), reader: Connection::open(path)?.into() }, secret))
    }

    /// Whether a write would start at once.
    pub fn is_free(&self) -> bool {
        self.writer.try_lock().is_ok()
    }

    fn write<T>(&self, work: impl FnOnce(&Connection) -> Result<T, StoreError>) -> Result<T, StoreError> {
        let mut writer = lock(&self.writer);
        let transaction = writer.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let result = work(&transaction)?;
        transaction.commit()?;
        Ok(result)
    }

    /// One result for each append, unless the whole commit fails.
    pub fn append(&self, appends: &[Append]) -> Result<Vec<Result<(), StoreError>>, StoreError> {
        let each = |connection: &Connection, append| match insert(connection, append) {
            Err(StoreError::LostRace) => Ok(Err(StoreError::LostRace)),
            other => other.map(Ok),
        };
        self.write(|connection| appends.iter().map(|append| each(connection, append)).collect())
    }

    pub fn create(&self, artifact: &str, first: Row, summary: Summary) -> Result<(), StoreError> {
        self.write(|connection| {
            connection.execute(
                "INSERT INTO plans (artifact, path, summary) VALUES (?, ?, '')",
                params![artifact, summary.path],
            )?;
            let plan = PlanKey(connection.last_insert_rowid());
            insert(connection, &Append { plan, position: 1, rows: vec![first], summary: Some(summary) })
        })
    }

    pub fn delete(&self, plan: PlanKey) -> Result<(), StoreError> {
        self.write(|connection| {
            Ok(connection.execute("DELETE FROM plans WHERE key = ?", [plan.0]).map(drop)?)
        })
    }

    pub fn put_checkpoint(&self, plan: PlanKey, position: u64, state: &str) -> Result<(), StoreError> {
        let sql = "INSERT OR REPLACE INTO checkpoints VALUES (?, ?, ?)";
        self.write(|connection| {
            Ok(connection.execute(sql, params![plan.0, position as i64, state]).map(drop)?)
        })
    }

    pub fn checkpoint(&self, artifact: &str) -> Result<Option<(PlanKey, Option<String>)>, StoreError> {
        let sql = "SELECT key, state FROM plans LEFT JOIN checkpoints ON plan = key WHERE artifact = ?";
        Ok(lock(&self.reader)
            .query_one(sql, [artifact], |row| Ok((PlanKey(row.get(0)?), row.get(1)?)))
            .optional()?)
    }

    /// Visits the entries after a position, in order, while `visit` says to go on.
    pub fn read_log(
        &self,
        plan: PlanKey,
        after: u64,
        mut visit: impl FnMut(u64, &str) -> Result<bool, StoreError>,
    ) -> Result<(), StoreError> {
        let reader = lock(&self.reader);
        let mut query = reader.prepare_cached(
            "SELECT position, entry FROM log WHERE plan = ? AND position > ? ORDER BY position",
        )?;
        let mut rows = query.query([plan.0, after as i64])?;
        while let Some(row) = rows.next()? {
            if !visit(row.get::<_, i64>(0)? as u64, row.get_ref(1)?.as_str().map_err(rusqlite::Error::from)?)?
            {
                break;
            }
        }
        Ok(())
    }

    /// The last position at which the plan was before `revision`. Revisions only grow, so a binary
    /// search spares every commit the upkeep of an index.
    pub fn position_before(&self, plan: PlanKey, revision: Revision) -> Result<u64, StoreError> {
        let reader = lock(&self.reader);
        let last: i64 =
            reader.query_one("SELECT max(position) FROM log WHERE plan = ?", [plan.0], |row| row.get(0))?;
        let mut revision_at =
            reader.prepare_cached("SELECT revision FROM log WHERE plan = ? AND position = ?")?;
        let (mut low, mut high) = (0, last);
        while low < high {
            let middle = (low + high + 1) / 2;
            if revision_at.query_one([plan.0, middle], |row| row.get::<_, i64>(0))? < revision.0 as i64 {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        Ok(low as u64)
    }

    pub fn entry_for(
        &self,
        plan: PlanKey,
        from: u64,
        client: &ClientId,
        seq: u64,
    ) -> Result<Option<String>, StoreError> {
        let sql = "SELECT entry FROM log WHERE plan = ? AND position >= ? AND client = ? AND seq = ? ORDER BY position DESC LIMIT 1";
        Ok(lock(&self.reader)
            .query_one(sql, params![plan.0, from as i64, &*client.0, seq as i64], |row| row.get(0))
            .optional()?)
    }

    pub fn latest_at(&self, path: &str) -> Result<Option<String>, StoreError> {
        let sql = "SELECT artifact FROM plans WHERE path = ? ORDER BY key DESC LIMIT 1";
        Ok(lock(&self.reader).query_one(sql, [path], |row| row.get(0)).optional()?)
    }

    pub fn list(&self, prefix: &str) -> Result<Vec<(String, String)>, StoreError> {
        let reader = lock(&self.reader);
        let mut query = reader
            .prepare_cached("SELECT artifact, summary FROM plans WHERE artifact BETWEEN ?1 AND ?1 || '~'")?;
        Ok(query.query_map([prefix], |row| Ok((row.get(0)?, row.get(1)?)))?.collect::<Result<_, _>>()?)
    }
}

fn insert(connection: &Connection, append: &Append) -> Result<(), StoreError> {
    let mut statement = connection.prepare_cached("INSERT INTO log VALUES (?, ?, ?, ?, ?, ?)")?;
    for (position, row) in (append.position..).zip(&append.rows) {
        let (client, seq) = row.message.as_ref().map(|(client, seq)| (&*client.0, *seq as i64)).unzip();
        match statement.execute(params![
            append.plan.0,
            position as i64,
            row.revision.0 as i64,
            client,
            seq,
            row.json
        ]) {
            // The log has no gaps, so only the first row can find its place taken.
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::ConstraintViolation) => {
                return Err(StoreError::LostRace);
            }
            result => result?,
        };
    }
    if let Some(summary) = &append.summary {
        let mut update = connection.prepare_cached("UPDATE plans SET summary = ? WHERE key = ?")?;
        update.execute(params![serde_json::to_string(summary)?, append.plan.0])?;
    }
    Ok(())
}
