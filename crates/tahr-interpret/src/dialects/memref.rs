//! The memref dialect. Making a view is never a fault; an access through it may be.

use tahr_dialects::arith::AtomicRmwKind;
use tahr_ir::{Attr, DYNAMIC, Op, Property, Type};

use super::affine::apply;
use crate::access::{merge, size_of};
use crate::memory::Owner;
use crate::scalar::combiner;
use crate::shape::dense_strides;
use crate::{Datum, Eval, Fault, Flow, Machine, MemRef, Semantics};

/// The address that a memref operand and the group of indices after it name.
fn address(m: &Machine, op: Op, memref: usize) -> Eval<u64> {
    m.operand(op, memref).as_memref()?.address(&m.indices(op, memref + 1)?)
}

/// Defines an op whose result is its first operand, as `change` leaves it.
fn view(s: &mut Semantics, names: &'static str, change: fn(&mut Machine, Op, &mut MemRef) -> Eval) {
    s.pure(names, move |m, op| {
        let mut view = m.operand(op, 0).as_memref()?.clone();
        change(m, op, &mut view).map(|()| Flow::Value(view.into()))
    });
}

/// The offsets, the sizes and the strides of an op that has them after its source.
fn slice(m: &Machine, op: Op) -> Eval<[Vec<i64>; 3]> {
    let list = |name, group| Ok(merge(&m.integers(op, name)?, &m.indices(op, group)?));
    Ok([list("static_offsets", 1)?, list("static_sizes", 2)?, list("static_strides", 3)?])
}

/// Which dimensions of a slice the result of a subview keeps: the first choice whose sizes and strides fit its type.
fn kept_dimensions(m: &Machine, op: Op, strides: &[i64]) -> Eval<Vec<usize>> {
    let (sizes, result) = (m.integers(op, "static_sizes")?, m.result_type(op));
    let shape = result.shape().unwrap_or_default();
    let known = result.as_memref().and_then(|memref| memref.strided_layout()).map(|layout| layout.strides);
    let search = |minds_strides: bool| {
        let mut kept = Vec::new();
        for (axis, &size) in sizes.iter().enumerate() {
            let wanted = known.as_ref().and_then(|known| known.get(kept.len()).copied()).unwrap_or(DYNAMIC);
            let has_stride = !minds_strides || wanted == DYNAMIC || wanted == strides[axis];
            if size != 1 || (shape.get(kept.len()) == Some(&1) && has_stride) {
                kept.push(axis);
            }
        }
        (kept.iter().map(|&axis| sizes[axis]).eq(shape.iter().copied())).then_some(kept)
    };
    search(true).or_else(|| search(false)).ok_or_else(|| Fault::unsupported("tell which dimensions the subview drops"))
}

fn subview(m: &mut Machine, op: Op, view: &mut MemRef) -> Eval {
    let [offsets, sizes, steps] = slice(m, op)?;
    let strides: Vec<_> = view.strides.iter().zip(steps).map(|(stride, step)| stride.wrapping_mul(step)).collect();
    let kept = kept_dimensions(m, op, &strides)?;
    view.offset = view.position(&offsets);
    (view.sizes, view.strides) = kept.into_iter().map(|axis| (sizes[axis], strides[axis])).unzip();
    Ok(())
}

/// Where the dimensions of each group of a reassociation start and end.
fn groups(m: &Machine, op: Op) -> Eval<Vec<std::ops::Range<usize>>> {
    let group = |group: &Attr| {
        let axes = group.as_array()?;
        Some(axes.first()?.as_i64()? as usize..axes.last()?.as_i64()? as usize + 1)
    };
    m.property(op, "reassociation", |groups| groups.as_array()?.iter().map(group).collect())
}

/// A dimension of size 1 may have any stride, so it takes the one that its type says.
fn adopt_idle_strides(view: &mut MemRef, ty: Type) {
    let Some(layout) = ty.as_memref().and_then(|memref| memref.strided_layout()) else { return };
    for (axis, stride) in layout.strides.into_iter().enumerate() {
        if view.sizes[axis] == 1 && stride != DYNAMIC {
            view.strides[axis] = stride;
        }
    }
}

