//! The arena that holds ops, blocks, regions and values.
//!
//! Everything is a `u32` handle into a dense table of one [`Ir`]. Operands, properties, regions and successors sit in
//! shared pools, and each value's uses are a list threaded through the operand pool. A handle is never given out
//! twice, so a worklist can ask whether an op was erased, and "newer than" is a comparison. The price is that erased
//! entries stay until [`Module::compact`](crate::Module::compact) copies the live ones out.

mod blocks;
mod clone;
mod edit;
mod handle_map;
mod order;
mod query;
mod walk;

use std::num::NonZeroU32;
use std::ops::{Index, IndexMut, Range};

pub use clone::Mapping;
pub(crate) use handle_map::HandleMap;
pub use query::{Definition, Use};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
pub use walk::{Step, Walk};

use crate::{Attr, Location, OpDef, Type};

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident: $data:ident in $table:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(NonZeroU32);

        impl $name {
            fn new(index: usize) -> Self {
                Self(u32::try_from(index + 1).ok().and_then(NonZeroU32::new).expect("an arena holds under 2^32 entries"))
            }

            /// A small number that is unique in the arena and grows with the time of creation, for side tables.
            #[inline]
            pub fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }

        impl Index<$name> for Vec<$data> {
            type Output = $data;

            #[inline]
            fn index(&self, handle: $name) -> &$data {
                &self[handle.index()]
            }
        }

        impl IndexMut<$name> for Vec<$data> {
            #[inline]
            fn index_mut(&mut self, handle: $name) -> &mut $data {
                &mut self[handle.index()]
            }
        }
    )*};
}

handles! {
    /// An operation of some [`Ir`].
    Op: OpData in ops,
    /// A list of ops with arguments, in some [`Ir`].
    Block: BlockData in blocks,
    /// A list of blocks that belongs to an op, in some [`Ir`].
    Region: RegionData in regions,
    /// An op's result or a block's argument, in some [`Ir`].
    Value: ValueData in values,
    /// A place in the operand pool.
    Slot: UseLink in uses,
    /// The rarer parts of an op.
    Extra: ExtraData in extras,
}

/// A run of entries in a pool.
#[derive(Clone, Copy, Default)]
struct Span {
    start: u32,
    len: u32,
}

impl Span {
    fn new(start: usize, len: usize) -> Self {
        let end = u32::try_from(start + len).expect("a pool holds under 2^32 entries");
        Self { start: start as u32, len: end - start as u32 }
    }

