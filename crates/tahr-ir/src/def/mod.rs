//! The static tables that describe dialects and ops. [`ops!`](crate::ops) writes them; one parser, one printer and one
//! verifier read them.

pub mod constraints;
mod enums;
mod format;
mod inference;
mod property;
mod traits;

use std::any::Any;
use std::ops::Range;
use std::sync::{LazyLock, Mutex, PoisonError};

pub use constraints::TypeConstraint;
pub use enums::{parse_case, parse_flags, print_flags};
pub use format::{Directive, Element, Field};
pub(crate) use inference::{GroupTypes, Types};
pub use inference::{Side, TypeRule};
pub use property::wrappers::{DenseI32, DenseI64, FlatSymbol, I64List, SymbolName};
pub use property::{Presence, Property, PropertyDef, PropertyKind, read_property};
use rustc_hash::FxHashMap;
pub use traits::Traits;

use crate::algebra::Algebra;
use crate::{
    Attr, Builder, CustomDef, EffectDef, Interfaces, Ir, Op, OpState, Parser, Printer, Result, SymbolTables, Type,
    Value, interfaces, intern,
};

/// A dialect: a name, and the ops, types and attributes under it.
///
/// ```
/// use tahr_ir::DialectDef;
/// static DIALECT: DialectDef = DialectDef::new("toy").ops(&[]);
/// ```
pub struct DialectDef {
    pub(crate) name: &'static str,
    pub(crate) ops: &'static [&'static [&'static OpDef]],
    pub(crate) types: &'static [CustomDef<Type>],
    pub(crate) attributes: &'static [CustomDef<Attr>],
    pub(crate) materialize_constant: Option<MaterializeConstant>,
    pub(crate) verify_attribute: Option<VerifyAttribute>,
    algebra: Algebra,
    interfaces: Interfaces,
    summary: &'static str,
}

type MaterializeConstant = fn(&mut Builder, Attr, Type) -> Option<Value>;
type VerifyAttribute = fn(Op, &Ir, &str, Attr) -> Result;

impl DialectDef {
    /// A dialect with nothing in it.
    pub const fn new(name: &'static str) -> Self {
        Self {
            name,
            ops: &[],
            types: &[],
            attributes: &[],
            materialize_constant: None,
            verify_attribute: None,
            algebra: Algebra::new(&[]),
            interfaces: &[],
            summary: "",
        }
    }

    /// Sets the sentence with which its reference starts.
    pub const fn summary(self, summary: &'static str) -> Self {
        Self { summary, ..self }
    }

    /// Sets the ops: the `OPS` of each use of [`ops!`](crate::ops).
    pub const fn ops(self, ops: &'static [&'static [&'static OpDef]]) -> Self {
        Self { ops, ..self }
    }

    /// Sets the types.
    pub const fn types(self, types: &'static [CustomDef<Type>]) -> Self {
        Self { types, ..self }
    }

    /// Sets the attributes.
    pub const fn attributes(self, attributes: &'static [CustomDef<Attr>]) -> Self {
        Self { attributes, ..self }
    }

    /// Sets how an attribute that one of the dialect's ops folded to becomes a value of a type.
    pub const fn materialize_constant(self, hook: MaterializeConstant) -> Self {
        Self { materialize_constant: Some(hook), ..self }
    }

    /// Sets the check of attributes named `dialect.something` that stand on any op. It gets the name and the value.
    pub const fn verify_attribute(self, hook: VerifyAttribute) -> Self {
        Self { verify_attribute: Some(hook), ..self }
    }

    /// Sets the rules, costs and flags that equality saturation works with.
    pub const fn algebra(self, algebra: Algebra) -> Self {
        Self { algebra, ..self }
    }

    /// Sets the [interfaces] of the dialect as a whole, through which passes that do not know it ask for its help.
    pub const fn interfaces(self, interfaces: Interfaces) -> Self {
        Self { interfaces, ..self }
    }

    /// Its interface `I`, if it has that.
    pub fn interface<I: Any>(&self) -> Option<&'static I> {
        interfaces::find(self.interfaces)
    }

    /// What [`summary`](Self::summary) has set.
    pub fn declared_summary(&self) -> &'static str {
        self.summary
    }

