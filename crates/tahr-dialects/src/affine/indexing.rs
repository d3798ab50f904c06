//! Conversion between one index and its digits in a mixed radix.

use tahr_ir::interfaces::Speculation;
use tahr_ir::{Attr, DYNAMIC, DenseI64, Directive, Ir, Op, Property, PropertyKind, Result, Type, Value, ensure, ops};

use super::DIALECT;
use super::simplify::indexing as simplify;
use crate::mixed::{self, Mixed};

ops! {
    /// The digits of an index, the most significant first. The basis may leave out the size of that first digit; if it
    /// is there, it promises that the digit is below it.
    op DelinearizeIndex = "affine.delinearize_index" {
        operands: { linear_index = Type::index(), dynamic_basis* = Type::index() },
        results: { multi_index* = Type::index() },
        properties: { static_basis: DenseI64 },
        traits: [NoMemoryEffect],
        format: "$linear_index `into` custom<mixed::ROUND>($dynamic_basis, $static_basis) attr-dict
                 `:` type($multi_index)",
        verify: verify_delinearize,
        fold: simplify::fold_delinearize,
        canonicalize: [simplify::shrink_delinearize, simplify::cancel_linearize],
        interfaces: [Speculation(|op, ir| op.operands(ir).len() == 1)],
    }

    /// The index that has the given digits, the most significant first. The basis may leave out the size of that first
    /// digit. `disjoint` promises that each digit is at least 0 and below its size.
    op LinearizeIndex = "affine.linearize_index" {
        operands: { multi_index* = Type::index(), dynamic_basis* = Type::index() },
        results: { linear_index = Type::index() },
        properties: { static_basis: DenseI64, disjoint: Disjoint = Disjoint(false) },
        traits: [Pure],
        format: "`` custom<DISJOINT>($disjoint) ` ` `[` $multi_index `]`
                 `by` custom<mixed::ROUND>($dynamic_basis, $static_basis) attr-dict `:` type($linear_index)",
        verify: verify_linearize,
        fold: simplify::fold_linearize,
        canonicalize: [simplify::shrink_linearize, simplify::cancel_delinearize],
    }
}

/// Whether the digits of an `affine.linearize_index` are promised to be in range. The generic form has `disjoint` or
/// `disjoint = false`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Disjoint(pub bool);

impl Property for Disjoint {
    const KIND: PropertyKind = PropertyKind::of::<Self>("a unit attribute, true or false");

    fn from_attr(attr: Attr) -> Option<Self> {
        <()>::from_attr(attr).map(|()| true).or(attr.as_bool()).map(Self)
    }

    fn into_attr(self) -> Attr {
        if self.0 { Attr::unit() } else { Attr::bool(false) }
    }
}

static DISJOINT: Directive = Directive {
    parse: |p, fields| {
        fields.set_property(0, Disjoint(p.eat("disjoint")));
        Ok(())
    },
    print: |p, fields| p.text(if fields.property(0) == Some(Disjoint(true)) { " disjoint" } else { "" }),
};

impl DelinearizeIndex {
    /// The sizes of the digits, perhaps without the first.
    pub fn basis(self, ir: &Ir) -> Vec<Mixed> {
        mixed::merge(self.dynamic_basis(ir), &self.static_basis(ir))
    }
}

impl LinearizeIndex {
    /// The sizes of the digits, perhaps without the first.
    pub fn basis(self, ir: &Ir) -> Vec<Mixed> {
        mixed::merge(self.dynamic_basis(ir), &self.static_basis(ir))
    }
}

fn check_basis(op: Op, ir: &Ir, digits: usize, values: &[Value], sizes: &[i64]) -> Result {
    let fits = digits == sizes.len() || digits == sizes.len() + 1;
    ensure!(fits, op, ir, "has {digits} indices and a basis of {}; only the first may lack its size", sizes.len());
    mixed::verify(op, ir, "sizes", values, sizes)
}

fn verify_delinearize(op: DelinearizeIndex, ir: &Ir) -> Result {
    let sizes = op.static_basis(ir);
    check_basis(*op, ir, op.multi_index(ir).len(), op.dynamic_basis(ir), &sizes)?;
    ensure!(
        sizes.iter().all(|&size| size > 0 || size == DYNAMIC),
        op,
        ir,
        "needs the sizes of its basis to be positive"
    );
    Ok(())
}

fn verify_linearize(op: LinearizeIndex, ir: &Ir) -> Result {
    check_basis(*op, ir, op.multi_index(ir).len(), op.dynamic_basis(ir), &op.static_basis(ir))
}