    fn append<T>(pool: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> Self {
        let start = pool.len();
        pool.extend(items);
        Self::new(start, pool.len() - start)
    }

    #[inline]
    fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

#[derive(Clone)]
pub struct OpData {
    def: &'static OpDef,
    location: Location,
    /// Grows along a block, with gaps.
    order: u64,
    block: Option<Block>,
    prev: Option<Op>,
    next: Option<Op>,
    operands: Span,
    results: Span,
    extra: Option<Extra>,
    /// Where the op's slots start; the definition says how many there are.
    properties: u32,
    erased: bool,
}

/// The parts that most ops lack, kept apart so that a walk reads less memory.
#[derive(Clone, Copy, Default)]
pub struct ExtraData {
    /// The dictionary of attributes that are not properties.
    attributes: Option<Attr>,
    regions: Span,
    successors: Span,
}

#[derive(Clone, Default)]
pub struct BlockData {
    region: Option<Region>,
    prev: Option<Block>,
    next: Option<Block>,
    first: Option<Op>,
    last: Option<Op>,
    arguments: SmallVec<[Value; 4]>,
    argument_locations: Vec<Location>,
    /// The ops that branch here, once for each edge.
    branches: SmallVec<[Op; 4]>,
    /// Parallel to `branches`: the place of each edge in the pool of successors.
    edges: SmallVec<[u32; 4]>,
}

#[derive(Clone, Default)]
pub struct RegionData {
    op: Option<Op>,
    first: Option<Block>,
    last: Option<Block>,
}

#[derive(Clone, Copy)]
enum Owner {
    Op(Op),
    Block(Block, u32),
    /// A forward reference that is not resolved yet, or a removed argument.
    Nothing,
}

#[derive(Clone)]
pub struct ValueData {
    ty: Type,
    owner: Owner,
    first_use: Option<Slot>,
}

#[derive(Clone)]
pub struct UseLink {
    user: Op,
    prev: Option<Slot>,
    next: Option<Slot>,
}

const _: () = assert!(size_of::<OpData>() <= 72 && size_of::<ValueData>() <= 24 && size_of::<UseLink>() == 12);

/// An arena of ops, blocks, regions and values.
///
/// Ask a handle (`op.operands(ir)`), and change the arena (`ir.erase(op)`). A handle means nothing in another arena.
#[derive(Clone, Default)]
pub struct Ir {
    ops: Vec<OpData>,
    extras: Vec<ExtraData>,
    blocks: Vec<BlockData>,
    regions: Vec<RegionData>,
    values: Vec<ValueData>,
    /// Every value's own handle, so that an op's results, which are consecutive, can be lent as a slice.
    value_handles: Vec<Value>,
    operands: Vec<Value>,
    /// Parallel to `operands`.
    uses: Vec<UseLink>,
    properties: Vec<Option<Attr>>,
    op_regions: Vec<Region>,
    successors: Vec<Block>,
    /// Parallel to `successors`: the position of each edge among the branches of its block.
    edge_positions: Vec<u32>,
    erased_ops: usize,
    names: FxHashMap<Value, &'static str>,
    journal: Option<Vec<Op>>,
}

impl Ir {
    /// How many ops were ever created here; every [`Op::index`] is smaller.
    pub fn op_capacity(&self) -> usize {
        self.ops.len()
    }

    /// How many values were ever created here; every [`Value::index`] is smaller.
    pub fn value_capacity(&self) -> usize {
        self.values.len()
    }

    /// How many ops are not erased.
    pub fn live_ops(&self) -> usize {
        self.ops.len() - self.erased_ops
    }

    /// The ops still alive that were created since [`op_capacity`](Self::op_capacity) was `capacity`, oldest first.
    pub fn ops_since(&self, capacity: usize) -> impl DoubleEndedIterator<Item = Op> {
        (capacity..self.ops.len()).map(Op::new).filter(|op| !op.is_erased(self))
    }

    /// Starts or stops noting each op that is inserted or changed, or whose result loses a use.
    /// The arena does this itself, so that no rewrite can forget to tell its driver.
    pub fn keep_journal(&mut self, keep: bool) {
        self.journal = keep.then(Vec::new);
    }

    /// Takes the ops noted since the last call. Some may repeat, or be erased by now.
    pub fn drain_journal(&mut self) -> impl Iterator<Item = Op> {
        self.journal.iter_mut().flat_map(|journal| journal.drain(..))
    }

    #[inline]
    fn touch(&mut self, op: Op) {
        if let Some(journal) = &mut self.journal {
            journal.push(op);
        }
    }

    #[inline]
    fn extra(&self, op: Op) -> ExtraData {
        self.ops[op].extra.map_or_else(ExtraData::default, |extra| self.extras[extra])
    }

    fn extra_mut(&mut self, op: Op) -> &mut ExtraData {
        let extra = *self.ops[op].extra.get_or_insert_with(|| {
            self.extras.push(ExtraData::default());
            Extra::new(self.extras.len() - 1)
        });
        &mut self.extras[extra]
    }

    fn new_value(&mut self, ty: Type, owner: Owner) -> Value {
        let value = Value::new(self.values.len());
        self.values.push(ValueData { ty, owner, first_use: None });
        self.value_handles.push(value);
        value
    }

    /// A value that nothing defines, to stand in for one that is not there yet.
    pub(crate) fn placeholder(&mut self, ty: Type) -> Value {
        self.new_value(ty, Owner::Nothing)
    }
}
