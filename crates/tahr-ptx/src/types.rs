//! How a value is taken apart into scalars.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use tahr_dialects::llvm;
use tahr_ir::{FloatKind, Type, with_stack};

use crate::emit::{I64, Kind, Space};

/// The most scalars in one value.
const MAX_SCALARS: usize = 1 << 16;

/// One scalar of a value. An `i128` is two.
#[derive(Clone, Copy)]
pub(crate) struct Leaf {
    /// In bytes.
    pub offset: u64,
    pub kind: Kind,
    /// For a pointer, the space that its type names.
    pub pointer: Option<Space>,
}

impl Leaf {
    pub fn space(self) -> Space {
        self.pointer.unwrap_or_default()
    }

    /// The alignment of this part of a value that is aligned to `whole`.
    pub fn align(self, whole: u64) -> u64 {
        1 << (whole | self.offset).trailing_zeros().min(12)
    }
}

pub(crate) fn layout(ty: Type) -> Result<llvm::Layout, String> {
    llvm::layout_of(ty).ok_or_else(|| format!("uses the type {ty}, which has no fixed size"))
}

/// The offset and type of a member of an array or a struct.
pub(crate) fn member(aggregate: Type, index: u64) -> Result<(u64, Type), String> {
    let found = match (llvm::as_array(aggregate), llvm::as_struct(aggregate)) {
        (Some(array), _) => layout(array.element)?.size.checked_mul(index).zip(Some(array.element)),
        (_, Some(record)) => record.field_offset(index as usize).zip(record.fields.get(index as usize).copied()),
        _ => None,
    };
    found.ok_or_else(|| format!("uses a member of {aggregate} that has no offset"))
}

/// Refuses the vectors whose lanes share bytes in memory.
pub(crate) fn check_storable(ty: Type) -> Result<(), String> {
    let (mut pending, mut seen) = (vec![ty], rustc_hash::FxHashSet::default());
    while let Some(ty) = pending.pop() {
        if ty.is_vector() && ty.scalar().width().is_some_and(|width| width < 8 || !width.is_power_of_two()) {
            return Err(format!(
                "keeps {ty} in memory, but the PTX back end needs lanes of 8, 16, 32 or 64 bits there"
            ));
        }
        pending.extend(llvm::as_array(ty).map(|array| array.element));
        pending
            .extend(llvm::as_struct(ty).iter().flat_map(|record| &record.fields).filter(|&&field| seen.insert(field)));
    }
    Ok(())
}

fn scalar_leaves(ty: Type) -> Result<Vec<Leaf>, String> {
    let pointer = llvm::address_space(ty).map(Space::numbered).transpose()?;
    let leaf = |offset, kind| Leaf { offset, kind, pointer };
    let kind = match (ty.as_float(), ty.width()) {
        _ if pointer.is_some() => I64,
        (Some(FloatKind::F16), _) => Kind::F16,
        (Some(FloatKind::BF16), _) => Kind::BF16,
        (Some(FloatKind::F32), _) => Kind::F32,
        (Some(FloatKind::F64), _) => Kind::F64,
        (None, Some(width @ 1..=64)) if ty.is_integer() => Kind::Int(width),
        (None, Some(128)) => return Ok(vec![leaf(0, I64), leaf(8, I64)]),
        _ => return Err(format!("uses the type {ty}, which the PTX back end does not support")),
    };
    Ok(vec![leaf(0, kind)])
}

/// Remembers the leaves of types.
#[derive(Default)]
pub(crate) struct Types(FxHashMap<Type, Rc<[Leaf]>>);

impl Types {
    pub fn leaves(&mut self, ty: Type) -> Result<Rc<[Leaf]>, String> {
        if let Some(leaves) = self.0.get(&ty) {
            return Ok(leaves.clone());
        }
        let leaves: Rc<[Leaf]> = with_stack(|| self.take_apart(ty))?.into();
        self.0.insert(ty, leaves.clone());
        Ok(leaves)
    }

    fn take_apart(&mut self, ty: Type) -> Result<Vec<Leaf>, String> {
        let count = match (llvm::as_array(ty), llvm::as_struct(ty), ty.as_vector()) {
            (Some(array), ..) => array.len,
            (_, Some(record), _) => record.fields.len() as u64,
            (.., Some(vector)) if vector.shape.len() == 1 && !ty.is_scalable() => vector.shape[0].unsigned_abs(),
            _ => return scalar_leaves(ty),
        };
        let mut all = Vec::new();
        for index in 0..count {
            let (start, part) =
                if ty.is_vector() { (index * layout(ty.scalar())?.size, ty.scalar()) } else { member(ty, index)? };
            all.extend(self.leaves(part)?.iter().map(|&leaf| Leaf { offset: start + leaf.offset, ..leaf }));
            if all.len().max(index as usize) > MAX_SCALARS {
                return Err(format!("uses a value of type {ty}, which takes more than {MAX_SCALARS} registers"));
            }
        }
        Ok(all)
    }

    /// Which leaves of an aggregate are those of the member at `position`.
    pub fn member_leaves(&mut self, mut ty: Type, position: &[i64]) -> Result<Range<usize>, String> {
        let mut start = 0;
        for &index in position {
            let inner = member(ty, index as u64)?.1;
            match llvm::as_struct(ty) {
                Some(record) => {
                    for &field in &record.fields[..index as usize] {
                        start += self.leaves(field)?.len();
                    }
                }
                None => start += self.leaves(inner)?.len() * index as usize,
            }
            ty = inner;
        }
        Ok(start..start + self.leaves(ty)?.len())
    }
}
