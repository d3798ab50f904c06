//! Lanes, reductions, masked accesses and matrices.

use cranelift_codegen::ir::Opcode;
use cranelift_codegen::ir::condcodes::IntCC;
use tahr_ir::{Op, Type};

use super::arithmetic::{extremum, integer_combiner, relaxed};
use super::{Outcome, Translator, nothing, one};
use crate::emit::{Element, Shape, Val};

/// The most products that one matrix multiplication is unrolled to.
const MAX_PRODUCTS: u64 = 1 << 20;

/// The distance in memory between scalars of a vector's element type.
fn stride(vector: Shape) -> i64 {
    let bytes = vector.width().div_ceil(8);
    bytes.next_multiple_of(bytes.next_power_of_two().min(16)).into()
}

pub(super) fn consecutive(address: Val, vector: Shape) -> impl Iterator<Item = Val> {
    (0..vector.lanes).map(move |lane| address + i64::from(lane) * stride(vector))
}

/// The address of each lane, if those that `mask` has set lie side by side.
fn compressed<'e>(address: Val<'e>, mask: Val<'e>, vector: Shape) -> impl Iterator<Item = Val<'e>> {
    mask.lanes().scan(address, move |next, active| {
        Some(std::mem::replace(next, *next + active.resize(64, false) * stride(vector)))
    })
}

pub(super) fn require(holds: bool) -> Result<(), String> {
    if holds { Ok(()) } else { Err("has sizes or types that do not go together".into()) }
}

