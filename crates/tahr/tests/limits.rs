//! Deep and huge input is either handled or refused, with no overflow of the stack and no great allocation.
//! These run on a test thread's small stack.

mod common;

use common::tahr;
use tahr::ir::{MAX_NESTING, Module, PrintOptions};
use tahr::rewrite::{PassManager, Pipeline, Report};

const DEPTH: usize = 10_000;

fn nest(open: &str, core: &str, close: &str, depth: usize) -> String {
    [open.repeat(depth), core.into(), close.repeat(depth)].concat()
}

fn parse(text: &str) -> Result<Module, String> {
    let mut context = tahr::context();
    context.allow_unregistered = true;
    Module::parse(&context, text, "deep.mlir").map_err(|errors| errors.to_string())
}

/// Every way for types, attributes, locations and expressions to nest.
fn deep_attributes(depth: usize) -> Vec<String> {
    let map = |result: String| format!("affine_map<(d0)[s0] -> ({result})>");
    vec![
        nest("tuple<", "i32", ">", depth),
        nest("(", "i32", ") -> i1", depth),
        nest("memref<", "i32", ">", depth),
        nest("tensor<1xi1, ", "0", ">", depth),
        nest("!llvm.array<1 x ", "i32", ">", depth),
        nest("!llvm.struct<(", "i32", ")>", depth),
        nest("[", "1", "]", depth),
        nest("{a = ", "1", "}", depth),
        format!("dense<{}> : tensor<{}i8>", nest("[", "1, 2", "]", depth), "1x".repeat(depth - 1) + "2x"),
        format!("loc({})", nest("\"name\"(", "unknown", ")", depth)),
        format!("loc({})", nest("callsite(", "unknown", " at unknown)", depth)),
        map(nest("(", "d0", " floordiv s0 + 1)", depth)),
        map(nest("-", "d0", "", depth)),
    ]
}

fn with_attribute(attribute: &str) -> String {
    format!("\"x.op\"() {{deep = {attribute}}} : () -> ()")
}

#[test]
fn deep_types_and_attributes_read_back() {
    let long_sum = format!("affine_map<(d0)[s0] -> (d0{})>", " + d0 mod 3 + s0".repeat(5 * DEPTH));
    for attribute in
        deep_attributes(DEPTH).into_iter().chain([long_sum, format!("#x.opaque{}", nest("<", "", ">", DEPTH))])
    {
        let printed = parse(&with_attribute(&attribute)).unwrap().to_string();
        assert!(parse(&printed).unwrap().to_string() == printed, "{}", &attribute[..40]);
    }
}

#[test]
fn beyond_the_limit_comes_a_refusal() {
    let regions = nest("module {", "", "}", MAX_NESTING + 2);
    for text in deep_attributes(MAX_NESTING + 2).iter().map(|attribute| with_attribute(attribute)).chain([regions]) {
        let error = parse(&text).err().unwrap();
        assert!(error.starts_with("deep.mlir:1:") && error.contains("which is the limit"), "{error}");
    }
}

/// A `main` that counts to one at the bottom of nested ops. `open` gets a number for its names.
fn deep_program(open: impl Fn(usize) -> String, close: &str) -> String {
    let body =
        (0..DEPTH).map(open).collect::<String>() + "memref.store %one, %cell[] : memref<i32>\n" + &close.repeat(DEPTH);
    format!(
        "func.func @main() -> i32 {{
           %c0 = arith.constant 0 : index
           %c1 = arith.constant 1 : index
           %one = arith.constant 1 : i32
           %yes = arith.constant true
           %cell = memref.alloca() : memref<i32>
           {body}
           %result = memref.load %cell[] : memref<i32>
           return %result : i32
         }}"
    )
}

fn deep_programs() -> [String; 4] {
    [
        deep_program(|level| format!("scf.for %i{level} = %c0 to %c1 step %c1 {{\n"), "}\n"),
        deep_program(|level| format!("affine.for %i{level} = 0 to 1 {{\n"), "}\n"),
        deep_program(|_| "scf.if %yes {\n".into(), "}\n"),
        deep_program(|_| "scf.execute_region {\n".into(), "scf.yield }\n"),
    ]
}

#[test]
fn deep_regions_print_and_go_through_passes() {
    let context = tahr::context();
    let pipeline =
        Pipeline::parse(&tahr::passes(), "func.func(cse),inline,sccp,symbol-dce,mem2reg,canonicalize").unwrap();
    for text in deep_programs().into_iter().chain([nest("module {\n", "", "}\n", DEPTH)]) {
        let mut module = parse(&text).unwrap();
        assert!(module.to_string().lines().count() >= 2 * DEPTH);
        PassManager::new(&context).run(&pipeline, &mut module, &mut Report::default()).unwrap();
    }
    let generic = parse(&nest("\"x.op\"() ({", "", "}) : () -> ()", DEPTH)).unwrap().print(PrintOptions::generic());
    assert_eq!(generic.matches("x.op").count(), DEPTH);
}

