//! Who has which plan.
//!
//! Someone who is removed while the plan has a link keeps a share whose access is `removed`. It stops
//! them from coming back by that link, and goes with it.

use planseat_plan::{
    ActorId,
    wire::{Access, Member, Sharing, Summary},
};

use super::{
    error::StoreError,
    handle::Store,
    sql::{Record, sql},
};

/// A plan, as one account has it.
pub struct AccessiblePlan {
    pub artifact: String,
    pub summary: Summary,
    pub access: Access,
    pub owner: Option<String>,
}

/// What following a plan's link came to.
pub enum Followed {
    Shared,
    Removed,
}

impl Store {
    /// The account's own and shared plans whose ids start with `prefix`.
    pub async fn accessible_plans(
        &self,
        account: &ActorId,
        prefix: &str,
    ) -> Result<Vec<AccessiblePlan>, StoreError> {
        let query = r#"
            SELECT artifact, summary,
                CASE WHEN owner = $1 THEN '"owner"' ELSE coalesce(shares.access, links.access) END, name
            FROM plans
            LEFT JOIN shares ON shares.plan = key AND account = $1
            LEFT JOIN links ON links.plan = link
            LEFT JOIN accounts ON id = owner
            WHERE key IN (
                    SELECT key FROM plans WHERE owner = $1
                    UNION SELECT plan FROM shares WHERE account = $1 AND access IS DISTINCT FROM 'removed'
                )
                AND artifact BETWEEN $2 AND $2 || '~'"#;
        self.all(sql!(query, account, prefix), |row| {
            let (artifact, summary) = (row.text()?, row.summary());
            Ok(AccessiblePlan { artifact, summary, access: row.json()?, owner: row.optional_text()? })
        })
        .await
    }

    pub async fn sharing(&self, artifact: &str) -> Result<Sharing, StoreError> {
        let members = "
            SELECT name, coalesce(shares.access, links.access), coalesce(link, 0) FROM plans
            JOIN shares ON shares.plan = key JOIN accounts ON id = account LEFT JOIN links ON links.plan = link
            WHERE artifact = $1 AND id != owner AND shares.access IS DISTINCT FROM 'removed' ORDER BY lower(name)";
        let removed = "SELECT name FROM plans JOIN shares ON plan = key JOIN accounts ON id = account
                       WHERE artifact = $1 AND id != owner AND access = 'removed' ORDER BY lower(name)";
        let member = |row: &mut Record| {
            Ok(Member { name: row.text()?, access: row.json()?, by_link: row.number()? != 0 })
        };
        let link = "SELECT access FROM links JOIN plans ON key = plan WHERE artifact = $1";
        Ok(Sharing {
            members: self.all(sql!(members, artifact), member).await?,
            link: self.one(sql!(link, artifact), Record::json).await?,
            removed: self.all(sql!(removed, artifact), Record::text).await?,
            new_link: None,
        })
    }

    /// A share by name takes the place of one by link.
    pub async fn share(
        &self,
        artifact: &str,
        with: &ActorId,
        access: Option<Access>,
    ) -> Result<(), StoreError> {
        let give = "INSERT INTO shares SELECT key, $2, $3, NULL FROM plans WHERE artifact = $1
                    ON CONFLICT (plan, account) DO UPDATE SET access = excluded.access, link = NULL";
        let take =
            "DELETE FROM shares WHERE account = $2 AND plan = (SELECT key FROM plans WHERE artifact = $1)";
        let keep_out = "
            INSERT INTO shares SELECT key, $2, 'removed', key FROM plans JOIN links ON plan = key WHERE artifact = $1
            ON CONFLICT (plan, account) DO UPDATE SET access = excluded.access, link = excluded.link";
        let change = match access {
            Some(access) => vec![sql!(give, artifact, with, serde_json::to_string(&access)?)],
            None => vec![sql!(take, artifact, with), sql!(keep_out, artifact, with)],
        };
        self.revoke(artifact, change).await.map(drop)
    }

    /// A plan that has a link keeps it. True if `digest` became its link.
    pub async fn link(
        &self,
        artifact: &str,
        digest: &str,
        access: Option<Access>,
    ) -> Result<bool, StoreError> {
        let give = "INSERT INTO links SELECT key, $2, $3 FROM plans WHERE artifact = $1
                    ON CONFLICT (plan) DO UPDATE SET access = excluded.access RETURNING digest";
        let take = "DELETE FROM links WHERE plan = (SELECT key FROM plans WHERE artifact = $1)";
        let change = match access {
            Some(access) => sql!(give, artifact, digest, serde_json::to_string(&access)?),
            None => sql!(take, artifact),
        };
        let standing = self.revoke(artifact, [change]).await?.pop().as_mut().map(Record::text).transpose()?;
        Ok(standing.is_some_and(|standing| standing == digest))
    }

    /// None if this is not the plan's link. A share that the account has already stays as it is.
    pub async fn follow_link(
        &self,
        artifact: &str,
        digest: &str,
        account: &ActorId,
    ) -> Result<Option<Followed>, StoreError> {
        let insert = "
            INSERT INTO shares SELECT key, $3, NULL, key FROM plans JOIN links ON plan = key
            WHERE artifact = $1 AND digest = $2
            ON CONFLICT (plan, account) DO UPDATE SET link = shares.link RETURNING access";
        let mut share = self.write([sql!(insert, artifact, digest, account)]).await?.pop();
        let access = share.as_mut().map(Record::optional_text).transpose()?;
        Ok(access
            .map(|it| if it.as_deref() == Some("removed") { Followed::Removed } else { Followed::Shared }))
    }
}
