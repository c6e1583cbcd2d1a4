//! Wall-clock time.

use std::time::SystemTime;

use planseat_plan::Time;

pub fn now() -> Time {
    Time(SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as u64))
}
