//! Arguments for a function that nothing calls. They depend only on its types and a seed.

use fastrand::Rng;
use tahr_ir::{DYNAMIC, Type};

use crate::access::merge;
use crate::representation::{check_size, filled};
use crate::shape::count;
use crate::{Datum, Eval, Fault, Machine};

/// For each seed, the value of every open size. One value for all lets shapes agree.
const SIZES: [i64; 4] = [5, 19, 1, 8];
pub(super) const SEEDS: u64 = SIZES.len() as u64;

struct Inputs {
    random: Rng,
    seed: usize,
}

impl Inputs {
    fn size(&self) -> i64 {
        SIZES[self.seed]
    }

    /// Integers are mostly of a range in which they can serve as sizes or as indices.
    fn scalar(&mut self, ty: Type, is_element: bool) -> Eval<Datum> {
        let refuse = || Fault::unsupported(format_args!("make up an argument of the type {ty}"));
        let (width, size) = (ty.width().ok_or_else(refuse)?, self.size());
        Ok(match (ty.as_float(), self.seed) {
            (Some(kind), _) => Datum::float(kind, self.random.f64() * 4.0 - 2.0),
            (None, 3) if !ty.is_index() => Datum::int(width, self.random.i128(..)),
            (None, 0 | 1) if !is_element && width > 1 => Datum::int(width, size),
            (None, _) => Datum::int(width, self.random.i64(0..size)),
        })
    }

    fn argument(&mut self, m: &mut Machine, ty: Type) -> Eval<Datum> {
        check_size(ty)?;
        let Some(element) = ty.element().filter(|_| !ty.is_vector()) else {
            return filled(ty, &mut |lane| self.scalar(lane, ty.is_vector()));
        };
        let shape = ty.shape().unwrap_or(&[DYNAMIC]);
        let open = vec![self.size(); shape.len()];
        let sizes = merge(shape, &open);
        m.spend_on_values(count(&sizes))?;
        let elements = (0..count(&sizes))
            .map(|_| filled(element, &mut |lane| self.scalar(lane, true)))
            .collect::<Eval<Vec<_>>>()?;
        match ty.as_memref() {
            Some(_) => m.buffer(ty, &open, elements),
            None if ty.is_memref() => m.buffer(Type::memref(&sizes, element), &[], elements),
            None => Ok(Datum::tensor(sizes, elements)),
        }
    }
}

pub(super) fn arguments(m: &mut Machine, types: &[Type], seed: u64) -> Eval<Vec<Datum>> {
    let mut inputs = Inputs { random: Rng::with_seed(seed), seed: (seed % SEEDS) as usize };
    types.iter().map(|&ty| inputs.argument(m, ty)).collect()
}
