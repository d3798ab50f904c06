//! Reading a function's results as Rust values.

use std::slice::Iter;

use smallvec::SmallVec;
use tahr_ir::Type;

use super::array::Array;
use super::scalar::Scalar;
use super::words::{self, Reader};

/// What stands as the pointer to free in the descriptor of a global, in MLIR's lowering and in Tahr's.
const NOT_ALLOCATED: u64 = 0xdead_beef;

/// What a call of a [`Function`](super::Function) can give.
///
/// | Rust | result |
/// |---|---|
/// | a [`Scalar`] | a scalar |
/// | a `Vec` | a memref of rank 1 |
/// | an [`Array`], or an owned array of `ndarray` | a memref or `mg` tensor |
/// | a tuple of up to 12 of these, or of further tuples | several, or with `()` none |
///
/// A memref's elements are copied, and it is then freed unless it lies in an argument or a global.
pub trait Results: Sized {
    /// Takes the types that it stands for, and says whether they fit.
    #[doc(hidden)]
    fn accept(types: &mut Iter<Type>) -> bool;

    /// # Safety
    /// The reader's types must have been accepted, and its memrefs must be alive and initialised.
    #[doc(hidden)]
    unsafe fn read(reader: &mut Reader) -> Self;
}

/// # Safety
/// As for [`Results::read`]. The memrefs must be the caller's to free.
pub(super) unsafe fn take<R: Results>(types: &[Type], words: &[u64]) -> R {
    // SAFETY: the caller's promise.
    let results = unsafe { R::read(&mut Reader::new(types, words)) };
    let mut seen = SmallVec::<[u64; 4]>::from_slice(&[0, NOT_ALLOCATED]);
    for memref in Reader::new(types, words).memrefs() {
        if !seen.contains(&memref.allocated) {
            seen.push(memref.allocated);
            // SAFETY: the caller's promise. Results may be views of one buffer, which is freed only once.
            unsafe { libc::free(memref.allocated as *mut _) };
        }
    }
    results
}

impl<T: Scalar> Results for T {
    fn accept(types: &mut Iter<Type>) -> bool {
        types.next().is_some_and(|&ty| T::fits(ty))
    }

    unsafe fn read(reader: &mut Reader) -> Self {
        reader.scalar()
    }
}

impl<T: Scalar> Results for Vec<T> {
    fn accept(types: &mut Iter<Type>) -> bool {
        types.next().is_some_and(|&ty| words::holds::<T>(ty) && ty.rank() == Some(1))
    }

    unsafe fn read(reader: &mut Reader) -> Self {
        // SAFETY: the caller's promise.
        unsafe { reader.memref().to_vec() }
    }
}

impl<T: Scalar> Results for Array<T> {
    fn accept(types: &mut Iter<Type>) -> bool {
        types.next().is_some_and(|&ty| words::holds::<T>(ty))
    }

    unsafe fn read(reader: &mut Reader) -> Self {
        let memref = reader.memref();
        // SAFETY: the caller's promise.
        Self { shape: memref.sizes().collect(), elements: unsafe { memref.to_vec() } }
    }
}

macro_rules! tuple {
    ($($Type:ident $value:ident),*) => {
        impl<$($Type: Results),*> Results for ($($Type,)*) {
            fn accept(_types: &mut Iter<Type>) -> bool {
                true $(&& $Type::accept(_types))*
            }

            #[allow(clippy::unused_unit, reason = "it is the empty tuple")]
            unsafe fn read(_reader: &mut Reader) -> Self {
                $(
                    // SAFETY: the caller's promise.
                    let $value = unsafe { $Type::read(_reader) };
                )*
                ($($value,)*)
            }
        }
    };
}

for_each_tuple!(tuple);
