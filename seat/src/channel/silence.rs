//! Telling a process that is suspended or stuck from one that is only slow.

use std::time::Duration;

use reqwest::{Client, Url};
use tokio::time::{Instant, sleep, timeout};

const FIRST_PROBE_AFTER: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const PROBE_TIMEOUT: Duration = Duration::from_secs(3);
/// One probe may run out only because this whole machine was paused.
const PROBES: usize = 2;

/// Ends if the server whose client and address are given stops answering. A suspended process still accepts connections, and a request
/// may rightly take hours, so this sends small ones beside it. Any answer will do, and so will a refused connection.
pub(crate) async fn silence(http: impl Fn() -> Option<(Client, Url)>) {
    let began = Instant::now();
    'answered: loop {
        sleep((began.elapsed() / 4).clamp(FIRST_PROBE_AFTER, LONGEST_PAUSE)).await;
        for _ in 0..PROBES {
            let Some((http, mut address)) = http() else { continue 'answered };
            address.set_path("/healthz");
            address.set_query(None);
            if timeout(PROBE_TIMEOUT, http.head(address).send()).await.is_ok() {
                continue 'answered;
            }
        }
        return;
    }
}
