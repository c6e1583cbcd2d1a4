//! Named values that belong to the whole store.

use std::collections::HashMap;

use super::{
    error::StoreError,
    handle::Store,
    sql::{Record, sql},
};

const REPLACED_URLS: &str = "replaced_urls";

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

    /// How often each plan's URL has been replaced.
    pub async fn replaced_urls(&self) -> Result<HashMap<String, u64>, StoreError> {
        let counts = self.setting(REPLACED_URLS).await?.map(|json| serde_json::from_str(&json)).transpose();
        counts.map(Option::unwrap_or_default).map_err(|_| StoreError::Corrupt("the replaced URLs".into()))
    }

    /// Gives the new count. Calls must not overlap.
    pub async fn count_replaced_url(&self, artifact: &str) -> Result<u64, StoreError> {
        let mut counts = self.replaced_urls().await?;
        let count = *counts.entry(artifact.into()).and_modify(|count| *count += 1).or_insert(1);
        self.set(REPLACED_URLS, &serde_json::json!(counts).to_string()).await.map(|()| count)
    }

    pub async fn setting(&self, name: &str) -> Result<Option<String>, StoreError> {
        self.one(sql!("SELECT value FROM settings WHERE name = $1", name), Record::text).await
    }

    pub async fn set(&self, name: &str, value: &str) -> Result<(), StoreError> {
        let upsert = "INSERT INTO settings VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = $2";
        self.write([sql!(upsert, name, value)]).await.map(drop)
    }
}