fn expand(m: &mut Machine, op: Op, view: &mut MemRef) -> Eval {
    let sizes = merge(&m.integers(op, "static_output_shape")?, &m.indices(op, 1)?);
    let mut strides = vec![1; sizes.len()];
    for (group, stride) in groups(m, op)?.into_iter().zip(&view.strides) {
        let within = dense_strides(&sizes[group.clone()]);
        group.zip(within).for_each(|(axis, within)| strides[axis] = within.wrapping_mul(*stride));
    }
    (view.sizes, view.strides) = (sizes, strides);
    adopt_idle_strides(view, m.result_type(op));
    Ok(())
}

fn collapse(m: &mut Machine, op: Op, view: &mut MemRef) -> Eval {
    let merged = |group: std::ops::Range<usize>| {
        let innermost = group.clone().rfind(|&axis| view.sizes[axis] != 1).unwrap_or(group.end - 1);
        (view.sizes[group].iter().copied().fold(1, i64::wrapping_mul), view.strides[innermost])
    };
    (view.sizes, view.strides) = groups(m, op)?.into_iter().map(merged).unzip();
    adopt_idle_strides(view, m.result_type(op));
    Ok(())
}

/// A cast may be speculated, so one to a type that the memref does not have gives poison.
fn cast(m: &mut Machine, op: Op) -> Eval<Flow> {
    let (value, ty) = (m.operand(op, 0), m.result_type(op));
    let (view, Some(memref)) = (value.as_memref()?, ty.as_memref()) else { return Ok(Flow::Value(value.clone())) };
    let agrees = |stated: i64, actual: i64| stated == DYNAMIC || stated == actual;
    let has_sizes =
        memref.shape.len() == view.sizes.len() && memref.shape.iter().zip(&view.sizes).all(|(&a, &b)| agrees(a, b));
    let has_layout = || {
        view.sizes.contains(&0)
            || memref.strided_layout().is_none_or(|layout| {
                let has_stride =
                    |axis: usize| view.sizes[axis] == 1 || agrees(layout.strides[axis], view.strides[axis]);
                agrees(layout.offset, view.offset) && (0..view.sizes.len()).all(has_stride)
            })
    };
    match has_sizes && has_layout() {
        true => Ok(Flow::Value(value.clone())),
        false => m.poison_of(ty, "a cast to sizes or a layout that the memref does not have").map(Flow::Value),
    }
}

fn reallocate(m: &mut Machine, op: Op) -> Eval<Datum> {
    let old = m.operand(op, 0).as_memref()?.clone();
    let new = m.allocate(m.result_type(op), &m.indices(op, 1)?, Owner::Heap)?;
    m.memory.copy(new.aligned, old.aligned, old.sizes[0].min(new.sizes[0]) as u64 * size_of(old.element)?)?;
    m.memory.free(old.allocated, m.location).map(|()| new.into())
}

