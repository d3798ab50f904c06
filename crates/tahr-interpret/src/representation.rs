//! One value at several levels: a memref and its descriptor, a vector and its rows.
//!
//! Every lowering keeps a value's scalars and their order. So a conversion takes values apart into scalars, and builds
//! the new types from those.

use tahr_dialects::llvm;
use tahr_ir::{Type, TypeKind};

use crate::access::{merge, size_of};
use crate::memory::Owner;
use crate::scalar::bits;
use crate::shape::{count, dense_strides};
use crate::{Datum, Eval, Fault, Machine, MemRef};

const MOST_SCALARS: u64 = 1 << 24;
const MOST_LEVELS: usize = 128;

pub(crate) fn lane_count(ty: Type) -> usize {
    ty.shape().map_or(1, count) as usize
}

/// Refuses a type whose values would be too large to hold, or too deep to walk by recursion.
pub(crate) fn check_size(ty: Type) -> Eval {
    let (mut pending, mut scalars) = (vec![(ty, 1u64, 0)], 0u64);
    while let Some((part, copies, level)) = pending.pop() {
        scalars = scalars.saturating_add(copies.max(1));
        if let Some(array) = llvm::as_array(part) {
            pending.push((array.element, copies.max(1).saturating_mul(array.len), level + 1));
        } else if let Some(record) = llvm::as_struct(part) {
            pending.extend(record.fields.iter().map(|&field| (field, copies, level + 1)));
        } else if let Some(element) = part.element() {
            let (lanes, levels) = part.as_vector().map_or((1, 1), |vector| (count(&vector.shape), vector.shape.len()));
            pending.push((element, copies.saturating_mul(lanes), level + levels));
        }
        if scalars > MOST_SCALARS || level > MOST_LEVELS {
            return Err(Fault::unsupported(format_args!(
                "hold a value of more than {MOST_SCALARS} scalars or {MOST_LEVELS} levels"
            )));
        }
    }
    Ok(())
}

/// The types of the items of a [`Datum::List`].
pub(crate) fn members(ty: Type) -> Eval<Vec<Type>> {
    match (ty.kind(), llvm::as_array(ty), llvm::as_struct(ty)) {
        (TypeKind::Vector(vector), ..) => Ok(vec![vector.element; lane_count(ty)]),
        (TypeKind::Complex(part), ..) => Ok(vec![*part; 2]),
        (_, Some(array), _) => Ok(vec![array.element; array.len as usize]),
        (.., Some(record)) => Ok(record.fields.clone()),
        _ => Err(Fault::unsupported(format_args!("hold a value of the type {ty}"))),
    }
}

/// A value of the type `ty`, with what `leaf` gives for each part that is no list.
pub(crate) fn filled(ty: Type, leaf: &mut dyn FnMut(Type) -> Eval<Datum>) -> Eval<Datum> {
    if !(ty.is_vector() || llvm::is_aggregate(ty) || matches!(ty.kind(), TypeKind::Complex(_))) {
        return leaf(ty);
    }
    members(ty)?.into_iter().map(|member| filled(member, leaf)).collect()
}

fn descriptor_type(rank: usize) -> Type {
    llvm::struct_type(&vec![Type::i64(); 3 + 2 * rank])
}

/// The type of the llvm dialect whose bytes a value of `ty` has in memory.
pub(crate) fn stored_type(ty: Type) -> Type {
    match ty.kind() {
        TypeKind::Function(_) => Type::i64(),
        TypeKind::Complex(part) => llvm::struct_type(&[*part; 2]),
        TypeKind::MemRef(memref) => descriptor_type(memref.shape.len()),
        TypeKind::UnrankedMemRef(..) => llvm::struct_type(&[Type::i64(); 2]),
        TypeKind::Vector(vector) => {
            let (&lanes, outer) = vector.shape.split_last().unwrap_or((&1, &[]));
            outer.iter().rfold(Type::vector(&[lanes], vector.element), |row, &size| llvm::array_type(size as u64, row))
        }
        _ => ty,
    }
}

fn descriptor(view: &MemRef) -> impl Iterator<Item = Datum> {
    let numbers = [view.offset].into_iter().chain(view.sizes.iter().chain(&view.strides).copied());
    [view.allocated, view.aligned].map(Datum::index).into_iter().chain(numbers.map(Datum::index))
}

fn described(element: Type, fields: &[Datum]) -> Eval<Datum> {
    if let Some(poison) = fields.iter().find(|field| field.is_poison()) {
        return Ok(poison.clone());
    }
    let numbers = fields.iter().map(Datum::as_i64).collect::<Eval<Vec<_>>>()?;
    let (sizes, strides) = numbers[3..].split_at((numbers.len() - 3) / 2);
    let (allocated, aligned, offset) = (numbers[0] as u64, numbers[1] as u64, numbers[2]);
    Ok(MemRef { element, allocated, aligned, offset, sizes: sizes.to_vec(), strides: strides.to_vec() }.into())
}

