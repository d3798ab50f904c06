//! What transforms ask of the analysis.

use tahr::ir::Module;
use tahr::loops::analysis::{Condition, Nest, Polyhedra, Symbol, is_fallback, outermost_loops, version};
use tahr::presburger::{Budget, Relation};

const SIBLINGS: &str = "func.func @f(%a: memref<?xf32>, %b: memref<?xf32>, %n: index, %k: index, %x: f32) {
    affine.for %i = 0 to %n {
        affine.store %x, %a[%i] : memref<?xf32>
    }
    affine.for %j = 0 to %n step 2 {
        %v = affine.load %a[%j + symbol(%k)] : memref<?xf32>
        affine.store %v, %b[%j floordiv 2] : memref<?xf32>
    }
    return
}";

fn siblings() -> (Module, Nest) {
    let mut context = tahr::context();
    context.keep_names = true;
    let module = Module::parse(&context, SIBLINGS, "siblings.mlir").unwrap();
    let nest = Nest::of_siblings(&module.ir, &outermost_loops(&module.ir, module.root));
    (module, nest)
}

#[track_caller]
fn assert_points(found: Polyhedra, expected: &str) {
    let expected: Relation = expected.parse().unwrap();
    assert!(found.points.is_equal(&expected, &mut Budget::default()).unwrap(), "{}", found.points);
}

#[test]
fn sets_and_relations_are_those_of_the_loops() {
    let (module, nest) = siblings();
    let arguments = nest.roots()[0].block(&module.ir).unwrap().arguments(&module.ir);
    assert_eq!(nest.footprint(1).symbols, [Symbol::Value(arguments[2]), Symbol::Value(arguments[3])]);
    assert_points(nest.domain(1), "[n] -> { [j] : 0 <= j < n and j mod 2 = 0 }");
    assert_points(nest.subscripts(1), "[k] -> { [j] -> [j + k] }");
    assert_points(nest.footprint(2), "[n] -> { [j] -> [d] : j = 2d and 0 <= j < n }");
    let flow = &nest.dependences().unwrap()[0];
    assert_points(
        nest.iterations(flow),
        "[n, k] -> { [i] -> [j] : i = j + k and 0 <= i < n and 0 <= j < n and j mod 2 = 0 }",
    );
}

#[test]
fn conditions_may_name_symbols() {
    let (module, nest) = siblings();
    let k = nest.roots()[0].block(&module.ir).unwrap().arguments(&module.ir)[3];
    let (flow, is_backward) = (&nest.dependences().unwrap()[0], Condition::at_most(-1).sink(0, 1).source(0, -1));
    assert!(nest.exists(flow, &[is_backward.clone(), Condition::at_most(1).symbol(k, 1)]));
    assert!(!nest.exists(flow, &[is_backward, Condition::at_most(0).symbol(k, 1)]));
}

#[test]
fn siblings_share_one_version_however_often_it_is_asked_for() {
    let (mut module, nest) = siblings();
    assert!(nest.check(&module.ir, |_| true).unwrap_err().reason.starts_with("a flow dependence"));
    let overlaps = nest.check(&module.ir, |dependence| dependence.sink == 2).unwrap();
    assert_eq!(overlaps.iter().map(|pair| pair.describe(&module.ir)).collect::<Vec<_>>(), ["%a may overlap %b"]);

    version(&mut module.ir, nest.roots(), &overlaps).unwrap();
    version(&mut module.ir, &nest.roots()[1..], &overlaps).unwrap();
    module.verify(&tahr::context()).unwrap();
    let loops = outermost_loops(&module.ir, module.root);
    assert_eq!(loops.iter().map(|&op| is_fallback(&module.ir, op)).collect::<Vec<_>>(), [false, false, true, true]);
    assert_eq!(&loops[..2], nest.roots());
    assert!(version(&mut module.ir, &loops[2..], &overlaps).is_err());
}
