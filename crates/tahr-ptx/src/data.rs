//! Constants, and the contents of globals.

use tahr_dialects::llvm;
use tahr_ir::{Attr, AttrKind, Dense, Ir, Type, Value, with_stack};

use crate::types::{check_storable, layout, member};

/// The largest global that starts as anything but zeros, in bytes.
const MAX_INITIALISED: u64 = 1 << 26;

fn is_blank(value: Attr) -> bool {
    value.downcast::<llvm::ZeroAttr>().is_some()
        || value.downcast::<llvm::UndefAttr>().is_some()
        || value.downcast::<llvm::PoisonAttr>().is_some()
        || value.as_dense().is_some_and(|dense| dense.bytes().iter().all(|&byte| byte == 0))
}

/// Bytes that are zero from their end on.
#[derive(Default)]
pub(crate) struct Image(pub Vec<u8>);

impl Image {
    fn put(&mut self, offset: u64, bytes: &[u8]) -> Result<(), String> {
        let (start, end) = (offset as usize, offset.saturating_add(bytes.len() as u64));
        if end > MAX_INITIALISED {
            return Err(format!("has a value of more than {MAX_INITIALISED} bytes, which only zeros may exceed"));
        }
        self.0.resize(self.0.len().max(end as usize), 0);
        self.0[start..end as usize].copy_from_slice(bytes);
        Ok(())
    }

    /// The 8 bytes from `offset` on.
    pub fn word(&self, offset: u64) -> u64 {
        u64::from_le_bytes(std::array::from_fn(|at| self.0.get(offset as usize + at).copied().unwrap_or(0)))
    }

    /// Writes a constant of the type `ty`. Each lane of a vector gets bytes of its own.
    pub fn write(&mut self, offset: u64, value: Attr, ty: Type) -> Result<(), String> {
        let mismatch = || format!("has a value that the PTX back end cannot read as {ty}");
        let size = layout(ty)?.size;
        match llvm::scalar_constant(value, ty).unwrap_or(value).kind() {
            _ if is_blank(value) => Ok(()),
            AttrKind::Integer(number, _) if size <= 16 && ty.shape().is_none() => {
                let mut bytes = Vec::new();
                number.write_le_bytes(size as usize, &mut bytes);
                self.put(offset, &bytes)
            }
            AttrKind::Float(number, _) if size <= 16 && ty.shape().is_none() => {
                let format = ty.as_float().filter(|&format| format != number.kind());
                self.put(offset, &format.map_or(*number, |to| number.convert(to)).bits().to_le_bytes()[..size as usize])
            }
            AttrKind::String(bytes, _) if bytes.len() as u64 <= size => self.put(offset, bytes),
            AttrKind::Array(members) => (0..).zip(members).try_for_each(|(index, &value)| {
                let (start, ty) = member(ty, index)?;
                with_stack(|| self.write(offset.saturating_add(start), value, ty))
            }),
            AttrKind::Dense(dense) => self.write_elements(offset, dense, ty),
            _ => Err(mismatch()),
        }
    }

    fn write_elements(&mut self, offset: u64, dense: &Dense, ty: Type) -> Result<(), String> {
        let (mut row, mut rows) = (ty, 1u64);
        while let Some(array) = llvm::as_array(row) {
            (row, rows) = (array.element, rows.saturating_mul(array.len));
        }
        let (lanes, step) = (row.element_count().unwrap_or(1) as u64, layout(row.scalar())?.size);
        let fits = Dense::element_size(dense.ty().scalar()).is_some_and(|size| size as u64 <= step);
        if !fits || (!dense.is_splat() && rows.saturating_mul(lanes) != dense.len() as u64) {
            return Err(format!("has elements that do not fit the type {ty}"));
        }
        let stride = layout(row)?.size;
        (0..rows.saturating_mul(lanes)).try_for_each(|position| {
            let bytes = dense.element_bytes(if dense.is_splat() { 0 } else { position as usize });
            self.put(offset.saturating_add(position / lanes * stride + position % lanes * step), bytes)
        })
    }

    /// Writes what an initializer builds from constants.
    fn build(&mut self, offset: u64, mut value: Value, ir: &Ir) -> Result<(), String> {
        let (ty, mut insertions) = (value.ty(ir), Vec::new());
        while let Some(insertion) = value.defined_by::<llvm::InsertValue>(ir) {
            insertions.push(insertion);
            value = insertion.operand(ir, 0);
        }
        let op = value.op(ir).ok_or("has an initializer with arguments")?;
        match (op.name(ir), op.attr(ir, "value")) {
            ("llvm.mlir.constant", Some(constant)) => self.write(offset, constant, ty)?,
            ("llvm.mlir.zero" | "llvm.mlir.undef" | "llvm.mlir.poison", _) => {}
            (name, _) => return Err(format!("is initialised by '{name}', but the PTX back end needs plain numbers")),
        }
        for insertion in insertions.into_iter().rev() {
            let step = |(start, ty): (u64, Type), &index: &i64| {
                member(ty, index as u64).map(|(inner, ty)| (start.saturating_add(inner), ty))
            };
            let (start, part) = insertion.position(ir).iter().try_fold((offset, ty), step)?;
            let [first, end] =
                [start, start.saturating_add(layout(part)?.size)].map(|at| self.0.len().min(at as usize));
            self.0[first..end].fill(0);
            with_stack(|| self.build(start, insertion.operand(ir, 1), ir))?;
        }
        Ok(())
    }

    /// What a global starts as, with no zeros at the end.
    pub fn of_global(global: llvm::Global, ir: &Ir) -> Result<Self, String> {
        let (mut image, ty) = (Self::default(), global.global_type(ir));
        let end = global.initializer(ir).entry(ir).and_then(|block| block.last(ir));
        if let Some(value) = global.value(ir) {
            image.write(0, value, ty)?;
        } else if let Some(&value) = end.and_then(|end| end.operands(ir).first()) {
            image.build(0, value, ir)?;
        }
        image.0.truncate(image.0.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1));
        if image.0.is_empty() { Ok(image) } else { check_storable(ty).map(|()| image) }
    }
}