pub(super) fn define(s: &mut Semantics) {
    for (name, owner) in [("memref.alloc", Owner::Heap), ("memref.alloca", Owner::Stack)] {
        s.value(name, move |m, op| m.allocate(m.result_type(op), &m.indices(op, 0)?, owner).map(Datum::from));
    }
    s.value("memref.realloc", reallocate);
    s.effect("memref.dealloc", |m, op| m.memory.free(m.operand(op, 0).as_memref()?.allocated, m.location));
    s.values("memref.alloca_scope", |m, op| {
        let height = m.memory.stack_height();
        m.run_region(op.regions(m.ir)[0], Vec::new()).inspect(|_| m.memory.unwind(height, m.location))
    });

    s.value("memref.load", |m, op| m.load(address(m, op, 0)?, m.result_type(op)));
    s.effect("memref.store", |m, op| m.store(address(m, op, 1)?, m.operand_type(op, 0), &m.operand(op, 0).clone()));
    s.effect("memref.copy", |m, op| {
        let operands = m.operands(op);
        m.copy_elements(operands[0].as_memref()?, operands[1].as_memref()?)
    });
    s.effect("memref.prefetch affine.prefetch", |_, _| Ok(()));
    s.value("memref.atomic_rmw", |m, op| {
        let (address, ty) = (address(m, op, 1)?, m.result_type(op));
        let combine = combiner(m.property(op, "kind", AtomicRmwKind::from_attr)?.word(), ty)?;
        let old = m.load(address, ty)?;
        let new = m.site(op)?.join(combine, &old, m.operand(op, 0))?;
        m.store(address, ty, &new).map(|()| old)
    });
    s.value("memref.generic_atomic_rmw", |m, op| {
        let (address, ty) = (address(m, op, 0)?, m.result_type(op));
        let old = m.load(address, ty)?;
        let new = m.run_region(op.regions(m.ir)[0], vec![old.clone()])?.remove(0);
        m.store(address, ty, &new).map(|()| old)
    });

    s.values("memref.memory_space_cast memref.assume_alignment memref.distinct_objects", |m, op| Ok(m.operands(op)));
    s.pure("memref.cast", cast);
    view(s, "memref.subview", subview);
    view(s, "memref.expand_shape", expand);
    view(s, "memref.collapse_shape", collapse);
    view(s, "memref.reinterpret_cast", |m, op, view| {
        let [offsets, sizes, strides] = slice(m, op)?;
        (view.offset, view.sizes, view.strides) = (offsets[0], sizes, strides);
        Ok(())
    });
    view(s, "memref.reshape", |m, op, view| {
        let shape = m.operand(op, 1).as_memref()?.clone();
        view.sizes = m.elements(&shape)?.iter().map(Datum::as_i64).collect::<Eval<_>>()?;
        view.strides = dense_strides(&view.sizes);
        Ok(())
    });
    view(s, "memref.transpose", |m, op, view| {
        let permutation = m.property(op, "permutation", Attr::as_affine_map)?;
        (view.sizes, view.strides) = (apply(permutation, &view.sizes)?, apply(permutation, &view.strides)?);
        Ok(())
    });
    view(s, "memref.view", |m, op, view| {
        let ty = m.result_type(op);
        view.aligned = view.address_after(&[], m.operand(op, 1).as_i64()?)?;
        (view.element, view.offset) = (ty.element().unwrap_or(ty), 0);
        view.sizes = merge(ty.shape().unwrap_or_default(), &m.indices(op, 2)?);
        view.strides = dense_strides(&view.sizes);
        Ok(())
    });
    view(s, "vector.type_cast", |m, op, view| {
        let ty = m.result_type(op);
        view.aligned = view.address_after(&[], 0)?;
        (view.element, view.offset) = (ty.element().unwrap_or(ty), 0);
        view.sizes = ty.shape().unwrap_or_default().to_vec();
        view.strides = dense_strides(&view.sizes);
        Ok(())
    });

    s.pure("memref.dim", |m, op| {
        let (view, axis) = (m.operand(op, 0).as_memref()?, m.operand(op, 1).as_u64()?);
        let size = view.sizes.get(axis as usize).map(|&size| Flow::Value(Datum::index(size)));
        size.ok_or_else(|| {
            Fault::undefined(format_args!("out of bounds: dimension {} of {}", axis as i64, view.sizes.len()))
        })
    });
    s.pure("memref.rank", |m, op| Ok(Flow::Value(Datum::index(m.operand(op, 0).as_memref()?.sizes.len()))));
    s.pure("memref.extract_aligned_pointer_as_index", |m, op| {
        Ok(Flow::Value(Datum::index(m.operand(op, 0).as_memref()?.aligned)))
    });
    s.pure("memref.extract_strided_metadata", |m, op| {
        let view = m.operand(op, 0).as_memref()?;
        let base = MemRef { offset: 0, sizes: Vec::new(), strides: Vec::new(), ..*view };
        let numbers = [&view.offset].into_iter().chain(&view.sizes).chain(&view.strides);
        Ok(Flow::Values([base.into()].into_iter().chain(numbers.map(|&number| Datum::index(number))).collect()))
    });
}
