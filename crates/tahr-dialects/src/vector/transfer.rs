//! Transfers: reads and writes of vectors that may be permuted, masked, and reach past the end of the buffer.

use tahr_ir::constraints::{ANY, VECTOR};
use tahr_ir::interfaces::{DynamicEffects, Speculation};
use tahr_ir::{AffineExpr, AffineMap, EffectKind, Ir, Op, Result, Type, Value, ensure, ops};

use super::memory::{BUFFER, RANKED_TENSOR, check_index_count, effects_on};
use super::shape::{Dim, MASK, bits, dims, lane, vector_of};
use super::simplify::memory;
use super::{DIALECT, InBounds, transfer_syntax};

ops! {
    family Transferring {
        properties: { permutation_map: &'static AffineMap, in_bounds: InBounds },
        print: transfer_syntax::print,
        canonicalize: [memory::prove_in_bounds, memory::drop_transfer_mask],
    }

    /// Reads the block that starts at `indices`. Dimension `i` of the vector runs along the dimension of `base` that
    /// result `i` of the map names, or repeats if that is 0. Lanes outside `base` or masked off are `padding`.
    /// The mask has the dimensions that do not repeat, in the order of `base`.
    ///
    /// ```mlir
    /// %row = vector.transfer_read %buffer[%i, %j], %padding {in_bounds = [true]} : memref<?x?xf32>, vector<8xf32>
    /// ```
    op TransferRead = "vector.transfer_read": Transferring {
        operands: { base: BUFFER, indices* = Type::index(), padding: ANY, mask?: MASK },
        results: { vector: VECTOR },
        parse: transfer_syntax::parse_read,
        verify: verify_read,
        interfaces: [
            DynamicEffects(|op, ir| effects_on(ir, op.operand(ir, 0), EffectKind::Read)),
            Speculation(|op, ir| stays_in_tensor(op, ir)),
        ],
        canonicalize: [memory::skip_cast, memory::read_after_write],
    }

    /// Writes what [`TransferRead`] would read, apart from lanes outside `base` or masked off. For a tensor it gives a
    /// new one.
    ///
    /// ```mlir
    /// vector.transfer_write %row, %buffer[%i, %j], %mask : vector<8xf32>, memref<?x?xf32>
    /// ```
    op TransferWrite = "vector.transfer_write": Transferring {
        operands: { valueToStore: VECTOR, base: BUFFER, indices* = Type::index(), mask?: MASK },
        results: { result?: RANKED_TENSOR },
        parse: transfer_syntax::parse_write,
        verify: verify_write,
        interfaces: [
            DynamicEffects(|op, ir| effects_on(ir, op.operand(ir, 1), EffectKind::Write)),
            Speculation(|op, ir| stays_in_tensor(op, ir)),
        ],
        canonicalize: [memory::skip_cast, memory::write_after_read, memory::write_after_write],
    }
}

/// What a [`TransferRead`] and a [`TransferWrite`] have in common.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Transfer {
    /// The memref or tensor.
    pub base: Value,
    /// Where the block starts.
    pub indices: Vec<Value>,
    /// The vector that is read or written.
    pub vector: Value,
    /// The op's own mask; a `vector.mask` around it does not count.
    pub mask: Option<Value>,
    /// From the dimensions of `base` to those of the vector.
    pub permutation_map: &'static AffineMap,
    /// For each result of the map, whether the block is promised to stay inside `base` along it.
    pub in_bounds: InBounds,
}

impl Transfer {
    /// The parts of `op`, if it is a transfer.
    pub fn of(op: impl Into<Op>, ir: &Ir) -> Option<Self> {
        macro_rules! parts {
            ($op:ident, $vector:ident) => {
                Self {
                    base: $op.base(ir),
                    indices: $op.indices(ir).to_vec(),
                    vector: $op.$vector(ir),
                    mask: $op.mask(ir),
                    permutation_map: $op.permutation_map(ir),
                    in_bounds: $op.in_bounds(ir),
                }
            };
        }
        let op = op.into();
        let read = op.cast::<TransferRead>(ir).map(|read| parts!(read, vector));
        read.or_else(|| op.cast::<TransferWrite>(ir).map(|write| parts!(write, value_to_store)))
    }

    /// For each leading dimension of the vector, the dimension of `base` that it runs along, or `None` if it repeats.
    /// Any further dimensions are those of an element of `base`.
    pub fn axes(&self) -> Vec<Option<usize>> {
        self.permutation_map.results().iter().map(|result| Some(result.as_dim()? as usize)).collect()
    }

