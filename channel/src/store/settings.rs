//! Named values that belong to the whole store.

use super::{
    error::StoreError,
    handle::Store,
    sql::{Record, sql},
};

impl Store {
    /// Made when it is first asked for.
    pub async fn secret(&self) -> Result<[u8; 64], StoreError> {
        loop {
            if let Some(known) = self.setting("secret").await? {
                let bytes = hex::decode(known).ok().and_then(|bytes| bytes.try_into().ok());
                return bytes.ok_or_else(|| StoreError::Corrupt("the secret".into()));
            }
            let fresh = hex::encode(rand::random::<[u8; 64]>());
            self.write([sql!("INSERT INTO settings VALUES ('secret', $1) ON CONFLICT DO NOTHING", fresh)])
                .await?;
        }
    }

    pub async fn setting(&self, name: &str) -> Result<Option<String>, StoreError> {
        self.one(sql!("SELECT value FROM settings WHERE name = $1", name), Record::text).await
    }

    pub async fn set(&self, name: &str, value: &str) -> Result<(), StoreError> {
        let upsert = "INSERT INTO settings VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = $2";
        self.write([sql!(upsert, name, value)]).await.map(drop)
    }
}
