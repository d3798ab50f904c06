//! Copying and filling memrefs of any strides, with a runtime that only knows unbroken runs of memory.

use tahr_dialects::llvm::{self, FuncType, ICmpPredicate};
use tahr_dialects::mixed::Mixed;
use tahr_ir::{Builder, Op, Result, Type, Value, ensure};
use tahr_lower::to_llvm::descriptor::{self, Descriptor};
use tahr_lower::to_llvm::offsets;

use super::memory::{descriptor, element_size, in_space};
use super::runtime::{Runtime, new_block};
use super::{converted, streams};
use crate::gpu::{Memcpy, Memset};

/// Each dimension with gaps takes a function with parameters for all of them.
const MAX_STRIDED_RANK: usize = 32;

pub(super) fn copy(op: Memcpy, b: &mut Builder, runtime: &mut Runtime) -> Result {
    lower(*op, &[op.dst(b), op.src(b)], None, b, runtime)
}

pub(super) fn fill(op: Memset, b: &mut Builder, runtime: &mut Runtime) -> Result {
    let value = converted(*op, op.value(b), b)?;
    lower(*op, &[op.dst(b)], Some(value), b, runtime)
}

/// The elements that a copy or a fill touches: runs of `count`, one for each point of the dimensions.
#[derive(Clone)]
struct Transfer {
    element: Type,
    element_size: i64,
    stream: Value,
    count: Value,
    /// The first element of the destination, and for a copy that of the source.
    pointers: Vec<Value>,
    /// What a fill writes.
    filler: Option<Value>,
    /// For each dimension, its size and then its stride for each pointer.
    dimensions: Vec<Vec<Value>>,
}

fn lower(op: Op, memrefs: &[Value], filler: Option<Value>, b: &mut Builder, runtime: &mut Runtime) -> Result {
    let types = b.types(memrefs);
    let element_size = element_size(op, types[0], b)?;
    let sides: Vec<Descriptor> = memrefs.iter().map(|&memref| descriptor(op, memref, b)).collect::<Result<_>>()?;
    let is_dense = types.iter().all(|ty| ty.as_memref().is_some_and(|memref| memref.layout.is_none()));

    // The inner dimensions that are known to leave no gaps make up one run.
    let (mut count, mut dimensions) = (Mixed::from(1), Vec::new());
    for axis in (0..types[0].rank().unwrap_or(0)).rev() {
        let most_static = types.iter().position(|ty| ty.shape().is_some_and(|shape| shape[axis] >= 0));
        let size = sides[most_static.unwrap_or(0)].size(b, axis);
        let strides: Vec<Mixed> = sides.iter().filter(|_| !is_dense).map(|side| side.stride(b, axis)).collect();
        if dimensions.is_empty() && (size == 1.into() || strides.iter().all(|&stride| stride == count)) {
            count = offsets::mul(b, count, size);
        } else {
            dimensions.push([size].into_iter().chain(strides).map(|number| offsets::value(b, number)).collect());
        }
    }
    dimensions.reverse();
    ensure!(
        dimensions.len() <= MAX_STRIDED_RANK,
        op,
        b,
        "can be lowered for at most {MAX_STRIDED_RANK} strided dimensions"
    );

    let first = |side: &Descriptor| {
        let address = side.address(b, &[]);
        in_space(b, address, llvm::ptr_type())
    };
    let (pointers, element, count) = (sides.iter().map(first).collect(), sides[0].element(), offsets::value(b, count));
    streams::replace(op, b, runtime, |b, runtime, stream| {
        Transfer { element, element_size, stream, count, pointers, filler, dimensions }.emit(b, runtime)
    })
}

impl Transfer {
    fn values(&mut self) -> impl Iterator<Item = &mut Value> {
        let lists = self.pointers.iter_mut().chain(&mut self.filler).chain(self.dimensions.iter_mut().flatten());
        [&mut self.stream, &mut self.count].into_iter().chain(lists)
    }

    /// Calls a function that takes all its values, and whose body `fill` writes.
    fn outlined(
        mut self,
        b: &mut Builder,
        runtime: &mut Runtime,
        fill: fn(Self, &mut Builder, &mut Runtime) -> Result,
    ) -> Result {
        let (verb, rank) = (if self.filler.is_some() { "fill" } else { "copy" }, self.dimensions.len());
        let name = format!("gpu.{verb}_{rank}d_of_{}", self.element_size);
        let arguments: Vec<Value> = self.values().map(|value| *value).collect();
        let function =
            runtime.helper(b, &name, FuncType::new(&b.types(&arguments), None), |runtime, b, parameters| {
                self.values().zip(parameters).for_each(|(value, &parameter)| *value = parameter);
                fill(self, b, runtime)
            })?;
        llvm::call_func(b, function, &arguments);
        Ok(())
    }

