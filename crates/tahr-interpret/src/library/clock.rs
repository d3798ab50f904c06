//! Clocks and timers.

use std::time::{SystemTime, UNIX_EPOCH};

use crate::{Eval, Fault, FaultKind, Machine};

#[derive(Default)]
pub(crate) struct Clock {
    readings: i64,
    /// The label and the start of each timer that is running.
    timers: Vec<(Vec<u8>, i64)>,
}

impl Machine<'_> {
    /// The time in nanoseconds.
    pub(super) fn now(&mut self) -> i64 {
        self.clock.readings += 1;
        match self.options.real_time {
            true => SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_nanos() as i64),
            false => self.clock.readings * 1_000_000,
        }
    }

    pub(crate) fn start_timer(&mut self, label: Vec<u8>) {
        let start = self.now();
        self.clock.timers.push((label, start));
    }

    /// Stops the latest timer with this label, and writes its time to standard error.
    pub(crate) fn stop_timer(&mut self, label: &[u8]) -> Eval {
        let name =
            if label.is_empty() { "timer".into() } else { format!("timer \"{}\"", String::from_utf8_lossy(label)) };
        let latest = self.clock.timers.iter().rposition(|timer| timer.0 == label);
        let latest = latest
            .ok_or_else(|| Fault::new(FaultKind::Check, format_args!("the {name} is stopped, but was not started")))?;
        let seconds = (self.now() - self.clock.timers.remove(latest).1) as f64 / 1e9;
        let place = self.location.position().map(|position| format!("{position}: ")).unwrap_or_default();
        self.standard_error.extend(format!("{place}{name}: {seconds:.6} s\n").bytes());
        Ok(())
    }
}
