//! Fuzzes [`tahr_fuzz::isl`].
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    tahr_fuzz::isl(&String::from_utf8_lossy(bytes));
});
