//! Which values differ from lane to lane, and whether each op that touches one has a vector form.

use rustc_hash::{FxHashMap, FxHashSet};
use tahr_dialects::affine::{Apply, For, If, Load, Store, Yield, simplify_expr};
use tahr_dialects::arith::{self, FastMath};
use tahr_dialects::memref;
use tahr_dialects::vector::{CombiningKind, has_unit_stride};
use tahr_ir::{AffineExpr, Ir, Op, Traits, Type, Value};

use crate::analysis::{Carried, Obstacle};
use crate::transform::band::Band;
use crate::transform::inputs::{Inputs, mentions, slope};
use crate::transform::range::Range;
use crate::transform::{Declinable, check_factor};

const MOST_LANES: i64 = 1 << 16;

/// How the lanes of an access lie in its memref.
pub(super) enum Motion {
    /// For each loop, the axis along which its lanes are neighbours; `None` if they all have one element.
    Block(Vec<Option<usize>>),
    /// The lanes of the only loop are so many elements apart in the last axis.
    Strided(i64),
}

pub(super) struct Access {
    pub(super) memref: Value,
    /// Those of the first lane.
    pub(super) subscripts: Vec<AffineExpr>,
    pub(super) motion: Motion,
    /// Whether the loops end where the memref does, which is where a transfer ends by itself.
    pub(super) ends_with_memref: bool,
}

pub(super) struct Accumulator {
    pub(super) kind: CombiningKind,
    pub(super) fastmath: FastMath,
    /// The ops that update it.
    pub(super) updates: Vec<Op>,
    /// Whether it stays a scalar that takes in the lanes one by one. It then has one update.
    pub(super) keeps_order: bool,
}

impl Accumulator {
    pub(super) fn of(ir: &Ir, loops: &[For], carried: &Carried) -> Option<Self> {
        let (ty, reduction) = (carried.argument.ty(ir), carried.reduction.filter(|_| loops.len() == 1)?);
        let kind = CombiningKind::ALL.iter().copied().find(|kind| kind.to_arith(ty) == Some(reduction.kind))?;
        let is_plain = |op: Op| {
            (op.is::<arith::AddF>(ir) || op.is::<arith::MulF>(ir)) && op.operands(ir).contains(&carried.argument)
        };
        let keeps_order = !reduction.may_reorder();
        (!keeps_order || matches!(carried.updates[..], [only] if is_plain(only))).then(|| Self {
            kind,
            fastmath: reduction.fastmath,
            updates: carried.updates.clone(),
            keeps_order,
        })
    }
}

pub(super) struct Plan {
    pub(super) loops: Vec<For>,
    pub(super) shape: Vec<i64>,
    pub(super) inputs: Inputs,
    pub(super) ranges: Vec<(AffineExpr, Range)>,
    pub(super) varying: FxHashSet<Value>,
    /// The loads and stores that move with the lanes.
    pub(super) accesses: FxHashMap<Op, Access>,
    /// The `affine.apply` ops whose results are more than subscripts.
    pub(super) computed: FxHashSet<Op>,
    pub(super) accumulators: Vec<Accumulator>,
}

pub(super) fn is_integer_division(ir: &Ir, op: Op) -> bool {
    use arith::{CeilDivSI, CeilDivUI, DivSI, DivUI, FloorDivSI, RemSI, RemUI};
    use tahr_ir::OpView;
    [DivSI::DEF, DivUI::DEF, RemSI::DEF, RemUI::DEF, CeilDivSI::DEF, CeilDivUI::DEF, FloorDivSI::DEF]
        .contains(&op.def(ir))
}

fn is_scalar(ty: Type) -> bool {
    ty.is_signless_integer() || ty.is_index() || ty.is_float()
}

impl Plan {
    pub(super) fn new(ir: &Ir, band: &Band, loops: &[For], shape: &[i64]) -> Declinable<Self> {
        let mut inputs = Inputs::default();
        let ranges = band.ranges(ir, &mut inputs)?;
        let lanes = shape.iter().try_fold(1, |lanes: i64, &size| lanes.checked_mul(size).filter(|_| size > 0));
        if shape.len() != loops.len() || lanes.is_none_or(|lanes| lanes > MOST_LANES) {
            return Err(Obstacle::new(format!(
                "the shape must have a size for each loop, and at most {MOST_LANES} lanes"
            )));
        }
        ranges.iter().zip(shape).try_for_each(|((_, range), size)| check_factor(range.step * size))?;
        if ranges
            .iter()
            .any(|(_, range)| range.bounds().any(|bound| ranges.iter().any(|other| mentions(bound, other.0))))
        {
            return Err(Obstacle::new("the bounds of one of the loops depend on another"));
        }
        let (accesses, computed, accumulators) = Default::default();
        let varying = loops.iter().flat_map(|op| op.body(ir).arguments(ir)).copied().collect();
        Ok(Self {
            loops: loops.to_vec(),
            shape: shape.to_vec(),
            inputs,
            ranges,
            varying,
            accesses,
            computed,
            accumulators,
        })
    }

    pub(super) fn varies(&self, values: &[Value]) -> bool {
        values.iter().any(|value| self.varying.contains(value))
    }

    /// Whether the last vector of the loop at `level` is whole.
    pub(super) fn is_whole(&self, level: usize) -> bool {
        self.ranges[level].1.counts().iter().all(|count| count.is_multiple_of(self.shape[level]))
    }

