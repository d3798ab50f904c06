//! What each [`CombiningKind`] means in terms of `arith`.

use tahr_ir::{Attr, Builder, Ir, Op, Property, Result, Type, Value, ensure};

use super::CombiningKind;
use crate::arith::{AtomicRmwKind, FastMath};

impl CombiningKind {
    /// `arith`'s name for this way to combine numbers of the type `element`, if it applies to them.
    pub fn to_arith(self, element: Type) -> Option<AtomicRmwKind> {
        let is_float = element.is_float();
        let kind = match self {
            Self::Add if is_float => AtomicRmwKind::AddF,
            Self::Mul if is_float => AtomicRmwKind::MulF,
            Self::Add => AtomicRmwKind::AddI,
            Self::Mul => AtomicRmwKind::MulI,
            Self::MinUI => AtomicRmwKind::MinU,
            Self::MinSI => AtomicRmwKind::MinS,
            Self::MaxUI => AtomicRmwKind::MaxU,
            Self::MaxSI => AtomicRmwKind::MaxS,
            Self::And => AtomicRmwKind::AndI,
            Self::Or => AtomicRmwKind::OrI,
            Self::Xor => AtomicRmwKind::XOrI,
            Self::MinNumF => AtomicRmwKind::MinNumF,
            Self::MaxNumF => AtomicRmwKind::MaxNumF,
            Self::MinimumF => AtomicRmwKind::MinimumF,
            Self::MaximumF => AtomicRmwKind::MaximumF,
        };
        (if kind.is_float() { is_float } else { element.is_integer_or_index() }).then_some(kind)
    }

    /// The way in which an `arith` op combines its operands, if it is one of these.
    pub fn of(op: Op, ir: &Ir) -> Option<Self> {
        let (wanted, element) = (AtomicRmwKind::of(op, ir)?, op.result(ir).ty(ir).scalar());
        Self::ALL.iter().copied().find(|kind| kind.to_arith(element) == Some(wanted))
    }

    /// Whether `arith` can combine values of the type `ty`, a scalar or a vector, in this way. It takes only signless
    /// integers, and `vector.multi_reduction` does not check its kind.
    pub fn applies_to(self, ty: Type) -> bool {
        let element = ty.scalar();
        self.to_arith(element).is_some() && element.is_integer() == element.is_signless_integer()
    }

    /// The value of type `ty` that leaves any other as it is. For a sum of floats that is -0.
    pub fn identity(self, ty: Type) -> Option<Attr> {
        match self.to_arith(ty.scalar())? {
            AtomicRmwKind::AddF => Some(Attr::float(ty.scalar(), -0.0).splat_to(ty)),
            kind => kind.identity(ty),
        }
    }

    /// Creates the `arith` op that combines two scalars or vectors. Integers ignore `fastmath`.
    ///
    /// # Panics
    /// If the kind is for integers and the values are floats, or the other way round.
    pub fn emit(self, b: &mut Builder, lhs: Value, rhs: Value, fastmath: FastMath) -> Value {
        let kind = self.to_arith(lhs.ty(b).scalar()).expect("the kind applies to the values");
        let result = kind.combine(b, lhs, rhs);
        if let Some(op) = result.op(b).filter(|_| kind.is_float()) {
            b.set_attr(op, "fastmath", Some(fastmath.into_attr()));
        }
        result
    }

    pub(super) fn check(self, op: Op, ir: &Ir, element: Type) -> Result {
        ensure!(self.to_arith(element).is_some(), op, ir, "cannot combine {element} with '{}'", self.word());
        Ok(())
    }
}
