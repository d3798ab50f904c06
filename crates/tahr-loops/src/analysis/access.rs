//! The memory that one op touches.

use smallvec::{SmallVec, smallvec};
use tahr_dialects::{affine, memref, vector};
use tahr_ir::{AffineBinary, EffectKind, Op, Type, Value};

use super::form::{Form, Meaning, NEVER_SHARED};
use super::raise::Raiser;
use super::{Target, alias};

/// How many views are looked through for one access.
const MOST_VIEWS: usize = 16;

/// Memrefs of a higher rank count as one element, which keeps each problem small.
const HIGHEST_RANK: usize = 32;

/// An access before it has a place in the nest.
#[derive(Clone)]
pub(super) struct Touch {
    pub(super) target: Target,
    pub(super) is_write: bool,
    pub(super) subscripts: Option<Vec<Form>>,
    /// Whether it touches all that the subscripts give.
    pub(super) is_exact: bool,
}

impl Touch {
    pub(super) const ANYTHING: Self =
        Self { target: Target::Anything, is_write: true, subscripts: None, is_exact: false };
}

impl Raiser<'_> {
    /// What an op touches by itself, in the terms of its own operands. Reads come first.
    pub(super) fn touches(&mut self, op: Op) -> SmallVec<[Touch; 1]> {
        let ir = self.ir;
        if op.is::<affine::Prefetch>(ir) || op.is::<memref::Prefetch>(ir) {
            return SmallVec::new();
        } else if op.is::<vector::Print>(ir) {
            return smallvec![Touch {
                target: Target::Output,
                subscripts: Some(Vec::new()),
                is_exact: true,
                is_write: true
            }];
        }
        let Some(effects) = op.own_effects(ir) else { return smallvec![Touch::ANYTHING] };
        let mut touches = SmallVec::new();
        for effect in effects.into_iter().filter(|effect| effect.kind != EffectKind::Allocate) {
            let is_write = effect.kind != EffectKind::Read;
            touches.push(match effect.on.filter(|memref| memref.ty(ir).is_memref()) {
                None => Touch { is_write, ..Touch::ANYTHING },
                Some(memref) => {
                    let (subscripts, is_exact) = self.subscripts(op, memref).unzip();
                    Touch { target: Target::Memref(memref), is_write, subscripts, is_exact: is_exact == Some(true) }
                }
            });
        }
        touches.sort_by_key(|touch: &Touch| touch.is_write);
        touches
    }

    /// The elements of `memref` that `op` touches, and whether it touches them all.
    fn subscripts(&mut self, op: Op, memref: Value) -> Option<(Vec<Form>, bool)> {
        let (ir, rank) = (self.ir, memref.ty(self.ir).rank().filter(|&rank| rank <= HIGHEST_RANK)?);
        let after = &op.operands(ir)[op.operands(ir).iter().rposition(|&operand| operand == memref)? + 1..];
        let is_masked = matches!(
            op.name(ir),
            "vector.maskedload" | "vector.maskedstore" | "vector.expandload" | "vector.compressstore"
        );
        let mut subscripts = match op.name(ir) {
            "affine.load" | "affine.store" | "affine.vector_load" | "affine.vector_store" => {
                self.results(op.attr(ir, "map")?.as_affine_map()?, after)
            }
            "memref.load"
            | "memref.store"
            | "memref.atomic_rmw"
            | "memref.generic_atomic_rmw"
            | "vector.load"
            | "vector.store"
            | "vector.transfer_read"
            | "vector.transfer_write" => self.values(after.get(..rank)?),
            _ if is_masked => self.values(after.get(..rank)?),
            _ => return None,
        };
        if let Some(transfer) = vector::Transfer::of(op, ir) {
            for (dimension, axis) in transfer.axes().into_iter().enumerate() {
                axis.map_or(Some(()), |axis| self.add_lanes(&mut subscripts[axis], transfer.vector.ty(ir), dimension))?;
            }
            return Some((subscripts, transfer.mask.is_none() && are_all_in_bounds(op.attr(ir, "in_bounds"))));
        }
        let moved = match op.results(ir) {
            [loaded] => *loaded,
            _ if is_masked => *after.last()?,
            _ => op.operand(ir, 0),
        };
        if Some(moved.ty(ir)) != memref.ty(ir).element() {
            // The lanes run along the last dimensions.
            let lanes = moved.ty(ir).rank().filter(|_| !memref.ty(ir).element().is_some_and(Type::is_vector))?;
            for (dimension, subscript) in subscripts[rank.checked_sub(lanes)?..].iter_mut().enumerate() {
                self.add_lanes(subscript, moved.ty(ir), dimension)?;
            }
        }
        Some((subscripts, !is_masked))
    }

    fn values(&mut self, values: &[Value]) -> Vec<Form> {
        values.iter().map(|&value| self.value(value)).collect()
    }

    fn add_lanes(&mut self, subscript: &mut Form, vector: Type, dimension: usize) -> Option<()> {
        let count = Some(vector.shape()?[dimension]).filter(|_| !vector.is_scalable());
        let lane = self.variables.add(Meaning::Lane(dimension, count), NEVER_SHARED, None);
        *subscript = subscript.plus(&lane.into(), 1)?;
        Some(())
    }

    /// Restates `touch` in the terms of the memref that its own is a view of, as far as that tells more.
    pub(super) fn look_through_views(&mut self, touch: &mut Touch) {
        for _ in 0..MOST_VIEWS {
            let Target::Memref(view) = touch.target else { return };
            let Some((op, source)) = view.op(self.ir).zip(memref::view_source(view, self.ir)) else { return };
            let Some(subscripts) = self.in_source(op, source, touch.subscripts.as_deref()) else { return };
            touch.is_exact &= subscripts.is_some();
            (touch.target, touch.subscripts) = (Target::Memref(source), subscripts);
        }
    }

    /// The subscripts in the source of a view, which may be unknown; or `None` to stay with the view.
    fn in_source(&mut self, op: Op, source: Value, subscripts: Option<&[Form]>) -> Option<Option<Vec<Form>>> {
        let (ir, rank) = (self.ir, source.ty(self.ir).rank().filter(|&rank| rank <= HIGHEST_RANK)?);
        // A view from before the nest can be measured at run time, which may show more than the subscripts would.
        let is_inside = self.levels.contains_key(&op.results(ir)[0]);
        if alias::is_same_view(ir, op) {
            Some(subscripts.map(<[Form]>::to_vec))
        } else if let Some(transpose) = op.cast::<memref::Transpose>(ir) {
            Some(subscripts.map(|subscripts| {
                let mut sorted: Vec<_> = transpose.order(ir).into_iter().zip(subscripts).collect();
                sorted.sort_by_key(|pair| pair.0);
                sorted.into_iter().map(|pair| pair.1.clone()).collect()
            }))
        } else if let Some(subview) = op.cast::<memref::SubView>(ir) {
            let slice = subview.slice(ir);
            if !is_inside && slice.offsets.iter().chain(&slice.strides).any(|part| part.constant(ir).is_none()) {
                return None;
            }
            let mut form = |part: tahr_dialects::mixed::Mixed| {
                part.as_value().map_or_else(|| Form::from(part.or_dynamic()), |value| self.value(value))
            };
            let mut result: Vec<_> = (0..rank).map(|dimension| form(slice.offsets[dimension])).collect();
            let strides: Vec<_> = slice.strides.iter().map(|&stride| form(stride)).collect();
            let Some(subscripts) = subscripts else { return is_inside.then_some(None) };
            for (subscript, dimension) in subscripts.iter().zip(subview.kept_dimensions(ir)) {
                let distance =
                    self.variables.apply(AffineBinary::Mul, subscript.clone(), strides[dimension].clone())?;
                result[dimension] = result[dimension].plus(&distance, 1)?;
            }
            Some(Some(result))
        } else {
            (alias::is_reshaping(ir, op) && self.level(op.results(ir)[0]) > self.level(source)).then_some(None)
        }
    }
}

fn are_all_in_bounds(list: Option<tahr_ir::Attr>) -> bool {
    list.and_then(|list| list.as_array()).is_some_and(|flags| flags.iter().all(|flag| flag.as_bool() == Some(true)))
}
