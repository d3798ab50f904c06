//! Compiling programs inside a Rust program, and calling their functions.
//!
//! A [`Compiler`] reads a module, runs passes on it and turns it into a [`Compiled`], which hands out [`Function`]s.
//! `docs/embedding.md` is the guide.
#![allow(unsafe_code, reason = "this is where Rust and compiled code call each other")]

/// Invokes a macro with the names for a tuple of each size up to 12.
macro_rules! for_each_tuple {
    ($each:ident) => {
        for_each_tuple!($each: A a, B b, C c, D d, E e, F f, G g, H h, I i, J j, K k, L l);
    };
    ($each:ident:) => {
        $each!();
    };
    ($each:ident: $First:ident $first:ident $(, $Type:ident $value:ident)*) => {
        $each!($First $first $(, $Type $value)*);
        for_each_tuple!($each: $($Type $value),*);
    };
}

mod arguments;
mod array;
mod compiled;
mod compiler;
mod error;
mod host;
#[cfg(feature = "ndarray")]
mod ndarray;
mod results;
mod scalar;
mod stubs;
mod words;
mod writes;

pub use arguments::{Arguments, Shaped};
pub use array::Array;
pub use compiled::{Compiled, Function};
pub use compiler::Compiler;
pub use error::Error;
pub use host::{HostArgument, HostFunction, HostResults};
pub use results::Results;
pub use scalar::Scalar;

#[cfg(doctest)]
#[doc = include_str!("../../../../docs/embedding.md")]
struct Guide;
