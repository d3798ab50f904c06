//! The run-time tests of whether memrefs overlap.

use rustc_hash::FxHashMap;
use tahr_dialects::arith::{self, AddI, AndI, CmpI, IntPredicate, MaxSI, MinSI, MulI, OrI, Select, SubI};
use tahr_dialects::memref;
use tahr_ir::{Builder, Ir, Mapping, Op, Type, Value};

use super::describe::name_of;

/// Two memrefs that may share memory. If they are the same, it is one whose strides may give two elements one address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Overlap(Value, Value);

impl Overlap {
    /// The pair, if a run-time test can tell: both need strides, one memory space, and elements of a known size.
    pub fn new(ir: &Ir, first: Value, second: Value) -> Option<Self> {
        let can_test = is_measurable(first.ty(ir))
            && is_measurable(second.ty(ir))
            && first.ty(ir).memory_space() == second.ty(ir).memory_space();
        can_test.then(|| Self::unchecked(first, second))
    }

    pub(super) fn unchecked(first: Value, second: Value) -> Self {
        Self(first.min(second), first.max(second))
    }

    /// The two memrefs.
    pub fn memrefs(self) -> [Value; 2] {
        [self.0, self.1]
    }

    /// Words such as "%A may overlap %C".
    pub fn describe(self, ir: &Ir) -> String {
        match self.memrefs().map(|memref| name_of(ir, memref)) {
            [only, _] if self.0 == self.1 => format!("the elements of {only} may overlap"),
            [first, second] => format!("{first} may overlap {second}"),
        }
    }

    /// Emits the test of whether they may overlap.
    pub fn test(self, b: &mut Builder) -> Value {
        let (are_apart, always) = (none_overlaps(b, &[self]).expect("there is a pair"), arith::boolean(b, true));
        arith::XOrI::emit(b, are_apart, always)
    }

    pub(crate) fn sorted(mut overlaps: Vec<Self>) -> Vec<Self> {
        overlaps.sort_unstable();
        overlaps.dedup();
        overlaps
    }

    /// Whether the test can stand before `op`, given that the memrefs are used somewhere inside a block around it.
    pub(crate) fn is_known_before(self, ir: &Ir, op: Op) -> bool {
        self.memrefs().into_iter().all(|memref| {
            let home = memref.block(ir).and_then(|block| block.region(ir));
            let beside = std::iter::once(op).chain(op.ancestors(ir)).find(|around| around.parent_region(ir) == home);
            let is_made_before = |user: Op| {
                memref.op(ir).is_none_or(|maker| maker.block(ir) != user.block(ir) || maker.is_before(ir, user))
            };
            memref.defined_by::<memref::GetGlobal>(ir).is_some() || beside.is_some_and(is_made_before)
        })
    }
}

pub(super) fn is_measurable(ty: Type) -> bool {
    ty.as_memref().is_some_and(|ty| element_bytes(ty.element).is_some() && ty.strided_layout().is_some())
}

/// How far apart two neighbouring elements are, where all back ends agree on that.
fn element_bytes(element: Type) -> Option<i64> {
    let bits = element.scalar().width().filter(|bits| (1..=128).contains(bits))?;
    let bytes = i64::from(bits.div_ceil(8).next_power_of_two());
    match element.as_vector() {
        None => (!element.is_tensor() && !element.is_memref()).then_some(bytes),
        Some(_) if element.is_scalable() || i64::from(bits) != bytes * 8 => None,
        Some(_) => element.element_count()?.checked_mul(bytes).filter(|bytes| bytes.count_ones() == 1),
    }
}

/// The address of the element that lies `position` elements after the start of the buffer.
fn address_at(b: &mut Builder, memref: Value, position: Value) -> Value {
    let size = memref.ty(b).element().and_then(element_bytes).expect("the elements have a known size");
    let (base, size) = (memref::ExtractAlignedPointerAsIndex::emit(b, memref), arith::index(b, size));
    let bytes = MulI::emit(b, position, size);
    AddI::emit(b, base, bytes)
}

/// The address in bytes of an element of a memref that has strides.
pub(crate) fn address(b: &mut Builder, memref: Value, indices: &[Value]) -> Value {
    let metadata = memref::ExtractStridedMetadata::build(b, memref);
    let mut position = metadata.offset(b);
    for (dimension, &index) in indices.iter().enumerate() {
        let distance = MulI::emit(b, index, metadata.strides(b)[dimension]);
        position = AddI::emit(b, position, distance);
    }
    address_at(b, memref, position)
}

