//! Fuzzes [`tahr_fuzz::pipeline`].
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    tahr_fuzz::pipeline(&String::from_utf8_lossy(bytes));
});
