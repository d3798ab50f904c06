//! The loops and the condition.

use tahr_ir::constraints::ANY;
use tahr_ir::interfaces::{Loop, Memo, RegionFlow, Speculation, VerifyWithMemo};
use tahr_ir::{
    AffineExpr, AffineMap, Attr, Block, Builder, I64List, IntegerSet, Ir, Op, Property, Result, Type, Value, ensure,
    ops,
};

use super::applied::{check_inputs, is_total};
use super::roles::check_roles;
use super::simplify::maps;
use super::{AppliedMap, DIALECT, control_syntax as syntax};
use crate::arith::AtomicRmwKind;
use crate::structured::{body, check_branches, check_types_agree, fill_region, for_accessors};

ops! {
    /// Runs its body from the greatest result of the lower map, in steps of a positive number, while the counter is
    /// below the least result of the upper map. Each round hands values to the next, as in `scf.for`.
    ///
    /// ```mlir
    /// %sum = affine.for %i = 0 to %n step 2 iter_args(%partial = %zero) -> f32 {
    ///   %next = arith.addf %partial, %x : f32
    ///   affine.yield %next : f32
    /// }
    /// ```
    op For = "affine.for" {
        operands: { lowerBoundOperands* = Type::index(), upperBoundOperands* = Type::index(), inits*: ANY },
        results: { results*: ANY },
        properties: { lowerBoundMap: &'static AffineMap, upperBoundMap: &'static AffineMap, step: isize },
        regions: { region },
        traits: [AllocationScope, RecursiveEffects, NonEmptyRegions],
        terminator: Yield,
        parse: syntax::parse_for,
        print: syntax::print_for,
        verify: verify_for,
        canonicalize: [maps::simplify_bounds, maps::skip_empty_loop],
        interfaces: [
            RegionFlow::CARRYING_LOOP,
            Loop::ALL_REGIONS,
            Speculation(|op, ir| For(op).is_sure_to_end(ir)),
            VerifyWithMemo(|op, ir, memo| verify_bound_roles(op, ir, memo, For(op).bounds(ir))),
        ],
    }

    /// Runs its first region if the operands lie in the set, and else its second, which may be empty if there are no
    /// results.
    ///
    /// ```mlir
    /// affine.if affine_set<(d0)[s0] : (s0 - d0 - 1 >= 0)>(%i)[%n] {
    ///   affine.store %x, %buffer[%i] : memref<?xf32>
    /// }
    /// ```
    op If = "affine.if" {
        operands: { inputs*: ANY },
        results: { results*: ANY },
        properties: { condition: &'static IntegerSet },
        regions: { thenRegion, elseRegion },
        traits: [RecursiveEffects, NoRegionArguments],
        terminator: Yield,
        parse: syntax::parse_if,
        print: syntax::print_if,
        verify: verify_if,
        canonicalize: [maps::take_known_branch, maps::simplify_condition, crate::structured::drop_empty_else],
        interfaces: [
            RegionFlow::ANY_REGION,
            Speculation(|op, ir| is_total(If(op).condition(ir).map())),
            VerifyWithMemo(|op, ir, memo| check_roles(op, ir, memo, If(op).condition(ir).map(), op.operands(ir))),
        ],
    }

    /// Runs its body for each point of a box, in any order or at once. The results of each map are cut into a group
    /// for each dimension, whose greatest or least member is the bound. Each result combines what the rounds yield.
    ///
    /// ```mlir
    /// %sum = affine.parallel (%i, %j) = (0, 0) to (8, 8) reduce ("addf") -> f32 {
    ///   %x = affine.load %buffer[%i, %j] : memref<8x8xf32>
    ///   affine.yield %x : f32
    /// }
    /// ```
    op Parallel = "affine.parallel" {
        operands: { mapOperands* = Type::index() },
        results: { results*: ANY },
        properties: {
            reductions: &'static [Attr] where ("a list of reduction kinds", are_reductions),
            lowerBoundsMap: &'static AffineMap,
            lowerBoundsGroups: Attr where ("dense elements of i32", are_group_sizes),
            upperBoundsMap: &'static AffineMap,
            upperBoundsGroups: Attr where ("dense elements of i32", are_group_sizes),
            steps: I64List,
        },
        regions: { region },
        traits: [AllocationScope, RecursiveEffects, NonEmptyRegions],
        terminator: Yield,
        parse: syntax::parse_parallel,
        print: syntax::print_parallel,
        verify: verify_parallel,
        canonicalize: [maps::simplify_parallel_bounds],
        interfaces: [
            Loop::ALL_REGIONS,
            Speculation(|op, ir| Parallel(op).is_sure_to_end(ir)),
            VerifyWithMemo(|op, ir, memo| verify_bound_roles(op, ir, memo, Parallel(op).bounds(ir))),
        ],
    }

    /// Ends a region, and hands values to the op around it.
    op Yield = "affine.yield" {
        operands: { values*: ANY },
        traits: [Pure, ReturnLike],
        parents: ["affine.for", "affine.if", "affine.parallel"],
        format: "attr-dict ($values^ `:` type($values))?",
        verify: verify_yield,
    }
}

impl For {
    /// Creates a whole loop. A bound is a number, a symbol or an [`AppliedMap`]. `fill` gets the induction variable and
    /// the carried values, and gives those of the next round.
    pub fn with_body(
        b: &mut Builder,
        lower: impl Into<AppliedMap>,
        upper: impl Into<AppliedMap>,
        step: isize,
        inits: &[Value],
        fill: impl FnOnce(&mut Builder, Value, &[Value]) -> Vec<Value>,
    ) -> Self {
        let (lower, upper, mut types) = (lower.into(), upper.into(), b.types(inits));
        let maps = (lower.map.intern(), upper.map.intern());
        let op = Self::build(b, &types, &lower.operands, &upper.operands, inits, maps.0, maps.1, step);
        types.insert(0, Type::index());
        fill_region(b, op.region(b), &types, |b, arguments| {
            let yielded = fill(b, arguments[0], &arguments[1..]);
            Yield::build(b, &yielded);
        });
        op
    }

    /// The map and the operands of the lower bound, and those of the upper.
    pub fn bounds(self, ir: &Ir) -> [(&'static AffineMap, &[Value]); 2] {
        [
            (self.lower_bound_map(ir), self.lower_bound_operands(ir)),
            (self.upper_bound_map(ir), self.upper_bound_operands(ir)),
        ]
    }

    for_accessors!();

    /// The number of rounds, if the bounds are numbers and the counter does not wrap on its way past the upper one.
    pub fn trip_count(self, ir: &Ir) -> Option<u64> {
        let (lower, upper) = (self.lower_bound_map(ir).as_constant()?, self.upper_bound_map(ir).as_constant()?);
        let step = u64::try_from(self.step(ir)).ok().filter(|&step| step > 0)?;
        let count = if lower < upper { upper.abs_diff(lower).div_ceil(step) } else { 0 };
        lower.checked_add_unsigned(count.checked_mul(step)?).map(|_| count)
    }

    fn is_sure_to_end(self, ir: &Ir) -> bool {
        self.trip_count(ir).is_some() || (self.step(ir) == 1 && self.bounds(ir).iter().all(|bound| is_total(bound.0)))
    }
}

impl Parallel {
    /// The map and the operands of the lower bounds, and those of the upper.
    pub fn bounds(self, ir: &Ir) -> [(&'static AffineMap, &[Value]); 2] {
        let (lower, upper) = self.operands(ir).split_at(self.lower_bounds_map(ir).inputs());
        [(self.lower_bounds_map(ir), lower), (self.upper_bounds_map(ir), upper)]
    }

    /// For each dimension, the results of the lower map that bound it; and the same for the upper map.
    pub fn groups(self, ir: &Ir) -> [Vec<&'static [AffineExpr]>; 2] {
        self.grouped_maps(ir).map(|(map, sizes)| {
            let mut rest = map.results();
            group_sizes(sizes).filter_map(|size| rest.split_off(..size as usize)).collect()
        })
    }

    /// How each result combines the values of all rounds.
    pub fn reduction_kinds(self, ir: &Ir) -> impl Iterator<Item = AtomicRmwKind> + use<> {
        self.reductions(ir).iter().filter_map(|&kind| AtomicRmwKind::from_attr(kind))
    }

    /// The block that repeats.
    pub fn body(self, ir: &Ir) -> Block {
        body(self.region(ir), ir)
    }

    /// The counter of each dimension.
    pub fn induction_variables(self, ir: &Ir) -> &[Value] {
        self.body(ir).arguments(ir)
    }

    fn grouped_maps(self, ir: &Ir) -> [(&'static AffineMap, Attr); 2] {
        [
            (self.lower_bounds_map(ir), self.lower_bounds_groups(ir)),
            (self.upper_bounds_map(ir), self.upper_bounds_groups(ir)),
        ]
    }

    fn is_sure_to_end(self, ir: &Ir) -> bool {
        let ends = |(&step, upper): (&i64, &[AffineExpr])| {
            let has_room = |bound: &AffineExpr| bound.as_constant().and_then(|bound| bound.checked_add(step)).is_some();
            step == 1 || (step > 0 && upper.iter().any(has_room))
        };
        let [_, upper] = self.groups(ir);
        self.steps(ir).iter().zip(upper).all(ends) && self.grouped_maps(ir).iter().all(|bound| is_total(bound.0))
    }
}

fn are_reductions(list: Attr) -> bool {
    list.as_array().is_some_and(|kinds| kinds.iter().all(|&kind| AtomicRmwKind::from_attr(kind).is_some()))
}

fn are_group_sizes(sizes: Attr) -> bool {
    sizes.as_dense().is_some_and(|dense| dense.ty().element() == Some(Type::i32()))
}

fn group_sizes(sizes: Attr) -> impl Iterator<Item = i64> {
    (0..sizes.as_dense().map_or(0, |dense| dense.len())).filter_map(move |group| sizes.as_dense()?.get(group).as_i64())
}

fn verify_bound_roles(op: Op, ir: &Ir, memo: &mut Memo, bounds: [(&AffineMap, &[Value]); 2]) -> Result {
    bounds.into_iter().try_for_each(|(map, operands)| check_roles(op, ir, memo, map, operands))
}

fn verify_for(op: For, ir: &Ir) -> Result {
    ensure!(op.step(ir) >= 0, op, ir, "cannot have the negative step {}", op.step(ir));
    let counts = op.body(ir).arguments(ir).first().is_some_and(|counter| counter.ty(ir).is_index());
    ensure!(counts, op, ir, "needs an index as its body's first argument");
    for (what, (map, operands)) in ["lower bound", "upper bound"].into_iter().zip(op.bounds(ir)) {
        check_inputs(*op, ir, what, map, operands)?;
        ensure!(!map.results().is_empty(), op, ir, "needs a map with at least one result as its {what}");
    }
    check_types_agree(*op, ir, ("initial values", op.inits(ir)), ("results", op.results(ir)))?;
    check_types_agree(*op, ir, ("carried arguments", op.iter_args(ir)), ("results", op.results(ir)))
}

fn verify_if(op: If, ir: &Ir) -> Result {
    check_inputs(*op, ir, "set", op.condition(ir).map(), op.operands(ir))?;
    check_branches(*op, ir)
}

/// MLIR's rule, which is narrower than what could be computed.
fn suits(kind: AtomicRmwKind, ty: Type) -> bool {
    use tahr_ir::Signedness::{Signed, Unsigned};
    match kind {
        AtomicRmwKind::Assign => true,
        AtomicRmwKind::XOrI | AtomicRmwKind::MaxNumF | AtomicRmwKind::MinNumF => false,
        AtomicRmwKind::MaxS | AtomicRmwKind::MinS => ty.signedness() == Some(Signed),
        AtomicRmwKind::MaxU | AtomicRmwKind::MinU => ty.signedness() == Some(Unsigned),
        _ if kind.is_float() => ty.is_float(),
        _ => ty.is_integer(),
    }
}

fn verify_parallel(op: Parallel, ir: &Ir) -> Result {
    let (counters, rank) = (op.induction_variables(ir), op.steps(ir).len());
    let counts = counters.len() == rank && counters.iter().all(|counter| counter.ty(ir).is_index());
    ensure!(counts, op, ir, "needs its body to take an index for each of its {rank} steps");
    for (side, (map, sizes)) in ["lower", "upper"].into_iter().zip(op.grouped_maps(ir)) {
        let groups = sizes.as_dense().map_or(0, |dense| dense.len());
        ensure!(groups == rank, op, ir, "has {rank} dimensions, but {groups} {side} bounds");
        ensure!(group_sizes(sizes).all(|size| size > 0), op, ir, "needs at least one expression in each {side} bound");
        let (wanted, found) = (group_sizes(sizes).sum::<i64>(), map.results().len());
        ensure!(wanted == found as i64, op, ir, "needs {wanted} results in its {side} map, but has {found}");
    }
    let (wanted, found) = (op.lower_bounds_map(ir).inputs() + op.upper_bounds_map(ir).inputs(), op.operands(ir).len());
    ensure!(wanted == found, op, ir, "needs {wanted} operands for its bounds, but has {found}");
    let results = op.results(ir);
    ensure!(op.reductions(ir).len() == results.len(), op, ir, "needs a reduction for each of its results");
    for (kind, result) in op.reduction_kinds(ir).zip(results) {
        ensure!(
            suits(kind, result.ty(ir)),
            op,
            ir,
            "cannot reduce values of type {} by '{}'",
            result.ty(ir),
            kind.word()
        );
    }
    Ok(())
}

fn verify_yield(op: Yield, ir: &Ir) -> Result {
    let results = op.parent(ir).map_or(&[][..], |parent| parent.results(ir));
    check_types_agree(*op, ir, ("operands", op.values(ir)), ("parent's results", results))
}
