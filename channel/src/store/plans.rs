//! Making, finding and deleting plans.

use planseat_plan::{
    ActorId, text,
    wire::{Access, Summary},
};
use tokio::sync::watch;

use super::{
    append::Row,
    error::StoreError,
    handle::Store,
    shares::AccessiblePlan,
    sql::{Record, sql},
    sqlite::Sqlite,
};

impl Record {
    /// One that is damaged hides no plan. The plan's next change writes it again.
    pub(super) fn summary(&mut self) -> Summary {
        self.json().unwrap_or_else(|_| Summary { title: "(unreadable title)".into(), ..Summary::default() })
    }
}

impl Store {
    pub async fn create(
        &self,
        artifact: &str,
        owner: Option<&ActorId>,
        source: Option<String>,
        first: Row,
        summary: &Summary,
    ) -> Result<(), StoreError> {
        let (path, summary) = (source.as_deref().map(text::digest), serde_json::to_string(summary)?);
        let plan = "INSERT INTO plans SELECT value, $1, $2, $3, $4, 1 FROM counters WHERE name = 'plans'";
        let entry =
            "INSERT INTO entries SELECT value, 1, 0, NULL, NULL, $1 FROM counters WHERE name = 'plans'";
        self.write([
            sql!("UPDATE counters SET value = value + 1 WHERE name = 'plans'"),
            sql!(plan, artifact, owner, path, summary),
            sql!(entry, first.json),
        ])
        .await?;
        self.notify_list_changed();
        Ok(())
    }

    pub async fn delete(&self, artifact: &str) -> Result<(), StoreError> {
        self.write([sql!("DELETE FROM plans WHERE artifact = $1", artifact)]).await?;
        self.notify_list_changed();
        self.database.maintain(Sqlite::erase_deleted).await;
        Ok(())
    }

    /// The newest plans that this account, or with None anyone, started from this path.
    pub async fn plans_at(
        &self,
        path: &str,
        owner: Option<&ActorId>,
        most: usize,
    ) -> Result<Vec<String>, StoreError> {
        let query = "SELECT artifact FROM plans WHERE path_digest = $1 AND (owner = $2 OR $2 IS NULL)
                     ORDER BY key DESC LIMIT $3";
        self.all(sql!(query, text::digest(path), owner, most as u64), Record::text).await
    }

    /// Every plan whose id starts with `prefix`, for the one person of a local channel.
    pub async fn list(&self, prefix: &str) -> Result<Vec<AccessiblePlan>, StoreError> {
        let query = "SELECT artifact, summary FROM plans WHERE artifact BETWEEN $1 AND $1 || '~'";
        self.all(sql!(query, prefix), |row| {
            Ok(AccessiblePlan {
                artifact: row.text()?,
                summary: row.summary(),
                access: Access::Owner,
                owner: None,
            })
        })
        .await
    }

    pub fn list_changes(&self) -> watch::Receiver<u64> {
        self.listed.subscribe()
    }

    pub(super) fn notify_list_changed(&self) {
        self.listed.send_modify(|change| *change += 1);
    }
}
