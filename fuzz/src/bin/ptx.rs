//! Fuzzes [`tahr_fuzz::ptx`].
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    tahr_fuzz::ptx(&String::from_utf8_lossy(bytes));
});
