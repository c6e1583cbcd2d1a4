//! Where broken markup stood in earlier texts. No scan finds it there, as one finds a whole mark.

use serde::{Deserialize, Serialize};

use super::state::Document;
use crate::{
    error::CommandError,
    ids::{Label, Revision},
    text::{self, Mapping, Range, coalesce},
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Damages(Vec<Damage>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Damage {
    id: Label,
    /// What discarding the suggestion would have deleted at this revision.
    pieces: Vec<Range>,
    since: Revision,
    until: Option<Revision>,
}

impl Damages {
    pub(super) fn begin(&mut self, id: &Label, pieces: Vec<Range>, since: Revision) {
        self.end(id, since);
        self.0.push(Damage { id: id.clone(), pieces, since, until: None });
    }

    pub(super) fn end(&mut self, id: &Label, revision: Revision) {
        if let Some(damage) = self.0.iter_mut().rfind(|it| it.until.is_none() && it.id == *id) {
            damage.until = Some(revision);
        }
    }
}

impl Document {
    /// The markup and proposed text of the suggestions that were damaged then, in order.
    pub(super) fn damaged_at(&self, revision: Revision) -> Result<Vec<Range>, CommandError> {
        let stood = |it: &&Damage| it.since <= revision && it.until.is_none_or(|until| revision < until);
        let mut all = Vec::new();
        for damage in self.damages().0.iter().filter(stood) {
            let edits = self.edits((damage.since.0 + 1..=revision.0).map(Revision))?;
            all.extend(
                edits.iter().fold(damage.pieces.clone(), |it, edit| Mapping::of(&edit.op).pieces(&it)),
            );
        }
        all.sort_unstable();
        Ok(coalesce(all))
    }

    /// The text of a revision without those.
    pub(super) fn undamaged(&self, revision: Revision, text: &ropey::Rope) -> Result<String, CommandError> {
        Ok(text::without(text, self.damaged_at(revision)?).into())
    }
}
