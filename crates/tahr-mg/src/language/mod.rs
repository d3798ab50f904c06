//! The front end of the Mountain Goat language.
//!
//! A program is translated a line at a time: the parser turns a line's expression into postfix steps, and a stack of
//! operands turns those into ops, checking shapes and folding scalars as it goes. An error ends its line only.

mod builtins;
mod lexer;
mod operand;
mod operators;
mod statements;
mod symbols;
mod syntax;

use tahr_ir::{Context, Diagnostics, Location, Module};

/// What a program is translated for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Purpose {
    /// For reading or further passes: a public function for each `def`, and the statements as `@main`.
    Module,
    /// For running: only `@main` is public, and no other function has a name that a library could have.
    Program,
    /// For calling from C: the `def`s with their `_mlir_ciface_` wrappers. The statements are checked and dropped.
    Library,
}

/// Translates a Mountain Goat program that starts at `start` of some file into the `mg` dialect. The context says
/// whether values keep their names.
///
/// ```
/// use tahr_ir::{Context, Location};
/// use tahr_mg::{Purpose, translate};
///
/// let (context, start) = (Context::new(), Location::file("example.mg", 1, 1));
/// let module = translate(&context, "print [[1, 2]] @ [[3], [4]]", start, Purpose::Module)?;
/// assert!(module.to_string().contains("-> tensor<1x1xf64>"));
///
/// let errors = translate(&context, "let row = [[1, 2]]\nprint rov", start, Purpose::Module).err().unwrap();
/// assert_eq!(errors.to_string(), "example.mg:2:7: error: unknown name 'rov'; did you mean 'row'?");
/// # Ok::<(), tahr_ir::Diagnostics>(())
/// ```
pub fn translate(context: &Context, text: &str, start: Location, purpose: Purpose) -> Result<Module, Diagnostics> {
    statements::translate(context, text, start, purpose)
}
