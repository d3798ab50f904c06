//! Matrix products.

use crate::common::{ptxas, run, tahr};
use crate::{Simulated, offloaded, on_cpu};

/// A program that prints a hash of all bits of a product. `loops` has the headers for `%i`, `%j` and `%k`, in any order.
fn product(side: usize, element: &str, loops: [&str; 3], left: &str, right: &str) -> String {
    let (matrix, [first, second, third]) = (format!("memref<{side}x{side}x{element}>"), loops);
    format!(
        "func.func @product(%a: {matrix}, %b: {matrix}, %c: {matrix}, %n: index) {{
           affine.for {first} {{ affine.for {second} {{ affine.for {third} {{
             %x = affine.load %a[{left}] : {matrix}
             %y = affine.load %b[{right}] : {matrix}
             %sum = affine.load %c[%i, %j] : {matrix}
             %term = arith.mulf %x, %y : {element}
             %next = arith.addf %sum, %term : {element}
             affine.store %next, %c[%i, %j] : {matrix}
           }} }} }}
           return
         }}
         func.func @main() {{
           %a = memref.alloc() : {matrix}
           %b = memref.alloc() : {matrix}
           %c = memref.alloc() : {matrix}
           %third = arith.constant 0.37 : {element}
           affine.for %i = 0 to {side} {{ affine.for %j = 0 to {side} {{
             %at = affine.apply affine_map<(i, j) -> ((i * 7 + j * 13) mod 97 - 40)>(%i, %j)
             %whole = arith.index_cast %at : index to i32
             %float = arith.sitofp %whole : i32 to {element}
             %x = arith.mulf %float, %third : {element}
             affine.store %x, %a[%i, %j] : {matrix}
             affine.store %float, %b[%j, %i] : {matrix}
             affine.store %x, %c[%j, %i] : {matrix}
           }} }}
           %n = arith.constant {side} : index
           func.call @product(%a, %b, %c, %n) : ({matrix}, {matrix}, {matrix}, index) -> ()
           %prime = arith.constant 1099511628211 : i64
           %all = affine.for %at = 0 to {count} iter_args(%hash = %prime) -> i64 {{
             %x = affine.load %c[%at floordiv {side}, %at mod {side}] : {matrix}
             %bits = arith.bitcast %x : {element} to i{width}
             %index = arith.index_cast %bits : i{width} to index
             %wide = arith.index_cast %index : index to i64
             %mixed = arith.xori %hash, %wide : i64
             %next = arith.muli %mixed, %prime : i64
             affine.yield %next : i64
           }}
           vector.print %all : i64
           return
         }}",
        count = side * side,
        width = &element[1..],
    )
}

fn square(side: usize, element: &str) -> String {
    let loops = ["%i", "%j", "%k"].map(|counter| format!("{counter} = 0 to {side}"));
    product(side, element, loops.each_ref().map(String::as_str), "%i, %k", "%k, %j")
}

#[test]
fn tiling_saves_global_loads() {
    let program = square(256, "f32");
    let [tiled, plain] =
        ["tile=true", "tile=false"].map(|option| Simulated::new(&["-O2"], &offloaded(option, &program)));
    assert_eq!([&tiled.output, &plain.output], [&on_cpu(&program); 2]);
    let (few, many) = (tiled.total("global_loads"), plain.total("global_loads"));
    println!("{}\n{}", tiled.statistics, plain.statistics);
    assert!(few > 0 && many >= 8 * few, "{few} against {many}");
}

#[test]
fn products_of_any_form_are_tiled_and_keep_their_bits() {
    let (i, j, k) = ("%i = 0 to 37", "%j = 0 to 35", "%k = 0 to 33");
    let (below, above) = ("%j = 0 to affine_map<(i) -> (i)>(%i)", "%j = affine_map<(i) -> (i + 3)>(%i) to 37 step 2");
    for (loops, left, right) in [
        ([i, k, j], "%i, %k", "%k, %j"),
        ([k, j, i], "%k, %i", "%j, %k"),
        (["%i = 0 to %n", "%j = 1 to %n", "%k = 2 to %n"], "%i, %k - 1", "%k, %j"),
        ([i, j, "%k = 40 to %n"], "%i, %k", "%k, %j"),
        (["%i = 1 to 37 step 2", j, "%k = 1 to 37 step 2"], "%i, %k", "36 - %k, %j"),
        ([i, below, k], "%i - 1, %k", "%j, %k"),
        ([i, above, k], "%i + 3, %k", "%k, %j"),
    ] {
        let program = product(37, "f64", loops, left, right);
        let on_gpu = offloaded("max-blocks=2", &program);
        assert!(on_gpu.contains("workgroup("), "{on_gpu}");
        assert_eq!(Simulated::new(&["-O1"], &on_gpu).output, on_cpu(&program), "{loops:?}");
    }
}

#[test]
#[ignore = "needs ptxas"]
fn oracle_ptxas_assembles_the_product_without_spills() {
    let folder = tempfile::tempdir().unwrap();
    let [source, object] = ["product.ptx", "product.cubin"].map(|name| folder.path().join(name).display().to_string());
    for (chip, side, element) in
        [("sm_61", 256, "f64"), ("sm_80", 256, "f32"), ("sm_80", 1001, "f64"), ("sm_90", 256, "f64")]
    {
        tahr(&["build", "-", "--emit", "ptx", "--chip", chip, "-o", &source], square(side, element)).ok();
        assert!(std::fs::read_to_string(&source).unwrap().contains(".shared"));
        let report = run(ptxas(), &["-v", "-arch", chip, &source, "-o", &object], "");
        let spills: Vec<_> = report.stderr.lines().filter(|line| line.contains("spill")).collect();
        println!("{}", report.stderr);
        assert!(report.status == 0 && !spills.is_empty(), "{}", report.stderr);
        assert!(spills.iter().all(|line| line.contains(" 0 bytes spill stores, 0 bytes spill loads")), "{spills:?}");
    }
}