    fn emit(self, b: &mut Builder, runtime: &mut Runtime) -> Result {
        if !self.dimensions.is_empty() {
            return self.outlined(b, runtime, Self::walk);
        }
        let Some(filler) = self.filler else {
            return self.copy_run(b, runtime, self.pointers[0], self.pointers[1], self.count);
        };
        let (ty, to) = (filler.ty(b), self.pointers[0]);
        match ty.width() {
            Some(width @ (16 | 32)) => {
                let bits = if ty.is_float() { llvm::Bitcast::emit(b, Type::integer(width), filler) } else { filler };
                runtime.call(b, &format!("mgpuMemset{width}"), &[to, bits, self.count, self.stream])
            }
            _ => self.outlined(b, runtime, Self::fill_by_doubling),
        }
    }

    fn copy_run(&self, b: &mut Builder, runtime: &mut Runtime, to: Value, from: Value, count: Value) -> Result {
        let bytes = offsets::mul(b, count.into(), self.element_size.into());
        let bytes = offsets::value(b, bytes);
        runtime.call(b, "mgpuMemcpy", &[to, from, bytes, self.stream])
    }

    /// Makes the innermost dimension a part of the run if it turns out to leave no gaps,
    /// and else loops over the outermost.
    fn walk(self, b: &mut Builder, runtime: &mut Runtime) -> Result {
        let [merge, head, body, done] = [&[][..], &[Type::i64()], &[], &[]].map(|arguments| new_block(b, arguments));
        let (zero, one) = (llvm::constant_index(b, 0), llvm::constant_index(b, 1));
        let mut merged = self.clone();
        let inner = merged.dimensions.pop().expect("a walk has a dimension");
        let fits: Vec<_> =
            inner[1..].iter().map(|&stride| llvm::ICmp::emit(b, stride, self.count, ICmpPredicate::Eq)).collect();
        let is_gapless = fits[1..].iter().fold(fits[0], |all, &fit| llvm::And::emit(b, all, fit));
        let is_lone = llvm::ICmp::emit(b, inner[0], one, ICmpPredicate::Eq);
        let merges = llvm::Or::emit(b, is_gapless, is_lone);
        llvm::CondBr::build(b, merges, &[], &[zero], merge, head);

        let b = &mut b.at_end(merge);
        merged.count = llvm::Mul::emit(b, self.count, inner[0]);
        merged.emit(b, runtime)?;
        llvm::Br::build(b, &[], done);

        let (b, mut slice) = (&mut b.at_end(head), self);
        let (outer, index) = (slice.dimensions.remove(0), head.arguments(b)[0]);
        let goes_on = llvm::ICmp::emit(b, index, outer[0], ICmpPredicate::Slt);
        llvm::CondBr::build(b, goes_on, &[], &[], body, done);

        let b = &mut b.at_end(body);
        for (pointer, &stride) in slice.pointers.iter_mut().zip(&outer[1..]) {
            let distance = llvm::Mul::emit(b, index, stride);
            *pointer = offsets::advance(b, *pointer, slice.element, distance.into());
        }
        slice.emit(b, runtime)?;
        let next = llvm::Add::emit(b, index, one);
        llvm::Br::build(b, &[next], head);
        llvm::Return::build(&mut b.at_end(done), None);
        Ok(())
    }

    /// The runtime sets only elements of 16 and 32 bits. Any other is copied to the device once, and there what
    /// is filled is copied after itself until it is the whole.
    fn fill_by_doubling(self, b: &mut Builder, runtime: &mut Runtime) -> Result {
        let [first, head, body, done] = [&[][..], &[Type::i64()], &[], &[]].map(|arguments| new_block(b, arguments));
        let (to, zero, one) = (self.pointers[0], llvm::constant_index(b, 0), llvm::constant_index(b, 1));
        let sample = descriptor::spill(b, self.filler.expect("a fill has a value"));
        let has_elements = llvm::ICmp::emit(b, self.count, zero, ICmpPredicate::Sgt);
        llvm::CondBr::build(b, has_elements, &[], &[], first, done);

        let b = &mut b.at_end(first);
        self.copy_run(b, runtime, to, sample, one)?;
        // The sample lies on the stack, so it must have been read before the function returns.
        runtime.call(b, "mgpuStreamSynchronize", &[self.stream])?;
        llvm::Br::build(b, &[one], head);

        let b = &mut b.at_end(head);
        let filled = head.arguments(b)[0];
        let goes_on = llvm::ICmp::emit(b, filled, self.count, ICmpPredicate::Slt);
        llvm::CondBr::build(b, goes_on, &[], &[], body, done);

        let b = &mut b.at_end(body);
        let left = llvm::Sub::emit(b, self.count, filled);
        let (count, rest) = (llvm::SMin::emit(b, filled, left), offsets::advance(b, to, self.element, filled.into()));
        self.copy_run(b, runtime, rest, to, count)?;
        let next = llvm::Add::emit(b, filled, count);
        llvm::Br::build(b, &[next], head);
        llvm::Return::build(&mut b.at_end(done), None);
        Ok(())
    }
}
