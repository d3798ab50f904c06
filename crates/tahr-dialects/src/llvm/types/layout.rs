//! Sizes and alignments on a 64-bit target. x86-64 and AArch64 agree on all but vectors wider than 128 bits.

use tahr_ir::Type;

use super::{facts, is_ptr};

/// The room that a value takes in memory, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Layout {
    /// The distance between neighbours in an array; a multiple of `align`.
    pub size: u64,
    /// The natural alignment, a power of two.
    pub align: u64,
    /// How much a store writes: less than `size` for `i24` or `vector<3xf32>`.
    pub store_size: u64,
}

const POINTER_BITS: u32 = 64;
const MAX_SCALAR_ALIGN: u64 = 16;

/// The layout of `ty`, unless it has no fixed size (opaque, scalable, not LLVM's) or one beyond `i64::MAX`.
/// The lanes of a vector are packed, so `vector<8xi1>` takes one byte.
pub fn layout_of(ty: Type) -> Option<Layout> {
    if let Some(facts) = facts(ty) {
        return facts.layout;
    }
    let (lanes, max_align) = match ty.as_vector() {
        None => (1, MAX_SCALAR_ALIGN),
        Some(_) if ty.is_scalable() || ty.rank() != Some(1) => return None,
        Some(_) => (u64::try_from(ty.element_count()?).ok()?, u64::MAX),
    };
    let lane = if ty.is_vector() { ty.scalar() } else { ty };
    let lane_bits = if is_ptr(lane) { POINTER_BITS } else { lane.width()? };
    let store_size = lanes.checked_mul(lane_bits.into())?.div_ceil(8);
    let align = store_size.checked_next_power_of_two()?.min(max_align);
    Some(Layout { store_size, ..padded(store_size, align)? })
}

fn padded(bytes: u64, align: u64) -> Option<Layout> {
    let size = bytes.checked_next_multiple_of(align).filter(|&size| i64::try_from(size).is_ok())?;
    Some(Layout { size, align, store_size: size })
}

pub(super) fn of_array(len: u64, element: Type) -> Option<Layout> {
    let element = layout_of(element)?;
    padded(element.size.checked_mul(len)?, element.align)
}

/// Also gives the offset of each field.
pub(super) fn of_struct(fields: &[Type], packed: bool) -> Option<(Layout, Vec<u64>)> {
    let (mut end, mut align, mut offsets) = (0u64, 1, Vec::with_capacity(fields.len()));
    for &field in fields {
        let field = layout_of(field)?;
        let field_align = if packed { 1 } else { field.align };
        let offset = end.checked_next_multiple_of(field_align)?;
        offsets.push(offset);
        (end, align) = (offset.checked_add(field.size)?, align.max(field_align));
    }
    Some((padded(end, align)?, offsets))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::llvm::{array_type, as_struct, opaque_struct_type, ptr_type, struct_type, struct_type_with};

    fn measures(ty: Type) -> Option<(u64, u64, u64)> {
        layout_of(ty).map(|layout| (layout.size, layout.align, layout.store_size))
    }

    #[test]
    fn scalars_and_vectors() {
        assert_eq!(measures(Type::i1()), Some((1, 1, 1)));
        assert_eq!(measures(Type::integer(24)), Some((4, 4, 3)));
        assert_eq!(measures(Type::integer(257)), Some((48, 16, 33)));
        assert_eq!(measures(Type::vector(&[3], Type::f32())), Some((16, 16, 12)));
        assert_eq!(measures(Type::vector(&[9], Type::i1())), Some((2, 2, 2)));
    }

    #[test]
    fn structs_are_padded_unless_packed() {
        let fields = [Type::i8(), ptr_type(), Type::i16()];
        let offsets = |ty| [0, 1, 2].map(|field| as_struct(ty).unwrap().field_offset(field).unwrap());
        let (natural, packed) = (struct_type(&fields), struct_type_with(None, &fields, true));
        assert_eq!((offsets(natural), measures(natural)), ([0, 8, 16], Some((24, 8, 24))));
        assert_eq!((offsets(packed), measures(packed)), ([0, 1, 9], Some((11, 1, 11))));
    }

    #[test]
    fn some_types_have_no_size() {
        assert_eq!(measures(array_type(2, opaque_struct_type("handle"))), None);
        assert_eq!(measures(array_type(1 << 60, Type::i64())), None);
    }
}
