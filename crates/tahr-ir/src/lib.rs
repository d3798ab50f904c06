//! Tahr's IR: storage, types, attributes, text and the verifier.
//!
//! A [`Module`] is an arena, the [`Ir`], with an outermost [`Op`]. Ops hold [`Region`]s, which hold [`Block`]s, which
//! hold ops. Handles are asked (`op.operands(ir)`), and the arena or a [`Builder`] is told (`ir.erase(op)`).
//! [`Type`]s and [`Attr`]s are interned and need no arena. Dialects are declared with [`ops!`].
#![forbid(unsafe_code)]

mod affine;
pub mod algebra;
mod attr;
mod builder;
pub mod builtin;
mod context;
mod custom;
mod def;
mod dense;
mod diagnostic;
mod dominance;
mod effects;
pub mod function;
pub mod interfaces;
mod intern;
mod location;
mod module;
mod number;
mod ops_macro;
mod parameter;
mod parse;
mod print;
mod shaped;
mod state;
mod storage;
mod symbols;
mod text;
mod types;
mod verify;

pub use affine::{AffineBinary, AffineExpr, AffineKind, AffineMap, Constraint, IntegerSet};
pub use attr::{Attr, AttrKind, NamedAttr};
pub use builder::{Builder, InsertPoint};
pub use context::Context;
pub use custom::{Custom, CustomDef, CustomValue};
pub use dashu_int::IBig;
pub use def::{
    Arity, DenseI32, DenseI64, DialectDef, Directive, FlatSymbol, Folded, I64List, Namer, OpDef, OpView, PartDef,
    Pattern, Presence, Property, PropertyDef, PropertyKind, Side, SymbolName, Syntax, Traits, TypeConstraint,
    constraints,
};
pub(crate) use def::{Element, Field, TypeRule};
pub use dense::Dense;
pub use diagnostic::{Diagnostic, Diagnostics, Result, Severity, Sources, suggestion};
pub use dominance::{Dominance, DominatorTree};
pub use effects::{Effect, EffectDef, EffectKind};
pub use interfaces::Interfaces;
pub use intern::{intern, with_stack};
pub use location::{Location, LocationKind, Position};
pub use module::Module;
pub use number::{Float, FloatKind, Int};
pub use parameter::Parameter;
pub use parse::{Argument, MAX_NESTING, Operand, ParsedFields, Parser, Token, TokenKind};
pub use print::{PrintOptions, PrintedFields, Printer, RegionStyle};
pub use shaped::{DYNAMIC, MemRefType, StridedLayout, TensorType, VectorType};
pub use state::OpState;
pub use storage::{Block, Definition, Ir, Mapping, Op, Region, Step, Use, Value, Walk};
pub use symbols::{SymbolTable, SymbolTables};
pub use text::decode;
pub use types::{FunctionType, Signedness, Type, TypeKind};
pub use verify::verify;

/// What the macros expand to. Not for direct use.
#[doc(hidden)]
pub mod __private {
    pub use tahr_macros::define_ops;

    pub use crate::def::{Element, Field, TypeRule, parse_case, parse_flags, print_flags, read_property};
}
