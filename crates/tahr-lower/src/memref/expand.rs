//! Spelling out `reshape` and `realloc` with other ops.

use tahr_dialects::arith;
use tahr_dialects::memref::{self, Alloc, Dealloc, Dim, Load, Realloc, ReinterpretCast, Reshape, Slice, SubView};
use tahr_dialects::mixed::Mixed;
use tahr_ir::{Builder, DYNAMIC, Type, Value};
use tahr_rewrite::{Conversion, OptionDef, PassDef};

use super::geometry::{Geometry, INDEX};

pub(crate) static RESHAPE: PassDef =
    PassDef::new("memref-expand", "Turns each memref.reshape with a ranked result into a reinterpret_cast", |job| {
        Conversion::default().add(|op, b, _| expand_reshape(op, b)).run(job)
    });

pub(crate) static REALLOC: PassDef =
    PassDef::new("expand-realloc", "Turns each memref.realloc into an allocation and a copy", |job| {
        let frees = job.flag("emit-deallocs");
        Conversion::default().add(|op, b, _| expand_realloc(op, b, frees)).run(job)
    })
    .options(&[OptionDef::flag("emit-deallocs", true, "Frees the old buffer")]);

fn expand_reshape(op: Reshape, b: &mut Builder) -> Option<()> {
    let (source, shape, ty) = (op.source(b), op.shape(b), op.result(b).ty(b));
    let mut read = |dimension| {
        let position = arith::index(b, dimension);
        let size = Load::emit(b, shape, &[position]);
        if size.ty(b).is_index() { size } else { arith::IndexCast::emit(b, Type::index(), size) }
    };
    let sizes = (0..).zip(ty.shape()?).map(|(dimension, &size)| Mixed::or_else(size, || read(dimension))).collect();
    let slice = Geometry::row_major(b, &INDEX, sizes).into_slice();
    let view = ReinterpretCast::emit_slice(b, ty, source, &slice);
    b.replace(op, &[view]);
    Some(())
}

fn prefix(b: &mut Builder, memref: Value, length: Mixed) -> Option<Value> {
    let slice = Slice { offsets: vec![0.into()], sizes: vec![length], strides: vec![1.into()] };
    let ty = SubView::result_type(memref.ty(b), &slice, [0])?;
    Some(SubView::emit_slice(b, ty, memref, &slice))
}

fn expand_realloc(op: Realloc, b: &mut Builder, frees: bool) -> Option<()> {
    let (old, ty, size, alignment) = (op.source(b), op.result(b).ty(b), op.dynamic_result_size(b), op.alignment(b));
    let new = Alloc::build(b, ty, size.as_slice(), &[]).set_alignment(b, alignment).memref(b);
    let kept = match old.ty(b).shape()?[0].min(ty.shape()?[0]) {
        DYNAMIC => {
            let first = arith::index(b, 0);
            let [old_length, new_length] = [old, new].map(|memref| Dim::emit(b, memref, first));
            arith::MinSI::emit(b, old_length, new_length).into()
        }
        length => Mixed::Static(length),
    };
    if kept != Mixed::Static(0) {
        let (source, target) = (prefix(b, old, kept)?, prefix(b, new, kept)?);
        memref::Copy::build(b, source, target);
    }
    if frees {
        Dealloc::build(b, old);
    }
    b.replace(op, &[new]);
    Some(())
}
