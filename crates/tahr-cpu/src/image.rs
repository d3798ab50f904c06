//! Constants as the bytes that they are in memory.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tahr_dialects::llvm::{self, GepIndex};
use tahr_ir::{Attr, AttrKind, Dense, Int, Ir, Module, Op, Region, Result, Type, Value, with_stack};

use crate::types::{layout, member, member_count};

/// The largest constant that is spelled out, in bytes. Zeros and splats may be larger.
const MAX_EXPANDED_SIZE: u64 = 1 << 30;

/// The contents of a constant.
#[derive(Clone, Default)]
pub(crate) struct Image {
    pub size: u64,
    /// Repeats to fill the size. If it is empty, all bytes are zero.
    pub pattern: Vec<u8>,
    /// The offsets of the words to which a symbol's address is added.
    pub pointers: BTreeMap<u64, &'static str>,
}

impl Image {
    pub fn zeros(ty: Type) -> Result<Self, String> {
        Ok(Self { size: layout(ty)?.size, ..Self::default() })
    }

    pub fn of_attribute(value: Attr, ty: Type, module: &Module) -> Result<Self, String> {
        let mut image = Self::zeros(ty)?;
        let mismatch = || format!("has a value that the CPU back end cannot read as {ty}");
        match value.kind() {
            AttrKind::Integer(number, _) => {
                let number = Int::new(ty.width().unwrap_or(64), number.signed().clone());
                let number = llvm::scalar_constant(value, ty).and_then(Attr::as_int).unwrap_or(&number);
                number.write_le_bytes(image.size.min(MAX_EXPANDED_SIZE) as usize, &mut image.pattern);
            }
            AttrKind::Float(number, _) => {
                let number =
                    ty.as_float().filter(|&kind| kind != number.kind()).map_or(*number, |to| number.convert(to));
                image.write(0, &number.bits().to_le_bytes()[..image.size.min(16) as usize])?;
            }
            AttrKind::String(bytes, _) => image.write(0, bytes)?,
            AttrKind::Symbol(path) if image.size == 8 => drop(image.pointers.insert(0, path[0])),
            AttrKind::Array(elements) if member_count(ty) == Some(elements.len() as u64) => {
                for (index, &element) in (0..).zip(elements) {
                    let (offset, ty) = member(ty, index).ok_or_else(mismatch)?;
                    image.insert(offset, &with_stack(|| Self::of_attribute(element, ty, module))?)?;
                }
            }
            AttrKind::Dense(dense) => image.fill(ty, dense.ty(), dense.bytes())?,
            AttrKind::DenseResource(key, shaped) => {
                let blob = module.resources.get(key).and_then(|blob| blob.get(4..));
                image.fill(
                    ty,
                    *shaped,
                    blob.ok_or_else(|| format!("needs the resource '{key}', which is missing"))?,
                )?;
            }
            AttrKind::Sparse(indices, values, shaped) => {
                image.expand()?;
                image.fill(ty, *shaped, &scattered(*indices, *values, *shaped).ok_or_else(mismatch)?)?;
            }
            _ if value.downcast::<llvm::ZeroAttr>().is_some()
                || value.downcast::<llvm::UndefAttr>().is_some()
                || value.downcast::<llvm::PoisonAttr>().is_some() => {}
            _ => return Err(mismatch()),
        }
        Ok(image)
    }

    /// Takes the elements of the shaped type `source`, or one for all, from `bytes`.
    fn fill(&mut self, ty: Type, source: Type, bytes: &[u8]) -> Result<(), String> {
        let mismatch = || format!("has elements that do not fit the type {ty}");
        let mut leaf = ty;
        while let Some(array) = llvm::as_array(leaf) {
            leaf = array.element;
        }
        let element_size = Dense::element_size(source.scalar()).ok_or_else(mismatch)?;
        let (stride, lanes) = (layout(leaf)?.size as usize, leaf.element_count().unwrap_or(1) as usize);
        let width = leaf.scalar().width().map_or(8 * stride / lanes.max(1), |width| width as usize);
        if self.size == 0 || bytes.iter().all(|&byte| byte == 0) {
            return Ok(());
        }
        let is_splat = bytes.len() == element_size;
        let leaves = if is_splat { 1 } else { self.size as usize / stride };
        if !is_splat && Some(bytes.len()) != (leaves * lanes).checked_mul(element_size) {
            return Err(mismatch());
        }
        self.pattern = allocate((leaves * stride) as u64)?;
        let mut elements = bytes.chunks(element_size).cycle();
        for leaf in self.pattern.chunks_mut(stride) {
            for (lane, element) in (0..lanes).zip(&mut elements) {
                if width == 8 * element_size {
                    leaf[lane * element_size..][..element_size].copy_from_slice(element);
                    continue;
                }
                for bit in 0..width.min(8 * element_size) {
                    let position = lane * width + bit;
                    leaf[position / 8] |= (element[bit / 8] >> (bit % 8) & 1) << (position % 8);
                }
            }
        }
        Ok(())
    }

