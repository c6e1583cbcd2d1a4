//! Slows down an address that keeps offering wrong secrets.

use std::{
    collections::{HashMap, HashSet},
    net::{IpAddr, Ipv6Addr},
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use planseat_plan::{Code, Refusal};
use tokio::time::Instant;

use crate::{metrics::METRICS, store::StoreError};

const MAX_FAILURES: u32 = 20;
const WINDOW: Duration = Duration::from_secs(30);
/// Of addresses, and of tokens.
const MAX_REMEMBERED: usize = 100_000;

#[derive(Default)]
pub struct Throttle(Mutex<State>);

#[derive(Default)]
struct State {
    /// How many since when.
    failures: HashMap<IpAddr, (u32, Instant)>,
    /// Digests that were good last time. One bad client must not lock out an office.
    trusted: HashSet<String>,
}

/// One IPv6 host has a whole /64.
fn network(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        four => four,
    }
}

impl Throttle {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs `check` unless the address must wait. None from it is a failure.
    pub async fn attempt<T>(
        &self,
        from: IpAddr,
        token: Option<&str>,
        check: impl Future<Output = Result<Option<T>, StoreError>>,
    ) -> Result<Option<T>, Refusal> {
        if self.state().blocks(network(from), token) {
            return Err(Code::RateLimited.because("too many wrong tokens have come from this address"));
        }
        let found = check.await?;
        match found {
            Some(_) => token.into_iter().for_each(|token| self.trust(token)),
            None => self.state().fail(network(from), token),
        }
        Ok(found)
    }

    pub fn trust(&self, token: &str) {
        let trusted = &mut self.state().trusted;
        if trusted.len() >= MAX_REMEMBERED {
            trusted.clear();
        }
        trusted.insert(token.into());
    }
}

impl State {
    fn blocks(&self, from: IpAddr, token: Option<&str>) -> bool {
        self.failures
            .get(&from)
            .is_some_and(|(count, since)| *count >= MAX_FAILURES && since.elapsed() < WINDOW)
            && !token.is_some_and(|token| self.trusted.contains(token))
    }

    fn fail(&mut self, from: IpAddr, token: Option<&str>) {
        METRICS.failed_tokens.inc();
        token.map(|token| self.trusted.remove(token));
        if self.failures.len() >= MAX_REMEMBERED {
            self.failures.clear();
        }
        let (count, since) = self.failures.entry(from).or_insert((0, Instant::now()));
        if since.elapsed() >= WINDOW {
            (*count, *since) = (0, Instant::now());
        }
        *count += 1;
        if *count == MAX_FAILURES {
            tracing::warn!(address = %from, "too many wrong tokens");
        }
    }
}

#[cfg(test)]
#[tokio::test(start_paused = true)]
async fn an_address_waits_out_its_failures_and_holds_up_no_other() {
    let throttle = Throttle::default();
    let attempt = async |from: &str| {
        let outcome = throttle.attempt(from.parse().unwrap(), Some("wrong"), async { Ok(None::<()>) }).await;
        outcome.map_err(|refusal| refusal.code)
    };
    for host in 0..MAX_FAILURES {
        assert_eq!(attempt(&format!("2001:db8::{host}")).await, Ok(None));
    }
    assert_eq!(attempt("2001:db8::ffff").await, Err(Code::RateLimited));
    assert_eq!(attempt("2001:db8:1::1").await, Ok(None));
    tokio::time::advance(WINDOW).await;
    assert_eq!(attempt("2001:db8::ffff").await, Ok(None));
}