    pub(super) fn check_ops(&mut self, ir: &Ir) -> Declinable<()> {
        let ops: Vec<_> = self.loops[0].region(ir).walk(ir).collect();
        for &op in &ops {
            let is_own = self.loops.iter().any(|own| **own == op);
            if !is_own && !op.is::<Yield>(ir) {
                self.check_op(ir, op).map_err(|why| Obstacle::new(format!("'{}' {why}", op.name(ir))))?;
            }
        }
        for op in ops.into_iter().rev().filter(|op| op.is::<Apply>(ir) && self.varying.contains(&op.result(ir))) {
            let is_data = op.result(ir).uses(ir).any(|usage| match usage.user {
                user if user.is::<Apply>(ir) => self.computed.contains(&user),
                user => !self.accesses.contains_key(&user) || (user.is::<Store>(ir) && usage.position == 0),
            });
            self.computed.extend(is_data.then_some(op));
        }
        Ok(())
    }

    fn check_op(&mut self, ir: &Ir, op: Op) -> Result<(), &'static str> {
        let (mut made, varies) = (op.results(ir).to_vec(), self.varies(op.operands(ir)));
        if let Some(inner) = op.cast::<For>(ir) {
            if inner.bounds(ir).iter().any(|bound| self.varies(bound.1)) {
                return Err("has other bounds in each lane");
            }
            made.extend(inner.iter_args(ir));
        } else if let Some(choice) = op.cast::<If>(ir) {
            if varies && self.loops.len() > 1 {
                return Err("may take another branch in each lane, which only vectors of one dimension can");
            } else if self.varies(&op.operands(ir)[choice.condition(ir).map().dims()..]) {
                return Err("has another symbol in each lane");
            }
        } else if op.is::<Store>(ir) || (varies && op.is::<Load>(ir)) {
            let access = self.access(ir, op).ok_or("reaches elements that are not evenly spaced along one axis")?;
            if op.is::<Store>(ir) && matches!(&access.motion, Motion::Block(axes) if axes.contains(&None)) {
                return Err("writes one element from several lanes");
            }
            self.accesses.insert(op, access);
        } else if !op.regions(ir).is_empty()
            || !(op.has_no_effects(ir) || op.is::<Load>(ir) || op.is::<memref::Load>(ir))
        {
            return Err("has no vector form");
        } else if !varies {
            return Ok(());
        } else if let Some(apply) = op.cast::<Apply>(ir) {
            if self.varies(&op.operands(ir)[apply.map(ir).dims()..]) {
                return Err("has another symbol in each lane");
            }
        } else if !op.has(ir, Traits::Elementwise) || !op.operands(ir).iter().all(|value| is_scalar(value.ty(ir))) {
            return Err("has no vector form");
        } else if !op.is_speculatable(ir) && !is_integer_division(ir, op) {
            return Err("might trap in a lane that is masked");
        }
        self.varying.extend(&made);
        made.iter().all(|value| is_scalar(value.ty(ir))).then_some(()).ok_or("gives a value that no vector can hold")
    }

    fn access(&mut self, ir: &Ir, op: Op) -> Option<Access> {
        let (memref, subscripts) = self.inputs.place(ir, op)?;
        let ty = memref.ty(ir).as_memref().filter(|ty| ty.strided_layout().is_some())?;
        // Vectors of narrower elements are packed, and memrefs of them are not.
        (is_scalar(ty.element) && matches!(ty.element.width(), Some(8 | 16 | 32 | 64))).then_some(())?;
        let is_counter = |value: Value| self.loops.iter().any(|op| op.induction_variable(ir) == value);
        let mut values = subscripts.iter().flat_map(|&subscript| self.inputs.values(subscript));
        values.all(|value| is_counter(value) || !self.varying.contains(&value)).then_some(())?;
        drop(values);

        let (mut axes, mut ends_with_memref) = (Vec::new(), true);
        for (level, (counter, range)) in self.ranges.clone().into_iter().enumerate() {
            let mut moving = (0..subscripts.len()).filter(|&axis| mentions(subscripts[axis], counter));
            let axis = moving.next();
            (moving.next().is_none() && (axis.is_none() || !axes.contains(&axis))).then_some(())?;
            axes.push(axis);
            let Some(axis) = axis else { continue };
            let stride = slope(subscripts[axis], counter)?.checked_mul(range.step)?;
            if stride != 1 {
                let is_row = self.loops.len() == 1 && axis + 1 == subscripts.len() && has_unit_stride(memref.ty(ir));
                (is_row && stride != 0 && stride.checked_mul(MOST_LANES).is_some()).then_some(())?;
                return Some(Access { memref, subscripts, motion: Motion::Strided(stride), ends_with_memref: false });
            }
            let lead = subscripts[axis] - counter;
            ends_with_memref &= self.is_whole(level)
                || matches!(range.upper[..], [end] if self.inputs.is_size(ir, op, simplify_expr(end + lead), memref, axis));
        }
        Some(Access { memref, subscripts, motion: Motion::Block(axes), ends_with_memref })
    }

    /// Whether each loop moves accesses only along the axis that is so far from the last. With -1, any will do.
    pub(super) fn walks_along(&self, wanted: &[i64]) -> bool {
        self.accesses.values().all(|access| match &access.motion {
            Motion::Strided(_) => wanted.iter().all(|&wanted| wanted < 0),
            Motion::Block(axes) => {
                axes.iter().zip(wanted).filter(|pair| *pair.1 >= 0).all(|(axis, &wanted)| {
                    axis.is_none_or(|axis| (access.subscripts.len() - 1 - axis) as i64 == wanted)
                })
            }
        })
    }
}