    pub fn is_zero(&self) -> bool {
        self.pointers.is_empty() && self.pattern.iter().all(|&byte| byte == 0)
    }

    fn byte(&self, offset: u64) -> u8 {
        offset.checked_rem(self.pattern.len() as u64).map_or(0, |index| self.pattern[index as usize])
    }

    /// The limbs of the `width` bits from bit `position` on. The last limb may have later bits too.
    pub fn bits(&self, position: u64, width: u32) -> SmallVec<[u64; 2]> {
        let limb = |start: u64| {
            let bytes = (start / 8..(start + u64::from(width.min(64))).div_ceil(8)).rev();
            (bytes.fold(0, |word, offset| word << 8 | u128::from(self.byte(offset))) >> (start % 8)) as u64
        };
        (position..position + u64::from(width)).step_by(64).map(limb).collect()
    }

    /// Makes the pattern as long as the image.
    pub fn expand(&mut self) -> Result<(), String> {
        if self.pattern.len() as u64 != self.size {
            let mut bytes = allocate(self.size)?;
            for chunk in bytes.chunks_mut(self.pattern.len().max(1)).take_while(|_| !self.pattern.is_empty()) {
                chunk.copy_from_slice(&self.pattern[..chunk.len()]);
            }
            self.pattern = bytes;
        }
        Ok(())
    }

    fn write(&mut self, offset: u64, bytes: &[u8]) -> Result<(), String> {
        self.expand()?;
        let place = self.pattern.get_mut(offset as usize..offset as usize + bytes.len());
        place.ok_or("has a value that is larger than its type")?.copy_from_slice(bytes);
        Ok(())
    }

    fn insert(&mut self, offset: u64, member: &Self) -> Result<(), String> {
        let replaced: Vec<_> = self.pointers.range(offset..offset + member.size).map(|(&at, _)| at).collect();
        replaced.iter().for_each(|at| _ = self.pointers.remove(at));
        if self.pattern.is_empty() && member.is_zero() {
            return Ok(());
        }
        let mut member = member.clone();
        member.expand()?;
        self.pointers.extend(member.pointers.iter().map(|(at, &name)| (offset + at, name)));
        self.write(offset, &member.pattern)
    }

    /// Works out the value that a global's initializer returns.
    pub fn of_initializer(region: Region, global: Op, module: &Module) -> Result<Self> {
        let (ir, mut values) = (&module.ir, FxHashMap::<Value, Self>::default());
        for op in region.ops(ir) {
            let mut operands = Vec::new();
            for operand in op.operands(ir) {
                // Moved if it can be, so that a chain of insertions takes linear time.
                let last_use = operand.single_use(ir).and_then(|_| values.remove(operand));
                let image = last_use.or_else(|| values.get(operand).cloned());
                operands.push(image.ok_or_else(|| op.error(ir, "uses a value that is not a constant"))?);
            }
            if op.is::<llvm::Return>(ir) {
                return operands.pop().ok_or_else(|| op.error(ir, "must give the global's value"));
            }
            let image = evaluate(op, operands, module).map_err(|message| op.error(ir, message))?;
            values.insert(op.result(ir), image);
        }
        Err(global.error(ir, "has an initializer that returns nothing"))
    }
}

fn allocate(size: u64) -> Result<Vec<u8>, String> {
    match size <= MAX_EXPANDED_SIZE {
        true => Ok(vec![0; size as usize]),
        false => Err(format!("has a value of {size} bytes; only zeros and splats may exceed {MAX_EXPANDED_SIZE}")),
    }
}

