//! The ways to combine two values that atomics and parallel loops name.

use tahr_ir::{Attr, Builder, Float, Int, Ir, Op, OpDef, OpView, Type, Value, enum_property};

use super::integer_patterns::emit;
use super::{
    AddF, AddI, AndI, MaxNumF, MaxSI, MaxUI, MaximumF, MinNumF, MinSI, MinUI, MinimumF, MulF, MulI, OrI, XOrI,
};

enum_property! {
    /// How a new value is combined with an old one.
    pub enum AtomicRmwKind: i64 {
        AddF = 0 => "addf", AddI = 1 => "addi", AndI = 2 => "andi", Assign = 3 => "assign", MaximumF = 4 => "maximumf",
        MaxNumF = 5 => "maxnumf", MaxS = 6 => "maxs", MaxU = 7 => "maxu", MinimumF = 8 => "minimumf",
        MinNumF = 9 => "minnumf", MinS = 10 => "mins", MinU = 11 => "minu", MulF = 12 => "mulf", MulI = 13 => "muli",
        OrI = 14 => "ori", XOrI = 15 => "xori",
    }
}

impl AtomicRmwKind {
    /// The op that combines in this way; `assign` has none.
    pub fn op(self) -> Option<&'static OpDef> {
        Some(match self {
            Self::Assign => return None,
            Self::AddF => AddF::DEF,
            Self::AddI => AddI::DEF,
            Self::AndI => AndI::DEF,
            Self::MaximumF => MaximumF::DEF,
            Self::MaxNumF => MaxNumF::DEF,
            Self::MaxS => MaxSI::DEF,
            Self::MaxU => MaxUI::DEF,
            Self::MinimumF => MinimumF::DEF,
            Self::MinNumF => MinNumF::DEF,
            Self::MinS => MinSI::DEF,
            Self::MinU => MinUI::DEF,
            Self::MulF => MulF::DEF,
            Self::MulI => MulI::DEF,
            Self::OrI => OrI::DEF,
            Self::XOrI => XOrI::DEF,
        })
    }

    /// The way in which `op` combines its operands, if it is one of these.
    pub fn of(op: Op, ir: &Ir) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| kind.op() == Some(op.def(ir)))
    }

    /// Whether it combines floats and nothing else.
    pub fn is_float(self) -> bool {
        matches!(self, Self::AddF | Self::MulF | Self::MaximumF | Self::MaxNumF | Self::MinimumF | Self::MinNumF)
    }

    /// The value of type `ty` that a reduction starts from; `None` for `assign` and for a type that does not suit.
    ///
    /// That of `addf` is +0, as in MLIR, so an empty sum is +0. Only -0 leaves every float as it is.
    pub fn identity(self, ty: Type) -> Option<Attr> {
        if let Some(kind) = ty.scalar().as_float() {
            let value = match self {
                Self::AddF => Float::from_f64(kind, 0.0),
                Self::MulF => Float::from_f64(kind, 1.0),
                Self::MaximumF | Self::MinimumF => Float::infinity(kind, self == Self::MaximumF),
                Self::MaxNumF | Self::MinNumF => Float::nan(kind).with_sign(self == Self::MaxNumF),
                _ => return None,
            };
            return Some(Attr::from(value).splat_to(ty));
        }
        let width = ty.scalar().width()?;
        let value = match self {
            Self::AddI | Self::OrI | Self::XOrI | Self::MaxU => Int::new(width, 0),
            Self::MulI => Int::new(width, 1),
            Self::AndI | Self::MinU => Int::new(width, -1),
            Self::MaxS => Int::signed_min(width),
            Self::MinS => Int::signed_max(width),
            _ => return None,
        };
        Some(Attr::integer(ty, value.signed().clone()))
    }

    /// Creates the op that combines two values; `assign` just gives `new`.
    pub fn combine(self, b: &mut Builder, old: Value, new: Value) -> Value {
        self.op().map_or(new, |def| emit(b, def, old.ty(b), &[old, new]))
    }
}
