//! The copy of a SQLite store that is kept from before its migration.

use std::{
    fs::{self, File},
    io::{self, BufReader, Read},
    path::Path,
};

use rusqlite::Connection;

use crate::store::error::StoreError;

/// The caller holds the store's write lock, so the copy is what will be migrated, and no other process makes one.
pub fn keep_copy(reader: &Connection, store: &Path) -> Result<(), StoreError> {
    // It gets its name only once it is whole and on disk.
    let partial = store.with_extension("0.1.0.partial");
    let kept = write_copy(reader, store, &partial).and_then(|()| name_copy(store, &partial));
    let _ = fs::remove_file(&partial);
    kept.map_err(|error| {
        StoreError::Database(format!("cannot keep a copy of it before migrating it: {error}"))
    })
}

fn write_copy(reader: &Connection, store: &Path, partial: &Path) -> io::Result<()> {
    // The folder is private, so nobody can open it before it has its permissions.
    let file = File::create(partial)?;
    file.set_permissions(store.metadata()?.permissions())?;
    // Bound as bytes, since a path need not be UTF-8.
    let path = partial.as_os_str().as_encoded_bytes();
    reader.execute("VACUUM INTO CAST(? AS TEXT)", [path]).map_err(io::Error::other)?;
    file.sync_all()
}

/// An earlier attempt may have left a copy. It stays, and this one joins it unless they are the same.
fn name_copy(store: &Path, partial: &Path) -> io::Result<()> {
    let mut copy = store.with_extension("0.1.0.sqlite");
    for attempt in 2.. {
        if !copy.try_exists()? {
            fs::rename(partial, &copy)?;
            break;
        }
        if has_same_bytes(partial, &copy)? {
            break;
        }
        copy = store.with_extension(format!("0.1.0-{attempt}.sqlite"));
    }
    // Windows cannot open a folder.
    if cfg!(unix) { File::open(copy.with_file_name("."))?.sync_all() } else { Ok(()) }
}

fn has_same_bytes(one: &Path, other: &Path) -> io::Result<bool> {
    let bytes = |path| File::open(path).map(|file| BufReader::new(file).bytes().map_while(Result::ok));
    Ok(bytes(one)?.eq(bytes(other)?))
}