/// A memref of a static shape, which may travel as a bare pointer.
fn from_bare_pointer(ty: Type, pointer: &Datum) -> Eval<Datum> {
    let (sizes, address) = (merge(ty.shape().unwrap_or_default(), &[]), pointer.as_u64()?);
    let layout = ty.as_memref().and_then(|memref| memref.strided_layout());
    let (offset, strides) = layout.map_or((0, dense_strides(&sizes)), |layout| (layout.offset, layout.strides));
    Ok(MemRef { element: ty.element().unwrap_or(ty), allocated: address, aligned: address, offset, sizes, strides }
        .into())
}

impl Machine<'_> {
    /// Puts a value into new memory, and gives the address.
    pub(crate) fn spill(&mut self, value: &Datum, ty: Type, owner: Owner) -> Eval<Datum> {
        let address = self.memory.allocate(size_of(ty)?, owner, self.location)?;
        self.store(address, ty, value).map(|()| Datum::index(address))
    }

    /// The memref whose descriptor is in memory.
    pub(crate) fn load_memref(&mut self, element: Type, rank: &Datum, address: &Datum) -> Eval<Datum> {
        let (rank, address) = (rank.as_u64()?, address.as_u64()?);
        let field = |number: u64| self.load(address.wrapping_add(8 * number), Type::i64());
        described(element, &(0..rank.saturating_mul(2).saturating_add(3)).map(field).collect::<Eval<Vec<_>>>()?)
    }

    /// Appends the scalars of a value.
    pub(crate) fn take_apart(&mut self, value: &Datum, ty: Type, scalars: &mut Vec<Datum>) -> Eval {
        match value {
            Datum::MemRef(view) if ty.rank().is_none() => {
                let rank = view.sizes.len();
                let address = self.spill(&descriptor(view).collect(), descriptor_type(rank), Owner::Program)?;
                scalars.extend([Datum::index(rank), address]);
            }
            Datum::MemRef(view) => scalars.extend(descriptor(view)),
            Datum::Poison(_) if ty.is_memref() => scalars.extend(vec![value.clone(); members(stored_type(ty))?.len()]),
            Datum::List(items) => {
                for (item, member) in items.iter().zip(members(ty)?) {
                    self.take_apart(item, member, scalars)?;
                }
            }
            _ => scalars.push(value.clone()),
        }
        Ok(())
    }

    fn put_together(&mut self, ty: Type, next: &mut dyn FnMut() -> Eval<Datum>) -> Eval<Datum> {
        filled(ty, &mut |leaf| match leaf.kind() {
            TypeKind::MemRef(memref) => {
                described(memref.element, &(0..3 + 2 * memref.shape.len()).map(|_| next()).collect::<Eval<Vec<_>>>()?)
            }
            TypeKind::UnrankedMemRef(element, _) => match [next()?, next()?] {
                [poison @ Datum::Poison(_), _] | [_, poison @ Datum::Poison(_)] => Ok(poison),
                [rank, address] => self.load_memref(*element, &rank, &address),
            },
            _ => match (next()?, bits::width(leaf)) {
                (Datum::Int(value), Some(width)) if !leaf.is_float() => Ok(Datum::int(width, value.signed().clone())),
                (value @ (Datum::Int(_) | Datum::Float(_)), Some(width)) if bits::of(&value)?.width() == width => {
                    Ok(bits::typed(bits::of(&value)?, leaf))
                }
                (value @ Datum::Poison(_), _) => Ok(value),
                (value @ Datum::Tensor(_), _) if leaf.is_tensor() => Ok(value),
                (value, _) => Err(Fault::unsupported(format_args!("convert {value} to {leaf}"))),
            },
        })
    }

    /// The values of the types `to` that stand for `values` of the types `from`.
    pub(crate) fn convert(&mut self, values: &[Datum], from: &[Type], to: &[Type]) -> Eval<Vec<Datum>> {
        if from == to {
            return Ok(values.to_vec());
        }
        let is_bare = |(&memref, &pointer): (&Type, &Type)| memref.as_memref().is_some() && llvm::is_ptr(pointer);
        if from.len() == to.len() && from.iter().zip(to).chain(to.iter().zip(from)).any(is_bare) {
            let one = |(value, (from, to)): (&Datum, (&Type, &Type))| match value {
                Datum::MemRef(view) if is_bare((from, to)) => Ok(Datum::index(view.aligned)),
                Datum::Int(_) if is_bare((to, from)) => from_bare_pointer(*to, value),
                Datum::Poison(_) => filled(*to, &mut |_| Ok(value.clone())),
                _ => Ok(self.convert(std::slice::from_ref(value), &[*from], &[*to])?.remove(0)),
            };
            return values.iter().zip(from.iter().zip(to)).map(one).collect();
        }
        let mut scalars = Vec::new();
        values.iter().zip(from).try_for_each(|(value, &ty)| self.take_apart(value, ty, &mut scalars))?;
        let refuse = || Fault::unsupported(format_args!("convert {from:?} to {to:?}"));
        let mut scalars = scalars.into_iter();
        let mut next = || scalars.next().ok_or_else(refuse);
        let converted = to.iter().map(|&ty| self.put_together(ty, &mut next)).collect::<Eval<_>>()?;
        if scalars.next().is_some() { Err(refuse()) } else { Ok(converted) }
    }
}
