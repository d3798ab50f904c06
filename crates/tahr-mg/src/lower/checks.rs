//! What is checked while the program runs. Each failure names the place of the builder.

use tahr_dialects::arith::{self, FloatPredicate, IntPredicate};
use tahr_dialects::mixed::{self, Mixed};
use tahr_dialects::{llvm, memref, scf};
use tahr_ir::{Builder, Result, Type, Value};

use super::symbols::Symbols;

/// A static allocation of fewer bytes is not checked: if it fails, the machine has run out of memory anyway.
const LARGE_ALLOCATION: i64 = 1 << 26;
/// No more elements have bytes that an `index` can count.
const MOST_ELEMENTS: f64 = (1u64 << 59) as f64;

/// Whether the product of some sizes is too large. It is computed in floats, which do not wrap.
fn overflows(b: &mut Builder, sizes: &[Mixed]) -> Value {
    let mut product = arith::float(b, Type::f64(), 1.0);
    for &size in sizes {
        let size = size.materialize(b);
        let size = arith::IndexCast::emit(b, Type::i64(), size);
        let size = arith::SIToFP::emit(b, Type::f64(), size);
        product = arith::MulF::emit(b, product, size);
    }
    let limit = arith::float(b, Type::f64(), MOST_ELEMENTS);
    arith::CmpF::emit(b, product, limit, FloatPredicate::Ogt)
}

impl Symbols {
    /// Stops the program if `has_failed`, with `message`, which has `{}` for up to two `sizes`.
    fn stop_if(&mut self, b: &mut Builder, has_failed: Value, sizes: [Value; 2], message: &str) -> Result {
        let place = b.location.position().map(|position| format!("{position}: ")).unwrap_or_default();
        let text = format!("{}error: {message}\0", place.replace('{', "{{").replace('}', "}}"));
        let mut result = Ok(());
        scf::If::with_then(b, has_failed, |b| {
            let text = self.list(b, "mg_message", Type::i8(), text.into_bytes());
            let address = memref::ExtractAlignedPointerAsIndex::emit(b, text);
            let [address, x, y] =
                [address, sizes[0], sizes[1]].map(|index| arith::IndexCast::emit(b, Type::i64(), index));
            let pointer = llvm::IntToPtr::emit(b, llvm::ptr_type(), address);
            result = self.call_runtime(b, "tahr_check_failed_values", &[pointer, x, y]);
        });
        result
    }

    /// Stops the program if `fails` holds of two sizes.
    pub(super) fn check(&mut self, b: &mut Builder, fails: IntPredicate, sizes: [Value; 2], message: &str) -> Result {
        let has_failed = arith::CmpI::emit(b, sizes[0], sizes[1], fails);
        self.stop_if(b, has_failed, sizes, message)
    }

    /// Stops the program if two sizes cannot be multiplied.
    pub(super) fn check_product(&mut self, b: &mut Builder, factors: [Mixed; 2]) -> Result {
        let (has_failed, factors) = (overflows(b, &factors), factors.map(|factor| factor.materialize(b)));
        self.stop_if(b, has_failed, factors, "{} times {} elements are too many")
    }

    /// A new buffer with these sizes for its `?`s.
    pub(super) fn allocate(&mut self, b: &mut Builder, ty: Type, sizes: &[Value]) -> Result<Value> {
        let (buffer, shape) = (memref::Alloc::emit(b, ty, sizes, &[]), ty.shape().unwrap_or_default());
        let is_arena = ty.scalar() == Type::i8();
        let bytes = ty.element_count().map(|count| count.saturating_mul(if is_arena { 1 } else { 8 }));
        if !self.options.checks_allocations || bytes.is_some_and(|bytes| bytes < LARGE_ALLOCATION) {
            return Ok(buffer);
        }
        let (address, zero) = (memref::ExtractAlignedPointerAsIndex::emit(b, buffer), arith::index(b, 0));
        let (mut has_failed, shape) =
            (arith::CmpI::emit(b, address, zero, IntPredicate::Eq), mixed::merge(sizes, shape));
        if !sizes.is_empty() {
            let has_wrapped = overflows(b, &shape);
            has_failed = arith::OrI::emit(b, has_failed, has_wrapped);
        }
        let mut holes = ["{}", "{}"].into_iter();
        let written = |size: &Mixed| match size {
            Mixed::Static(size) => size.to_string(),
            Mixed::Dynamic(_) => holes.next().unwrap_or("?").to_owned(),
        };
        let written = shape.iter().map(written).collect::<Vec<_>>().join("x");
        let message = match is_arena {
            true => format!("out of memory: this tensor and those that live beside it need {written} bytes"),
            false => format!("out of memory for a tensor of the shape {written}"),
        };
        let shown = [0, 1].map(|position| sizes.get(position).copied().unwrap_or(zero));
        self.stop_if(b, has_failed, shown, &message).map(|()| buffer)
    }
}
