//! What the conversions of elementwise ops share: carrying flags over, and unrolling vectors of several dimensions.

use smallvec::smallvec;
use tahr_dialects::{arith, llvm};
use tahr_ir::{Attr, Builder, Op, OpDef, OpState, Property, Type, Value};
use tahr_rewrite::{Conversion, Converter, Types, Values};

use crate::positions::positions;

/// An op as it applies to scalars or to vectors of one dimension.
pub(super) struct Row<'a> {
    /// The op that is being converted.
    pub op: Op,
    /// The converted operands.
    pub operands: &'a [Value],
    /// The converted type of the first result.
    pub ty: Type,
}

impl Row<'_> {
    /// Creates an llvm op with one result. It takes over those flags of the original that it has too.
    pub fn emit(&self, b: &mut Builder, def: &'static OpDef, ty: Type, operands: &[Value]) -> Value {
        let mut state = OpState::new(def, b.location);
        state.operands.extend_from_slice(operands);
        state.result_types.push(ty);
        for (property, value) in self.op.def(b).properties.iter().zip(self.op.properties(b)) {
            if let Some((name, value)) = value.and_then(|value| translate(property.name, value))
                && let Some(slot) = def.property_slot(name)
            {
                state.properties[slot] = Some(value);
            }
        }
        state.attributes.extend(self.op.attributes(b));
        b.build(state).result(b)
    }

    /// The same for an op that stands for the original one to one.
    pub fn rename(&self, b: &mut Builder, def: &'static OpDef) -> Value {
        self.emit(b, def, self.ty, self.operands)
    }
}

/// The llvm dialect's form of a property, unless it says nothing. Predicates have the same numbers in both dialects.
fn translate(name: &'static str, value: Attr) -> Option<(&'static str, Attr)> {
    if let Some(&flags) = value.downcast::<arith::FastMath>() {
        return (flags != arith::FastMath::NONE).then(|| ("fastmathFlags", fast_math(flags).into_attr()));
    }
    let Some(&flags) = value.downcast::<arith::Overflow>() else { return Some((name, value)) };
    let pairs = [(arith::Overflow::NSW, llvm::Overflow::NSW), (arith::Overflow::NUW, llvm::Overflow::NUW)];
    let set = pairs.into_iter().filter(|pair| flags.contains(pair.0)).map(|pair| pair.1).reduce(|a, b| a | b)?;
    Some((name, set.into_attr()))
}

/// The same flags in the llvm dialect, where they have other bits.
pub(super) fn fast_math(flags: arith::FastMath) -> llvm::FastMath {
    let set = arith::FastMath::CASES.iter().filter(|case| flags.bits() & case.1 == case.1);
    set.filter_map(|case| llvm::FastMath::from_word(case.0)).fold(llvm::FastMath::NONE, |all, flag| all | flag)
}

/// Converts an op with one result row by row.
pub(super) fn add_rows(
    conversion: &mut Conversion,
    def: &'static OpDef,
    convert: impl Fn(&Row, &mut Builder) -> Option<Value> + 'static,
) {
    conversion.add_for(def, move |op, b, c| by_rows(op, b, c, &|row, b| Some(smallvec![convert(row, b)?])));
}

/// Converts ops that differ from the llvm dialect's only in name.
pub(super) fn add_renamings(conversion: &mut Conversion, pairs: &[(&'static OpDef, &'static OpDef)]) {
    for &(from, to) in pairs {
        add_rows(conversion, from, move |row, b| Some(row.rename(b, to)));
    }
}

/// Whether the type holds floats that the llvm dialect only stores, as integers.
pub(super) fn has_foreign_floats(ty: Type) -> bool {
    ty.scalar().is_float() && !llvm::is_compatible_float(ty.scalar())
}

type ConvertRow<'a> = &'a dyn Fn(&Row, &mut Builder) -> Option<Values>;

/// Replaces an op that computes with its operands by what `convert` gives for each row.
pub(super) fn by_rows(op: Op, b: &mut Builder, c: &mut Converter, convert: ConvertRow) -> Option<()> {
    let is_foreign = |value: &Value| has_foreign_floats(value.ty(b)) || value.ty(b).is_memref();
    if op.operands(b).iter().chain(op.results(b)).any(is_foreign) {
        return None;
    }
    unroll(op, b, c, convert)
}

/// The same for an op that only moves bits, and so suits every element type.
pub(super) fn unroll(op: Op, b: &mut Builder, c: &mut Converter, convert: ConvertRow) -> Option<()> {
    let types: Types = op.results(b).iter().map(|result| c.ty(result.ty(b))).collect::<Option<_>>()?;
    let operands = c.operands(b, op)?;
    let shape = op.results(b)[0].ty(b).as_vector().map_or(&[][..], |vector| &vector.shape);
    if shape.len() < 2 {
        let results = convert(&Row { op, operands: &operands, ty: types[0] }, b)?;
        return c.replace(b, op, &results);
    }
    let mut wholes: Values = types.iter().map(|&ty| llvm::Poison::emit(b, ty)).collect();
    for position in positions(op, b, c, &shape[..shape.len() - 1])? {
        let rows: Values = operands.iter().map(|&whole| llvm::ExtractValue::emit(b, whole, &position[..])).collect();
        let results = convert(&Row { op, operands: &rows, ty: llvm::member_type(types[0], &position)? }, b)?;
        for (whole, result) in wholes.iter_mut().zip(results) {
            *whole = llvm::InsertValue::emit(b, *whole, result, &position[..]);
        }
    }
    c.replace(b, op, &wholes)
}

/// Widens or narrows integers to `ty`, if they are not of it already.
pub(super) fn resize(b: &mut Builder, value: Value, ty: Type, signed: bool) -> Value {
    match value.ty(b).scalar().width().cmp(&ty.scalar().width()) {
        std::cmp::Ordering::Equal => value,
        std::cmp::Ordering::Greater => llvm::Trunc::emit(b, ty, value),
        std::cmp::Ordering::Less if signed => llvm::SExt::emit(b, ty, value),
        std::cmp::Ordering::Less => llvm::ZExt::emit(b, ty, value),
    }
}

/// The two fields of a struct.
pub(super) fn split_pair(b: &mut Builder, pair: Value) -> Values {
    (0..2).map(|field| llvm::ExtractValue::emit(b, pair, [field])).collect()
}

/// A list for [`add_renamings`], from two modules and the names of views in them.
macro_rules! renamings {
    ($source:ident: $($from:ident => $to:ident),* $(,)?) => {
        &[$((<$source::$from as tahr_ir::OpView>::DEF, <tahr_dialects::llvm::$to as tahr_ir::OpView>::DEF)),*]
    };
}
pub(super) use renamings;
