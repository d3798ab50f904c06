//! The offsets, sizes and strides that `subview` and `reinterpret_cast` take.

use tahr_ir::{DYNAMIC, Ir, Op, Result, Type, ensure};

use crate::mixed::{self, Mixed};

/// Three lists of indices that pick a regular part out of a memref or a buffer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slice {
    /// Where the part starts.
    pub offsets: Vec<Mixed>,
    /// How many elements it has along each dimension.
    pub sizes: Vec<Mixed>,
    /// How far apart they are.
    pub strides: Vec<Mixed>,
}

/// The numbers of one list. Both ops have the lists in the same order, as their first properties.
fn statics(op: Op, ir: &Ir, list: usize) -> &'static [i64] {
    op.properties(ir)[list].and_then(|attr| attr.as_dense_array(Type::i64())).unwrap_or_default()
}

impl Slice {
    pub(super) fn of(op: Op, ir: &Ir) -> Self {
        let [offsets, sizes, strides] =
            [0, 1, 2].map(|list| mixed::merge(op.operand_group(ir, list + 1), statics(op, ir, list)));
        Self { offsets, sizes, strides }
    }

    /// Checks that the op has `offsets` offsets, and `rank` sizes and strides.
    pub(super) fn verify(op: Op, ir: &Ir, offsets: usize, rank: usize) -> Result {
        for (list, (what, wanted)) in [("offsets", offsets), ("sizes", rank), ("strides", rank)].into_iter().enumerate()
        {
            let numbers = statics(op, ir, list);
            ensure!(numbers.len() == wanted, op, ir, "needs {wanted} {what}, but has {}", numbers.len());
            mixed::verify(op, ir, what, op.operand_group(ir, list + 1), numbers)?;
            let is_allowed = |&number: &i64| number >= 0 || number == DYNAMIC || what == "strides";
            ensure!(numbers.iter().all(is_allowed), op, ir, "takes no negative {what}");
        }
        Ok(())
    }

    /// The first dimension along which a subview is sure to leave `shape`.
    pub fn overrun_dimension(&self, shape: &[i64]) -> Option<usize> {
        (0..shape.len()).find(|&d| {
            let Some(first) = self.offsets[d].as_static() else { return false };
            let reach = self.sizes[d].as_static().zip(self.strides[d].as_static());
            let last = reach.map(|(size, stride)| i128::from(first) + (i128::from(size) - 1) * i128::from(stride));
            first < 0
                || (shape[d] != DYNAMIC && (first >= shape[d] || last.is_some_and(|last| last >= shape[d].into())))
        })
    }

    /// Makes static the constants that may be, and says whether there were any.
    pub(super) fn fold_constants(&mut self, ir: &Ir) -> bool {
        mixed::fold_constants(&mut self.offsets, ir, |offset| offset >= 0)
            | mixed::fold_constants(&mut self.sizes, ir, |size| size >= 0)
            | mixed::fold_constants(&mut self.strides, ir, |_| true)
    }
}

/// What a type can say of each index.
pub(super) fn known(list: &[Mixed]) -> Vec<i64> {
    list.iter().map(|index| index.or_dynamic()).collect()
}
