//! The verbs that a seat performs at its plan.

use std::{path::Path, time::Duration};

use planseat_plan::{
    Code, MessageNumber, Refusal, Revision, input, stale,
    wire::{Call, CodeExcerpt, Completion, Read, Receipt, Respond},
};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Ack, Complete, FileReport, Verb, Waited, code::fill_excerpts, joined::Joined};

/// A result does not wait longer for a channel that is away.
const INBOX_WITHIN: Duration = Duration::from_millis(250);

impl Joined {
    pub async fn carry_out(&self, verb: Verb) -> Result<Value, Refusal> {
        if !matches!(
            verb,
            Verb::Call(Call::Read(_) | Call::Export(_)) | Verb::ExportHtml(_) | Verb::Work { .. }
        ) {
            self.sit().await?;
        }
        match verb {
            Verb::Call(Call::Read(wanted)) => self.read(wanted).await,
            Verb::Call(Call::Comment(mut comment)) => {
                // Agents often give a file's whole path.
                let whole = comment.path.as_deref().map(Path::new).filter(|path| path.is_absolute());
                let name = whole.and_then(|path| self.code_tree()?.name_of(&crate::file::real_path(path)));
                comment.path = name.or(comment.path);
                if let (Some(_), Ok(Some(place)), Some(tree)) =
                    (&comment.lines, comment.place(), self.commented_tree())
                {
                    comment.fingerprint = tree.locate(place).0.fingerprint;
                }
                self.link.call(Call::Comment(comment)).await
            }
            Verb::Call(call @ Call::Export(_)) => {
                // The command fetches the pasted images that belong beside its file.
                let mut result = self.link.call(call).await?;
                (result["artifact"], result["server"]) = (json!(self.artifact), json!(self.server));
                Ok(result)
            }
            Verb::Call(call) => self.link.call(call).await,
            Verb::Wait { timeout_ms } => {
                Ok(self.signal(self.waiter.wait(timeout_ms.map(Duration::from_millis)).await?).await)
            }
            Verb::Fetch => Ok(self.signal(self.fetch().await?).await),
            Verb::Printed(Ack::Channel(receipt)) => self.link.call(Call::Printed(receipt)).await,
            Verb::Printed(Ack::Completion(number)) => {
                self.state.completions().printed(number);
                Ok(json!({ "ok": true }))
            }
            Verb::Complete(complete) => self.complete(complete).await,
            Verb::Work { diff } => Ok(json!(self.work_report(diff).await?)),
            Verb::ExportHtml(pending) => {
                self.link.address.client().await?.export_html(&self.artifact, pending).await
            }
            Verb::Draft => self.draft().await,
            Verb::Respond(respond, folder) => self.respond(respond, &folder).await,
            // These concern the seat, which has dealt with them.
            Verb::Sync
            | Verb::Resume
            | Verb::ReadTasks
            | Verb::AnswerWith(_)
            | Verb::Status
            | Verb::CheckIn
            | Verb::GiveWay
            | Verb::Stop
            | Verb::Harness(_) => Ok(self.status()),
        }
    }

    pub fn status(&self) -> Value {
        let (file, replica) = (self.file_report(), self.state.replica());
        json!({
            "handle": self.settings.handle, "artifact": self.artifact, "actor": self.actor,
            "revision": replica.revision, "state": replica.state, "role": self.role(), "file": file,
            "listening": self.state.status.borrow().listening, "page_open": *self.state.page_open.borrow(),
        })
    }

    pub fn file_report(&self) -> Option<FileReport> {
        let status = self.state.status.borrow().file.clone()?;
        let path = self.state.replica().file.as_ref()?.link.path.clone();
        Some(FileReport { path, state: status.state, problem: status.problem, note: None })
    }

    async fn fetch(&self) -> Result<Waited, Refusal> {
        loop {
            match self.waiter.wait(Some(Duration::ZERO)).await? {
                Waited { line, ack: Some(Ack::Channel(receipt)) } if line["kind"] == "run.reviewed" => {
                    self.link.call(Call::Printed(receipt)).await?;
                }
                waited @ Waited { ack: None, .. } if self.wake.take_reminder() => {
                    return Ok(self.waiter.again().await?.unwrap_or(waited));
                }
                waited => return Ok(waited),
            }
        }
    }

    async fn read(&self, wanted: Read) -> Result<Value, Refusal> {
        let is_whole = wanted.section.is_none() && self.role().is_some();
        let mut result = self.link.call(Call::Read(wanted)).await?;
        if let (true, Ok(revision)) = (is_whole, Revision::deserialize(&result["revision"])) {
            drop(self.link.call(Call::Saw(revision)));
        }
        self.add_images(&mut result).await;
        // Only the seat knows whether the plan's file is on this machine, and up to date.
        if let Some(if_cut) = result.get_mut("if_cut").and_then(Value::as_object_mut)
            && let Some(FileReport { path, problem: None, .. }) = self.file_report()
        {
            if_cut.shift_insert(0, "file".into(), json!(path));
        }
        Ok(result)
    }

