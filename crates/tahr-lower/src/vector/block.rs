//! Reading and writing a rectangular block of a memref, piece by piece.
//!
//! A piece is a row where the block's last dimension is contiguous in memory, and otherwise one element of the memref.

use tahr_dialects::arith::{self, AddI, CmpI, IntPredicate, SubI};
use tahr_dialects::vector::{Broadcast, CreateMask, Extract, Load, MaskedLoad, MaskedStore, Store, has_unit_stride};
use tahr_dialects::{memref, scf};
use tahr_ir::{Builder, DYNAMIC, Ir, Type, Value};

use super::lanes::{from_parts, row_length, row_type, sizes};
use super::masks::{below, both};
use crate::positions::row_major;

/// How a piece that must not be touched is passed over.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Guards {
    /// By `scf.if`.
    Branches,
    /// By a mask, so that there is no control flow left to lower.
    Masks,
}

/// One dimension of a block.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    /// The dimension of the memref that it runs along.
    pub dim: usize,
    /// Whether it may reach past the end.
    pub may_overrun: bool,
}

/// A block of a memref, held in a vector with the dimensions `axes` and then those of the memref's element.
pub(super) struct Block {
    pub base: Value,
    pub corner: Vec<Value>,
    /// In the memref's order.
    pub axes: Vec<Axis>,
    /// The type of the vector.
    pub ty: Type,
    /// Has the dimensions `axes`, or a single lane if there are none.
    pub mask: Option<Value>,
    pub guards: Guards,
}

/// Where the pieces lie along one axis, and whether each is inside the memref.
struct Offsets {
    indices: Vec<Value>,
    inside: Option<Vec<Value>>,
}

/// What the pieces of a block share.
struct Plan {
    /// For each axis that a piece does not span.
    offsets: Vec<Offsets>,
    /// The lanes of a row that are inside the memref.
    row_mask: Option<Value>,
    /// Whether all of them are. That is the usual case, and a plain access is much faster than a masked one.
    row_fits: Option<Value>,
}

struct Piece {
    indices: Vec<Value>,
    /// Whether to touch it at all.
    condition: Option<Value>,
    /// Which of its lanes to touch.
    mask: Option<Value>,
}

/// Whether a row of the vector type `ty` lies in memory as neighbouring elements of `memref` do. Lanes are packed, but an
/// element takes a power of two of bytes, so for `i1` or `i24` it does not. Scalable rows can be moved in no other way.
pub(super) fn holds_rows(memref: Type, ty: Type) -> bool {
    let has_no_padding = ty.scalar().width().is_none_or(|bits| bits >= 8 && bits.is_power_of_two());
    has_unit_stride(memref) && !memref.scalar().is_vector() && (has_no_padding || ty.is_scalable())
}

/// `index + step`.
pub(super) fn advance(b: &mut Builder, index: Value, step: i64) -> Value {
    if step == 0 {
        return index;
    }
    let step = arith::index(b, step);
    AddI::emit(b, index, step)
}

impl Block {
    /// Whether the pieces are rows.
    pub fn has_rows(&self, ir: &Ir) -> bool {
        let ends_with_last = self.axes.last().is_some_and(|axis| axis.dim + 1 == self.corner.len());
        ends_with_last && holds_rows(self.base.ty(ir), self.ty)
    }

    /// Whether some lanes may be left out.
    pub fn is_partial(&self) -> bool {
        self.mask.is_some() || self.axes.iter().any(|axis| axis.may_overrun)
    }

    /// Whether it can be read and written: there is no masked access to an element that is a vector, and lanes can be
    /// counted only if they are fixed.
    pub fn is_supported(&self, ir: &Ir) -> bool {
        let needs_branch = self.base.ty(ir).scalar().is_vector() && self.is_partial();
        (self.guards == Guards::Branches || !needs_branch) && (self.has_rows(ir) || !self.ty.is_scalable())
    }

    /// How many elements the memref has from the corner on, along a dimension.
    fn room(&self, b: &mut Builder, dim: usize) -> Value {
        let size = match self.base.ty(b).shape().map_or(DYNAMIC, |shape| shape[dim]) {
            DYNAMIC => {
                let dim = arith::index(b, dim as i64);
                memref::Dim::emit(b, self.base, dim)
            }
            size => arith::index(b, size),
        };
        SubI::emit(b, size, self.corner[dim])
    }

