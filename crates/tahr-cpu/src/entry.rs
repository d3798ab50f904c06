//! The function that a program starts at, and what it gives back.

use std::fmt;

use rustc_hash::FxHashMap;
use tahr_dialects::llvm;
use tahr_ir::{Diagnostic, Float, FloatKind, Location, Module, Result, Type, suggestion};
use tahr_runtime::CheckFailure;

use crate::emit::{Element, Shape};

/// What an entry function returned. It displays as `mlir-runner` prints it, with no newline.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Returned {
    /// It has no result.
    Nothing,
    /// An `i32`, which is a program's exit status.
    I32(i32),
    /// An integer of another width up to 64, with its sign extended; an `i1` is 0 or 1.
    Integer(i64),
    /// An `f32`, or a narrower float.
    F32(f32),
    /// An `f64`.
    F64(f64),
}

impl Returned {
    /// Reads the low bits of the register in which a scalar came back.
    pub(crate) fn from_bits(element: Element, bits: u64) -> Self {
        let narrow = |kind| Self::F32(Float::from_bits(kind, bits.into()).to_f64() as f32);
        match element {
            Element::Int(1) => Self::Integer((bits & 1) as i64),
            Element::Int(32) => Self::I32(bits as i32),
            Element::Int(width) => Self::Integer((bits << (64 - width)) as i64 >> (64 - width)),
            Element::F16 => narrow(FloatKind::F16),
            Element::BF16 => narrow(FloatKind::BF16),
            Element::F32 => Self::F32(f32::from_bits(bits as u32)),
            Element::F64 => Self::F64(f64::from_bits(bits)),
        }
    }
}

impl fmt::Display for Returned {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Nothing => Ok(()),
            Self::I32(number) => number.fmt(out),
            Self::Integer(number) => number.fmt(out),
            Self::F32(number) => Self::F64(number.into()).fmt(out),
            Self::F64(number) if number.is_nan() => out.write_str("nan"),
            Self::F64(number) if number.is_infinite() => out.write_str(if number < 0.0 { "-INF" } else { "INF" }),
            Self::F64(number) => {
                let text = format!("{number:.6e}");
                let (digits, exponent) = text.split_once('e').ok_or(fmt::Error)?;
                write!(out, "{digits}e{:+03}", exponent.parse::<i32>().map_err(|_| fmt::Error)?)
            }
        }
    }
}

/// Why an entry function gave no result.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RunError {
    /// There is no such function, or it cannot be an entry.
    #[error(transparent)]
    Entry(#[from] Diagnostic),
    /// A run-time check failed.
    #[error(transparent)]
    Check(#[from] CheckFailure),
}

/// What is known of a module's functions once the module is gone.
pub(crate) struct Entries {
    module: Location,
    /// The place and the type of each function, and whether it has a body.
    functions: FxHashMap<&'static str, (Location, &'static llvm::FuncType, bool)>,
}

impl Entries {
    pub fn new(module: &Module) -> Self {
        let ir = &module.ir;
        let describe = |function: llvm::Func| {
            let has_body = !function.body(ir).is_empty(ir);
            (function.sym_name(ir).0, (function.location(ir), function.function_type(ir), has_body))
        };
        let functions = module.body().ops(ir).filter_map(|op| op.cast(ir)).map(describe).collect();
        // A module that the file leaves implicit is at line 0.
        let start = module.root.location(ir);
        let is_implicit = start.position().is_some_and(|position| position.line == 0);
        Self { module: if is_implicit { start.at(1, 1) } else { start }, functions }
    }

    /// The result of the function `name`, if that function can be an entry.
    pub fn result(&self, name: &str) -> Result<Option<(Type, Element)>> {
        let Some(&(location, ty, has_body)) = self.functions.get(name) else {
            let hint = suggestion(name, self.functions.keys().copied());
            return Err(Diagnostic::error(self.module, format_args!("there is no entry function '{name}'{hint}")));
        };
        let refuse = |why: &str| Err(Diagnostic::error(location, format_args!("the entry function '{name}' {why}")));
        match ty.result.map(|result| (result, crate::types::shape(result))) {
            _ if !has_body => refuse("has no body"),
            _ if !ty.params.is_empty() => refuse("must take no arguments"),
            None => Ok(None),
            Some((ty, Ok(shape @ Shape { element, .. }))) if ty.width().is_some() && !shape.is_wide() => {
                Ok(Some((ty, element)))
            }
            Some(_) => refuse("must return nothing, one float, or one integer of up to 64 bits"),
        }
    }
}
