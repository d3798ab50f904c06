//! Fuzzes [`tahr_fuzz::rules`].
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    tahr_fuzz::rules(&String::from_utf8_lossy(bytes));
});
