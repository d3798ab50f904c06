//! Holding Rust values against a function's parameters, and writing them as words.

use std::any::type_name;
use std::fmt::Display;

use smallvec::SmallVec;
use tahr_ir::{DYNAMIC, Diagnostic, Location, Result, StridedLayout, Type};

use super::array::{Array, element_count};
use super::compiled::Signature;
use super::scalar::Scalar;
use super::words::{self, Words};

/// What a [`Function`](super::Function) can be called with.
///
/// | Rust | parameter |
/// |---|---|
/// | a [`Scalar`] | a scalar |
/// | a reference to a slice, an array or a `Vec` | a memref of rank 1 |
/// | a [`Shaped`] slice, a reference to an [`Array`] | a memref or `mg` tensor of that shape |
/// | a view of `ndarray`, or a reference to its arrays | the same, if the memref's layout allows the strides |
/// | a tuple of up to 12 of these, or of further tuples | several, or with `()` none |
///
/// A memref that the function may write needs `&mut`.
pub trait Arguments {
    /// How many parameters it stands for.
    #[doc(hidden)]
    const COUNT: usize = 1;

    #[doc(hidden)]
    fn pass(self, frame: &mut Frame) -> Result;
}

/// A slice as the row-major elements of a shape: `Shaped(&elements[..], [2, 3])`, or the same with `&mut`.
#[derive(Clone, Copy, Debug)]
pub struct Shaped<S, const RANK: usize>(pub S, pub [usize; RANK]);

/// What is known of one parameter.
pub(super) struct Parameter {
    ty: Type,
    layout: Option<StridedLayout>,
    /// An op that may write to it.
    writer: Option<Location>,
}

impl Parameter {
    pub fn new(ty: Type, writer: Option<Location>) -> Self {
        Self { ty, layout: words::layout(ty), writer }
    }
}

/// Memory that a call borrows, by its first element.
pub(super) enum Borrow<T> {
    Shared(*const T),
    Mutable(*mut T),
}

/// The arguments of one call, as far as they have been checked.
pub struct Frame<'a> {
    signature: &'a Signature,
    position: usize,
    words: Words,
}

impl<'a> Frame<'a> {
    pub(super) fn fill<A: Arguments>(signature: &'a Signature, arguments: A) -> Result<Words> {
        let wanted = signature.parameters.len();
        if A::COUNT != wanted {
            let plural = if wanted == 1 { "" } else { "s" };
            return Err(signature.error(format_args!("takes {wanted} argument{plural}, but was given {}", A::COUNT)));
        }
        let mut frame = Self { signature, position: 0, words: Words::new() };
        arguments.pass(&mut frame)?;
        Ok(frame.words)
    }

    fn next(&mut self) -> &'a Parameter {
        self.position += 1;
        &self.signature.parameters[self.position - 1]
    }

    /// An error about the argument that was taken last.
    fn refuse(&self, but: impl Display) -> Diagnostic {
        let (number, ty) = (self.position, self.signature.parameters[self.position - 1].ty);
        self.signature.error(format_args!("takes {ty} as argument {number}, but {but}"))
    }

    fn shaped<T: Scalar>(&mut self, memory: Borrow<T>, len: usize, sizes: &[usize]) -> Result {
        if element_count(sizes) != Some(len) {
            self.next();
            return Err(self.refuse(format_args!("was given {len} elements for the shape {sizes:?}")));
        }
        self.memref(memory, sizes, &row_major(sizes))
    }

    pub(super) fn memref<T: Scalar>(&mut self, memory: Borrow<T>, sizes: &[usize], strides: &[isize]) -> Result {
        let Parameter { ty, layout, writer } = self.next();
        let Some((layout, shape)) = layout.as_ref().zip(ty.shape()).filter(|_| words::holds::<T>(*ty)) else {
            return Err(self.refuse(format_args!("was given elements of {}", type_name::<T>())));
        };
        let fits = |(&size, &wanted)| i64::try_from(size).is_ok_and(|size| wanted == DYNAMIC || wanted == size);
        if sizes.len() != shape.len() || !sizes.iter().zip(shape).all(fits) {
            return Err(self.refuse(format_args!("was given the shape {sizes:?}")));
        }
        let or_given = |(&wanted, &given): (&i64, &isize)| if wanted == DYNAMIC { given } else { wanted as isize };
        let needed = match words::is_row_major(*ty) {
            true => row_major(sizes),
            false => layout.strides.iter().zip(strides).map(or_given).collect(),
        };
        // No step is ever taken along a dimension of size 1, or in an empty memref.
        if !sizes.contains(&0) && (0..sizes.len()).any(|axis| sizes[axis] > 1 && strides[axis] != needed[axis]) {
            return Err(self.refuse(format_args!("was given the strides {strides:?} where it needs {needed:?}")));
        }
        let first = match (memory, writer) {
            (Borrow::Mutable(first), _) => first.cast_const(),
            (Borrow::Shared(first), None) => first,
            (Borrow::Shared(_), &Some(writer)) => {
                let error = self.refuse("may write to it, so it needs `&mut` or a mutable view");
                return Err(error.with_note(writer, "this may write to it"));
            }
        };
        let offset = if layout.offset == DYNAMIC { 0 } else { layout.offset as isize };
        // With null as the pointer to free, neither the function nor the reader of its results can free Rust's memory.
        self.words.extend([0, first.wrapping_offset(-offset) as u64, offset as u64]);
        self.words.extend(sizes.iter().map(|&size| size as u64).chain(needed.iter().map(|&stride| stride as u64)));
        Ok(())
    }
}