impl<'e> Translator<'e> {
    pub(super) fn vector(&mut self, op: Op, name: &str) -> Outcome<'e> {
        if let Some(kind) = name.strip_prefix("intr.vector.reduce.") {
            let (start, vector) = match op.operands(self.ir).len() {
                1 => (None, self.operand(op, 0)),
                _ => (Some(self.operand(op, 0)), self.operand(op, 1)),
            };
            return Ok(self.reduction(op, kind, start, vector).map(|sum| [sum].into_iter().collect()));
        }
        if let Some(kind) = name.strip_prefix("intr.vp.").or(name.strip_prefix("intr.experimental.vp.")) {
            return self.predicated(op, kind);
        }
        if let Some(kind) = name.strip_prefix("intr.masked.") {
            return self.masked(op, kind);
        }
        if let Some(kind) = name.strip_prefix("intr.matrix.") {
            return self.matrix(op, kind);
        }
        let (emitter, at) = (self.emitter, |position| self.operand(op, position));
        let known_lane =
            |index: Val| index.known_bits().map(|index| index.min(u64::from(at(0).shape.lanes) - 1) as u32);
        one(match name {
            "extractelement" => known_lane(at(1)).map_or_else(|| at(0).lane_at(at(1)), |index| at(0).lane(index)),
            "insertelement" => match known_lane(at(2)) {
                Some(index) => at(0).with_lane(index, at(1)),
                None => at(0).with_lane_at(at(2), at(1)),
            },
            "shufflevector" => {
                let mask = op.attr(self.ir, "mask").and_then(|mask| mask.as_dense_array(Type::i32()));
                let lanes = at(0).shape.lanes;
                let pick = |&index: &i64| {
                    let index = u32::try_from(index).ok().filter(|&index| index < 2 * lanes)?;
                    Some(((index / lanes) as usize, index % lanes))
                };
                Val::shuffle(&[at(0), at(1)], &mask.unwrap_or_default().iter().map(pick).collect::<Vec<_>>())
            }
            "intr.stepvector" => emitter.lane_numbers(self.result_shape(op)?),
            "intr.get.active.lane.mask" => {
                let (base, end) = (at(0), at(1));
                require(base.shape == end.shape)?;
                self.first_lanes(end.saturating(Opcode::Isub, base, false), self.result_shape(op)?)
            }
            "intr.vector.extract" => {
                let (start, lanes) = (self.number(op, "pos")?, self.result_shape(op)?.lanes);
                require(start.saturating_add(lanes) <= at(0).shape.lanes)?;
                at(0).pick(start..start + lanes)
            }
            "intr.vector.insert" => {
                let (start, [whole, part]) = (self.number(op, "pos")?, self.operands(op));
                require(whole.shape.element == part.shape.element)?;
                let inside = |lane: u32| lane.checked_sub(start).filter(|&lane| lane < part.shape.lanes);
                let picks = (0..whole.shape.lanes).map(|lane| Some(inside(lane).map_or((0, lane), |lane| (1, lane))));
                Val::shuffle(&[whole, part], &picks.collect::<Vec<_>>())
            }
            "intr.vector.interleave2" => {
                let picks = (0..2 * at(0).shape.lanes).map(|lane| Some((lane as usize % 2, lane / 2)));
                Val::shuffle(&[at(0), at(1)], &picks.collect::<Vec<_>>())
            }
            "intr.vector.deinterleave2" => {
                return Ok(Some([0, 1].map(|first| at(0).pick((first..at(0).shape.lanes).step_by(2))).into()));
            }
            "intr.vscale" => return Err("needs scalable vectors, which the CPU back end does not support".into()),
            _ => return Ok(None),
        })
    }

    /// The mask in which the first `count` lanes are set.
    pub(super) fn first_lanes(&self, count: Val<'e>, mask: Shape) -> Val<'e> {
        let count = count.resize(count.width().max(32), false);
        let count = count.preferring(IntCC::UnsignedLessThan, count.int(mask.lanes.into())).resize(32, false);
        let numbers = self.emitter.lane_numbers(mask.with_element(Element::Int(32)));
        numbers.compare(IntCC::SignedLessThan, count.splat(numbers.shape))
    }

    pub(super) fn reduction(&self, op: Op, kind: &str, start: Option<Val<'e>>, vector: Val<'e>) -> Option<Val<'e>> {
        let relaxed = relaxed(op, self.ir);
        let in_any_order = |combine: &dyn Fn(Val<'e>, Val<'e>) -> Val<'e>| {
            let reduced = vector.reduce(combine);
            Some(start.map_or(reduced, |start| combine(start, reduced)))
        };
        if let Some(combine) = integer_combiner(kind) {
            return in_any_order(&combine);
        }
        if let Some(kind) = extremum(kind) {
            return in_any_order(&|left, right| left.extremum(kind, relaxed, right));
        }
        let opcode = [("fadd", Opcode::Fadd), ("fmul", Opcode::Fmul)].into_iter().find(|known| known.0 == kind)?.1;
        let combine = |left: Val<'e>, right| left.float_binary(opcode, right);
        if relaxed.reassociate {
            in_any_order(&combine)
        } else {
            start.into_iter().chain(vector.lanes()).reduce(combine)
        }
    }

    fn masked(&self, op: Op, kind: &str) -> Outcome<'e> {
        let emitter = self.emitter;
        if let "load" | "gather" | "expandload" = kind {
            let ([address, mask], shape) = (self.operands(op), self.result_shape(op)?);
            let has_fallback = op.operands(self.ir).len() > 2;
            let fallback = if has_fallback { self.operand(op, 2) } else { emitter.uniform(shape, &[]) };
            require(mask.shape.lanes == shape.lanes && fallback.shape.lanes == shape.lanes)?;
            require(fallback.shape.element == shape.element)?;
            let by_lane = || [mask.gather(consecutive(address, shape), fallback)];
            return one(match kind {
                "gather" => mask.gather(address.lanes(), fallback),
                "expandload" => mask.gather(compressed(address, mask, shape), fallback),
                _ if shape.is_plain() => emitter.either(mask.all(), || [address.load(shape, 0)], by_lane)[0],
                _ => by_lane()[0],
            });
        }
        let [vector, address, mask] = self.operands(op);
        let by_lane = || mask.scatter(consecutive(address, vector.shape), vector);
        match kind {
            "scatter" => mask.scatter(address.lanes(), vector),
            "compressstore" => mask.scatter(compressed(address, mask, vector.shape), vector),
            "store" if vector.shape.is_plain() => emitter.run_either(mask.all(), || address.store(vector, 0), by_lane),
            "store" => by_lane(),
            _ => return Ok(None),
        }
        nothing()
    }

    /// A matrix is a vector of one column after another.
    fn matrix(&self, op: Op, kind: &str) -> Outcome<'e> {
        let at = |position| self.operand(op, position);
        let size = |rows: &str, columns: &str, shape: Shape| {
            let (rows, columns) = (self.number(op, rows)?, self.number(op, columns)?);
            require(rows.checked_mul(columns) == Some(shape.lanes)).map(|()| (rows, columns))
        };
        let column = |matrix: Val<'e>, rows: u32, index: u32| matrix.pick(index * rows..(index + 1) * rows);
        let column_address = |start: Val<'e>, step: Val<'e>, shape: Shape, index: u32| {
            start + step.resize(64, false) * (i64::from(index) * stride(shape))
        };
        match kind {
            "transpose" => {
                let (rows, columns) = size("rows", "columns", at(0).shape)?;
                one(at(0).pick((0..rows * columns).map(|lane| lane % columns * rows + lane / columns)))
            }
            "multiply" => {
                let [left, right] = self.operands(op);
                let (rows, depth) = size("lhs_rows", "lhs_columns", left.shape)?;
                let (_, columns) = size("lhs_columns", "rhs_columns", right.shape)?;
                require(left.shape.element == right.shape.element)?;
                if u64::from(left.shape.lanes) * u64::from(columns) > MAX_PRODUCTS {
                    return Err(format!("needs more than {MAX_PRODUCTS} products"));
                }
                let left: Vec<_> = (0..depth).map(|index| column(left, rows, index)).collect();
                let is_float = right.shape.element.is_float();
                let result_column = |index: u32| {
                    let product = |(step, &left): (u32, &Val<'e>)| {
                        let factor = right.lane(index * depth + step).splat(left.shape);
                        if is_float { left.float_binary(Opcode::Fmul, factor) } else { left * factor }
                    };
                    let add =
                        |sum: Val<'e>, term| if is_float { sum.float_binary(Opcode::Fadd, term) } else { sum + term };
                    (0..).zip(&left).map(product).reduce(add).expect("a vector has a lane")
                };
                one(Val::concatenate(&(0..columns).map(result_column).collect::<Vec<_>>()))
            }
            "column.major.load" => {
                let shape = self.result_shape(op)?;
                let (rows, columns) = size("rows", "columns", shape)?;
                let load = |index| column_address(at(0), at(1), shape, index).load(Shape::new(shape.element, rows), 0);
                one(Val::concatenate(&(0..columns).map(load).collect::<Vec<_>>()))
            }
            "column.major.store" => {
                let (rows, columns) = size("rows", "columns", at(0).shape)?;
                for index in 0..columns {
                    column_address(at(1), at(2), at(0).shape, index).store(column(at(0), rows, index), 0);
                }
                nothing()
            }
            _ => Ok(None),
        }
    }
}
