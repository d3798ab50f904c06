//! The dialect's attributes.

mod enums;
mod flags;
mod node;
mod range;
pub(super) mod rules;
pub(super) mod schemas;

pub use enums::{
    AsmDialect, AtomicBinOp, AtomicOrdering, CConv, ComdatKind, FCmpPredicate, FloatExceptions, ICmpPredicate, Linkage,
    RoundingMode, TailCallKind, UnnamedAddr, Visibility,
};
pub use flags::{FastMath, GepFlags, Overflow};
pub use range::ConstantRange;
use tahr_ir::{Attr, CustomDef};

macro_rules! plain_attributes {
    ($($(#[$doc:meta])* $attr:ident = $name:literal,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $attr;

        impl tahr_ir::Custom for $attr {
            const NAME: &str = $name;

            fn parse(_: &mut tahr_ir::Parser) -> tahr_ir::Result<Self> {
                Ok(Self)
            }

            fn print(&self, _: &mut tahr_ir::Printer) {}
        }
    )*};
}

plain_attributes! {
    /// `#llvm.undef`: any value of a type.
    UndefAttr = "llvm.undef",
    /// `#llvm.poison`: a value that must not be used.
    PoisonAttr = "llvm.poison",
    /// `#llvm.zero`: the value whose bits are all zero.
    ZeroAttr = "llvm.zero",
}

const TYPED: &[CustomDef<Attr>] = &[
    CustomDef::attr::<FastMath>(),
    CustomDef::attr::<flags::OverflowAttr>(),
    CustomDef::attr::<Linkage>(),
    CustomDef::attr::<CConv>(),
    CustomDef::attr::<TailCallKind>(),
    CustomDef::attr::<UndefAttr>(),
    CustomDef::attr::<PoisonAttr>(),
    CustomDef::attr::<ZeroAttr>(),
];

pub(super) const ATTRIBUTES: [CustomDef<Attr>; TYPED.len() + schemas::NODES.len()] = {
    let mut all = [TYPED[0]; _];
    let (typed, nodes) = all.split_at_mut(TYPED.len());
    typed.copy_from_slice(TYPED);
    nodes.copy_from_slice(schemas::NODES);
    all
};
