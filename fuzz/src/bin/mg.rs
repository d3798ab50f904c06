//! Fuzzes [`tahr_fuzz::mg`].
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    tahr_fuzz::mg(&String::from_utf8_lossy(bytes));
});
