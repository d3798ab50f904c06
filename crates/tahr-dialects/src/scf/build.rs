//! Builders that take bodies as closures, and accessors for what is in the bodies.

use tahr_ir::{Block, Builder, IBig, Int, Ir, Op, Type, Value};

use super::{Condition, For, Forall, If, Parallel, Reduce, While, Yield};
use crate::mixed::{self, Mixed};
use crate::structured::{body, end, fill_region, for_accessors};

impl For {
    /// Creates a whole loop. `fill` gets the induction variable and the carried values, and gives those of the next
    /// round.
    pub fn with_body(
        b: &mut Builder,
        lower: Value,
        upper: Value,
        step: Value,
        inits: &[Value],
        fill: impl FnOnce(&mut Builder, Value, &[Value]) -> Vec<Value>,
    ) -> Self {
        let mut types = b.types(inits);
        let op = Self::build(b, &types, lower, upper, step, inits);
        types.insert(0, lower.ty(b));
        fill_region(b, op.region(b), &types, |b, arguments| {
            let yielded = fill(b, arguments[0], &arguments[1..]);
            Yield::build(b, &yielded);
        });
        op
    }

    for_accessors!();

    /// The number of rounds, if constants decide it and the counter does not wrap on its way past the upper bound.
    pub fn trip_count(self, ir: &Ir) -> Option<u64> {
        if self.lower_bound(ir) == self.upper_bound(ir) {
            return Some(0);
        }
        let number = |value: &Int| if self.unsigned_cmp(ir) { value.unsigned() } else { value.signed().clone() };
        let constant = |value: Value| value.constant(ir)?.as_int();
        let first = constant(self.lower_bound(ir))?;
        let (lower, upper) = (number(first), number(constant(self.upper_bound(ir))?));
        if upper <= lower {
            return Some(0);
        }
        let step = Some(number(constant(self.step(ir))?)).filter(|step| *step > IBig::ZERO)?;
        let count: IBig = (upper - &lower + &step - 1) / &step;
        let last = lower + &count * step;
        u64::try_from(count).ok().filter(|_| number(&Int::new(first.width(), last.clone())) == last)
    }

    pub(super) fn is_sure_to_end(self, ir: &Ir) -> bool {
        self.step(ir).constant_int(ir) == Some(1) || self.trip_count(ir).is_some()
    }
}

impl If {
    /// Creates an op with no results and no `else`.
    pub fn with_then(b: &mut Builder, condition: Value, fill: impl FnOnce(&mut Builder)) -> Self {
        let op = Self::build(b, &[], condition);
        fill_region(b, op.then_region(b), &[], |b, _| {
            fill(b);
            Yield::build(b, &[]);
        });
        op
    }

    /// Creates an op with both branches, each of which gives a value for each of `types`.
    pub fn with_branches(
        b: &mut Builder,
        types: &[Type],
        condition: Value,
        fill_then: impl FnOnce(&mut Builder) -> Vec<Value>,
        fill_else: impl FnOnce(&mut Builder) -> Vec<Value>,
    ) -> Self {
        let op = Self::build(b, types, condition);
        fill_region(b, op.then_region(b), &[], |b, _| {
            let yielded = fill_then(b);
            Yield::build(b, &yielded);
        });
        fill_region(b, op.else_region(b), &[], |b, _| {
            let yielded = fill_else(b);
            Yield::build(b, &yielded);
        });
        op
    }

    /// The block that runs if the condition holds.
    pub fn then_block(self, ir: &Ir) -> Block {
        body(self.then_region(ir), ir)
    }

    /// The block that runs otherwise.
    pub fn else_block(self, ir: &Ir) -> Option<Block> {
        self.else_region(ir).entry(ir)
    }

    /// The results if the condition holds.
    pub fn then_yielded(self, ir: &Ir) -> &[Value] {
        end(self.then_block(ir), ir).operands(ir)
    }

