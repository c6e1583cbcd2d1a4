//! The tables, written once for both databases.

use super::error::StoreError;

/// Step `n` takes a store from format `n` to `n + 1`. Each database fills in the words in braces.
const MIGRATIONS: [&str; 2] = [FIRST_TABLES, RENAME_LOG];

const FIRST_TABLES: &str = "
    CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE counters (name TEXT PRIMARY KEY, value BIGINT NOT NULL);
    INSERT INTO counters VALUES ('plans', 0), ('revocations', 0);
    CREATE TABLE accounts (id TEXT PRIMARY KEY, name TEXT NOT NULL, created_at BIGINT NOT NULL);
    CREATE UNIQUE INDEX accounts_by_name ON accounts (lower(name));
    CREATE TABLE plans (
        key BIGINT PRIMARY KEY,
        artifact TEXT {bytewise} NOT NULL UNIQUE,
        owner TEXT REFERENCES accounts ON DELETE SET NULL,
        path_digest TEXT,
        summary TEXT NOT NULL,
        summarized BIGINT NOT NULL
    );
    CREATE INDEX plans_by_path ON plans (path_digest);
    CREATE INDEX plans_by_owner ON plans (owner);
    CREATE TABLE log (
        plan BIGINT NOT NULL REFERENCES plans ON DELETE CASCADE,
        position BIGINT NOT NULL,
        revision BIGINT NOT NULL,
        client TEXT,
        seq BIGINT,
        entry TEXT NOT NULL,
        PRIMARY KEY (plan, position)
    );
    CREATE TABLE checkpoints (
        plan BIGINT PRIMARY KEY REFERENCES plans ON DELETE CASCADE,
        position BIGINT NOT NULL,
        state TEXT NOT NULL
    );
    CREATE TABLE images (
        plan BIGINT NOT NULL REFERENCES plans ON DELETE CASCADE,
        path TEXT NOT NULL,
        bytes {bytes} NOT NULL,
        PRIMARY KEY (plan, path)
    );
    CREATE TABLE tokens (
        digest TEXT PRIMARY KEY,
        account TEXT NOT NULL REFERENCES accounts ON DELETE CASCADE,
        parent TEXT REFERENCES tokens ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED,
        -- Only a sign-in link expires.
        expires_at BIGINT,
        -- Only a seat has these.
        plan BIGINT REFERENCES plans ON DELETE CASCADE,
        agent TEXT,
        actor TEXT
    );
    CREATE INDEX tokens_by_account ON tokens (account);
    CREATE INDEX tokens_by_parent ON tokens (parent);
    CREATE INDEX tokens_by_plan ON tokens (plan);
    CREATE TABLE links (
        plan BIGINT PRIMARY KEY REFERENCES plans ON DELETE CASCADE,
        digest TEXT NOT NULL,
        access TEXT NOT NULL
    );
    CREATE TABLE shares (
        plan BIGINT NOT NULL REFERENCES plans ON DELETE CASCADE,
        account TEXT NOT NULL REFERENCES accounts ON DELETE CASCADE,
        -- A share is either given by name, or lasts as long as the link that it came through.
        access TEXT,
        link BIGINT REFERENCES links ON DELETE CASCADE,
        PRIMARY KEY (plan, account)
    );
    CREATE INDEX shares_by_account ON shares (account);
    CREATE INDEX shares_by_link ON shares (link);
    CREATE TABLE revocations (subject TEXT PRIMARY KEY, number BIGINT NOT NULL);
    CREATE INDEX revocations_by_number ON revocations (number);
";

/// Under a new name, a node of the version before can no longer append to it. `migrate` converts its rows.
const RENAME_LOG: &str = "ALTER TABLE log RENAME TO entries;";

pub const FORMAT: i64 = MIGRATIONS.len() as i64;

/// Refuses a format that cannot be copied.
pub fn check_format(format: i64) -> Result<(), StoreError> {
    match format {
        1..=FORMAT => Ok(()),
        newer if newer > FORMAT => Err(StoreError::Newer(newer)),
        _ => Err(StoreError::NotAStore),
    }
}

pub struct Table {
    pub select: &'static str,
    pub insert: &'static str,
    pub clear: &'static str,
}

macro_rules! table {
    ($name:literal, $cells:literal) => {
        Table {
            select: concat!("SELECT * FROM ", $name),
            insert: concat!("INSERT INTO ", $name, " VALUES (", $cells, ")"),
            clear: concat!("DELETE FROM ", $name),
        }
    };
}

/// What a backup holds. Each table comes after those that it refers to.
pub const TABLES: [Table; 11] = [
    table!("settings", "$1, $2"),
    table!("counters", "$1, $2"),
    table!("accounts", "$1, $2, $3"),
    table!("plans", "$1, $2, $3, $4, $5, $6"),
    table!("entries", "$1, $2, $3, $4, $5, $6"),
    table!("checkpoints", "$1, $2, $3"),
    table!("images", "$1, $2, $3"),
    table!("tokens", "$1, $2, $3, $4, $5, $6, $7"),
    table!("links", "$1, $2, $3"),
    table!("shares", "$1, $2, $3, $4"),
    table!("revocations", "$1, $2"),
];

/// How one database spells what the two do not share.
pub struct Dialect {
    pub bytes: &'static str,
    /// Orders text by its bytes.
    pub bytewise: &'static str,
}

impl Dialect {
    /// The SQL that brings a store of this format up to date; empty if it is.
    pub fn migration(&self, format: i64) -> Result<String, StoreError> {
        let pending = usize::try_from(format).ok().and_then(|done| MIGRATIONS.get(done..));
        Ok((pending.ok_or(StoreError::Newer(format))?.concat())
            .replace("{bytes}", self.bytes)
            .replace("{bytewise}", self.bytewise))
    }
}

#[test]
fn a_backup_leaves_out_no_table() {
    assert_eq!(MIGRATIONS.concat().matches("CREATE TABLE").count(), TABLES.len());
}
