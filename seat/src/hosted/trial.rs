//! `planseat agents test`: one short turn, with no plan.

use std::time::{Duration, Instant};

use planseat_plan::{Code, Refusal};

use super::{
    catalog::Agent,
    conversation::{Conversation, Event, Next, Workplace},
    failure::Failure,
    transcript::Transcript,
};
use crate::file;

pub struct Trial {
    pub started: Duration,
    pub answered: Duration,
    pub reply: String,
}

/// The agent works in an empty folder, and is allowed nothing.
pub async fn try_agent(agent: &Agent) -> Result<Trial, Refusal> {
    let folder = tempfile::tempdir()
        .map_err(|error| file::failed("make a folder in", &std::env::temp_dir(), &error))?;
    let place = Workplace {
        tree: folder.path().into(),
        folder: folder.path().into(),
        tools: Vec::new(),
        builds: false,
    };
    turn(agent, &place)
        .await
        .map_err(|failure| Code::AgentFailed.because(failure.describe(agent).trim_end_matches('.')))
}

async fn turn(agent: &Agent, place: &Workplace) -> Result<Trial, Failure> {
    let began = Instant::now();
    let mut conversation = Conversation::start(agent, place, None).await?;
    let (started, mut transcript) = (began.elapsed(), Transcript::default());
    let copy = place.folder.join("plan.md");
    std::fs::write(&copy, "# A test\n").map_err(|error| file::failed("write", &copy, &error))?;
    let mut answer =
        conversation.prompt("This is a test. Use no tool, and reply with one word: ready".into(), &copy);
    loop {
        match conversation.next(&mut answer, Some(agent.timeout)).await? {
            Next::Event(Event::Update(update)) => transcript.take(*update),
            Next::Event(permission) => permission.dismiss(),
            Next::Answer(_) if transcript.has_failed => {
                return Err(Failure::Refused(transcript.reply().into()));
            }
            Next::Answer(_) if transcript.reply().is_empty() => return Err(Failure::NoAnswer),
            Next::Answer(_) => {
                return Ok(Trial { started, answered: began.elapsed(), reply: transcript.reply().into() });
            }
        }
    }
}