/// The bytes of all elements of a sparse attribute.
fn scattered(indices: Attr, values: Attr, ty: Type) -> Option<Vec<u8>> {
    let (indices, values, shape) = (indices.as_dense()?, values.as_dense()?, ty.shape()?);
    let size = Dense::element_size(ty.scalar())?;
    let mut bytes = allocate(u64::try_from(ty.element_count()?).ok()?.checked_mul(size as u64)?).ok()?;
    for entry in 0..values.len() {
        let step = |position: i64, (dimension, &extent): (usize, &i64)| {
            position.checked_mul(extent)?.checked_add(indices.get(entry * shape.len() + dimension).as_i64()?)
        };
        let position = usize::try_from(shape.iter().enumerate().try_fold(0, step)?).ok()?;
        bytes.chunks_mut(size).nth(position)?.copy_from_slice(values.element_bytes(entry));
    }
    Some(bytes)
}

/// One op of an initializer.
fn evaluate(op: Op, mut operands: Vec<Image>, module: &Module) -> Result<Image, String> {
    let ir = &module.ir;
    let unsupported = || "cannot be worked out in a global's initializer".to_owned();
    let ty = op.results(ir).first().ok_or_else(unsupported)?.ty(ir);
    let word = |image: &Image| image.bits(0, 64)[0] as i64;
    match op.name(ir) {
        "llvm.mlir.constant" => Image::of_attribute(op.attr(ir, "value").ok_or_else(unsupported)?, ty, module),
        "llvm.mlir.addressof" => Image::of_attribute(op.attr(ir, "global_name").ok_or_else(unsupported)?, ty, module),
        "llvm.mlir.zero" | "llvm.mlir.undef" | "llvm.mlir.poison" => Image::zeros(ty),
        "llvm.insertvalue" => {
            let position = op.cast::<llvm::InsertValue>(ir).ok_or_else(unsupported)?.position(ir);
            let step = |(offset, ty), &index: &i64| member(ty, index as u64).map(|inner| (offset + inner.0, inner.1));
            let (offset, _) = position.iter().try_fold((0, ty), step).ok_or_else(unsupported)?;
            let mut container = operands.swap_remove(0);
            container.insert(offset, &operands[0])?;
            Ok(container)
        }
        "llvm.bitcast" | "llvm.addrspacecast" | "llvm.ptrtoint" | "llvm.inttoptr"
            if layout(ty)?.size == operands[0].size =>
        {
            Ok(operands.swap_remove(0))
        }
        "llvm.getelementptr" if !ty.is_vector() => {
            let gep = op.cast::<llvm::GetElementPtr>(ir).ok_or_else(unsupported)?;
            let (offset, scaled) = address_terms(gep, ir)?;
            let add = |sum: i64, (index, size): (Value, i64)| {
                Some(sum.wrapping_add(index.constant_int(ir)?.wrapping_mul(size)))
            };
            let offset = scaled.into_iter().try_fold(offset, add).ok_or_else(unsupported)?;
            let mut address = operands.swap_remove(0);
            address.pattern = word(&address).wrapping_add(offset).to_le_bytes().to_vec();
            Ok(address)
        }
        _ => Err(unsupported()),
    }
}

/// What a `getelementptr` adds to its base: a constant, and indices that are each multiplied by a size.
pub(crate) fn address_terms(gep: llvm::GetElementPtr, ir: &Ir) -> Result<(i64, Vec<(Value, i64)>), String> {
    let (mut ty, mut constant, mut scaled) = (gep.elem_type(ir), 0i64, Vec::new());
    for (position, index) in gep.indices(ir).into_iter().enumerate() {
        if position > 0 {
            if let (Some(_), GepIndex::Constant(field)) = (llvm::as_struct(ty), index) {
                let offset;
                (offset, ty) = member(ty, field as u64).ok_or_else(|| format!("indexes {ty}, which has no layout"))?;
                constant = constant.wrapping_add(offset as i64);
                continue;
            }
            ty = llvm::as_array(ty).map_or(ty.scalar(), |array| array.element);
        }
        let size = layout(ty)?.size as i64;
        match index {
            GepIndex::Constant(index) => constant = constant.wrapping_add(size.wrapping_mul(index.into())),
            GepIndex::Dynamic(index) => scaled.push((index, size)),
        }
    }
    Ok((constant, scaled))
}
