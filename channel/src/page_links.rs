//! Links that lead a browser to a page and its token, and may stand in a process's arguments.
//!
//! Any user can read those, and could be quicker than the browser. So a link works once, for a short
//! time, and only for the user who asked for it.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use planseat_plan::{Code, Refusal, wire::NewPageLink};

/// Long enough for a browser's first start.
const LIFETIME: Duration = Duration::from_secs(120);
const ROOT: u32 = 0;

struct Link {
    wanted: NewPageLink,
    user: Option<u32>,
    expires: Instant,
}

impl Link {
    /// A browser on WSL's host comes through a relay of root's, or from no socket of this system.
    fn admits(&self, user: Option<u32>) -> bool {
        (user.is_some() && user == self.user) || (self.wanted.from_host && matches!(user, None | Some(ROOT)))
    }
}

#[derive(Default)]
pub struct PageLinks(Mutex<HashMap<String, Link>>);

impl PageLinks {
    /// Gives the link's code. `user` is None if the system does not tell who is connected.
    pub fn issue(&self, wanted: NewPageLink, user: Option<u32>, now: Instant) -> Result<String, Refusal> {
        let is_own_page = ["/#", "/p/"].iter().any(|start| wanted.page.starts_with(start));
        if !is_own_page || !wanted.page.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Code::InvalidInput.because("page: this is not the path of a page"));
        }
        if user.is_none() && !wanted.from_host {
            return Err(Code::Forbidden.because("this system cannot keep a link to one user"));
        }
        let code = hex::encode(rand::random::<[u8; 20]>());
        self.live(now).insert(code.clone(), Link { wanted, user, expires: now + LIFETIME });
        Ok(code)
    }

    pub fn has(&self, code: &str, now: Instant) -> bool {
        self.live(now).contains_key(code)
    }

    /// Gives the page. Another user's try does not spend the link.
    pub fn follow(&self, code: &str, user: Option<u32>, now: Instant) -> Option<String> {
        let mut links = self.live(now);
        links.get(code).filter(|link| link.admits(user))?;
        links.remove(code).map(|link| link.wanted.page)
    }

    fn live(&self, now: Instant) -> MutexGuard<'_, HashMap<String, Link>> {
        let mut links = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        links.retain(|_, link| link.expires > now);
        links
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PAGE: &str = "/p/abc#token=secret";

    fn wanted(page: &str, from_host: bool) -> NewPageLink {
        NewPageLink { page: page.into(), from_host }
    }

    #[test]
    fn a_link_works_once_in_time_and_for_its_own_user() -> Result<(), Refusal> {
        let (links, now) = (PageLinks::default(), Instant::now());
        let code = links.issue(wanted(PAGE, false), Some(1000), now)?;
        for stranger in [Some(1001), Some(ROOT), None] {
            assert_eq!(links.follow(&code, stranger, now), None);
        }
        assert_eq!(links.follow(&code, Some(1000), now).as_deref(), Some(PAGE));
        assert_eq!(links.follow(&code, Some(1000), now), None);

        let code = links.issue(wanted(PAGE, false), Some(1000), now)?;
        assert_eq!(links.follow(&code, Some(1000), now + LIFETIME), None);
        Ok(())
    }

    #[test]
    fn in_wsl_it_also_works_from_the_host() -> Result<(), Refusal> {
        let (links, now) = (PageLinks::default(), Instant::now());
        for relay in [Some(ROOT), None] {
            let code = links.issue(wanted(PAGE, true), Some(1000), now)?;
            assert_eq!(links.follow(&code, Some(1001), now), None);
            assert_eq!(links.follow(&code, relay, now).as_deref(), Some(PAGE));
        }
        Ok(())
    }

    #[test]
    fn none_is_made_for_an_unknown_user_or_for_another_site() {
        let (links, now) = (PageLinks::default(), Instant::now());
        assert!(links.issue(wanted(PAGE, false), None, now).is_err());
        for page in ["//example.com", "https://example.com/p/", "/p/a\r\nb: c"] {
            assert!(links.issue(wanted(page, false), Some(1000), now).is_err(), "{page}");
        }
    }
}
