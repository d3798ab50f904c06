//! Address arithmetic.

use tahr_ir::{Attr, Builder, DenseI32, Directive, Folded, Ir, Result, Type, Value, ensure};

use super::types::constraints::{INTS, PTRS, lanes};
use super::{DIALECT, GepFlags, as_array, as_struct};

tahr_ir::ops! {
    /// The address of a part of an array of `elem_type` at `base`. The first index picks the element, and each further
    /// one a member of what was picked before. [`gep`](super::gep) builds it.
    op GetElementPtr = "llvm.getelementptr" {
        operands: { base: PTRS, dynamicIndices*: INTS },
        results: { res: PTRS },
        properties: { rawConstantIndices: DenseI32, elem_type: Type, noWrapFlags: GepFlags = GepFlags::NONE },
        traits: [Pure],
        format: "($noWrapFlags^)? $base `[` custom<INDICES>($dynamicIndices, $rawConstantIndices) `]` attr-dict
                 `:` functional-type(operands, results) `,` $elem_type",
        verify: verify,
        fold: fold,
        canonicalize: [inline_constant_indices],
    }
}

/// An index of [`GetElementPtr`]. It is signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GepIndex {
    /// A number, which must not be `i32::MIN`. A struct takes no other index.
    Constant(i32),
    /// An integer value, or a vector of them.
    Dynamic(Value),
}

impl From<i32> for GepIndex {
    fn from(index: i32) -> Self {
        Self::Constant(index)
    }
}

impl From<Value> for GepIndex {
    fn from(index: Value) -> Self {
        Self::Dynamic(index)
    }
}

/// What stands among the constant indices for one that is an operand.
const DYNAMIC: i64 = i32::MIN as i64;

/// MLIR packs a constant index into 29 bits, so larger ones stay operands.
const MAX_INLINE_INDEX: i64 = (1 << 28) - 1;

/// The operands and the `rawConstantIndices` that stand for `indices`.
pub(super) fn split(indices: &[GepIndex]) -> (Vec<Value>, Vec<i64>) {
    let mut dynamic = Vec::new();
    let raw = indices.iter().map(|&index| match index {
        GepIndex::Constant(index) => index.into(),
        GepIndex::Dynamic(value) => {
            dynamic.push(value);
            DYNAMIC
        }
    });
    let raw = raw.collect();
    (dynamic, raw)
}

impl GetElementPtr {
    /// All indices in order.
    pub fn indices(self, ir: &Ir) -> Vec<GepIndex> {
        let mut dynamic = self.dynamic_indices(ir).iter().map(|&value| GepIndex::Dynamic(value));
        let index = |&raw: &i64| if raw == DYNAMIC { dynamic.next() } else { Some(GepIndex::Constant(raw as i32)) };
        self.raw_constant_indices(ir).iter().filter_map(index).collect()
    }
}

const INDICES: Directive = Directive {
    parse: |p, fields| {
        let mut operands = Vec::new();
        let raw = p.separated(|p| {
            if p.at_operand() {
                operands.push(p.operand()?);
                return Ok(DYNAMIC);
            }
            p.integer::<i32>().map(i64::from)
        })?;
        fields.set_operands(0, &operands);
        fields.set_property(1, DenseI32::from(raw));
        Ok(())
    },
    print: |p, fields| {
        let indices = fields.op().cast::<GetElementPtr>(p.ir()).map(|op| op.indices(p.ir()));
        p.separated(indices.unwrap_or_default(), |p, index| match index {
            GepIndex::Constant(index) => p.integer(index.into()),
            GepIndex::Dynamic(value) => p.value(value),
        });
    },
};

fn verify(op: GetElementPtr, ir: &Ir) -> Result {
    let wanted = op.raw_constant_indices(ir).iter().filter(|&&raw| raw == DYNAMIC).count();
    let found = op.dynamic_indices(ir).len();
    ensure!(wanted == found, op, ir, "leaves room for {wanted} dynamic indices, but has {found}");
    let flags = op.no_wrap_flags(ir);
    let is_whole = !flags.contains(GepFlags::INBOUNDS_FLAG) || flags.contains(GepFlags::INBOUNDS);
    ensure!(is_whole, op, ir, "cannot have 'inbounds_flag' alone; write 'inbounds'");
    let result = op.res(ir).ty(ir);
    for ty in op.operands(ir).iter().map(|operand| operand.ty(ir)).filter(|ty| ty.is_vector()) {
        ensure!(lanes(ty) == lanes(result), op, ir, "gives {result}, whose lanes do not match those of {ty}");
    }
    let mut ty = op.elem_type(ir);
    for (position, index) in op.indices(ir).into_iter().enumerate().skip(1) {
        ty = match (as_struct(ty), index) {
            (Some(record), GepIndex::Constant(field)) => {
                let found = usize::try_from(field).ok().and_then(|field| record.fields.get(field));
                *found.ok_or_else(|| op.error(ir, format_args!("finds no field {field} in {ty}")))?
            }
            (Some(_), _) => return Err(op.error(ir, format_args!("needs a constant as index {position}, into {ty}"))),
            (None, _) => {
                let element = as_array(ty).map(|array| array.element).or(ty.as_vector().map(|vector| vector.element));
                element.ok_or_else(|| op.error(ir, format_args!("cannot go into {ty} with index {position}")))?
            }
        };
    }
    Ok(())
}

fn fold(op: GetElementPtr, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
    let is_zero = match op.indices(ir)[..] {
        [GepIndex::Constant(index)] => index == 0,
        [GepIndex::Dynamic(index)] => index.constant_int(ir) == Some(0),
        _ => false,
    };
    (is_zero && op.base(ir).ty(ir) == op.res(ir).ty(ir)).then(|| op.base(ir).into())
}

fn inline_constant_indices(op: GetElementPtr, b: &mut Builder) -> Option<()> {
    let small =
        |value: Value| value.constant_int(b).filter(|index| (!MAX_INLINE_INDEX..=MAX_INLINE_INDEX).contains(index));
    op.dynamic_indices(b).iter().find_map(|&value| small(value))?;
    let inline = |index| match index {
        GepIndex::Dynamic(value) => small(value).map_or(index, |small| GepIndex::Constant(small as i32)),
        GepIndex::Constant(_) => index,
    };
    let (dynamic, raw) = split(&op.indices(b).into_iter().map(inline).collect::<Vec<_>>());
    op.set_dynamic_indices(b, &dynamic).set_raw_constant_indices(b, raw);
    Some(())
}
