//! Writing the allocations, copies and frees of twins.
//!
//! Which side is newer is followed while compiling if all that happens to a twin is in one block. Otherwise a byte on
//! the host's stack says so.

use rustc_hash::FxHashMap;
use tahr_dialects::arith::{self, IntPredicate};
use tahr_dialects::memref::{self, Slice};
use tahr_dialects::mixed::Mixed;
use tahr_ir::{Attr, Builder, DYNAMIC, InsertPoint, Ir, Mapping, Op, Type, Value};
use tahr_loops::analysis::Overlap;

use super::events::{self, Event, Life, Need};
use super::usage::{Usage, captured_memrefs};
use crate::gpu;
use crate::offload::kernel::guarded;
use crate::offload::{number, roots};

#[derive(Clone, Copy, PartialEq)]
enum Newer {
    Neither,
    Host,
    Device,
}

#[derive(Clone, Copy)]
enum State {
    Known(Newer),
    Stored(Value),
}

#[derive(Clone, Copy)]
struct Mirror {
    root: Value,
    twin: Value,
    state: State,
}

fn copy(b: &mut Builder, to: Value, from: Value) {
    gpu::Memcpy::build(b, None, &[], to, from);
}

/// The view of `twin` that `view` is of its root.
fn twin_view(b: &mut Builder, view: Value, twin: Value) -> Value {
    let ops: Vec<_> = roots::chain(b, view).into_iter().rev().skip(1).filter_map(|view| view.op(b)).collect();
    ops.into_iter().fold(twin, |source, op| {
        if op.is::<memref::AssumeAlignment>(b) {
            return source;
        }
        let view = b.copy(op, &mut Mapping::default());
        b.set_operand(view, 0, source);
        view.result(b)
    })
}

/// Gives a buffer on the device, and a view of it with the type, the sizes and the strides of `root`.
fn allocate(b: &mut Builder, root: Value) -> (Value, Value) {
    let (ty, mut sizes) = (root.ty(b), Vec::new());
    for (&size, axis) in ty.shape().unwrap_or_default().iter().zip(0..) {
        sizes.push(Mixed::or_else(size, || {
            let axis = arith::index(b, axis);
            memref::Dim::emit(b, root, axis)
        }));
    }
    let on_device = |b: &mut Builder, ty: Type, sizes: &[Mixed]| {
        let sizes: Vec<_> = sizes.iter().filter_map(|size| size.as_value()).collect();
        gpu::Alloc::build(b, ty, None, &[], &sizes, &[]).memref(b)
    };
    if roots::is_dense(ty) {
        let buffer = on_device(b, ty, &sizes);
        return (buffer, buffer);
    }
    let layout = ty.as_memref().and_then(|ty| ty.strided_layout()).expect("a root has strides");
    let metadata = memref::ExtractStridedMetadata::build(b, root);
    let offset = Mixed::or_else(layout.offset, || metadata.offset(b));
    let stride = |(axis, &stride): (usize, &i64)| Mixed::or_else(stride, || metadata.strides(b)[axis]);
    let strides = Vec::from_iter(layout.strides.iter().enumerate().map(stride));
    let (mut first, mut end) = (offset, number::add(b, offset, 1));
    for (&size, &stride) in sizes.iter().zip(&strides) {
        let last = number::sub(b, size, 1);
        let reach = number::mul(b, last, stride);
        let [back, forth] = [number::min(b, reach, 0), number::max(b, reach, 0)];
        (first, end) = (number::add(b, first, back), number::add(b, end, forth));
    }
    // With a negative stride, elements may lie before the address that the offset counts from.
    let (first, end) = (number::min(b, first, 0), number::max(b, end, 0));
    let element_bytes = i64::from(ty.scalar().width().expect("a twin holds numbers").div_ceil(8));
    let (count, shift) = (number::sub(b, end, first), number::mul(b, first, -element_bytes).materialize(b));
    let (bytes, end) = (number::mul(b, count, element_bytes).materialize(b), end.materialize(b));
    let buffer = on_device(b, Type::memref(&[DYNAMIC], Type::i8()), &[bytes.into()]);
    let base = memref::View::emit(b, Type::memref(&[DYNAMIC], ty.scalar()), buffer, shift, &[end]);
    (buffer, memref::ReinterpretCast::emit_slice(b, ty, base, &Slice { offsets: vec![offset], sizes, strides }))
}

impl Mirror {
    fn set(&mut self, b: &mut Builder, newer: Newer) {
        match &mut self.state {
            State::Known(known) => *known = newer,
            &mut State::Stored(cell) => {
                let byte = arith::integer(b, Type::i8(), newer as i64);
                memref::Store::build(b, byte, cell, &[]);
            }
        }
    }

    /// Does `action` if it is as `expected` whether the side `newer` is newer.
    fn when(&mut self, b: &mut Builder, newer: Newer, expected: bool, action: impl FnOnce(&mut Builder, &mut Self)) {
        match self.state {
            State::Known(known) if (known == newer) == expected => action(b, self),
            State::Known(_) => {}
            State::Stored(cell) => {
                let (byte, asked) = (memref::Load::emit(b, cell, &[]), arith::integer(b, Type::i8(), newer as i64));
                let holds =
                    arith::CmpI::emit(b, byte, asked, if expected { IntPredicate::Eq } else { IntPredicate::Ne });
                guarded(b, Some(holds), &[], |b| {
                    action(b, self);
                    Vec::new()
                });
            }
        }
    }

