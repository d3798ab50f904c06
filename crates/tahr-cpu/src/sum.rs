//! An address as a constant and values that each have a factor.
//!
//! Addresses wrap at 64 bits, so the sum may be taken apart and put together in any order.

use smallvec::SmallVec;

/// The most values of one address that are looked through.
const BUDGET: usize = 48;

/// What one value is made of: a constant, and other values with their factors.
pub(crate) type Summands<V> = (i64, SmallVec<[(V, i64); 2]>);

pub(crate) struct Sum<V> {
    pub constant: i64,
    pub terms: SmallVec<[(V, i64); 6]>,
}

impl<V: Copy + PartialEq> Sum<V> {
    /// Takes `address` apart as far as `summands` can.
    pub fn of(address: V, summands: impl Fn(V) -> Option<Summands<V>>) -> Self {
        let mut sum = Self { constant: 0, terms: SmallVec::new() };
        let (mut pending, mut steps) = (vec![(address, 1i64)], 0..BUDGET);
        while let Some((value, factor)) = pending.pop() {
            if let Some((constant, inner)) = summands(value).filter(|_| steps.next().is_some()) {
                sum.constant = sum.constant.wrapping_add(constant.wrapping_mul(factor));
                pending.extend(inner.into_iter().map(|(inner, scale)| (inner, factor.wrapping_mul(scale))));
            } else if let Some(term) = sum.terms.iter_mut().find(|term| term.0 == value) {
                term.1 = term.1.wrapping_add(factor);
            } else {
                sum.terms.push((value, factor));
            }
        }
        sum.terms.retain(|term| term.1 != 0);
        sum
    }
}
