//! Waking the conversation that wrote the plan, so that no model has to poll.

mod codex;
mod conversation;
mod due;
mod shown;

use std::{
    path::PathBuf,
    sync::{Arc, Mutex},
    time::Duration,
};

use planseat_plan::Refusal;
use serde_json::{Value, json};
use tokio::sync::{OnceCell, watch};

pub use self::conversation::{Conversation, HarnessCall};
use self::{
    due::{Reason, Told},
    shown::Shown,
};
use crate::{Seat, joined::Joined, next::Commands, registry::SeatEntry, state::lock};

/// How long a woken agent has to fetch its request before a hosted one may.
pub(crate) const COMES_WITHIN: Duration = Duration::from_secs(45);

/// The Claude Code hook that will be heard.
#[derive(Clone, Default, PartialEq)]
enum Listener {
    #[default]
    None,
    /// Each turn's end has a number of its own.
    TurnEnd(u64),
    /// With the digest of its plan. Two settings files can each run one.
    PlanDialog(String),
}

#[derive(Default)]
pub(crate) struct Waker {
    conversation: watch::Sender<Option<Conversation>>,
    listener: watch::Sender<Listener>,
    has_codex_queue: OnceCell<bool>,
}

/// The part that begins again at each plan.
#[derive(Default)]
pub(crate) struct WakeState {
    told: Mutex<Told>,
    wakers: Mutex<usize>,
    dialogs: Mutex<usize>,
}

impl Waker {
    pub fn conversation(&self) -> Option<Conversation> {
        self.conversation.borrow().clone()
    }

    /// Ends once this conversation, or this hook of it, has been replaced.
    fn listen(&self, conversation: Conversation, listener: Listener) -> impl Future<Output = ()> {
        let (mut conversations, mut listeners) = (self.conversation.subscribe(), self.listener.subscribe());
        self.listener.send_replace(listener.clone());
        async move {
            tokio::select! {
                _ = conversations.wait_for(|now| now.as_ref() != Some(&conversation)) => {}
                _ = listeners.wait_for(|now| *now != listener) => {}
            }
        }
    }
}

impl Seat {
    pub(crate) async fn hear_harness(&self, call: HarnessCall) -> Result<Value, Refusal> {
        let is_attached = |conversation| self.waker.conversation().as_ref() == Some(conversation);
        match &call {
            HarnessCall::Attach(conversation) => {
                return self.attach(conversation.clone()).await.map(Value::from);
            }
            HarnessCall::TurnEnded(conversation) if is_attached(conversation) => {
                let replaced = self.waker.listen(conversation.clone(), Listener::TurnEnd(rand::random()));
                tokio::select! {
                    biased;
                    () = replaced => {}
                    _ = self.ended() => {}
                    words = self.at_each_plan(after_turn) => return words.map(Value::from),
                }
            }
            HarnessCall::PlanDialog(conversation, digest) => {
                self.attach(Some(conversation.clone())).await?;
                let replaced = self.waker.listen(conversation.clone(), Listener::PlanDialog(digest.clone()));
                let joined = self.joined();
                let _expected = joined.state.expect_agent();
                let _shown = Shown::new(&joined.state, &joined.wake.dialogs, |status| &mut status.plan_hook);
                tokio::select! {
                    () = replaced => {}
                    _ = self.ended() => return Err(Self::exited()),
                }
            }
            HarnessCall::EndHooks(conversation) if is_attached(conversation) => {
                self.waker.listener.send_replace(Listener::None);
            }
            HarnessCall::TurnEnded(_) | HarnessCall::EndHooks(_) => {}
        }
        Ok(json!(null))
    }

    async fn attach(&self, conversation: Option<Conversation>) -> Result<bool, Refusal> {
        let conversation = match conversation {
            Some(Conversation::Codex(thread))
                if !codex::is_thread(&thread)
                    || !*self.waker.has_codex_queue.get_or_init(codex::has_queue).await =>
            {
                None
            }
            other => other,
        };
        if self.waker.conversation() != conversation {
            *lock(&self.joined().wake.told) = Told::default();
            self.waker.conversation.send_replace(conversation.clone());
            self.publish()?;
        }
        Ok(conversation.is_some())
    }

