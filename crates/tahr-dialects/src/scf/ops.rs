//! The ops.

use tahr_ir::constraints::{ANY, SIGNLESS_OR_INDEX};
use tahr_ir::interfaces::{Loop, RegionFlow, Speculation};
use tahr_ir::{Attr, DenseI64, Type, TypeConstraint, ops};

use super::simplify::{choices, counted, whiles};
use super::syntax::SWITCH_CASES;
use super::{DIALECT, syntax, verify};

const RANKED_TENSOR: TypeConstraint = TypeConstraint::new("a ranked tensor", |ty| ty.as_tensor().is_some());

ops! {
    /// Runs its body for `lowerBound`, `lowerBound + step`, ... while that is below `upperBound`. The step must be
    /// positive. Each round hands values to the next; the first gets `initArgs`, and the last gives the results.
    ///
    /// ```mlir
    /// %sum = scf.for %i = %start to %end step %step iter_args(%partial = %zero) -> f32 {
    ///   %next = arith.addf %partial, %x : f32
    ///   scf.yield %next : f32
    /// }
    /// ```
    op For = "scf.for" {
        operands: {
            lowerBound: SIGNLESS_OR_INDEX, upperBound: SIGNLESS_OR_INDEX, step: SIGNLESS_OR_INDEX, initArgs*: ANY,
        },
        results: { results*: ANY },
        properties: { unsignedCmp?: () },
        regions: { region },
        same_type: [lowerBound, upperBound, step],
        traits: [AllocationScope, RecursiveEffects, NonEmptyRegions],
        terminator: Yield,
        parse: syntax::parse_for,
        print: syntax::print_for,
        verify_regions: verify::for_loop,
        canonicalize: [counted::unwrap_trivial, counted::forward_carried, counted::drop_unused_carried],
        interfaces: [RegionFlow::CARRYING_LOOP, Loop::ALL_REGIONS, Speculation(|op, ir| For(op).is_sure_to_end(ir))],
    }

    /// Runs its first region if the condition holds, and else its second, which may be empty if there are no results.
    ///
    /// ```mlir
    /// %chosen = scf.if %condition -> f32 {
    ///   scf.yield %x : f32
    /// } else {
    ///   scf.yield %y : f32
    /// }
    /// ```
    op If = "scf.if" {
        operands: { condition = Type::i1() },
        results: { results*: ANY },
        regions: { thenRegion, elseRegion },
        traits: [RecursiveEffects, Speculatable, NoRegionArguments],
        terminator: Yield,
        parse: syntax::parse_if,
        print: syntax::print_if,
        verify: crate::structured::check_branches,
        verify_regions: verify::yields,
        canonicalize: [
            choices::take_known_branch, choices::swap_negated_branches, choices::forward_common_results,
            choices::select_outer_values, choices::drop_unused_results, crate::structured::drop_empty_else,
            choices::join_neighbours, choices::propagate_condition, choices::join_nested,
        ],
        interfaces: [RegionFlow::CONDITIONAL],
    }

    /// Runs `before` and, while the `scf.condition` that ends it holds, `after` and `before` again.
    ///
    /// ```mlir
    /// %last = scf.while (%x = %start) : (i32) -> i32 {
    ///   %is_small = arith.cmpi slt, %x, %limit : i32
    ///   scf.condition(%is_small) %x : i32
    /// } do {
    /// ^body(%x: i32):
    ///   %double = arith.addi %x, %x : i32
    ///   scf.yield %double : i32
    /// }
    /// ```
    op While = "scf.while" {
        operands: { inits*: ANY },
        results: { results*: ANY },
        regions: { before, after },
        traits: [RecursiveEffects, SingleBlock, NonEmptyRegions, VerifiedFirst],
        parse: syntax::parse_while,
        print: syntax::print_while,
        verify: verify::while_terminators,
        verify_regions: verify::while_types,
        canonicalize: [
            whiles::forward_fixed_inits, whiles::forward_passed_values, whiles::fold_repeated_comparison,
            whiles::drop_unused_passed_values, whiles::drop_unused_inits, whiles::align_passed_values,
            whiles::move_branch_down,
        ],
        interfaces: [RegionFlow::TESTING_LOOP, Loop::ALL_REGIONS],
    }

    /// Ends the first region of an `scf.while`. `args` go to the second region if the condition holds, and else become
    /// the loop's results.
    op Condition = "scf.condition" {
        operands: { condition = Type::i1(), args*: ANY },
        traits: [Pure, Terminator],
        parents: ["scf.while"],
        format: "`(` $condition `)` attr-dict ($args^ `:` type($args))?",
    }

    /// Ends a region, and hands values to the op around it.
    op Yield = "scf.yield" {
        operands: { values*: ANY },
        traits: [Pure, ReturnLike],
        parents: ["scf.execute_region", "scf.for", "scf.if", "scf.index_switch", "scf.while"],
        format: "attr-dict ($values^ `:` type($values))?",
    }

    /// Runs a region once. It lets several blocks stand where only one may.
    ///
    /// ```mlir
    /// %y = scf.execute_region -> f32 {
    ///   scf.yield %x : f32
    /// }
    /// ```
    op ExecuteRegion = "scf.execute_region" {
        results: { results*: ANY },
        properties: { no_inline?: () },
        regions: { region },
        traits: [RecursiveEffects, NonEmptyRegions, NoRegionArguments],
        parse: syntax::parse_execute_region,
        print: syntax::print_execute_region,
        verify_regions: verify::yields,
        canonicalize: [choices::inline_region, choices::forward_common_results, choices::drop_unused_results],
        interfaces: [RegionFlow::ANY_REGION],
    }

    /// Runs the region of the case that equals `arg`, or else the default one.
    op IndexSwitch = "scf.index_switch" {
        operands: { arg = Type::index() },
        results: { results*: ANY },
        properties: { cases: DenseI64 },
        regions: { defaultRegion, caseRegions* },
        traits: [RecursiveEffects, NonEmptyRegions, NoRegionArguments, VerifiedFirst],
        terminator: Yield,
        format: "$arg attr-dict (`->` type($results)^)? custom<SWITCH_CASES>($cases, $caseRegions)
                 `\n` `` `default` $defaultRegion",
        verify: verify::index_switch,
        canonicalize: [choices::take_known_case, choices::forward_common_results, choices::drop_unused_results],
        interfaces: [RegionFlow::ANY_REGION],
    }

    /// Runs its body for each point of a box, in any order or at once. Each result is its initial value combined with
    /// what every round gave to the `scf.reduce` at the end.
    ///
    /// ```mlir
    /// %sum = scf.parallel (%i) = (%start) to (%end) step (%step) init (%zero) -> f32 {
    ///   %x = memref.load %buffer[%i] : memref<?xf32>
    ///   scf.reduce(%x : f32) {
    ///   ^join(%a: f32, %b: f32):
    ///     %both = arith.addf %a, %b : f32
    ///     scf.reduce.return %both : f32
    ///   }
    /// }
    /// ```
    op Parallel = "scf.parallel" {
        operands: { lowerBound* = Type::index(), upperBound* = Type::index(), step* = Type::index(), initVals*: ANY },
        results: { results*: ANY },
        regions: { region },
        traits: [AllocationScope, RecursiveEffects, NonEmptyRegions, VerifiedFirst],
        terminator: Reduce,
        parse: syntax::parse_parallel,
        print: syntax::print_parallel,
        verify: verify::parallel,
        canonicalize: [counted::drop_parallel_dimensions, counted::join_parallel_nest],
        interfaces: [Loop::ALL_REGIONS],
    }

    /// Ends an `scf.parallel` with a value for each result, and a region that combines two such values.
    op Reduce = "scf.reduce" {
        operands: { values*: ANY },
        regions: { reductions* },
        traits: [Terminator, RecursiveEffects, SingleBlock, NonEmptyRegions],
        parents: ["scf.parallel"],
        format: "(`(` $values^ `:` type($values) `)`)? $reductions attr-dict",
        verify_regions: verify::reduce,
    }

    /// Ends a region of an `scf.reduce` with the combined value.
    op ReduceReturn = "scf.reduce.return" {
        operands: { value: ANY },
        traits: [Pure, Terminator],
        parents: ["scf.reduce"],
        format: "$value attr-dict `:` type($value)",
        verify: verify::reduce_return,
    }

    /// Runs its body for each point of a box, as threads that `mapping` may assign to hardware. Together they fill
    /// the tensors that start as `outputs`.
    ///
    /// ```mlir
    /// scf.forall (%i, %j) in (%n, 4) {
    ///   memref.store %x, %buffer[%i, %j] : memref<?x4xf32>
    /// }
    /// ```
    op Forall = "scf.forall" {
        operands: {
            dynamicLowerBound* = Type::index(), dynamicUpperBound* = Type::index(), dynamicStep* = Type::index(),
            outputs*: RANKED_TENSOR,
        },
        results: { results*: ANY },
        properties: {
            staticLowerBound: DenseI64, staticUpperBound: DenseI64, staticStep: DenseI64, mapping?: &'static [Attr],
        },
        regions: { region },
        traits: [AllocationScope, RecursiveEffects, NonEmptyRegions, VerifiedFirst],
        terminator: InParallel,
        parse: syntax::parse_forall,
        print: syntax::print_forall,
        verify: verify::forall,
        canonicalize: [counted::fold_forall_bounds, counted::drop_forall_dimensions],
        interfaces: [Loop::ALL_REGIONS],
    }

    /// Ends an `scf.forall`, and holds the ops by which a thread adds to the shared tensors.
    op InParallel = "scf.forall.in_parallel" {
        regions: { region },
        traits: [Pure, Terminator, NoTerminator, SingleBlock, GraphRegions, NonEmptyRegions, VerifiedFirst],
        parents: ["scf.forall"],
        format: "$region attr-dict",
        verify: verify::in_parallel,
    }
}
