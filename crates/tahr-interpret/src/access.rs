//! Typed values in memory, and the elements of memrefs.

use tahr_dialects::llvm;
use tahr_ir::{DYNAMIC, Int, Type, TypeKind};

use crate::memory::Owner;
use crate::representation::{lane_count, members, stored_type};
use crate::scalar::bits;
use crate::shape::{contains, count, dense_strides, positions};
use crate::{Datum, Eval, Fault, Machine, MemRef};

/// The distance in bytes between neighbours in an array of `ty`.
pub(crate) fn size_of(ty: Type) -> Eval<u64> {
    let layout = llvm::layout_of(stored_type(ty));
    layout.map(|layout| layout.size).ok_or_else(|| Fault::unsupported(format_args!("keep {ty} in memory")))
}

/// The distance in bytes from the start of an array or a struct to one of its members.
pub(crate) fn member_offset(aggregate: Type, member: usize) -> Eval<u64> {
    let offset = match llvm::as_array(aggregate) {
        Some(array) => Some(size_of(array.element)?.wrapping_mul(member as u64)),
        None => llvm::as_struct(aggregate).and_then(|record| record.field_offset(member)),
    };
    offset.ok_or_else(|| Fault::unsupported(format_args!("keep {aggregate} in memory")))
}

impl MemRef {
    /// The position of an element after `aligned`, be it in bounds or not.
    pub(crate) fn position(&self, indices: &[i64]) -> i64 {
        let steps = indices.iter().zip(&self.strides).map(|(index, stride)| index.wrapping_mul(*stride));
        steps.fold(self.offset, i64::wrapping_add)
    }

    /// The address `further` elements after that of `indices`. Only the allocation limits it.
    pub(crate) fn address_after(&self, indices: &[i64], further: i64) -> Eval<u64> {
        let position = self.position(indices).wrapping_add(further) as u64;
        Ok(self.aligned.wrapping_add(position.wrapping_mul(size_of(self.element)?)))
    }

    /// The address of an element, which must be in bounds.
    pub fn address(&self, indices: &[i64]) -> Eval<u64> {
        if !contains(&self.sizes, indices) {
            let sizes = &self.sizes;
            return Err(Fault::undefined(format_args!("out of bounds: index {indices:?} of the sizes {sizes:?}")));
        }
        self.address_after(indices, 0)
    }
}

