//! Fuzzes [`tahr_fuzz::mlir`].
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    tahr_fuzz::mlir(&String::from_utf8_lossy(bytes));
});
