//! Fuzzes [`tahr_fuzz::filecheck`].
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    tahr_fuzz::filecheck(&String::from_utf8_lossy(bytes));
});
