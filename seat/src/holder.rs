//! Ending the process that holds a seat's handle or the channel's lock, even if it is suspended or stuck.

use std::{path::Path, time::Duration};

use planseat_plan::{Code, Refusal};
use tokio::time::{sleep, timeout};

use crate::{Handle, platform};

const KILLED_WITHIN: Duration = Duration::from_secs(2);
const POLL_INTERVAL: Duration = Duration::from_millis(2);

/// The process that a locked file names.
pub(crate) struct Holder<'a> {
    pub pid: u32,
    pub file: &'a Path,
}

impl Holder<'_> {
    /// The id may be from another process namespace, and here belong to someone else.
    fn is_sure(&self) -> bool {
        self.pid > 1 && self.pid != std::process::id() && platform::has_open(self.pid, self.file)
    }

    /// Lets a suspended process run again, so that it can end in good order.
    pub fn resume(&self) {
        if self.is_sure() {
            platform::resume(self.pid);
        }
    }

    /// Nothing that it has acknowledged is lost, since that is stored first.
    pub async fn kill(&self) -> Result<(), Refusal> {
        let released = async {
            while Handle::is_held(self.file) && self.is_sure() {
                sleep(POLL_INTERVAL).await;
            }
        };
        if self.is_sure() && platform::kill(self.pid) && timeout(KILLED_WITHIN, released).await.is_ok() {
            return Ok(());
        }
        Err(Code::NoAnswer
            .because(format!("process {} does not answer, and cannot be ended from here", self.pid))
            .hint("End it yourself, outside any sandbox."))
    }
}
