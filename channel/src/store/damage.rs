//! Finding the plans whose logs are damaged, and saving their text.

use planseat_plan::{
    Revision,
    event::{DocumentEvent, Edit, Entry, Event},
    wire::Salvaged,
};
use ropey::Rope;

use super::{
    database::{Location, run_blocking},
    error::StoreError,
    handle::Store,
    log::PAGE,
    schema::FORMAT,
    sql::{Record, sql},
    sqlite,
};

impl Location {
    /// Reads all of the store, and changes nothing. Gives the ids of the damaged plans, or None if it has yet to be migrated.
    pub async fn check(&self) -> Result<Option<Vec<String>>, StoreError> {
        if let Self::Sqlite(path) = self.clone()
            && run_blocking(move || sqlite::check(&path).map_err(sqlite::in_file(&path))).await? != FORMAT
        {
            return Ok(None);
        }
        self.damaged_plans().await.map(Some)
    }

    /// The store must have the current format.
    pub(super) async fn damaged_plans(&self) -> Result<Vec<String>, StoreError> {
        let (store, mut damaged) = (Store::open(self).await?, Vec::new());
        for artifact in store.all(sql!("SELECT artifact FROM plans ORDER BY key"), Record::text).await? {
            let Some(start) = store.latest_checkpoint(&artifact).await? else { continue };
            match store.replay(&artifact, start.without_checkpoint()).await {
                Err(StoreError::DamagedPlan { .. }) => damaged.push(artifact),
                replayed => drop(replayed?),
            }
        }
        Ok(damaged)
    }
}

impl Store {
    /// As much of a plan's text as its log still gives.
    pub async fn salvage(&self, artifact: &str) -> Result<Salvaged, StoreError> {
        let start = self.latest_checkpoint(artifact).await?.ok_or(StoreError::Deleted)?;
        let (text, revision) = (start.plan.document().text().clone(), start.plan.revision());
        let mut salvage = Salvage { text, revision, ..Salvage::default() };
        let mut position = start.plan.position();
        let query = "SELECT position, entry FROM entries WHERE plan = $1 AND position > $2 ORDER BY position LIMIT $3";
        loop {
            let read = |row: &mut Record| Ok((row.number()?, row.json::<Entry>().ok()));
            let page = self.all(sql!(query, start.key, position, PAGE), read).await?;
            if page.is_empty() {
                return Ok(salvage.finish());
            }
            for (at, entry) in page {
                salvage.unreadable += at - position - u64::from(entry.is_some());
                entry.iter().flat_map(|entry| &entry.events).for_each(|event| salvage.take(event));
                position = at;
            }
        }
    }
}

/// Follows only the text, which needs no other event.
#[derive(Default)]
struct Salvage {
    text: Rope,
    revision: Revision,
    /// An edit is missing, so later ones no longer fit the text.
    is_behind: bool,
    /// What those insert, and where the last of it ends.
    unplaced: Vec<String>,
    end: Option<usize>,
    unreadable: u64,
}

impl Salvage {
    fn take(&mut self, event: &Event) {
        match event {
            Event::Document(DocumentEvent::Created(text) | DocumentEvent::Snapshot(text)) => {
                let (revision, unreadable) = (self.revision, self.unreadable);
                *self = Self { text: Rope::from(text.as_str()), revision, unreadable, ..Self::default() };
            }
            Event::Document(DocumentEvent::Edited(edit)) => self.apply(edit),
            _ => {}
        }
    }

    fn apply(&mut self, Edit { revision, op, .. }: &Edit) {
        self.is_behind |= revision.0 != self.revision.0 + 1 || op.base_len() != self.text.len_chars();
        self.revision = *revision;
        if !self.is_behind {
            return op.apply(&mut self.text);
        }
        for splice in op.splices().iter().filter(|splice| !splice.text.is_empty()) {
            match self.unplaced.last_mut().filter(|_| self.end == Some(splice.new.from)) {
                Some(words) => words.push_str(splice.text),
                None => self.unplaced.push(splice.text.into()),
            }
            self.end = Some(splice.new.to);
        }
    }

    fn finish(self) -> Salvaged {
        Salvaged { text: self.text.into(), unplaced: self.unplaced, unreadable: self.unreadable }
    }
}