    /// What [`algebra`](Self::algebra) has set.
    pub fn declared_algebra(&self) -> &Algebra {
        &self.algebra
    }

    /// The prefix of its names.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Whether `name` starts with the dialect's name and a dot.
    pub const fn owns(&self, name: &str) -> bool {
        let (prefix, name, mut same) = (self.name.as_bytes(), name.as_bytes(), 0);
        while same < prefix.len() && same < name.len() && prefix[same] == name[same] {
            same += 1;
        }
        same == prefix.len() && same < name.len() && name[same] == b'.'
    }

    /// Every type.
    pub fn all_types(&self) -> &'static [CustomDef<Type>] {
        self.types
    }

    /// Every attribute.
    pub fn all_attributes(&self) -> &'static [CustomDef<Attr>] {
        self.attributes
    }

    /// Every op.
    pub fn all_ops(&self) -> impl Iterator<Item = &'static OpDef> {
        self.ops.iter().copied().flatten().copied()
    }
}

/// How many values, regions or blocks a named part of an op has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    /// Exactly one.
    One,
    /// None or one.
    Optional,
    /// Any number.
    Variadic,
}

/// A named operand, result, region or successor.
pub struct PartDef {
    /// Its name.
    pub name: &'static str,
    /// How many there are.
    pub arity: Arity,
    /// The types that an operand or result may have.
    pub constraint: TypeConstraint,
}

/// Splits `total` items over `parts`, giving the same number to each part whose number may vary.
#[inline]
pub(crate) fn even_range(parts: &[PartDef], total: usize, group: usize) -> Range<usize> {
    if total == parts.len() {
        return group..group + 1;
    }
    let varying = |parts: &[PartDef]| parts.iter().filter(|part| part.arity != Arity::One).count();
    let (all, before) = (varying(parts), varying(&parts[..group]));
    let size = (total + all - parts.len()).checked_div(all).unwrap_or(0);
    let start = group - before + before * size;
    start..start + if parts[group].arity == Arity::One { 1 } else { size }
}

/// What an op's results are equal to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Folded {
    /// The only result is a value that exists already.
    Value(Value),
    /// The only result is a constant.
    Attr(Attr),
    /// One value or constant for each result.
    Many(Vec<Folded>),
}

impl Folded {
    /// The constant, if that is what the only result is.
    pub fn as_attr(&self) -> Option<Attr> {
        if let Self::Attr(attr) = self { Some(*attr) } else { None }
    }

    /// One entry for each result.
    pub fn results(&self) -> &[Folded] {
        if let Self::Many(results) = self { results } else { std::slice::from_ref(self) }
    }
}

