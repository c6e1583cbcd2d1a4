//! The images that came with each plan's drafts, or were pasted.

use planseat_plan::image::{PLAN_IMAGE_BYTES, PLAN_IMAGES};

use super::{
    error::StoreError,
    handle::Store,
    sql::{Record, sql},
};

impl Store {
    /// Replaces any image of the same path. False if the plan has no room for it.
    pub async fn put_image(&self, artifact: &str, path: &str, bytes: Vec<u8>) -> Result<bool, StoreError> {
        let Some(room) = PLAN_IMAGE_BYTES.checked_sub(bytes.len()) else { return Ok(false) };
        let upsert = "
            INSERT INTO images SELECT key, $2, $3 FROM plans WHERE artifact = $1 AND (
                SELECT count(*) < $4 AND coalesce(sum(length(bytes)), 0) <= $5
                FROM images WHERE plan = key AND path != $2
            ) ON CONFLICT (plan, path) DO UPDATE SET bytes = excluded.bytes RETURNING plan";
        Ok(!self.write([sql!(upsert, artifact, path, bytes, PLAN_IMAGES, room)]).await?.is_empty())
    }

    pub async fn image(&self, artifact: &str, path: &str) -> Result<Option<Vec<u8>>, StoreError> {
        let query = "SELECT bytes FROM images JOIN plans ON plan = key WHERE artifact = $1 AND path = $2";
        self.one(sql!(query, artifact, path), Record::bytes).await
    }
}
