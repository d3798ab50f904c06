//! The functions on memrefs, under the names and calling conventions that MLIR gives them.
//!
//! A plain function takes an unranked memref as two arguments, its rank and its descriptor. The
//! `_mlir_ciface_` form takes a pointer to that pair, or to the descriptor of a ranked memref.

mod copy;
mod print;
mod verify;
mod view;

pub(crate) use view::{Descriptor, View};

use crate::element::{BF16, Complex, Element, F16, Vector4x4};
use crate::export::{Symbol, export};
use view::Unranked;

/// The functions that exist for every element type.
macro_rules! unranked_functions {
    ($($suffix:literal: $type:ty),*) => {[$(
        export!(
            concat!("printMemref", $suffix),
            fn(rank: usize, memref: *const Descriptor) = print_plain::<$type>
        ),
        export!(
            concat!("_mlir_ciface_printMemref", $suffix),
            fn(memref: &Unranked) = print_unranked::<$type>
        ),
        export!(
            concat!("_mlir_ciface_printMemrefShape", $suffix),
            fn(memref: &Unranked) = print_shape::<$type>
        ),
        export!(
            concat!("verifyMemRef", $suffix),
            fn(rank: usize, actual: *const Descriptor, expected: *const Descriptor) -> i64 =
                verify_plain::<$type>
        ),
        export!(
            concat!("_mlir_ciface_verifyMemRef", $suffix),
            fn(actual: &Unranked, expected: &Unranked) -> i64 = verify_unranked::<$type>
        ),
    )*]};
}

macro_rules! ranked_printers {
    ($($suffix:literal: $rank:literal x $type:ty),*) => {[$(
        export!(
            concat!("_mlir_ciface_printMemref", $suffix),
            fn(memref: *const Descriptor) = print_ranked::<$type, $rank>
        ),
    )*]};
}

macro_rules! sorters {
    ($($suffix:literal: $type:ty),*) => {[$(
        export!(
            concat!("_mlir_ciface_stdSort", $suffix),
            fn(count: usize, memref: *const Descriptor) = sort::<$type>
        ),
    )*]};
}

pub(crate) fn symbols() -> Vec<Symbol> {
    let mut symbols = vec![export!(
        "memrefCopy",
        fn(element_size: usize, source: &Unranked, target: &Unranked) = copy::copy
    )];
    symbols.extend(unranked_functions!(
        "I8": i8, "I16": i16, "I32": i32, "I64": i64, "Ind": u64,
        "F16": F16, "BF16": BF16, "F32": f32, "F64": f64,
        "C32": Complex<f32>, "C64": Complex<f64>
    ));
    symbols.extend(ranked_printers!(
        "0dF32": 0 x f32, "1dF32": 1 x f32, "2dF32": 2 x f32, "3dF32": 3 x f32, "4dF32": 4 x f32,
        "1dI8": 1 x i8, "1dI32": 1 x i32, "1dI64": 1 x i64, "1dInd": 1 x u64, "1dF64": 1 x f64,
        "1dC32": 1 x Complex<f32>, "1dC64": 1 x Complex<f64>, "Vector4x4xf32": 2 x Vector4x4
    ));
    symbols.extend(sorters!("I64": i64, "F32": f32, "F64": f64));
    symbols
}

// Each function below needs its memrefs to be as `View::new` asks.

unsafe fn print_plain<T: Element>(rank: usize, descriptor: *const Descriptor) {
    // SAFETY: the caller passes a valid memref.
    unsafe { print_unranked::<T>(&Unranked { rank, descriptor }) }
}

unsafe fn print_unranked<T: Element>(memref: &Unranked) {
    // SAFETY: the caller passes a valid memref.
    print::contents("Unranked Memref", &unsafe { memref.view::<T>() });
}

unsafe fn print_ranked<T: Element, const RANK: usize>(descriptor: *const Descriptor) {
    // SAFETY: the caller passes a valid memref.
    print::contents("Memref", &unsafe { View::<T>::new(RANK, descriptor) });
}

unsafe fn print_shape<T: Element>(memref: &Unranked) {
    // SAFETY: the caller passes a valid memref.
    print::shape("Unranked Memref", &unsafe { memref.view::<T>() });
}

unsafe fn verify_plain<T: Element>(rank: usize, actual: *const Descriptor, expected: *const Descriptor) -> i64 {
    // SAFETY: the caller passes valid memrefs.
    unsafe { verify::count_differences::<T>(&View::new(rank, actual), &View::new(rank, expected)) }
}

unsafe fn verify_unranked<T: Element>(actual: &Unranked, expected: &Unranked) -> i64 {
    // SAFETY: the caller passes valid memrefs.
    unsafe { verify::count_differences::<T>(&actual.view(), &expected.view()) }
}

/// Sorts the first `count` elements of a memref of rank 1, with NaNs last.
unsafe fn sort<T: Copy + PartialOrd>(count: usize, descriptor: *const Descriptor) {
    // SAFETY: the caller passes a valid memref.
    let view = unsafe { View::<T>::new(1, descriptor) };
    let mut values: Vec<T> = view.elements().take(count).map(|(_, value)| value).collect();
    let is_nan = |value: &T| value.partial_cmp(value).is_none();
    values.sort_by(|a, b| a.partial_cmp(b).unwrap_or_else(|| is_nan(a).cmp(&is_nan(b))));
    view.store(values);
}