/// The lowest of some addresses, and the one after the highest.
pub(crate) type Span = (Value, Value);

pub(crate) fn are_apart(b: &mut Builder, ours: Span, theirs: Span) -> Value {
    let [before, after] =
        [(ours, theirs), (theirs, ours)].map(|(low, high)| CmpI::emit(b, low.1, high.0, IntPredicate::Ule));
    OrI::emit(b, before, after)
}

/// Whether all `tests` hold; `None` if there are none.
pub(crate) fn all<T>(
    b: &mut Builder,
    tests: impl IntoIterator<Item = T>,
    mut emit: impl FnMut(&mut Builder, T) -> Value,
) -> Option<Value> {
    tests.into_iter().fold(None, |so_far, test| {
        let holds = emit(b, test);
        Some(so_far.map_or(holds, |so_far| AndI::emit(b, so_far, holds)))
    })
}

/// All of a memref. That of an empty one means nothing, which does no harm since nothing may touch it.
fn span(b: &mut Builder, memref: Value) -> Span {
    let metadata = memref::ExtractStridedMetadata::build(b, memref);
    let (sizes, strides, mut low) = (metadata.sizes(b).to_vec(), metadata.strides(b).to_vec(), metadata.offset(b));
    let is_dense = memref.ty(b).as_memref().is_some_and(|ty| ty.layout.is_none());
    let high = if is_dense && !sizes.is_empty() {
        MulI::emit(b, sizes[0], strides[0])
    } else {
        let (zero, one) = (arith::index(b, 0), arith::index(b, 1));
        let mut high = AddI::emit(b, low, one);
        for (size, stride) in sizes.into_iter().zip(strides) {
            let last = SubI::emit(b, size, one);
            let reach = MulI::emit(b, last, stride);
            let (down, up) = (MinSI::emit(b, reach, zero), MaxSI::emit(b, reach, zero));
            (low, high) = (AddI::emit(b, low, down), AddI::emit(b, high, up));
        }
        high
    };
    (address_at(b, memref, low), address_at(b, memref, high))
}

/// Whether each stride passes over all that the smaller strides reach, so that each element has its own address.
fn has_distinct_elements(b: &mut Builder, memref: Value) -> Value {
    let metadata = memref::ExtractStridedMetadata::build(b, memref);
    let (zero, one) = (arith::index(b, 0), arith::index(b, 1));
    let mut dimensions = Vec::new();
    for (size, stride) in metadata.sizes(b).to_vec().into_iter().zip(metadata.strides(b).to_vec()) {
        let (negated, last) = (SubI::emit(b, zero, stride), SubI::emit(b, size, one));
        let step = MaxSI::emit(b, stride, negated);
        dimensions.push((last, step, MulI::emit(b, last, step)));
    }
    let passes = all(b, dimensions.iter().enumerate(), |b, (position, &(last, step, _))| {
        let mut covered = zero;
        for (_, &(_, other, reach)) in dimensions.iter().enumerate().filter(|other| other.0 != position) {
            let is_smaller = CmpI::emit(b, other, step, IntPredicate::Sle);
            let added = Select::emit(b, is_smaller, reach, zero);
            covered = AddI::emit(b, covered, added);
        }
        let (passes, is_single) =
            (CmpI::emit(b, step, covered, IntPredicate::Sgt), CmpI::emit(b, last, zero, IntPredicate::Sle));
        OrI::emit(b, passes, is_single)
    });
    passes.unwrap_or_else(|| arith::boolean(b, true))
}

/// Whether no pair overlaps; `None` if there are none.
pub(super) fn none_overlaps(b: &mut Builder, overlaps: &[Overlap]) -> Option<Value> {
    let mut spans = FxHashMap::default();
    all(b, overlaps, |b, &Overlap(first, second)| {
        // The op that names a global may stand further down.
        let here = |b: &mut Builder, memref: Value| match memref.defined_by::<memref::GetGlobal>(b) {
            Some(global) => b.copy(*global, &mut Mapping::default()).result(b),
            None => memref,
        };
        if first == second {
            return has_distinct_elements(b, first);
        }
        let [ours, theirs] = [first, second].map(|memref| {
            *spans.entry(memref).or_insert_with(|| {
                let memref = here(b, memref);
                span(b, memref)
            })
        });
        are_apart(b, ours, theirs)
    })
}