fn row_major(sizes: &[usize]) -> SmallVec<[isize; 4]> {
    let mut strides = SmallVec::<[isize; 4]>::from_elem(1, sizes.len());
    for axis in (1..sizes.len()).rev() {
        strides[axis - 1] = strides[axis].wrapping_mul(sizes[axis] as isize);
    }
    strides
}

impl<T: Scalar> Arguments for T {
    fn pass(self, frame: &mut Frame) -> Result {
        if !T::fits(frame.next().ty) {
            return Err(frame.refuse(format_args!("was given {}", type_name::<T>())));
        }
        frame.words.push(self.to_word());
        Ok(())
    }
}

impl<T: Scalar, const RANK: usize> Arguments for Shaped<&[T], RANK> {
    fn pass(self, frame: &mut Frame) -> Result {
        frame.shaped(Borrow::Shared(self.0.as_ptr()), self.0.len(), &self.1)
    }
}

impl<T: Scalar, const RANK: usize> Arguments for Shaped<&mut [T], RANK> {
    fn pass(self, frame: &mut Frame) -> Result {
        frame.shaped(Borrow::Mutable(self.0.as_mut_ptr()), self.0.len(), &self.1)
    }
}

impl<T: Scalar> Arguments for &Array<T> {
    fn pass(self, frame: &mut Frame) -> Result {
        frame.shaped(Borrow::Shared(self.elements.as_ptr()), self.elements.len(), &self.shape)
    }
}

impl<T: Scalar> Arguments for &mut Array<T> {
    fn pass(self, frame: &mut Frame) -> Result {
        frame.shaped(Borrow::Mutable(self.elements.as_mut_ptr()), self.elements.len(), &self.shape)
    }
}

macro_rules! sequence {
    ($Sequence:ty $(, $LEN:ident)?) => {
        impl<T: Scalar $(, const $LEN: usize)?> Arguments for &$Sequence {
            fn pass(self, frame: &mut Frame) -> Result {
                frame.memref(Borrow::Shared(self.as_ptr()), &[self.len()], &[1])
            }
        }

        impl<T: Scalar $(, const $LEN: usize)?> Arguments for &mut $Sequence {
            fn pass(self, frame: &mut Frame) -> Result {
                let len = self.len();
                frame.memref(Borrow::Mutable(self.as_mut_ptr()), &[len], &[1])
            }
        }
    };
}

sequence!([T]);
sequence!(Vec<T>);
sequence!([T; LEN], LEN);

macro_rules! tuple {
    ($($Type:ident $value:ident),*) => {
        impl<$($Type: Arguments),*> Arguments for ($($Type,)*) {
            const COUNT: usize = 0 $(+ $Type::COUNT)*;

            fn pass(self, _frame: &mut Frame) -> Result {
                let ($($value,)*) = self;
                $($value.pass(_frame)?;)*
                Ok(())
            }
        }
    };
}

for_each_tuple!(tuple);