#[test]
fn deep_regions_run() {
    for text in deep_programs() {
        for level in ["-O0", "-O3"] {
            let finished = tahr(&["run", level], &text);
            assert_eq!((finished.status, finished.stderr), (1, String::new()));
        }
    }
}

/// Programs whose `main` gives 7, with one op or block that has `count` neighbours.
fn wide_programs(count: usize) -> [String; 4] {
    let each = |line: fn(usize) -> String| (0..count).map(line).collect::<String>();
    let with_main = |body: String| {
        format!(
            "func.func @pick(%x: i32, %yes: i1) -> i32 attributes {{no_inline}} {{\n{body}\n}}
             func.func @main() -> i32 {{
               %x = arith.constant 7 : i32
               %yes = arith.constant true
               %picked = call @pick(%x, %yes) : (i32, i1) -> i32
               return %picked : i32
             }}"
        )
    };
    let numbers = each(|n| format!("%k{n} = arith.constant {n} : i32\n"));
    // `%unused` loses its operands on every edge, and `%cell` gains some.
    let switch = format!(
        "{numbers} %cell = memref.alloca() : memref<i32>
         memref.store %x, %cell[] : memref<i32>
         cf.switch %x : i32, [default: ^other {}]
         ^other: memref.store %k0, %cell[] : memref<i32>
         cf.br ^end(%x, %x : i32, i32)
         ^end(%unused: i32, %case: i32): %stored = memref.load %cell[] : memref<i32>
         %both = arith.andi %case, %stored : i32
         return %both : i32",
        each(|n| format!(",\n{n}: ^end(%x, %k{n} : i32, i32)"))
    );
    let exits = format!(
        "{numbers} {} return %k0 : i32\n^end(%case: i32): return %case : i32",
        each(|n| format!(
            "%is{n} = arith.cmpi eq, %x, %k{n} : i32\ncf.cond_br %is{n}, ^end(%k{n} : i32), ^b{n}\n^b{n}:"
        ))
    );
    let choices = format!(
        "%v0 = arith.addi %x, %x : i32\n{} return %v{count} : i32",
        each(|n| format!(
            "%v{} = scf.if %yes -> i32 {{ %t = arith.minsi %v{n}, %x : i32 scf.yield %t : i32 }} else {{ scf.yield %v{n} : i32 }}\n",
            n + 1
        ))
    );
    let labels = format!(
        "llvm.func @labels() {{\n{} llvm.return }}",
        each(|n| format!(
            "%a{n} = llvm.blockaddress <function = @labels, tag = <id = {n}>> : !llvm.ptr
             llvm.br ^b{n}\n^b{n}: llvm.blocktag <id = {n}>\n"
        ))
    );
    [with_main(switch), with_main(exits), with_main(choices), labels]
}

#[test]
fn wide_branches_go_through_passes_and_run() {
    let [runnable @ .., labels] = wide_programs(2000);
    assert!(parse(&labels).is_ok());
    assert!(
        parse(&labels.replacen("<id = 7>", "<id = 2000>", 1)).err().unwrap().contains("a tag that its function lacks")
    );
    for text in runnable {
        let simplified = tahr(&["opt", "--sccp", "--mem2reg", "--canonicalize"], text).ok();
        assert!(!simplified.contains("memref"));
        let finished = tahr(&["run", "-O0"], simplified);
        assert_eq!((finished.status, finished.stderr), (7, String::new()));
    }
}

#[test]
fn a_huge_splat_is_one_element() {
    let text = "func.func @f() -> tensor<1000000x1000000xi32> {
      %one = arith.constant dense<1> : tensor<1000000x1000000xi32>
      %two = arith.addi %one, %one : tensor<1000000x1000000xi32>
      return %two : tensor<1000000x1000000xi32>
    }";
    assert!(tahr(&["opt", "--canonicalize", "--cse"], text).ok().contains("dense<2> : tensor<1000000x1000000xi32>"));
}

#[test]
fn what_cannot_fit_is_refused() {
    let vector = |shape: &str| {
        format!(
            "func.func @main() {{\n %v = arith.constant dense<1> : vector<{shape}xi32>\n vector.print %v : vector<{shape}xi32>\n return\n}}"
        )
    };
    let global = "memref.global @g : memref<1000000x1000000xi32> = dense<1>\nfunc.func @main() {\n %g = memref.get_global @g : memref<1000000x1000000xi32>\n %c0 = arith.constant 0 : index\n %x = memref.load %g[%c0, %c0] : memref<1000000x1000000xi32>\n %y = arith.addi %x, %x : i32\n memref.store %y, %g[%c0, %c0] : memref<1000000x1000000xi32>\n return\n}";
    let doubling: String = (1..60).map(|level| format!("#a{level} = [#a{0}, #a{0}]\n", level - 1)).collect();
    for text in [
        vector("1000000000000"),
        vector("1000000x1000000"),
        global.into(),
        format!("#a0 = 1\n{doubling}"),
        with_attribute("0 : i99999999"),
    ] {
        let message = tahr(&["run"], &text).failed(1);
        assert!(message.starts_with("<stdin>:") && !message.starts_with("<stdin>:0"), "{message}");
    }
}
