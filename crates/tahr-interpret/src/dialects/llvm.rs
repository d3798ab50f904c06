//! The llvm dialect's aggregates and memory. Its other ops are defined with their like at higher levels.

use tahr_dialects::llvm::{self, AtomicBinOp, GepIndex};
use tahr_ir::{Attr, Op, Property};

use crate::access::{member_offset, size_of};
use crate::memory::Owner;
use crate::scalar::{bits, combiner};
use crate::{Datum, Eval, Fault, FaultKind, Machine, Semantics};

fn with_member(aggregate: &Datum, position: &[i64], member: &Datum) -> Datum {
    let Some((&first, rest)) = position.split_first() else { return member.clone() };
    let item =
        |(number, old): (i64, &Datum)| if number == first { with_member(old, rest, member) } else { old.clone() };
    (0..).zip(aggregate.lanes()).map(item).collect()
}

/// Its flags are not checked: a pointer that leaves its allocation is a fault where it is used.
fn element_pointer(m: &mut Machine, op: Op) -> Eval<Datum> {
    let indices = op.cast::<llvm::GetElementPtr>(m.ir).map(|op| op.indices(m.ir)).unwrap_or_default();
    let outermost = m.property(op, "elem_type", Attr::as_type)?;
    m.map_lanes(op, |operands, _| {
        if let Some(poison) = operands.iter().find(|operand| operand.is_poison()) {
            return Ok(poison.clone());
        }
        let (mut address, mut dynamic, mut ty) = (operands[0].as_u64()?, operands[1..].iter(), outermost);
        for (level, index) in indices.iter().enumerate() {
            let index = match index {
                GepIndex::Constant(index) => i64::from(*index),
                GepIndex::Dynamic(_) => dynamic.next().map_or(Ok(0), Datum::as_i64)?,
            };
            let offset;
            (offset, ty) = match llvm::as_struct(ty).filter(|_| level > 0) {
                Some(record) => (member_offset(ty, index as usize)?, record.fields[index as usize]),
                None => {
                    let element =
                        if level == 0 { ty } else { llvm::as_array(ty).map_or(ty.scalar(), |array| array.element) };
                    (size_of(element)?.wrapping_mul(index as u64), element)
                }
            };
            address = address.wrapping_add(offset);
        }
        Ok(Datum::index(address))
    })
}

/// The target and the length of a `memcpy` or a `memset`.
fn target_range(m: &mut Machine, op: Op) -> Eval<(u64, u64)> {
    let length = match op.attr(m.ir, "len").and_then(Attr::as_i64) {
        Some(length) => length as u64,
        None => m.operand(op, 2).as_u64()?,
    };
    m.spend(length / 64)?;
    Ok((m.operand(op, 0).as_u64()?, length))
}

pub(super) fn define(s: &mut Semantics) {
    s.value("llvm.extractvalue", |m, op| {
        Ok(m.integers(op, "position")?
            .into_iter()
            .fold(m.operand(op, 0), |outer, member| &outer.lanes()[member as usize])
            .clone())
    });
    s.value("llvm.insertvalue", |m, op| {
        Ok(with_member(m.operand(op, 0), &m.integers(op, "position")?, m.operand(op, 1)))
    });
    s.value("llvm.getelementptr", element_pointer);

    s.value("llvm.alloca", |m, op| {
        let size = size_of(m.property(op, "elem_type", Attr::as_type)?)?.saturating_mul(m.operand(op, 0).as_u64()?);
        m.memory.allocate(size, Owner::Stack, m.location).map(Datum::index)
    });
    s.value("llvm.intr.stacksave", |m, _| Ok(Datum::index(m.memory.stack_height())));
    s.effect("llvm.intr.stackrestore", |m, op| {
        m.operand(op, 0).as_u64().map(|height| m.memory.unwind(height as usize, m.location))
    });
    s.value("llvm.load", |m, op| m.load(m.operand(op, 0).as_u64()?, m.result_type(op)));
    s.effect("llvm.store", |m, op| {
        m.store(m.operand(op, 1).as_u64()?, m.operand_type(op, 0), &m.operand(op, 0).clone())
    });
    s.effect("llvm.intr.memcpy llvm.intr.memcpy.inline llvm.intr.memmove", |m, op| {
        let ((target, length), source) = (target_range(m, op)?, m.operand(op, 1).as_u64()?);
        if (1..length).contains(&target.abs_diff(source)) && op.name(m.ir) != "llvm.intr.memmove" {
            return Err(Fault::undefined("the source and the target of a 'memcpy' overlap"));
        }
        m.memory.copy(target, source, length)
    });
    s.effect("llvm.intr.memset llvm.intr.memset.inline", |m, op| {
        let (target, length) = target_range(m, op)?;
        match m.operand(op, 1) {
            Datum::Poison(poison) => m.memory.write_poison(target, length, *poison),
            byte => m.memory.fill(target, length, byte.as_u64()? as u8),
        }
    });
    s.value("llvm.atomicrmw", |m, op| {
        let (address, ty) = (m.operand(op, 0).as_u64()?, m.result_type(op));
        let combine = combiner(m.property(op, "bin_op", AtomicBinOp::from_attr)?.word(), ty)?;
        let (old, site, value) = (m.load(address, ty)?, m.site(op)?, m.operand(op, 1));
        let lanes = old.lanes().iter().zip(value.lanes()).map(|(old, value)| site.join(combine, old, value));
        m.store(address, ty, &super::vector::of_lanes(ty, lanes.collect::<Eval<_>>()?)).map(|()| old)
    });
    s.value("llvm.cmpxchg", |m, op| {
        let (address, ty) = (m.operand(op, 0).as_u64()?, m.operand_type(op, 1));
        let old = m.load(address, ty)?;
        let is_expected = bits::of(&old)? == bits::of(m.operand(op, 1))?;
        if is_expected {
            m.store(address, ty, &m.operand(op, 2).clone())?;
        }
        Ok([old, Datum::bool(is_expected)].into_iter().collect())
    });

    s.effect("llvm.intr.trap llvm.intr.debugtrap", |_, _| Err(Fault::new(FaultKind::Check, "the program traps")));
    s.effect("llvm.intr.assume", |m, op| match m.operand(op, 0).as_bool()? {
        true => Ok(()),
        false => Err(Fault::undefined("an assumption does not hold")),
    });
    s.value("llvm.intr.is.constant", |_, _| Ok(Datum::bool(false)));
    s.value(
        "llvm.intr.expect llvm.intr.expect.with.probability llvm.intr.ssa.copy llvm.intr.threadlocal.address \
         llvm.intr.launder.invariant.group llvm.intr.strip.invariant.group llvm.intr.ptr.annotation \
         llvm.intr.annotation llvm.intr.invariant.start",
        |m, op| Ok(m.operand(op, 0).clone()),
    );
    s.effect(
        "llvm.fence llvm.intr.prefetch llvm.intr.lifetime.start llvm.intr.lifetime.end llvm.intr.invariant.end \
         llvm.intr.dbg.declare llvm.intr.dbg.value llvm.intr.dbg.label llvm.intr.var.annotation \
         llvm.intr.experimental.noalias.scope.decl",
        |_, _| Ok(()),
    );
}
