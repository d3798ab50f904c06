//! Compares the operations with enumeration and with isl, and tests the notation and the limits.

mod cases;
mod enumeration;
mod formula;
mod isl;
mod oracle;
mod text;

/// The seeds of a random test: `0..count`, or `START..END` from `TAHR_SEEDS` for a longer campaign.
fn seeds(count: u64) -> std::ops::Range<u64> {
    let Ok(text) = std::env::var("TAHR_SEEDS") else { return 0..count };
    let (start, end) = text.split_once("..").expect("TAHR_SEEDS is START..END");
    start.parse().expect("START is a number")..end.parse().expect("END is a number")
}
