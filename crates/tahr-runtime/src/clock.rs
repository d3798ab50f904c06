//! Clocks, for programs that time themselves.

use std::time::{Duration, SystemTime};

use crate::export::{Symbol, export};

pub(crate) fn symbols() -> Vec<Symbol> {
    vec![
        export!("rtclock", fn() -> f64 = || since_epoch().as_secs_f64()),
        export!("nanoTime", fn() -> i64 = nanoseconds),
        export!("_mlir_ciface_nanoTime", fn() -> i64 = nanoseconds),
    ]
}

fn since_epoch() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

fn nanoseconds() -> i64 {
    since_epoch().as_nanos() as i64
}