    /// Begins the work again if the seat goes on to another plan.
    async fn at_each_plan<F: Future>(&self, work: impl Fn(Arc<Joined>) -> F) -> F::Output {
        let mut plans = self.plans();
        loop {
            let joined = plans.borrow_and_update().clone();
            tokio::select! {
                done = work(joined) => return done,
                _ = plans.changed() => {}
            }
        }
    }

    /// Runs until the seat ends. Claude Code needs none of this, since its hook comes to the seat.
    pub(crate) async fn keep_waking(self: Arc<Self>) {
        let mut conversations = self.waker.conversation.subscribe();
        loop {
            let thread = match conversations.borrow_and_update().clone() {
                Some(Conversation::Codex(thread)) => Some(thread),
                _ => None,
            };
            let wake = |joined| wake_codex(joined, thread.as_deref().unwrap_or_default());
            tokio::select! {
                _ = self.ended() => return,
                _ = conversations.changed() => {}
                // Its next command attaches it again.
                () = self.at_each_plan(wake), if thread.is_some() => drop(self.attach(None).await),
            }
        }
    }
}

impl WakeState {
    /// True once for each reminder, so that an agent that fetches until nothing is left comes to an end.
    pub fn take_reminder(&self) -> bool {
        std::mem::take(&mut lock(&self.told).may_ask_again)
    }
}

async fn after_turn(joined: Arc<Joined>) -> Result<String, Refusal> {
    // The plan hook's seat has only synced the file so far.
    joined.sit().await?;
    joined.inbox.refresh().await;
    let (state, WakeState { told, wakers, .. }) = (&joined.state, &joined.wake);
    let _shown = Shown::new(state, wakers, |status| &mut status.wakes);
    let at_once = lock(told).at_end_of_turn(&state.inbox.borrow());
    let reason = match at_once {
        Some(reason) => reason,
        None => due::next(state, told, None).await,
    };
    state.expect_agent_for(COMES_WITHIN);
    let commands = Commands::new(joined.settings.home.program(), &named(&joined));
    Ok(words(reason, &format!("run `{}`", commands.line(&["signals", "--now"], &[]))))
}

/// Ends if Codex cannot be reached.
async fn wake_codex(joined: Arc<Joined>, thread: &str) {
    let (state, WakeState { told, wakers, .. }) = (&joined.state, &joined.wake);
    let _shown = Shown::new(state, wakers, |status| &mut status.wakes);
    let fields = json!({ "now": true, "handle": named(&joined) });
    loop {
        let reason = due::next(state, told, Some(codex::TURN)).await;
        let _expected = state.expect_agent();
        joined.note_work().await;
        // Its sandbox keeps a command from the seat.
        if !codex::queue(thread, &words(reason, &format!("call the planseat tool `signals` with {fields}")))
            .await
        {
            return;
        }
        state.expect_agent_for(COMES_WITHIN);
    }
}

/// The plan's file names the seat too, unless several are at that plan.
fn named(joined: &Joined) -> PathBuf {
    let is_alone = SeatEntry::live_at(&joined.settings.home, &joined.artifact).len() == 1;
    joined.file().filter(|_| is_alone).map_or_else(|| joined.settings.handle.clone(), |file| file.path)
}

/// Nothing that the person wrote: a harness tells its model not to take a wake-up for the user's words.
fn words(reason: Reason, fetch: &str) -> String {
    match reason {
        Reason::New => format!("Planseat: something waits for you. To fetch it, {fetch}."),
        Reason::Unanswered => format!(
            "Planseat: a request is still unanswered. Answer it with `respond`. If you do not have it, {fetch}."
        ),
    }
}
