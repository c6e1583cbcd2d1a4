//! The old task draft and task board.

use planseat_plan::{event::BoardEvent, tasks::TaskProgress, wire::DraftStage};

use super::{
    convert::{Events, corrupt},
    old,
};
use crate::store::error::StoreError;

#[derive(Default)]
pub struct Board {
    draft: Option<old::TaskDraft>,
    board: old::Board,
}

impl Board {
    /// A new draft differs from an edited one in that its entry goes on to give it a name.
    pub fn tasks(&mut self, draft: &old::TaskDraft, entry: &[old::Event], out: &mut Events) {
        let name = &self.board.record.draft;
        let is_named = |event: &_| matches!(event, old::Event::Board(board) if board.record.draft != *name);
        if let Some(before) = self.draft.replace(draft.clone())
            && !entry.iter().any(is_named)
        {
            let edited = draft.tasks.iter().zip(&before.tasks).filter(|(task, before)| task != before);
            out.extend(edited.map(|(task, _)| BoardEvent::TaskEdited(task.clone())));
        }
    }

    pub fn board(&mut self, board: &old::Board, out: &mut Events) -> Result<(), StoreError> {
        // Nothing of it showed before the first draft.
        let Some(draft) = &self.draft else { return Ok(()) };
        // `before` follows the new events as they are made, where one implies another change.
        let mut before = std::mem::replace(&mut self.board, board.clone());
        let record = &board.record;
        if record.draft != before.record.draft {
            let old::TaskDraft { by, revision, tasks } = draft.clone();
            let (name, sections) = (record.draft.clone(), board.drafted.then.clone());
            out.push(BoardEvent::Drafted { name, by, revision, tasks, sections });
            (before.record.stage, before.drafted) = (DraftStage::Proposed, board.drafted.clone());
            before.record.dropped.clear();
        }
        if record.dropped != before.record.dropped {
            out.push(match before.record.dropped.iter().find(|key| !record.dropped.contains(key)) {
                Some(key) => BoardEvent::TaskDropped(key.clone(), false),
                None => BoardEvent::TaskDropped(required(record.dropped.last())?, true),
            });
        }
        match record.stage {
            stage if stage == before.record.stage => {}
            DraftStage::Proposed => {}
            DraftStage::Accepted => {
                let (by, home) = (required(board.accepted_by.as_ref())?, required(board.home.as_ref())?);
                out.push(BoardEvent::Accepted { by, heading: home.heading });
                before.accepted = before.drafted.clone();
            }
            DraftStage::Written => out.push(BoardEvent::Written),
        }
        answers(&before, board, out)?;
        if record.progress != before.record.progress {
            out.extend(record.progress.as_ref().map(|now| progress(before.record.progress.as_ref(), now)));
        }
        if record.trouble != before.record.trouble {
            out.push(BoardEvent::Trouble(record.trouble.clone()));
        }
        if (&board.drafted.then, &board.accepted.then) != (&before.drafted.then, &before.accepted.then) {
            out.push(BoardEvent::Unflagged(board.drafted.then.clone()));
        } else if (&board.drafted, &board.accepted) != (&before.drafted, &before.accepted) {
            let (drafted, accepted) = (board.drafted.changed.clone(), board.accepted.changed.clone());
            out.push(BoardEvent::Flagged { drafted, accepted });
        }
        Ok(())
    }
}

fn required<T: Clone>(field: Option<&T>) -> Result<T, StoreError> {
    field.cloned().ok_or_else(|| corrupt("the task board is incomplete"))
}

fn answers(before: &old::Board, board: &old::Board, out: &mut Events) -> Result<(), StoreError> {
    for earlier in &before.record.answers {
        match board.record.answers.iter().find(|answer| answer.number == earlier.number) {
            None => out.push(BoardEvent::AnswerRemoved(earlier.number)),
            Some(answer) if answer.refused == earlier.refused => {}
            Some(answer) => {
                out.push(BoardEvent::AnswerRefused(answer.number, required(answer.refused.as_ref())?))
            }
        }
    }
    if board.last_answer > before.last_answer {
        let answer = required(board.record.answers.last())?;
        let by = required(board.answered_by.get(&answer.number))?;
        out.push(BoardEvent::Answered {
            by,
            place: answer.place,
            question: answer.question,
            text: answer.text,
        });
    }
    Ok(())
}

fn progress(before: Option<&TaskProgress>, now: &TaskProgress) -> BoardEvent {
    let TaskProgress { file, done, total, folder, in_plan, left_out, rows } = now.clone();
    let len = rows.len();
    let is_new = |(index, row): &(usize, _)| before.and_then(|before| before.rows.get(*index)) != Some(row);
    BoardEvent::Progress {
        file,
        folder,
        in_plan,
        done,
        total,
        left_out,
        len,
        rows: rows.into_iter().enumerate().filter(is_new).collect(),
    }
}
