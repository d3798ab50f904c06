//! Tensors, of which only the cast is supported.

use tahr_ir::constraints::TENSOR;
use tahr_ir::{Attr, Builder, DYNAMIC, DialectDef, Folded, Ir, Result, Type, ensure, ops};

/// The dialect.
pub static DIALECT: DialectDef = DialectDef::new("tensor").summary("The cast between tensor types.").ops(&[OPS]);

ops! {
    /// Forgets or asserts some of a tensor's shape.
    op Cast = "tensor.cast" {
        operands: { source: TENSOR },
        results: { dest: TENSOR },
        traits: [Pure],
        format: "$source attr-dict `:` type($source) `to` type($dest)",
        names: "cast",
        verify: verify_cast,
        fold: fold_cast,
        canonicalize: [skip_inner_cast],
    }
}

fn verify_cast(op: Cast, ir: &Ir) -> Result {
    let (from, to) = (op.source(ir).ty(ir), op.dest(ir).ty(ir));
    ensure!(from.element() == to.element() && from.has_compatible_shape(to), op, ir, "cannot turn {from} into {to}");
    Ok(())
}

fn fold_cast(op: Cast, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
    (op.source(ir).ty(ir) == op.dest(ir).ty(ir)).then(|| op.source(ir).into())
}

/// Whether all that `middle` says of the shape is also said by one of `ends`.
fn adds_nothing(middle: Type, ends: [Type; 2]) -> bool {
    let Some(shape) = middle.shape() else { return true };
    let known = || ends.iter().filter_map(|end| end.shape());
    let is_known = |(axis, &size): (usize, &i64)| size == DYNAMIC || known().any(|end| end[axis] == size);
    known().next().is_some() && shape.iter().enumerate().all(is_known)
}

fn skip_inner_cast(op: Cast, b: &mut Builder) -> Option<()> {
    let source = op.source(b).defined_by::<Cast>(b)?.source(b);
    let (from, middle, to) = (source.ty(b), op.source(b).ty(b), op.dest(b).ty(b));
    let is_redundant = source != op.source(b) && from.has_compatible_shape(to) && adds_nothing(middle, [from, to]);
    is_redundant.then(|| _ = op.set_source(b, source))
}