    /// Whether the vector runs along the trailing dimensions of `base`, in their order.
    pub fn is_minor_identity(&self) -> bool {
        let map = self.permutation_map;
        minor_identity(map.dims(), map.results().len()).as_ref() == Some(map)
    }
}

/// The map that keeps the last `count` of `rank` dimensions, if there are as many.
pub(super) fn minor_identity(rank: usize, count: usize) -> Option<AffineMap> {
    Some(AffineMap::new(rank, 0, (rank.checked_sub(count)?..rank).map(|dim| AffineExpr::dim(dim as u32))))
}

/// The type of the mask of a transfer.
pub(super) fn mask_type(vector: Type, map: &AffineMap) -> Type {
    let pairs = map.results().iter().zip(dims(vector));
    let mut along: Vec<_> = pairs.filter_map(|(result, dim)| Some((result.as_dim()?, dim))).collect();
    along.sort_by_key(|pair| pair.0);
    let shape: Vec<_> = along.into_iter().map(|pair| pair.1).collect();
    vector_of(if shape.is_empty() { &[Dim::UNIT] } else { &shape }, Type::i1())
}

fn stays_in_tensor(op: Op, ir: &Ir) -> bool {
    Transfer::of(op, ir).is_some_and(|transfer| transfer.base.ty(ir).is_tensor())
}

fn check_transfer(op: Op, ir: &Ir) -> Result<Transfer> {
    let transfer = Transfer::of(op, ir).expect("only transfers are checked here");
    let (base, vector, map) = (transfer.base.ty(ir), transfer.vector.ty(ir), transfer.permutation_map);
    check_index_count(op, ir, base, transfer.indices.len())?;
    ensure!(op.attr(ir, "masked").is_none(), op, ir, "has no attribute 'masked'; use 'in_bounds'");
    let element = base.scalar();
    let row_bits = |ty: Type| bits(lane(ty)) * i128::from(dims(ty).last().map_or(1, |dim| dim.size));
    let is_whole = row_bits(vector).checked_rem(row_bits(element)).is_none_or(|rest| rest == 0);
    ensure!(is_whole, op, ir, "needs the bits of a row of {vector} to be a multiple of those of {element}");
    let Some(rank) = dims(vector).len().checked_sub(dims(element).len()) else {
        return Err(op.error(ir, format_args!("cannot make {vector} of elements of higher rank, {element}")));
    };
    let fits = map.symbols() == 0 && Some(map.dims()) == base.rank() && map.results().len() == rank;
    ensure!(fits, op, ir, "needs a 'permutation_map' from the dimensions of {base} to {rank}, with no symbols");
    let mut seen = vec![false; map.dims()];
    for result in map.results().iter().filter(|result| result.as_constant() != Some(0)) {
        let is_new = result.as_dim().is_some_and(|dim| !std::mem::replace(&mut seen[dim as usize], true));
        ensure!(is_new, op, ir, "needs each result of 'permutation_map' to be 0 or a dimension that no other is");
    }
    if let Some(mask) = transfer.mask {
        ensure!(!element.is_vector(), op, ir, "takes no mask when the elements of its base are vectors");
        let (wanted, found) = (mask_type(vector, map), mask.ty(ir));
        ensure!(found == wanted, op, ir, "needs a mask of type {wanted}, not {found}");
    }
    ensure!(transfer.in_bounds.len() == rank, op, ir, "needs {rank} entries in 'in_bounds', one for each map result");
    Ok(transfer)
}

fn verify_read(op: TransferRead, ir: &Ir) -> Result {
    check_transfer(*op, ir)?;
    let (element, padding) = (op.base(ir).ty(ir).scalar(), op.padding(ir).ty(ir));
    ensure!(padding == element, op, ir, "needs padding of its base's element type, {element}, not {padding}");
    let is_lane = element.is_vector() || element.is_integer_or_index() || element.is_float();
    ensure!(is_lane || element == op.vector(ir).ty(ir).scalar(), op, ir, "cannot read {element} into a vector");
    Ok(())
}

fn verify_write(op: TransferWrite, ir: &Ir) -> Result {
    let transfer = check_transfer(*op, ir)?;
    ensure!(!transfer.axes().contains(&None), op, ir, "cannot write along a dimension that repeats");
    let (base, result) = (op.base(ir).ty(ir), op.result(ir).map(|result| result.ty(ir)));
    let wanted = base.is_tensor().then_some(base);
    ensure!(result == wanted, op, ir, "must give a tensor of its base's type, and nothing for a memref");
    Ok(())
}
