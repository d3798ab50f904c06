//! The functions that `vector.print` is lowered to.

use std::ffi::{CStr, c_char};

use crate::element::{BF16, Element, F16};
use crate::export::{Symbol, export};
use crate::stdio::Stream;

pub(crate) fn symbols() -> Vec<Symbol> {
    vec![
        export!("printI64", fn(value: i64) = print),
        export!("printU64", fn(value: u64) = print),
        export!("printF32", fn(value: f32) = print),
        export!("printF64", fn(value: f64) = print),
        export!("printF16", fn(bits: u16) = |bits| print(F16(bits))),
        export!("printBF16", fn(bits: u16) = |bits| print(BF16(bits))),
        export!("printString", fn(text: *const c_char) = print_string),
        export!("printCString", fn(text: *const c_char) = print_string),
        export!("printOpen", fn() = || Stream::Output.write("( ")),
        export!("printClose", fn() = || Stream::Output.write(" )")),
        export!("printComma", fn() = || Stream::Output.write(", ")),
        export!("printNewline", fn() = || Stream::Output.write("\n")),
        export!("printFlops", fn(flops: f64) = print_flops),
    ]
}

fn print(value: impl Element) {
    value.print(Stream::Output);
}

/// # Safety
///
/// `text` must end with a zero byte.
unsafe fn print_string(text: *const c_char) {
    // SAFETY: the caller's promise.
    Stream::Output.write(unsafe { CStr::from_ptr(text) }.to_bytes());
}

fn print_flops(flops: f64) {
    let gigaflops = flops / 1e9;
    if gigaflops.is_finite() {
        Stream::Error.write(format!("{gigaflops:.6}"));
    } else {
        gigaflops.print(Stream::Error);
    }
    Stream::Error.write(" GFLOPS\n");
}
