//! The llvm dialect's types as rows of numbers and vectors.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use tahr_dialects::llvm;
use tahr_ir::{FloatKind, Type, with_stack};

use crate::emit::{Element, Shape};

/// The most lanes of a vector, and the most registers of any value. Code grows with both.
const MAX_REGISTERS: usize = 1 << 14;
/// The widest integer. The code of a product grows with its square.
const MAX_INTEGER_WIDTH: u32 = 4096;
/// The largest value in bytes, so that every offset into one fits an instruction.
const MAX_VALUE_SIZE: u64 = 1 << 30;

/// A number or a vector inside a value.
#[derive(Clone, Copy)]
pub(crate) struct Leaf {
    /// Where it lies in memory.
    pub offset: u32,
    pub shape: Shape,
}

/// The layout in memory, or why there is none.
pub(crate) fn layout(ty: Type) -> Result<llvm::Layout, String> {
    llvm::layout_of(ty).ok_or_else(|| match ty.is_scalable() {
        true => format!("uses the scalable vector {ty}, which the CPU back end does not support"),
        false => format!("uses the type {ty}, which has no fixed size"),
    })
}

/// The shape of a number, a pointer or a vector.
pub(crate) fn shape(ty: Type) -> Result<Shape, String> {
    let unsupported = |why: &str| format!("uses the type {ty}, which the CPU back end does not support{why}");
    let (scalar, lanes) = match ty.as_vector() {
        None => (ty, 1),
        Some(_) if ty.is_scalable() => return Err(unsupported(": it has no scalable vectors")),
        Some(vector) if vector.shape.len() == 1 => (vector.element, vector.shape[0]),
        Some(_) => return Err(unsupported("")),
    };
    let element = match (scalar.as_float(), scalar.width()) {
        (Some(FloatKind::F16), _) => Element::F16,
        (Some(FloatKind::BF16), _) => Element::BF16,
        (Some(FloatKind::F32), _) => Element::F32,
        (Some(FloatKind::F64), _) => Element::F64,
        (None, Some(width @ 1..=MAX_INTEGER_WIDTH)) => Element::Int(width),
        (None, Some(1..)) => return Err(unsupported(&format!(": integers have at most {MAX_INTEGER_WIDTH} bits"))),
        _ if llvm::is_ptr(scalar) => Element::Int(64),
        _ => return Err(unsupported("")),
    };
    let shape = (1..=MAX_REGISTERS as i64).contains(&lanes).then(|| Shape::new(element, lanes as u32));
    let fits = |shape: &Shape| shape.registers() <= MAX_REGISTERS;
    shape.filter(fits).ok_or_else(|| unsupported(&format!(": a vector has at most {MAX_REGISTERS} lanes")))
}

/// The offset and type of an array's or a struct's member.
pub(crate) fn member(aggregate: Type, index: u64) -> Option<(u64, Type)> {
    match llvm::as_array(aggregate) {
        Some(array) => Some((llvm::layout_of(array.element)?.size.checked_mul(index)?, array.element)),
        None => {
            let record = llvm::as_struct(aggregate)?;
            Some((record.field_offset(index as usize)?, record.fields[index as usize]))
        }
    }
}

/// The number of members of an array or a struct.
pub(crate) fn member_count(aggregate: Type) -> Option<u64> {
    let fields = || llvm::as_struct(aggregate).map(|record| record.fields.len() as u64);
    llvm::as_array(aggregate).map(|array| array.len).or_else(fields)
}

/// Remembers the leaves of types.
#[derive(Default)]
pub(crate) struct Types {
    leaves: FxHashMap<Type, Rc<[Leaf]>>,
    counts: FxHashMap<Type, usize>,
}

impl Types {
    pub fn leaves(&mut self, ty: Type) -> Result<Rc<[Leaf]>, String> {
        if let Some(leaves) = self.leaves.get(&ty) {
            return Ok(leaves.clone());
        }
        let too_large = || format!("uses a value of type {ty}, which takes more than {MAX_REGISTERS} registers");
        if llvm::is_aggregate(ty) && (layout(ty)?.size > MAX_VALUE_SIZE || self.count(ty) > MAX_REGISTERS) {
            return Err(too_large());
        }
        let (mut leaves, mut pending) = (Vec::new(), vec![(0, ty)]);
        while let Some((offset, ty)) = pending.pop() {
            match member_count(ty) {
                None => leaves.push(Leaf { offset: offset as u32, shape: shape(ty)? }),
                Some(_) if self.count(ty) == 0 => {}
                Some(count) => {
                    let members = (0..count).rev().filter_map(|index| member(ty, index));
                    pending.extend(members.map(|(inner, ty)| (offset + inner, ty)));
                }
            }
        }
        if leaves.iter().map(|leaf| leaf.shape.registers()).sum::<usize>() > MAX_REGISTERS {
            return Err(too_large());
        }
        Ok(self.leaves.entry(ty).or_insert(leaves.into()).clone())
    }

    /// The number of leaves; it saturates.
    fn count(&mut self, ty: Type) -> usize {
        if !llvm::is_aggregate(ty) {
            return 1;
        }
        if let Some(&count) = self.counts.get(&ty) {
            return count;
        }
        let count = with_stack(|| match (llvm::as_array(ty), llvm::as_struct(ty)) {
            (Some(array), _) => self.count(array.element).saturating_mul(array.len as usize),
            (_, Some(record)) => record.fields.iter().fold(0, |sum, &field| self.count(field).saturating_add(sum)),
            _ => 1,
        });
        self.counts.insert(ty, count);
        count
    }

    /// Which of the leaves of a value make up its member at `position`.
    pub fn member_leaves(&mut self, mut ty: Type, position: &[i64]) -> std::ops::Range<usize> {
        let mut start = 0;
        for &index in position {
            let inner = llvm::member_type(ty, &[index]).expect("the verifier checks positions");
            start += match llvm::as_struct(ty) {
                Some(record) => record.fields[..index as usize].iter().map(|&field| self.count(field)).sum(),
                None => self.count(inner) * index as usize,
            };
            ty = inner;
        }
        start..start + self.count(ty)
    }
}