    /// The results otherwise.
    pub fn else_yielded(self, ir: &Ir) -> &[Value] {
        self.else_block(ir).map_or(&[], |block| end(block, ir).operands(ir))
    }
}

impl While {
    /// Creates a whole loop. `fill_before` gives the condition and a value for each of `types`; `fill_after` takes
    /// those, and gives what `fill_before` takes next.
    pub fn with_bodies(
        b: &mut Builder,
        types: &[Type],
        inits: &[Value],
        fill_before: impl FnOnce(&mut Builder, &[Value]) -> (Value, Vec<Value>),
        fill_after: impl FnOnce(&mut Builder, &[Value]) -> Vec<Value>,
    ) -> Self {
        let (op, init_types) = (Self::build(b, types, inits), b.types(inits));
        fill_region(b, op.before(b), &init_types, |b, arguments| {
            let (condition, forwarded) = fill_before(b, arguments);
            Condition::build(b, condition, &forwarded);
        });
        fill_region(b, op.after(b), types, |b, arguments| {
            let yielded = fill_after(b, arguments);
            Yield::build(b, &yielded);
        });
        op
    }

    /// The block that ends with the condition.
    pub fn before_block(self, ir: &Ir) -> Block {
        body(self.before(ir), ir)
    }

    /// The block that runs while the condition holds.
    pub fn after_block(self, ir: &Ir) -> Block {
        body(self.after(ir), ir)
    }

    /// The op that ends the first region.
    pub fn condition(self, ir: &Ir) -> Condition {
        end(self.before_block(ir), ir).cast(ir).expect("a loop that verifies has its condition")
    }

    /// What the second region hands back to the first.
    pub fn yielded(self, ir: &Ir) -> &[Value] {
        end(self.after_block(ir), ir).operands(ir)
    }
}

impl Parallel {
    /// Creates a whole loop with no results. `fill` gets the induction variables.
    pub fn with_body(
        b: &mut Builder,
        lower: &[Value],
        upper: &[Value],
        step: &[Value],
        fill: impl FnOnce(&mut Builder, &[Value]),
    ) -> Self {
        let op = Self::build(b, &[], lower, upper, step, &[]);
        fill_region(b, op.region(b), &vec![Type::index(); step.len()], |b, counters| {
            fill(b, counters);
            Reduce::build(b, &[], 0);
        });
        op
    }

    /// The block that repeats.
    pub fn body(self, ir: &Ir) -> Block {
        body(self.region(ir), ir)
    }

    /// The counter of each dimension.
    pub fn induction_variables(self, ir: &Ir) -> &[Value] {
        self.body(ir).arguments(ir)
    }

    /// The op that ends the body.
    pub fn reduce(self, ir: &Ir) -> Reduce {
        end(self.body(ir), ir).cast(ir).expect("a loop that verifies has its terminator")
    }
}

impl Forall {
    /// The number of dimensions.
    pub fn rank(self, ir: &Ir) -> usize {
        self.static_lower_bound(ir).len()
    }

    /// The lower bounds, the upper bounds and the steps.
    pub fn bounds(self, ir: &Ir) -> [Vec<Mixed>; 3] {
        [
            mixed::merge(self.dynamic_lower_bound(ir), &self.static_lower_bound(ir)),
            mixed::merge(self.dynamic_upper_bound(ir), &self.static_upper_bound(ir)),
            mixed::merge(self.dynamic_step(ir), &self.static_step(ir)),
        ]
    }

    /// The block that repeats.
    pub fn body(self, ir: &Ir) -> Block {
        body(self.region(ir), ir)
    }

    /// The counter of each dimension.
    pub fn induction_variables(self, ir: &Ir) -> &[Value] {
        &self.body(ir).arguments(ir)[..self.rank(ir)]
    }

    /// The shared tensors, as the body sees them.
    pub fn shared_outs(self, ir: &Ir) -> &[Value] {
        &self.body(ir).arguments(ir)[self.rank(ir)..]
    }
}
