//! The compiled form of an assembly format.

use crate::{ParsedFields, Parser, PrintedFields, Printer, Result, Side};

/// A part of an op that a format mentions, by its position in the definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Field {
    /// `$operand`.
    Operand(usize),
    /// `$property`.
    Property(usize),
    /// `$region`.
    Region(usize),
    /// `$successor`.
    Successor(usize),
    /// `type($operand)` or `type($result)`.
    Type(Side),
    /// `operands`.
    Operands,
    /// `type(operands)`.
    OperandTypes,
    /// `type(results)`.
    ResultTypes,
}

/// A step of an assembly format. Where spaces go was worked out when it was compiled.
#[non_exhaustive]
pub enum Element {
    /// White space, which the parser ignores.
    Space(&'static str),
    /// A keyword or punctuation.
    Literal(&'static str),
    /// A part of the op.
    Field(Field),
    /// A unit property in an optional group, which the group's presence sets.
    Flag(usize),
    /// `qualified($property)`: a dialect's attribute with its `#dialect.name`.
    Qualified(usize),
    /// `functional-type(inputs, results)`.
    FunctionalType(Field, Field),
    /// `attr-dict`.
    AttrDict {
        /// Whether `attributes` precedes it.
        keyword: bool,
        /// The properties that the rest of the format shows.
        shown: &'static [&'static str],
    },
    /// `( ... ^ ... ) : ( ... )?`.
    Optional {
        /// The group is there if any of these is.
        anchors: &'static [Field],
        /// The group.
        then: &'static [Element],
        /// What stands in its place otherwise.
        otherwise: &'static [Element],
    },
    /// `oilist(...)`: [`Optional`](Self::Optional) groups in any order.
    AnyOrder(&'static [Element]),
    /// `custom<DIRECTIVE>(...)`.
    Custom(&'static Directive, &'static [Field]),
}

/// Hand-written syntax for some parts of an op, named in a format as `custom<NAME>($a, type($b))`.
/// Both functions reach the parts by their position in that list.
pub struct Directive {
    /// Reads the parts. At the head of an optional group, reading no token means that the group is absent.
    pub parse: fn(&mut Parser, &mut ParsedFields) -> Result,
    /// Writes the parts.
    pub print: fn(&mut Printer, &PrintedFields),
}