    /// Adds the text of the lines that a request or its comments are about, which the channel does not have.
    pub fn with_code(&self, mut waited: Waited) -> Waited {
        let Some(payload) = waited.line.get_mut("payload") else { return waited };
        let mut headings = Vec::new();
        let mut fill = |remark: &mut Value| {
            if let Some(Ok(mut excerpt)) = remark.get("code").map(CodeExcerpt::deserialize) {
                let listed = |it: &CodeExcerpt| {
                    format!(
                        "[{}] {}",
                        remark["id"].as_str().map_or_else(|| remark["id"].to_string(), String::from),
                        it.heading()
                    )
                };
                let before = listed(&excerpt);
                self.commented_tree().inspect(|tree| fill_excerpts(tree, [&mut excerpt]));
                headings.push((before, listed(&excerpt)));
                remark["code"] = json!(excerpt);
            }
        };
        fill(payload);
        payload.get_mut("comments").and_then(Value::as_array_mut).into_iter().flatten().for_each(fill);
        // A review's text lists its comments at the lines that they were made on.
        if let Some(Value::String(text)) = payload.get_mut("text") {
            for (before, now) in headings.iter().filter(|(before, now)| before != now) {
                *text = text.replacen(before, now, 1);
            }
        }
        waited
    }

    async fn signal(&self, waited: Waited) -> Value {
        let mut waited = self.with_code(waited);
        self.add_images(&mut waited.line).await;
        if let Some(Ack::Channel(Receipt::Signal { printed, .. })) = &waited.ack {
            waited.line = self.with_waiting(waited.line, Some(printed.message)).await;
        }
        json!(waited)
    }

    /// Adds how many things wait for the agent, if any do, apart from the one that the result brings.
    pub async fn with_waiting(&self, mut result: Value, brought: Option<MessageNumber>) -> Value {
        let _ = tokio::time::timeout(INBOX_WITHIN, self.inbox.refresh()).await;
        let waiting = self.state.inbox.borrow().waiting.iter().filter(|it| Some(**it) != brought).count();
        if let (Some(fields), 1..) = (result.as_object_mut(), waiting) {
            // A harness may cut the end off a long result.
            let place = if fields.contains_key("content") { 0 } else { fields.len() };
            fields.shift_insert(place, "waiting".into(), json!(waiting));
        }
        result
    }

    async fn complete(&self, complete: Complete) -> Result<Value, Refusal> {
        let Complete { to, request, revision, position, text, alternatives } = complete;
        let completion = Completion { request, position, text, alternatives, partial: false };
        let from = to.as_deref().filter(|to| *to != "all").map(|to| to.strip_prefix("actor:").unwrap_or(to));
        let open = self
            .state
            .completions()
            .find(&completion.request, from)
            .cloned()
            .ok_or_else(|| completion.gone())?;
        if revision != open.revision {
            return Err(stale(revision, open.revision));
        }
        if position != open.position {
            let message = format!("the request is for position {}, not {position}", open.position);
            return Err(Code::BadRange.because(message).hint("Pass the request's position back unchanged."));
        }
        let sent = self.link.call(open.answer(completion)).await?;
        self.state.completions().finish(&open);
        Ok(sent)
    }

    async fn draft(&self) -> Result<Value, Refusal> {
        #[derive(Deserialize)]
        struct Current {
            content: String,
            revision: Revision,
        }
        let Current { content, revision } = input::lenient(self.read(Read::default()).await?)?;
        let candidate = self.candidates.write(&content, revision)?;
        // The copy is good whether or not the channel hears of it.
        let _ = self.link.call(Call::Drafted(candidate.to_string_lossy().into())).await;
        Ok(json!({ "candidate": candidate, "revision": revision }))
    }

    async fn respond(&self, respond: Respond, folder: &Path) -> Result<Value, Refusal> {
        let (candidate, path) = respond
            .candidate
            .as_ref()
            .map(|path| self.candidates.read(&folder.join(path)))
            .transpose()?
            .unzip();
        let mut result = self.link.call(Call::Respond(respond, candidate)).await?;
        path.into_iter().for_each(|path| self.candidates.spend(path));
        if let problems @ [_, ..] = &self.new_problems(true).await[..] {
            result["problems"] = json!(problems);
        }
        Ok(result)
    }
}
