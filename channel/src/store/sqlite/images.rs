//! The images that came with each plan's drafts.

use planseat_plan::image::{PLAN_IMAGE_BYTES, PLAN_IMAGES};
use rusqlite::{OptionalExtension, params};

use super::lock;
use crate::store::{Store, StoreError};

impl Store {
    /// Replaces any image of the same path. False if the plan has no room for it.
    pub async fn put_image(
        &self,
        artifact: String,
        path: String,
        bytes: Vec<u8>,
    ) -> Result<bool, StoreError> {
        self.run(move |database| {
            database.write(|connection| {
                let sql = "SELECT key FROM plans WHERE artifact = ?";
                let plan: i64 = connection.query_one(sql, [artifact], |row| row.get(0))?;
                let sql =
                    "SELECT count(*) < ?, total(length(bytes)) <= ? FROM images WHERE plan = ? AND path != ?";
                let room =
                    params![PLAN_IMAGES as i64, PLAN_IMAGE_BYTES as i64 - bytes.len() as i64, plan, path];
                let fits = connection.query_one(sql, room, |row| Ok(row.get(0)? && row.get(1)?))?;
                if fits {
                    connection.execute(
                        "INSERT OR REPLACE INTO images VALUES (?, ?, ?)",
                        params![plan, path, bytes],
                    )?;
                }
                Ok(fits)
            })
        })
        .await
    }

    pub async fn image(&self, artifact: String, path: String) -> Result<Option<Vec<u8>>, StoreError> {
        let sql = "SELECT bytes FROM images JOIN plans ON plan = key WHERE artifact = ? AND images.path = ?";
        self.run(move |database| {
            Ok(lock(&database.reader).query_one(sql, [artifact, path], |row| row.get(0)).optional()?)
        })
        .await
    }
}