impl Machine<'_> {
    /// Reads a value from memory. What was never written comes as poison.
    pub fn load(&mut self, address: u64, ty: Type) -> Eval<Datum> {
        if let Some(width) = bits::width(ty) {
            return Ok(match self.memory.read(address, width.div_ceil(8).into(), self.location)? {
                Ok(bytes) => bits::typed(Int::from_le_bytes(width, bytes), ty),
                Err(poison) => Datum::Poison(poison),
            });
        }
        let stored = stored_type(ty);
        if stored != ty {
            let value = self.load(address, stored)?;
            return Ok(self.convert(&[value], &[stored], &[ty])?.remove(0));
        }
        if let Some(width) = bits::width(ty.scalar()) {
            // Lanes are packed, so those that do not fill whole bytes are cut from the bytes.
            let unit = if width % 8 == 0 { ty.scalar() } else { Type::i8() };
            let size = u64::from(bits::width(unit).unwrap_or(8) / 8);
            let places = (0..(lane_count(ty) as u64 * u64::from(width)).div_ceil(8)).step_by(size.max(1) as usize);
            let units = places.map(|offset| self.load(address.wrapping_add(offset), unit)).collect::<Eval<Vec<_>>>()?;
            return Ok(bits::regroup(&units, unit, ty.scalar(), lane_count(ty))?.into_iter().collect());
        }
        let member = |(number, member)| self.load(address.wrapping_add(member_offset(ty, number)?), member);
        members(ty)?.into_iter().enumerate().map(member).collect()
    }

    /// Writes a value of the type `ty` to memory.
    pub fn store(&mut self, address: u64, ty: Type, value: &Datum) -> Eval {
        if let Some(width) = bits::width(ty) {
            let (size, mut bytes) = (width.div_ceil(8), Vec::new());
            if let Datum::Poison(poison) = value {
                return self.memory.write_poison(address, size.into(), *poison);
            }
            bits::of(value)?.write_le_bytes(size as usize, &mut bytes);
            return self.memory.write(address, &bytes);
        }
        let stored = stored_type(ty);
        if stored != ty {
            let value = self.convert(std::slice::from_ref(value), &[ty], &[stored])?.remove(0);
            return self.store(address, stored, &value);
        }
        if let Some(width) = bits::width(ty.scalar()) {
            let (unit, size) = if width % 8 == 0 { (ty.scalar(), width as usize / 8) } else { (Type::i8(), 1) };
            let count = (lane_count(ty) * width as usize).div_ceil(8 * size.max(1));
            let units = bits::regroup(value.lanes(), ty.scalar(), unit, count)?;
            let store = |(number, part)| self.store(address.wrapping_add((number * size) as u64), unit, part);
            return units.iter().enumerate().try_for_each(store);
        }
        let store =
            |(number, (member, part))| self.store(address.wrapping_add(member_offset(ty, number)?), member, part);
        members(ty)?.into_iter().zip(value.lanes()).enumerate().try_for_each(store)
    }

    /// A new memref of the type `ty`, with `dynamic` for its open sizes. Open strides leave no gaps.
    pub(crate) fn allocate(&mut self, ty: Type, dynamic: &[i64], owner: Owner) -> Eval<MemRef> {
        let refuse = || Fault::unsupported(format_args!("allocate {ty}, which has no strided layout"));
        let TypeKind::MemRef(memref) = ty.kind() else { return Err(refuse()) };
        let (sizes, layout) = (merge(&memref.shape, dynamic), memref.strided_layout().ok_or_else(refuse)?);
        if sizes.iter().any(|&size| size < 0) {
            return Err(Fault::undefined(format_args!("allocation with a negative size: {sizes:?}")));
        }
        let mut strides = dense_strides(&sizes);
        let mut extent = count(&sizes);
        let offset = if layout.offset == DYNAMIC { 0 } else { layout.offset };
        if memref.layout.is_some() {
            let given = strides.iter_mut().zip(&layout.strides).filter(|(_, given)| **given != DYNAMIC);
            given.for_each(|(stride, given)| *stride = *given);
            let reach = sizes.iter().zip(&strides).map(|(size, stride)| (size - 1).saturating_mul(*stride).max(0));
            extent = if extent == 0 { 0 } else { reach.fold(offset.max(0), i64::saturating_add) as u64 + 1 };
        }
        let address = self.memory.allocate(extent.saturating_mul(size_of(memref.element)?), owner, self.location)?;
        Ok(MemRef { element: memref.element, allocated: address, aligned: address, offset, sizes, strides })
    }

    /// A memref to pass to a function. It has `dynamic` for the open sizes of `ty`, starts with `elements` in row-major
    /// order, and lives as long as the machine.
    pub fn buffer(&mut self, ty: Type, dynamic: &[i64], elements: impl IntoIterator<Item = Datum>) -> Eval<Datum> {
        let view = self.allocate(ty, dynamic, Owner::Program)?;
        for (position, element) in positions(&view.sizes).zip(elements) {
            self.store(view.address(&position)?, view.element, &element)?;
        }
        Ok(view.into())
    }

    /// The elements of a memref, in row-major order.
    pub fn elements(&mut self, view: &MemRef) -> Eval<Vec<Datum>> {
        self.spend_on_values(count(&view.sizes))?;
        positions(&view.sizes).map(|position| self.load(view.address(&position)?, view.element)).collect()
    }

    /// Copies each element of `source` to the same position of `target`.
    pub(crate) fn copy_elements(&mut self, source: &MemRef, target: &MemRef) -> Eval {
        if source.sizes != target.sizes {
            return Err(Fault::undefined(format_args!("copy from the sizes {:?} to {:?}", source.sizes, target.sizes)));
        }
        self.spend(count(&source.sizes))?;
        let size = size_of(source.element)?;
        positions(&source.sizes).try_for_each(|at| self.memory.copy(target.address(&at)?, source.address(&at)?, size))
    }
}

/// `fixed`, with the next of `dynamic` for each entry that is open.
pub(crate) fn merge(fixed: &[i64], dynamic: &[i64]) -> Vec<i64> {
    let mut dynamic = dynamic.iter().copied();
    fixed.iter().map(|&entry| if entry == DYNAMIC { dynamic.next().unwrap_or(0) } else { entry }).collect()
}
