//! The program that runs kernels on the same inputs and compares all that they leave behind.

use std::fmt::Write;

pub const MATRIX: &str = "memref<40x40xi32, strided<[40, 1], offset: ?>>";
pub const ROW: &str = "memref<40xi32, strided<[1], offset: ?>>";

/// `%n` and `%m` are from -2 to 9. The memrefs overlap in some calls.
pub const PARAMETERS: &str = "%a: memref<40x40xi32, strided<[40, 1], offset: ?>>, \
    %b: memref<40x40xi32, strided<[40, 1], offset: ?>>, %c: memref<40xi32, strided<[1], offset: ?>>, \
    %n: index, %m: index, %x: i32";

/// What a kernel may call: it changes an element, in a way that shows the order of the calls.
pub const DECLARATION: &str = "func.func private @note(memref<40xi32, strided<[1], offset: ?>>, i32)";

/// `main` gives a bit for each kernel, which is set if it differs from the first.
pub fn around(kernels: &[&str]) -> String {
    let (mut text, mut calls) = (String::new(), String::new());
    let signature = format!("({MATRIX}, {MATRIX}, {ROW}, index, index, i32) -> i32");
    for (number, kernel) in kernels.iter().enumerate() {
        let (aliases, function) = kernel.split_once("module {").unwrap_or(("", kernel));
        let function = if function.len() < kernel.len() { function.trim_end().trim_end_matches('}') } else { function };
        let renamed = format!("{aliases}{}", function.replace(DECLARATION, ""))
            .replace("#map", &format!("#k{number}_map"))
            .replace("#set", &format!("#k{number}_set"));
        text += &renamed.replace("@kernel", &format!("@kernel{number}"));
        writeln!(
            calls,
            "%f{number} = func.constant @kernel{number} : {signature}
             %h{number} = func.call @measure(%f{number}) : ({signature}) -> i64
             %bit{number} = arith.constant {} : i32
             %differs{number} = arith.cmpi ne, %h0, %h{number} : i64
             %own{number} = arith.select %differs{number}, %bit{number}, %all0 : i32
             %all{} = arith.ori %all{number}, %own{number} : i32",
            1u64 << number,
            number + 1
        )
        .unwrap();
    }
    let count = kernels.len();
    format!(
        "{text}
         func.func @note(%c: {ROW}, %x: i32) {{
           %old = affine.load %c[9] : {ROW}
           %three = arith.constant 3 : i32
           %scaled = arith.muli %old, %three : i32
           %new = arith.addi %scaled, %x : i32
           affine.store %new, %c[9] : {ROW}
           return
         }}
         func.func @mix(%hash: i64, %x: i32) -> i64 {{
           %wide = arith.extui %x : i32 to i64
           %sum = arith.addi %hash, %wide : i64
           %prime = arith.constant 1099511628211 : i64
           %product = arith.muli %sum, %prime : i64
           %bits = arith.constant 29 : i64
           %high = arith.shrui %product, %bits : i64
           %mixed = arith.xori %product, %high : i64
           return %mixed : i64
         }}
         func.func @measure(%kernel: {signature}) -> i64 {{
           %all = memref.alloc() : memref<3400xi32>
           %start = arith.constant 0 : i64
           %total = affine.for %case = 0 to 144 iter_args(%before = %start) -> i64 {{
             %last = affine.for %at = 0 to 3400 iter_args(%seed = %start) -> i64 {{
               %x = arith.index_cast %at : index to i32
               %next = func.call @mix(%seed, %x) : (i64, i32) -> i64
               %element = arith.trunci %next : i64 to i32
               affine.store %element, %all[%at] : memref<3400xi32>
               affine.yield %next : i64
             }}
             %n = affine.apply affine_map<(c) -> (c mod 12 - 2)>(%case)
             %m = affine.apply affine_map<(c) -> (c floordiv 12 - 2)>(%case)
             %ob = affine.apply affine_map<(c) -> (((c mod 5 + 4) floordiv 5) * 1650 + (c mod 3) * 40 + c mod 7)>(%case)
             %oc = affine.apply affine_map<(c) -> (((c mod 7 + 6) floordiv 7) * 2950 + 400 + c mod 5)>(%case)
             %oa = arith.constant 43 : index
             %a = memref.reinterpret_cast %all to offset: [%oa], sizes: [40, 40], strides: [40, 1] : memref<3400xi32> to {MATRIX}
             %b = memref.reinterpret_cast %all to offset: [%ob], sizes: [40, 40], strides: [40, 1] : memref<3400xi32> to {MATRIX}
             %c = memref.reinterpret_cast %all to offset: [%oc], sizes: [40], strides: [1] : memref<3400xi32> to {ROW}
             %x = arith.index_cast %case : index to i32
             %result = func.call_indirect %kernel(%a, %b, %c, %n, %m, %x) : {signature}
             %first = func.call @mix(%before, %result) : (i64, i32) -> i64
             %after = affine.for %at = 0 to 3400 iter_args(%hash = %first) -> i64 {{
               %element = affine.load %all[%at] : memref<3400xi32>
               %next = func.call @mix(%hash, %element) : (i64, i32) -> i64
               affine.yield %next : i64
             }}
             affine.yield %after : i64
           }}
           memref.dealloc %all : memref<3400xi32>
           return %total : i64
         }}
         func.func @main() -> i32 {{
           %all0 = arith.constant 0 : i32
           {calls}
           return %all{count} : i32
         }}"
    )
}
