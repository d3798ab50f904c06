//! The Rust types that stand for MLIR's scalar types.

use tahr_dialects::llvm;
use tahr_ir::{Signedness, Type};

/// A value that fits a register, or an element of a memref.
///
/// | Rust | MLIR |
/// |---|---|
/// | `bool` | `i1` |
/// | `i8` to `i64` | `i8` to `i64`, `si8` to `si64` |
/// | `u8` to `u64` | `i8` to `i64`, `ui8` to `ui64` |
/// | `isize`, `usize` | `index` |
/// | `f32`, `f64` | `f32`, `f64` |
/// | `*const T`, `*mut T` | `!llvm.ptr` |
pub trait Scalar: Word {}

/// The part of [`Scalar`] that other crates cannot name, and so cannot implement.
pub trait Word: Copy + 'static {
    fn fits(ty: Type) -> bool;
    fn to_word(self) -> u64;
    /// The bits above the value's own may be anything.
    fn from_word(word: u64) -> Self;
}

/// Whether some [`Scalar`] fits `ty`.
pub(super) fn is_scalar(ty: Type) -> bool {
    let is_integer = ty.is_integer_or_index() && matches!(ty.width(), Some(8 | 16 | 32 | 64));
    is_integer || [Type::i1(), Type::f32(), Type::f64(), llvm::ptr_type()].contains(&ty)
}

fn is_integer(ty: Type, width: u32, signedness: Signedness) -> bool {
    ty.width() == Some(width) && (ty.is_signless_integer() || ty.signedness() == Some(signedness))
}

macro_rules! scalar {
    ($(<$T:ident>)? for $Rust:ty, $fits:expr, $to_word:expr, $from_word:expr) => {
        impl$(<$T: 'static>)? Scalar for $Rust {}

        impl$(<$T: 'static>)? Word for $Rust {
            fn fits(ty: Type) -> bool {
                $fits(ty)
            }

            fn to_word(self) -> u64 {
                $to_word(self)
            }

            fn from_word(word: u64) -> Self {
                $from_word(word)
            }
        }
    };
}

macro_rules! integers {
    ($signedness:ident: $($Rust:ty),*) => {$(
        scalar!(for $Rust, |ty| is_integer(ty, Self::BITS, Signedness::$signedness), |x| x as u64, |word| word as Self);
    )*};
}

integers!(Signed: i8, i16, i32, i64);
integers!(Unsigned: u8, u16, u32, u64);
scalar!(for isize, Type::is_index, |x| x as u64, |word| word as Self);
scalar!(for usize, Type::is_index, |x| x as u64, |word| word as Self);
scalar!(for bool, |ty| ty == Type::i1(), u64::from, |word: u64| word & 1 == 1);
scalar!(for f32, |ty| ty == Type::f32(), |x: f32| x.to_bits().into(), |word| f32::from_bits(word as u32));
scalar!(for f64, |ty| ty == Type::f64(), f64::to_bits, f64::from_bits);
scalar!(<T> for *const T, |ty| ty == llvm::ptr_type(), |x| x as u64, |word| word as Self);
scalar!(<T> for *mut T, |ty| ty == llvm::ptr_type(), |x| x as u64, |word| word as Self);
