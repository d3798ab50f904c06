//! Small programs whose result hangs on one detail of the translation.

use tahr_cpu::{Jit, Options, Returned};
use tahr_ir::Module;

fn check(text: &str, expected: Returned) {
    let module = Module::parse(&tahr_dialects::context(), text, "program.mlir").unwrap();
    for options in [Options::default(), Options::optimized()] {
        let jit = Jit::compile(&module, &options).unwrap();
        // SAFETY: the programs touch no memory.
        assert_eq!(unsafe { jit.run_entry("main") }.unwrap(), expected, "{text}");
    }
}

#[test]
fn wide_loop_sees_the_present_round_of_a_rotated_loop_around_it() {
    let text = r#"llvm.func @main() -> i32 {
      %zero = llvm.mlir.constant(0 : i32) : i32
      %one = llvm.mlir.constant(1 : i32) : i32
      %three = llvm.mlir.constant(3 : i32) : i32
      %zeros = llvm.mlir.zero : vector<8xi32>
      llvm.br ^outer(%one, %zero : i32, i32)
    ^outer(%i: i32, %total: i32):
      %first = llvm.insertelement %i, %zeros[%zero : i32] : vector<8xi32>
      %after = llvm.add %i, %one : i32
      %more = llvm.icmp "sle" %i, %three : i32
      llvm.cond_br %more, ^start, ^end
    ^start:
      llvm.br ^inner(%zero, %zeros : i32, vector<8xi32>)
    ^inner(%j: i32, %sums: vector<8xi32>):
      %all = llvm.shufflevector %first, %zeros [0, 0, 0, 0, 0, 0, 0, 0] : vector<8xi32>
      %next = llvm.add %sums, %all : vector<8xi32>
      %k = llvm.add %j, %one : i32
      %again = llvm.icmp "slt" %k, %three : i32
      llvm.cond_br %again, ^inner(%k, %next : i32, vector<8xi32>), ^add
    ^add:
      %sum = "llvm.intr.vector.reduce.add"(%next) : (vector<8xi32>) -> i32
      // The AVX emitter knows no such division, so it takes only the inner loop.
      %third = llvm.sdiv %sum, %three : i32
      %new = llvm.add %total, %third : i32
      llvm.br ^outer(%after, %new : i32, i32)
    ^end:
      llvm.return %total : i32
    }"#;
    check(text, Returned::I32(8 * (1 + 2 + 3)));
}

#[test]
fn fused_product_of_bf16_is_rounded_once() {
    // Each product lies halfway between two numbers, so the least addend decides.
    for (left, right, addend, expected) in [
        ("1.0625", "1.0625", "1.0e-30", 145.0 / 128.0),
        ("1.0625", "1.0625", "-1.0e-30", 144.0 / 128.0),
        ("1.0625", "1.0625", "0.0", 144.0 / 128.0),
        ("1.0625", "1.1875", "-1.0e-30", 161.0 / 128.0),
        ("-1.0625", "1.1875", "1.0e-30", -161.0 / 128.0),
        ("1.0625", "0x7F80", "1.0", f32::INFINITY),
    ] {
        for lanes in [1, 5] {
            let ty = format!("vector<{lanes}xbf16>");
            let text = format!(
                "llvm.func @main() -> bf16 {{
                  %a = llvm.mlir.constant(dense<{left}> : {ty}) : {ty}
                  %b = llvm.mlir.constant(dense<{right}> : {ty}) : {ty}
                  %c = llvm.mlir.constant(dense<{addend}> : {ty}) : {ty}
                  %last = llvm.mlir.constant({} : i32) : i32
                  %all = llvm.intr.fma(%a, %b, %c) : ({ty}, {ty}, {ty}) -> {ty}
                  %one = llvm.extractelement %all[%last : i32] : {ty}
                  llvm.return %one : bf16
                }}",
                lanes - 1
            );
            check(&text, Returned::F32(expected));
        }
    }
}

#[test]
fn exponent_of_ldexp_is_not_cut_to_an_int() {
    for (exponent, expected) in [((1i64 << 32) + 1, f64::INFINITY), (-(1 << 32), 0.0), (-3, 0.125)] {
        let text = format!(
            "llvm.func @main() -> f64 {{
              %one = llvm.mlir.constant(1.0 : f64) : f64
              %exponent = llvm.mlir.constant({exponent} : i64) : i64
              %power = llvm.intr.ldexp(%one, %exponent) : (f64, i64) -> f64
              llvm.return %power : f64
            }}"
        );
        check(&text, Returned::F64(expected));
    }
}