    fn plan(&self, b: &mut Builder) -> Plan {
        let (stepped, row) = self.axes.split_at(self.axes.len() - usize::from(self.has_rows(b)));
        let offsets = |(axis, &size): (&Axis, &i64)| Offsets {
            indices: (0..size).map(|step| advance(b, self.corner[axis.dim], step)).collect(),
            inside: axis.may_overrun.then(|| {
                let room = self.room(b, axis.dim);
                below(b, size, room)
            }),
        };
        let offsets = stepped.iter().zip(sizes(self.ty)).map(offsets).collect();
        let room = row.first().filter(|axis| axis.may_overrun).map(|axis| self.room(b, axis.dim));
        let row_mask = room.map(|room| CreateMask::emit(b, row_type(self.ty).with_scalar(Type::i1()), &[room]));
        let may_skip_mask = self.guards == Guards::Branches && self.mask.is_none() && !self.ty.is_scalable();
        let row_fits = room.filter(|_| may_skip_mask).map(|room| {
            let length = arith::index(b, row_length(self.ty));
            CmpI::emit(b, length, room, IntPredicate::Sle)
        });
        Plan { offsets, row_mask, row_fits }
    }

    fn piece(&self, b: &mut Builder, plan: &Plan, position: &[i64]) -> Piece {
        let mut piece = Piece { indices: self.corner.clone(), condition: None, mask: plan.row_mask };
        for ((axis, offsets), &step) in self.axes.iter().zip(&plan.offsets).zip(position) {
            piece.indices[axis.dim] = offsets.indices[step as usize];
            piece.condition = both(b, piece.condition, offsets.inside.as_ref().map(|inside| inside[step as usize]));
        }
        let given = self.mask.map(|mask| part(b, mask, if self.axes.is_empty() { &[0] } else { position }));
        let has_rows = plan.offsets.len() < self.axes.len();
        let narrowed = if has_rows { &mut piece.mask } else { &mut piece.condition };
        *narrowed = both(b, *narrowed, given);
        if let Some(condition) = piece.condition.take_if(|_| self.guards == Guards::Masks) {
            let ty = if has_rows { row_type(self.ty).with_scalar(Type::i1()) } else { single_lane(Type::i1()) };
            let spread = Broadcast::emit(b, ty, condition);
            piece.mask = both(b, piece.mask, Some(spread));
        }
        piece
    }

    /// Lets `access` touch a piece, given its indices and mask. Where it is passed over, the results are `otherwise`.
    fn touch(
        &self,
        b: &mut Builder,
        plan: &Plan,
        position: &[i64],
        otherwise: &[Value],
        access: impl Fn(&mut Builder, &[Value], Option<Value>) -> Vec<Value>,
    ) -> Vec<Value> {
        let (Piece { indices, condition, mask }, types) = (self.piece(b, plan, position), b.types(otherwise));
        let masked = |b: &mut Builder| access(b, &indices, mask);
        let inside = |b: &mut Builder| match plan.row_fits {
            Some(fits) => {
                scf::If::with_branches(b, &types, fits, |b| access(b, &indices, None), masked).results(b).to_vec()
            }
            None => masked(b),
        };
        match condition {
            Some(condition) => {
                scf::If::with_branches(b, &types, condition, inside, |_| otherwise.to_vec()).results(b).to_vec()
            }
            None => inside(b),
        }
    }

    /// Reads the block. The lanes that are left out come from `fill`, which a partial block must have.
    pub fn read(&self, b: &mut Builder, fill: Option<Value>) -> Value {
        let (plan, has_rows) = (self.plan(b), self.has_rows(b));
        from_parts(b, self.ty, plan.offsets.len(), |b, position| {
            let fill = fill.map(|fill| part(b, fill, position));
            let read = self.touch(b, &plan, position, fill.as_slice(), |b, indices, mask| {
                vec![match mask.zip(fill) {
                    Some((mask, fill)) if has_rows => MaskedLoad::emit(b, self.base, indices, mask, fill),
                    Some((mask, fill)) => {
                        let fill = Broadcast::emit(b, single_lane(fill.ty(b)), fill);
                        let lane = MaskedLoad::emit(b, self.base, indices, mask, fill);
                        Extract::at(b, lane, &[0])
                    }
                    None if has_rows => Load::emit(b, row_type(self.ty), self.base, indices),
                    None => memref::Load::emit(b, self.base, indices),
                }]
            });
            read[0]
        })
    }

    /// Writes `vector` to the block.
    pub fn write(&self, b: &mut Builder, vector: Value) {
        let (plan, has_rows) = (self.plan(b), self.has_rows(b));
        for position in row_major(&sizes(self.ty)[..plan.offsets.len()]) {
            let value = part(b, vector, &position);
            self.touch(b, &plan, &position, &[], |b, indices, mask| {
                match mask {
                    Some(mask) => {
                        let row = if has_rows { value } else { Broadcast::emit(b, single_lane(value.ty(b)), value) };
                        MaskedStore::build(b, self.base, indices, mask, row);
                    }
                    None if has_rows => _ = Store::build(b, value, self.base, indices),
                    None => _ = memref::Store::build(b, value, self.base, indices),
                }
                Vec::new()
            });
        }
    }
}

fn single_lane(element: Type) -> Type {
    Type::vector(&[1], element)
}

fn part(b: &mut Builder, vector: Value, position: &[i64]) -> Value {
    if position.is_empty() && !sizes(vector.ty(b)).is_empty() { vector } else { Extract::at(b, vector, position) }
}