    /// Brings `side` up to date.
    fn update(&mut self, b: &mut Builder, side: Newer, is_write: bool) {
        let (other, to, from) = match side {
            Newer::Host => (Newer::Device, self.root, self.twin),
            _ => (Newer::Host, self.twin, self.root),
        };
        self.when(b, other, true, |b, mirror| {
            copy(b, to, from);
            mirror.set(b, Newer::Neither);
        });
        if is_write {
            self.set(b, side);
        }
    }

    /// Copies one view to the host before `op`, and back if `op` writes it. Neither side becomes newer by that.
    fn lend(&mut self, b: &mut Builder, view: Value, op: Op, is_write: bool) {
        self.when(b, Newer::Device, true, |b, mirror| {
            let twin = twin_view(b, view, mirror.twin);
            copy(b, view, twin);
        });
        if is_write {
            let after = InsertPoint::after(b, op);
            self.when(&mut b.at(after), Newer::Host, false, |b, mirror| {
                let twin = twin_view(b, view, mirror.twin);
                copy(b, twin, view);
            });
        }
    }

    /// `upload` is where copies to the device go, which come after all copies to the host before the same op.
    fn meet(&mut self, ir: &mut Ir, event: Event, upload: Op, download: Op) {
        let point = InsertPoint::Before(if event.need == Need::Device { upload } else { download });
        let location = event.before.location(ir);
        let b = &mut Builder::new(ir, point, location);
        match event.need {
            Need::Device => self.update(b, Newer::Device, event.is_write),
            Need::Host => self.update(b, Newer::Host, event.is_write),
            Need::HostPart(view) => self.lend(b, view, event.before, event.is_write),
            Need::HostIfOverlapping(other) => {
                let overlaps = Overlap::new(b, self.root, other).map(|overlap| overlap.test(b));
                guarded(b, overlaps, &[], |b| {
                    self.update(b, Newer::Host, event.is_write);
                    Vec::new()
                });
            }
        }
    }
}

/// Allocates the twin before `start`.
fn begin(ir: &mut Ir, function: Op, life: &Life, start: Op) -> (Mirror, Value) {
    let location = life.first.location(ir);
    let b = &mut Builder::new(ir, InsertPoint::Before(start), location);
    let (buffer, twin) = allocate(b, life.root);
    let is_foreseen = |event: &Event| {
        event.before.block(b) == life.first.block(b) && !matches!(event.need, Need::HostIfOverlapping(_))
    };
    let state = if life.events.iter().all(is_foreseen) {
        State::Known(Newer::Host)
    } else {
        let entry = InsertPoint::start(b, function.regions(b)[0].entry(b).expect("the function has a body"));
        State::Stored(memref::Alloca::emit(&mut b.at(entry), Type::memref(&[], Type::i8()), &[], &[]))
    };
    let mut mirror = Mirror { root: life.root, twin, state };
    mirror.set(b, if life.is_fresh { Newer::Neither } else { Newer::Host });
    (mirror, buffer)
}

/// Makes the device's ops in a function use twins. With `takes_twins`, its arguments are such already.
pub(super) fn emit(ir: &mut Ir, usage: &Usage, takes_twins: bool) {
    // Before each op come allocations, copies to the host and copies to the device, kept apart by two marks.
    let (mut marks, mut twins) = (FxHashMap::<Op, [Op; 2]>::default(), FxHashMap::<Value, Vec<_>>::default());
    let mut marks_of = |ir: &mut Ir, op: Op| {
        let mut mark = || arith::index(&mut Builder::before(ir, op), 0).op(ir).expect("a constant is an op");
        *marks.entry(op).or_insert_with(|| [mark(), mark()])
    };
    for life in events::lives(ir, usage, takes_twins) {
        let start = marks_of(ir, life.first)[0];
        let (mut mirror, buffer) = begin(ir, usage.function, &life, start);
        for &event in &life.events {
            let download = marks_of(ir, event.before)[1];
            mirror.meet(ir, event, event.before, download);
        }
        let (point, location) = (InsertPoint::after(ir, life.last), life.last.location(ir));
        let b = &mut Builder::new(ir, point, location);
        if !life.is_final && life.events.iter().any(|event| event.need == Need::Device && event.is_write) {
            mirror.when(b, Newer::Device, true, |b, mirror| copy(b, mirror.root, mirror.twin));
        }
        gpu::Dealloc::build(b, None, &[], buffer);
        twins.entry(life.root).or_default().push((usage.spans[&life.first].start, mirror.twin));
    }
    marks.into_values().flatten().for_each(|mark| ir.erase(mark));
    for &(op, callee) in &usage.on_device {
        let (b, users) = (&mut Builder::before(ir, op), &mut Mapping::default());
        for memref in captured_memrefs(b, op) {
            let Some(lives) = twins.get(&roots::root_of(b, memref)) else { continue };
            let (_, twin) = lives[lives.partition_point(|life| life.0 <= usage.spans[&op].start) - 1];
            users.insert(memref, twin_view(b, memref, twin));
        }
        let inside: Vec<_> = op.walk(b).collect();
        crate::transforms::remap_operands(&inside, b, users);
        if let Some(callee) = callee {
            b.set_attr(op, "callee", Some(Attr::symbol(callee)));
        } else if op.is::<memref::Copy>(b) {
            let (from, to) = (op.operand(b, 0), op.operand(b, 1));
            copy(b, to, from);
            b.erase(op);
        }
    }
}
