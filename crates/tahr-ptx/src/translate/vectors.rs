//! The ops that see a vector as a whole: lanes, reductions and masked accesses.

use tahr_dialects::llvm;
use tahr_ir::{Op, Type};

use super::{Outcome, Row, Translator, nothing};
use crate::emit::{I64, Place, Val};

fn is_lane<'w>(index: Val<'w>, lane: usize) -> Val<'w> {
    index.resize(64, false).compare("eq", lane as i64, false)
}

impl<'w> Translator<'w> {
    pub(super) fn vector(&mut self, op: Op, name: &str) -> Outcome<'w> {
        let (ir, writer) = (self.ir, self.writer);
        if let Some(kind) = name.strip_prefix("intr.masked.") {
            return self.masked(op, kind);
        }
        if let Some(kind) = name.strip_prefix("intr.vector.reduce.") {
            let lanes = self.rows(op)?.concat();
            let sum = lanes[1..].iter().try_fold(lanes[0], |sum, &lane| Val::apply(kind, &[sum, lane]));
            return Ok(sum.map(|sum| vec![sum]));
        }
        let slice = |start: Option<u64>, length: usize, whole: usize| {
            let range = start.and_then(|start| Some(start as usize..(start as usize).checked_add(length)?));
            range.filter(|range| range.end <= whole).ok_or("has a position that is out of range")
        };
        Ok(Some(match name {
            "bitcast" if !llvm::is_aggregate(op.operand(ir, 0).ty(ir)) => {
                let (row, to) = (self.row(op.operand(ir, 0))?, self.result_kind(op)?);
                if !(row.len() * row[0].width() as usize).is_multiple_of(to.width() as usize) {
                    return Err("casts between types of different sizes".into());
                }
                Val::regroup(&row, to)
            }
            "extractelement" => {
                let (lanes, index) = (self.row(op.operand(ir, 0))?, self.held(op, 1)[0]);
                vec![(1..lanes.len()).fold(lanes[0], |found, lane| is_lane(index, lane).select(lanes[lane], found))]
            }
            "insertelement" => {
                let rows = self.rows(op)?;
                rows[0]
                    .iter()
                    .enumerate()
                    .map(|(lane, &old)| is_lane(rows[2][0], lane).select(rows[1][0], old))
                    .collect()
            }
            "shufflevector" => {
                let (lanes, mask) = (self.rows(op)?.concat(), op.attr(ir, "mask"));
                let mask = mask.and_then(|mask| mask.as_dense_array(Type::i32())).unwrap_or_default();
                mask.iter().map(|&index| *lanes.get(index as usize).unwrap_or(&lanes[0])).collect()
            }
            "intr.stepvector" => (0..)
                .zip(self.leaves(op.result(ir))?.iter())
                .map(|(lane, leaf)| writer.constant(leaf.kind, lane))
                .collect(),
            "intr.get.active.lane.mask" => {
                let left = self.held(op, 1)[0].saturating("sub", self.held(op, 0)[0], false).resize(64, false);
                (0..self.leaves(op.result(ir))?.len()).map(|lane| left.compare("gt", lane as i64, false)).collect()
            }
            "intr.vector.extract" => {
                let (lanes, length) = (self.row(op.operand(ir, 0))?, self.leaves(op.result(ir))?.len());
                lanes[slice(self.number(op, "pos"), length, lanes.len())?].into()
            }
            "intr.vector.insert" => {
                let (mut lanes, part) = (self.row(op.operand(ir, 0))?, self.row(op.operand(ir, 1))?);
                let range = slice(self.number(op, "pos"), part.len(), lanes.len())?;
                lanes[range].copy_from_slice(&part);
                lanes
            }
            "intr.vector.interleave2" => {
                let rows = self.rows(op)?;
                rows[0].iter().zip(&rows[1]).flat_map(|(&even, &odd)| [even, odd]).collect()
            }
            "intr.vector.deinterleave2" => {
                let lanes = self.row(op.operand(ir, 0))?;
                (0..2).flat_map(|first| lanes.iter().skip(first).step_by(2)).copied().collect()
            }
            "intr.matrix.transpose" => {
                let (lanes, size) = (self.row(op.operand(ir, 0))?, |name| self.number(op, name).unwrap_or(0) as usize);
                let (rows, columns) = (size("rows"), size("columns"));
                if rows.checked_mul(columns) != Some(lanes.len()) {
                    return Err("has sizes that do not go with its vector".into());
                }
                (0..lanes.len()).map(|lane| lanes[lane % columns * rows + lane / columns]).collect()
            }
            _ => return Ok(None),
        }))
    }

    fn masked(&mut self, op: Op, kind: &str) -> Outcome<'w> {
        let (ir, writer, reads) = (self.ir, self.writer, matches!(kind, "load" | "gather" | "expandload"));
        let (vector, first) = if reads { (op.result(ir), 0) } else { (op.operand(ir, 0), 1) };
        let values = match op.operands(ir).get(2) {
            _ if !reads => self.writable(op, 1).and_then(|_| self.row(vector))?,
            Some(&fallback) => self.row(fallback)?,
            None => self.constant(None, vector.ty(ir))?,
        };
        let (addresses, mask) = (self.held(op, first), self.held(op, first + 1));
        if mask.len() != values.len() {
            return Err("has a mask of another length than its vector".into());
        }
        crate::types::check_storable(vector.ty(ir))?;
        let size = u64::from(values[0].width() / 8);
        let align = self.alignment(op, vector.ty(ir).scalar())?.min(size);
        let (mut offset, mut row) = (writer.constant(I64, 0), Row::new());
        for (lane, (&value, &is_active)) in values.iter().zip(mask).enumerate() {
            let address =
                if let "gather" | "scatter" = kind { addresses[lane % addresses.len()] } else { addresses[0] + offset };
            let place = Place::Address(address, "");
            match reads {
                true => row.extend(writer.except([value], is_active, || [writer.load(place, 0, value.kind, align)])),
                false => writer.when(is_active, || writer.store(place, 0, value, align)),
            }
            let step = offset.with_bits(size);
            offset = offset + if let "expandload" | "compressstore" = kind { is_active.select(step, 0) } else { step };
        }
        if reads { Ok(Some(row)) } else { nothing() }
    }
}
