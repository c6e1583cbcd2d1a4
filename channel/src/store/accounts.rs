//! A team's accounts and their tokens. Only a token's digest is ever stored.

use planseat_plan::{
    ActorId, Time,
    wire::{Actor, User},
};
use serde::Serialize;

use super::{
    error::StoreError,
    handle::Store,
    sql::{Record, Statement, sql},
};

/// The subject of a revocation that may concern any socket.
pub const EVERYONE: &str = "*";

#[derive(Serialize)]
pub struct Account {
    pub name: String,
    pub created_at: Time,
    /// Browsers and machines that are signed in.
    pub tokens: u64,
    pub plans: u64,
}

pub struct TokenOwner {
    pub user: User,
    /// For a seat's token: its one plan, and its agent.
    pub seat: Option<(String, Actor)>,
}

pub(super) fn user(row: &mut Record) -> Result<User, StoreError> {
    Ok(User { actor: ActorId(row.text()?.into()), name: row.text()? })
}

impl Store {
    /// Makes a change that may take access from an account, or on a plan. The counter's lock puts
    /// such changes in one order, so a node that polls by number misses none.
    pub(super) async fn revoke(
        &self,
        subject: &str,
        change: impl IntoIterator<Item = Statement>,
    ) -> Result<Vec<Record>, StoreError> {
        let note = "INSERT INTO revocations SELECT $1, value FROM counters WHERE name = 'revocations'
                    ON CONFLICT (subject) DO UPDATE SET number = excluded.number";
        let count = sql!("UPDATE counters SET value = value + 1 WHERE name = 'revocations'");
        self.write([count, sql!(note, subject)].into_iter().chain(change).collect::<Vec<_>>()).await
    }

    pub async fn last_revocation(&self) -> Result<u64, StoreError> {
        let query = sql!("SELECT value FROM counters WHERE name = 'revocations'");
        Ok(self.one(query, Record::number).await?.unwrap_or_default())
    }

    /// Their subjects and numbers, in order.
    pub async fn revocations_after(&self, number: u64) -> Result<Vec<(String, u64)>, StoreError> {
        let query = "SELECT subject, number FROM revocations WHERE number > $1 ORDER BY number";
        self.all(sql!(query, number), |row| Ok((row.text()?, row.number()?))).await
    }

    /// False if the name is taken.
    pub async fn add_account(&self, user: &User) -> Result<bool, StoreError> {
        let insert = "INSERT INTO accounts VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING id";
        Ok(!self.write([sql!(insert, &user.actor, &*user.name, crate::clock::now().0)]).await?.is_empty())
    }

    pub async fn user_named(&self, name: &str) -> Result<Option<User>, StoreError> {
        self.one(sql!("SELECT id, name FROM accounts WHERE lower(name) = lower($1)", name), user).await
    }

    pub async fn accounts(&self) -> Result<Vec<Account>, StoreError> {
        let query = "
            SELECT name, created_at,
                (SELECT count(*) FROM tokens WHERE account = id AND plan IS NULL AND expires_at IS NULL),
                (SELECT count(*) FROM plans WHERE owner = id)
            FROM accounts ORDER BY lower(name)";
        self.all(sql!(query), |row| {
            let (name, created_at) = (row.text()?, Time(row.number()?));
            Ok(Account { name, created_at, tokens: row.number()?, plans: row.number()? })
        })
        .await
    }

    /// Their plans stay, with no owner. Their plans' links go, since nobody could turn them off.
    pub async fn remove_account(&self, account: &ActorId) -> Result<(), StoreError> {
        let links = sql!("DELETE FROM links WHERE plan IN (SELECT key FROM plans WHERE owner = $1)", account);
        self.revoke(EVERYONE, [links, sql!("DELETE FROM accounts WHERE id = $1", account)]).await.map(drop)
    }

    /// Gives an account every plan that has no owner, and counts them.
    pub async fn adopt(&self, account: &ActorId) -> Result<usize, StoreError> {
        let update = sql!("UPDATE plans SET owner = $1 WHERE owner IS NULL RETURNING key", account);
        Ok(self.revoke(&account.0, [update]).await?.len())
    }

    /// With `expires_at` it is a sign-in link's. It dies with its `parent`.
    pub async fn add_token(
        &self,
        digest: &str,
        account: &ActorId,
        parent: Option<&str>,
        expires_at: Option<Time>,
    ) -> Result<(), StoreError> {
        let sweep =
            sql!("DELETE FROM tokens WHERE account = $1 AND expires_at < $2", account, crate::clock::now().0);
        let insert = "INSERT INTO tokens (digest, account, parent, expires_at) VALUES ($1, $2, $3, $4)";
        self.write([sweep, sql!(insert, digest, account, parent, expires_at.map(|at| at.0))]).await.map(drop)
    }

    /// It replaces the agent's earlier token, which may have allowed other people.
    pub async fn add_seat_token(
        &self,
        digest: &str,
        parent: &str,
        artifact: &str,
        agent: &Actor,
    ) -> Result<(), StoreError> {
        let earlier =
            "DELETE FROM tokens WHERE agent = $1 AND plan = (SELECT key FROM plans WHERE artifact = $2)";
        let insert = "INSERT INTO tokens SELECT $1, account, digest, NULL, key, $4, $5 FROM tokens, plans
                      WHERE digest = $2 AND artifact = $3";
        let actor = serde_json::to_string(agent)?;
        let insert = sql!(insert, digest, parent, artifact, &agent.id, actor);
        self.write([sql!(earlier, &agent.id, artifact), insert]).await.map(drop)
    }

    /// Turns a sign-in link into a token, so that only one of two attempts can succeed.
    pub async fn redeem(&self, link: &str, token: &str) -> Result<Option<TokenOwner>, StoreError> {
        let update = "UPDATE tokens SET digest = $2, expires_at = NULL WHERE digest = $1 AND expires_at > $3";
        self.write([sql!(update, link, token, crate::clock::now().0)]).await?;
        self.token_owner(token).await
    }

    pub async fn token_owner(&self, digest: &str) -> Result<Option<TokenOwner>, StoreError> {
        let query = "SELECT id, name, artifact, actor FROM tokens JOIN accounts ON id = account
                     LEFT JOIN plans ON key = plan WHERE digest = $1 AND expires_at IS NULL";
        self.one(sql!(query, digest), |row| {
            let user = user(row)?;
            let seat = row.optional_text()?.map(|artifact| row.json().map(|agent| (artifact, agent)));
            Ok(TokenOwner { user, seat: seat.transpose()? })
        })
        .await
    }

    /// One token and those made with it, or with None all of the account's.
    pub async fn remove_tokens(&self, account: &ActorId, digest: Option<&str>) -> Result<(), StoreError> {
        let delete = "DELETE FROM tokens WHERE account = $1 AND (digest = $2 OR $2 IS NULL)";
        self.revoke(&account.0, [sql!(delete, account, digest)]).await.map(drop)
    }
}
