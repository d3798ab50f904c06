//! Whether two memrefs can share memory. They can, unless their origins show otherwise.

use smallvec::{SmallVec, smallvec};
use tahr_dialects::{arith, memref};
use tahr_ir::interfaces::RegionFlow;
use tahr_ir::{Block, DYNAMIC, Definition, EffectKind, Ir, Op, Region, Traits, Value, function};

use super::overlap;

/// How many values are looked at for one memref, which keeps a query's time constant.
const MOST_VALUES: usize = 32;

/// Marks an argument that overlaps no other argument and no global. Unlike `llvm.noalias`, it says nothing of the
/// pointers that the function finds in memory.
pub(super) const DISTINCT: &str = "tahr.distinct";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Origin {
    /// An allocation, or an argument that is promised to be distinct.
    Own(Value),
    Global(&'static str),
    Argument,
    Unknown,
}

impl Origin {
    fn may_be(self, other: Self) -> bool {
        match (self, other) {
            (Self::Unknown, _) | (_, Self::Unknown) => true,
            (Self::Argument, Self::Global(_)) | (Self::Global(_), Self::Argument) => true,
            _ => self == other,
        }
    }
}

/// `memref`, and the memrefs that it is a view of.
fn views(ir: &Ir, memref: Value) -> impl Iterator<Item = Value> {
    std::iter::successors(Some(memref), move |&view| memref::view_source(view, ir)).take(MOST_VALUES)
}

fn is_allocation(ir: &Ir, memref: Value) -> bool {
    let effects = memref.op(ir).and_then(|op| op.own_effects(ir)).unwrap_or_default();
    effects.iter().any(|effect| effect.kind == EffectKind::Allocate && effect.on == Some(memref))
}

/// All that a memref may be a view of.
pub(super) fn origins(ir: &Ir, memref: Value) -> SmallVec<[Origin; 2]> {
    let (mut seen, mut found): (SmallVec<[Value; 8]>, _) = (smallvec![memref], SmallVec::new());
    let mut next = 0;
    while let Some(&value) = seen.get(next) {
        next += 1;
        match (own_origin(ir, value), sources(ir, value)) {
            (Some(origin), _) => found.push(origin),
            (None, Some(sources)) if seen.len() + sources.len() <= MOST_VALUES => {
                for source in sources {
                    seen.extend((!seen.contains(&source)).then_some(source));
                }
            }
            _ => return smallvec![Origin::Unknown],
        }
    }
    if found.is_empty() { smallvec![Origin::Unknown] } else { found }
}

fn own_origin(ir: &Ir, value: Value) -> Option<Origin> {
    let Definition::Argument(block, position) = value.definition(ir) else {
        let global = value.defined_by::<memref::GetGlobal>(ir).and_then(|op| op.attr(ir, "name")?.as_symbol());
        return global.map(|name| Origin::Global(name[0])).or(is_allocation(ir, value).then_some(Origin::Own(value)));
    };
    let function = block.parent(ir).filter(|op| op.has(ir, Traits::FunctionLike) && block.is_entry(ir))?;
    let attributes = function::attributes_at(function, ir, "arg_attrs", position);
    let is_distinct = attributes.is_some_and(|list| list.get("llvm.noalias").or(list.get(DISTINCT)).is_some());
    Some(if is_distinct { Origin::Own(value) } else { Origin::Argument })
}

/// The values that `value` is one of, or a view of.
fn sources(ir: &Ir, value: Value) -> Option<Vec<Value>> {
    match value.definition(ir) {
        Definition::Result(op, _) if op.is::<arith::Select>(ir) => Some(op.operands(ir)[1..].to_vec()),
        Definition::Result(op, position) => match memref::view_source(value, ir) {
            Some(source) => Some(vec![source]),
            None => handed_over(ir, op, None, op.results(ir).len() - position),
        },
        Definition::Argument(block, position) if block.is_entry(ir) => {
            handed_over(ir, block.parent(ir)?, block.region(ir), block.arguments(ir).len() - position)
        }
        Definition::Argument(block, position) => branched(ir, block, position),
        Definition::Removed => None,
    }
}

/// What `op` hands to a region, or to its results, as the value that is `from_end` places from the end.
fn handed_over(ir: &Ir, op: Op, target: Option<Region>, from_end: usize) -> Option<Vec<Value>> {
    let flow = op.interface::<RegionFlow>(ir).filter(|_| op.regions(ir).len() <= MOST_VALUES)?;
    let ends = op.regions(ir).iter().filter(|region| !region.is_empty(ir));
    let ends: Vec<_> = ends.map(|region| region.single_block(ir)?.last(ir)).collect::<Option<_>>()?;
    let edges = |from: Op| (flow.edges)(op, ir, from, &vec![None; from.operands(ir).len()]);
    let arriving = std::iter::once(op).chain(ends).flat_map(edges).filter(|edge| edge.target == target);
    arriving.map(|edge| Some(edge.sent[edge.sent.len().checked_sub(from_end)?])).collect()
}

fn branched(ir: &Ir, block: Block, position: usize) -> Option<Vec<Value>> {
    let (mut found, is_small) = (Vec::new(), |branch: &Op| branch.successors(ir).len() <= MOST_VALUES);
    for branch in Some(block.branches(ir)).filter(|all| all.len() <= MOST_VALUES && all.iter().all(is_small))? {
        for (successor, _) in branch.successors(ir).iter().enumerate().filter(|successor| *successor.1 == block) {
            let sent =
                branch.successor_operands(ir, successor).filter(|sent| sent.len() == block.arguments(ir).len())?;
            found.push(sent[position]);
        }
    }
    Some(found)
}

/// Whether two memrefs of one function may overlap. Allocations, different globals, the results of
/// `memref.distinct_objects`, and arguments marked `llvm.noalias` or `tahr.distinct` do not.
pub fn may_alias(ir: &Ir, a: Value, b: Value) -> bool {
    Provenance::of(ir, a).may_alias(&Provenance::of(ir, b))
}

#[derive(Clone, Debug, Default)]
struct Provenance {
    origins: SmallVec<[Origin; 2]>,
    /// The `memref.distinct_objects` that it comes from, with the result.
    promise: Option<(Op, Value)>,
}

impl Provenance {
    fn of(ir: &Ir, memref: Value) -> Self {
        // The promise holds among the results of one execution, so the op must not be in a loop.
        let runs_once = |block: Block| {
            block.is_entry(ir) && block.parent(ir).is_some_and(|parent| parent.has(ir, Traits::FunctionLike))
        };
        let promise = |view: Value| Some((*view.defined_by::<memref::DistinctObjects>(ir)?, view));
        let promise = views(ir, memref).find_map(promise).filter(|(op, _)| op.block(ir).is_some_and(runs_once));
        Self { origins: origins(ir, memref), promise }
    }

    fn may_alias(&self, other: &Self) -> bool {
        !self.promise.zip(other.promise).is_some_and(|(ours, theirs)| ours.0 == theirs.0 && ours.1 != theirs.1)
            && self.origins.iter().any(|&ours| other.origins.iter().any(|&theirs| ours.may_be(theirs)))
    }
}

/// What the dependence test needs to know of a memref.
#[derive(Clone, Debug, Default)]
pub(super) struct Buffer {
    provenance: Provenance,
    /// How many loops it may change with.
    pub(super) level: usize,
    /// The memref at the start of its chain of views.
    root: Option<Value>,
    /// If the root is an allocation, how many loops are around that.
    allocation_level: Option<usize>,
    /// Whether no view on the way leaves out a part of the root.
    is_whole: bool,
    /// Whether different subscripts are different elements.
    pub(super) is_injective: bool,
    /// Its type, if a test before the nest can measure it.
    measurable: Option<tahr_ir::Type>,
}

impl Buffer {
    pub(super) fn of(ir: &Ir, memref: Value, level: impl Fn(Value) -> usize) -> Self {
        let root = views(ir, memref).last().unwrap_or(memref);
        let is_part =
            |op: Op| op.is::<memref::SubView>(ir) || op.is::<memref::View>(ir) || op.is::<memref::ReinterpretCast>(ir);
        Self {
            provenance: Provenance::of(ir, memref),
            level: level(memref),
            root: Some(root),
            allocation_level: is_allocation(ir, root).then(|| level(root)),
            is_whole: !views(ir, memref).filter_map(|view| view.op(ir)).any(is_part),
            is_injective: is_injective(ir, memref),
            measurable: Some(memref.ty(ir)).filter(|&ty| level(memref) == 0 && overlap::is_measurable(ty)),
        }
    }

    /// Whether they may overlap in two iterations that agree in just the first `shared` loops.
    pub(super) fn may_overlap(&self, other: &Self, shared: usize) -> bool {
        let is_private = self.root == other.root && self.allocation_level > Some(shared);
        !is_private && self.provenance.may_alias(&other.provenance)
    }

    /// Whether a test before the nest might find that two different memrefs do not overlap.
    pub(super) fn can_test_against(&self, other: &Self) -> bool {
        let is_sure_to_overlap = self.root == other.root && (self.is_whole || other.is_whole);
        let types = self.measurable.zip(other.measurable);
        !is_sure_to_overlap && types.is_some_and(|(ours, theirs)| ours.memory_space() == theirs.memory_space())
    }

    /// Whether such a test might find that its own elements do not.
    pub(super) fn can_test_elements(&self) -> bool {
        let is_dynamic = |ty: &tahr_ir::MemRefType| {
            ty.shape.contains(&DYNAMIC) || ty.strided_layout().is_some_and(|layout| layout.strides.contains(&DYNAMIC))
        };
        self.measurable.and_then(|ty| ty.as_memref()).is_some_and(is_dynamic)
    }
}

fn is_injective(ir: &Ir, memref: Value) -> bool {
    let keeps_elements_apart = |op: Op| match op.cast::<memref::SubView>(ir) {
        Some(subview) => subview.slice(ir).strides.iter().all(|stride| stride.constant(ir).is_some_and(|by| by != 0)),
        None => is_same_view(ir, op) || is_reshaping(ir, op) || op.is::<memref::Transpose>(ir),
    };
    let decides = |view: Value| match has_spread_strides(view.ty(ir)) {
        Some(true) => Some(true),
        _ => (!view.op(ir).is_some_and(keeps_elements_apart)).then_some(false),
    };
    views(ir, memref).find_map(decides).unwrap_or(false)
}

/// Whether the op gives its operand with the same elements at the same subscripts.
pub(super) fn is_same_view(ir: &Ir, op: Op) -> bool {
    op.is::<memref::Cast>(ir) || op.is::<memref::AssumeAlignment>(ir)
}

/// Whether the op gives just the elements of its operand, at other subscripts.
pub(super) fn is_reshaping(ir: &Ir, op: Op) -> bool {
    op.is::<memref::ExpandShape>(ir) || op.is::<memref::CollapseShape>(ir)
}

/// Whether each stride passes over all that the smaller ones reach, if the type tells.
fn has_spread_strides(ty: tahr_ir::Type) -> Option<bool> {
    let ty = ty.as_memref()?;
    if ty.layout.is_none() {
        return Some(true);
    }
    let strides = ty.strided_layout()?.strides;
    let mut dimensions: Vec<_> = strides.into_iter().zip(ty.shape.iter().copied()).filter(|pair| pair.1 != 1).collect();
    dimensions.sort_by_key(|(stride, _)| stride.unsigned_abs());
    let mut covered = Some(0);
    for (stride, size) in dimensions {
        let step = stride.checked_abs()?;
        if step <= covered? {
            return Some(false);
        }
        covered = size.checked_sub(1).and_then(|last| last.checked_mul(step)?.checked_add(covered?));
    }
    Some(true)
}