impl From<Value> for Folded {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl From<Attr> for Folded {
    fn from(attr: Attr) -> Self {
        Self::Attr(attr)
    }
}

/// A rewrite of one op. It looks first, and returns `None` only if it has changed nothing.
#[derive(Clone, Copy)]
pub struct Pattern {
    /// What a trace of rewrites calls it.
    pub name: &'static str,
    /// The builder stands before the op and has its location.
    pub rewrite: fn(Op, &mut Builder) -> Option<()>,
}

/// How an op is written when not in generic form.
pub enum Syntax {
    /// It has only the generic form.
    Generic,
    /// An assembly format, in a form that only [`ops!`](crate::ops) writes.
    Format(&'static [Element]),
    /// Hand-written functions for what follows the op's name.
    Hooks(fn(&mut Parser, &mut OpState) -> Result, fn(Op, &mut Printer)),
}

/// Takes the name under which a result or a region's argument should print.
pub type Namer<'a> = dyn FnMut(Value, &str) + 'a;

type Fold = fn(Op, &Ir, &[Option<Attr>]) -> Option<Folded>;
type Infer = fn(&OpState, &Ir) -> Result<Vec<Type>, String>;

/// All that is known of a kind of op. The fields are the keys of [`ops!`](crate::ops), which explains them.
#[non_exhaustive]
pub struct OpDef {
    /// `dialect.mnemonic`.
    pub name: &'static str,
    /// The doc comment.
    pub doc: &'static str,
    /// The dialect.
    pub dialect: &'static DialectDef,
    /// The named operands.
    pub operands: &'static [PartDef],
    /// The named results.
    pub results: &'static [PartDef],
    /// The named regions.
    pub regions: &'static [PartDef],
    /// The named successors.
    pub successors: &'static [PartDef],
    /// The properties.
    pub properties: &'static [PropertyDef],
    /// Which property is `operandSegmentSizes`.
    pub segments: Option<usize>,
    /// The traits.
    pub traits: Traits,
    /// How types follow from one another, in a form that only `ops!` writes.
    #[doc(hidden)]
    pub type_rules: &'static [TypeRule],
    /// Works out the result types.
    pub infer: Option<Infer>,
    /// The names of the ops that it may stand in; empty for any.
    pub parents: &'static [&'static str],
    /// The op that ends each of its blocks.
    pub terminator: Option<fn() -> &'static OpDef>,
    /// The dialect whose prefix is left out in its regions.
    pub default_dialect: &'static str,
    /// What it does to memory; `None` if that is unknown.
    pub effects: Option<&'static [EffectDef]>,
    /// Its custom form.
    pub syntax: Syntax,
    /// The assembly format that `syntax` was compiled from, if it was.
    pub format: Option<&'static str>,
    /// Names its values for printing.
    pub names: Option<fn(Op, &Ir, &mut Namer)>,
    /// Checks it before the ops inside it.
    pub verify: Option<fn(Op, &Ir) -> Result>,
    /// Checks it after the ops inside it.
    pub verify_regions: Option<fn(Op, &Ir) -> Result>,
    /// Checks the symbols that it names.
    pub verify_symbols: Option<fn(Op, &Ir, &mut SymbolTables) -> Result>,
    /// Finds what its results equal, given the operands that are constant.
    pub fold: Option<Fold>,
    /// Its canonicalisation patterns.
    pub patterns: &'static [Pattern],
    /// The interfaces that it implements.
    pub interfaces: Interfaces,
}

static UNREGISTERED: DialectDef = DialectDef::new("");

impl OpDef {
    /// An op with no parts, traits or hooks.
    pub const fn new(name: &'static str, dialect: &'static DialectDef) -> Self {
        Self {
            name,
            doc: "",
            dialect,
            operands: &[],
            results: &[],
            regions: &[],
            successors: &[],
            properties: &[],
            segments: None,
            traits: Traits::NONE,
            type_rules: &[],
            infer: None,
            parents: &[],
            terminator: None,
            default_dialect: "",
            effects: None,
            syntax: Syntax::Generic,
            format: None,
            names: None,
            verify: None,
            verify_regions: None,
            verify_symbols: None,
            fold: None,
            patterns: &[],
            interfaces: &[],
        }
    }

    /// The stand-in for an op that no dialect defines. Its one property holds whatever stood in `<...>`.
    pub fn unregistered(name: &str) -> &'static Self {
        static DEFS: LazyLock<Mutex<FxHashMap<&str, &OpDef>>> = LazyLock::new(Mutex::default);
        static ALL: [PropertyDef; 1] =
            [PropertyDef { name: "", kind: &Attr::KIND, presence: Presence::Optional, constraint: None }];
        let name = intern(name);
        let new = || &*Box::leak(Box::new(Self { properties: &ALL, ..Self::new(name, &UNREGISTERED) }));
        DEFS.lock().unwrap_or_else(PoisonError::into_inner).entry(name).or_insert_with(new)
    }

    /// Whether a dialect defines the op.
    #[inline]
    pub fn is_registered(&self) -> bool {
        !std::ptr::eq(self.dialect, &UNREGISTERED)
    }

    /// Its interface `I`, if it has that.
    #[inline]
    pub fn interface<I: Any>(&self) -> Option<&'static I> {
        interfaces::find(self.interfaces)
    }

    /// The position of the property called `name`.
    pub fn property_slot(&self, name: &str) -> Option<usize> {
        self.properties.iter().position(|property| property.name == name)
    }
}

impl PartialEq for OpDef {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for OpDef {}

impl std::hash::Hash for OpDef {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

/// An [`Op`] that is known to be of one kind, with accessors named after its parts. It dereferences to the op.
pub trait OpView: Copy + Into<Op> + 'static {
    /// The kind.
    const DEF: &'static OpDef;

    /// Takes the caller's word for the kind; [`Op::cast`] checks it.
    #[doc(hidden)]
    fn wrap(op: Op) -> Self;
}
