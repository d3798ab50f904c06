//! Going through the elements or rows of a vector, for the conversions that unroll one.

use smallvec::SmallVec;
use tahr_ir::{Ir, Op};
use tahr_rewrite::Converter;

/// The most copies that an elementwise op is unrolled into.
const MAX_COPIES: i64 = 1 << 16;

/// Every position in `shape`, in row-major order. If they are too many, the conversion fails at `op`.
pub(crate) fn positions(
    op: Op,
    ir: &Ir,
    c: &mut Converter,
    shape: &'static [i64],
) -> Option<impl Iterator<Item = SmallVec<[i64; 4]>> + use<>> {
    let count = shape.iter().fold(1i64, |count, &size| count.saturating_mul(size));
    if count > MAX_COPIES {
        return c.fail(op.error(ir, format_args!("has a vector so large that it would become over {MAX_COPIES} ops")));
    }
    Some(row_major(shape))
}

/// Every position in a shape that is known to be small, in row-major order.
pub(crate) fn row_major(shape: &[i64]) -> impl Iterator<Item = SmallVec<[i64; 4]>> {
    (0..shape.iter().product()).map(|number| position_at(number, shape))
}

/// The position that comes at `number` in row-major order.
pub(crate) fn position_at(mut number: i64, shape: &[i64]) -> SmallVec<[i64; 4]> {
    let mut position = SmallVec::from_slice(shape);
    for index in position.iter_mut().rev() {
        (number, *index) = (number / *index, number % *index);
    }
    position
}
