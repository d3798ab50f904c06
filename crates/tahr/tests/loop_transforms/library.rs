//! The transforms as functions: they compose, and change nothing when they decline.

use tahr::dialects::affine::For;
use tahr::ir::Module;
use tahr::loops::analysis::Kind;
use tahr::loops::transform::*;

use crate::program::{MATRIX, PARAMETERS};

/// Two nests, of which the second has the distance (1, -1).
fn kernel() -> (Module, Vec<For>) {
    let text = format!(
        "func.func @kernel({PARAMETERS}) -> i32 {{
           affine.for %i = 1 to %n {{
             affine.for %j = 0 to %m {{
               affine.store %x, %a[%i, %j] : {MATRIX}
             }}
           }}
           affine.for %i = 1 to %n {{
             affine.for %j = 0 to %m {{
               %own = affine.load %a[%i, %j] : {MATRIX}
               %above = affine.load %b[%i - 1, %j + 1] : {MATRIX}
               %sum = arith.addi %own, %above : i32
               affine.store %sum, %b[%i, %j] : {MATRIX}
             }}
           }}
           return %x : i32
         }}"
    );
    let module = Module::parse(&tahr::context(), &text, "kernel.mlir").unwrap();
    let loops = module.root.walk(&module.ir).filter_map(|op| op.cast(&module.ir)).collect();
    (module, loops)
}

#[test]
fn transforms_compose_behind_one_test() {
    let (mut module, loops) = kernel();
    let (original, ir) = (module.to_string(), &mut module.ir);
    let fused = fuse(ir, &[loops[0], loops[2]]).unwrap();
    let band = perfect_band(ir, fused.loops[0]);
    assert_eq!((band.len(), fused.overlap_tests > 0), (2, true));
    skew_for_tiling(ir, &band).unwrap();
    let tiled = tile_and_separate(ir, &band, &[2, 3]).unwrap();
    let swapped = interchange(ir, &tiled.loops[2..], &[1, 0]).unwrap();
    unroll_fully(ir, swapped.loops[1]).unwrap();
    let new = module.to_string();
    assert_eq!(new.matches("scf.if").count(), 1, "{new}");
    assert_eq!(crate::agree(&tahr::context(), &[&original, &new]), Ok(vec![true, true]), "{new}");
}

#[test]
fn declining_changes_nothing() {
    let (mut module, loops) = kernel();
    let (original, ir) = (module.to_string(), &mut module.ir);
    let backward =
        [tile(ir, &loops[2..], &[2, 2]), interchange(ir, &loops[2..], &[1, 0]), unroll_and_jam(ir, loops[2], 2)];
    for outcome in backward {
        let dependence = outcome.unwrap_err().dependence.unwrap();
        assert_eq!((dependence.kind, dependence.distances[1].exact()), (Kind::Flow, Some(-1)));
    }
    let misused = [
        tile(ir, &[], &[]),
        tile(ir, &loops[..2], &[2]),
        tile(ir, &loops[..2], &[2, 0]),
        tile(ir, &loops[1..3], &[2, 2]),
        interchange(ir, &loops[..2], &[1, 1]),
        fuse(ir, &[loops[2], loops[0]]),
        unroll(ir, loops[1], i64::MAX),
        distribute(ir, &[]),
        super_vectorize(ir, &loops[..2], &[4]),
    ];
    assert!(misused.iter().all(Result::is_err), "{misused:?}");
    assert!(skew(ir, loops[0], loops[1], 1).is_err() && unroll_fully(ir, loops[1]).is_err());
    assert_eq!(module.to_string(), original);
}
