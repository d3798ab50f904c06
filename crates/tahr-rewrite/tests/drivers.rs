//! The drivers on a dialect of their own, as an outside crate would use them.
#![allow(missing_docs)]

use tahr_ir::constraints::ANY;
use tahr_ir::{Context, DialectDef, Module, OpView, Type, TypeKind};
use tahr_rewrite::transforms::{CSE, SYMBOL_DCE};
use tahr_rewrite::{Conversion, Greedy, PassDef, PassManager, Passes, Pipeline, Report, Types};

static DIALECT: DialectDef = DialectDef::new("toy").ops(&[OPS]);

tahr_ir::ops! {
    op Body = "toy.body" {
        regions: { body },
        traits: [IsolatedFromAbove, NoTerminator, SingleBlock],
        format: "$body attr-dict",
    }
    op Cell = "toy.cell" {
        operands: { value: ANY },
        regions: { body },
        traits: [IsolatedFromAbove, NoTerminator, SingleBlock],
        format: "$value `:` type($value) $body attr-dict",
    }
    op Part = "toy.part" {
        regions: { body },
        traits: [IsolatedFromAbove, NoTerminator, SingleBlock],
        parents: ["toy.body"],
        format: "$body attr-dict",
    }
    op Swap = "toy.swap" {
        operands: { pair: ANY },
        results: { result: ANY },
        traits: [Pure, SameOperandsAndResultType],
        format: "$pair attr-dict `:` type($pair)",
    }
    op Show = "toy.show" {
        operands: { values*: ANY },
        format: "$values attr-dict `:` type($values)",
    }
    op Keep = "toy.keep" {
        operands: { value: ANY },
        format: "$value attr-dict `:` type($value)",
    }
}

fn flatten(ty: Type) -> Option<Types> {
    Some(if let TypeKind::Tuple(parts) = ty.kind() { parts[..].into() } else { [ty][..].into() })
}

static FLATTEN: PassDef = PassDef::new("flatten", "", |job| {
    let mut conversion = Conversion::one_to_many(flatten);
    conversion.add(|op: Body, b, c| c.convert_arguments(b, op.body(b).entry(b)?));
    conversion.add(|op: Swap, b, c| {
        let [first, second] = c.parts(b, op.pair(b))?[..] else { return None };
        c.replace_with_parts(b, op, [&[second, first][..]])
    });
    conversion.add(|op: Show, b, c| {
        let values = c.operands(b, op)?;
        b.set_operands(op, &values);
        Some(())
    });
    conversion.forbid([Swap::DEF]).run(job)
});

static CIRCLE: PassDef = PassDef::new("circle", "", |job| {
    let mut greedy = Greedy::default();
    greedy.add::<Keep>("again", |op, b| {
        Keep::build(b, op.operand(b, 0));
        b.erase(op);
        Some(())
    });
    assert!(!greedy.run(job));
    let mut conversion = Conversion::default();
    conversion.add(|op: Keep, b, c| {
        Keep::build(b, op.value(b));
        c.replace(b, op, &[])
    });
    conversion.run(job)
});

static BREAK: PassDef = PassDef::new("break", "", |job| {
    let swap = job.root.walk(job.ir).find(|op| op.is::<Swap>(job.ir)).unwrap();
    job.ir.erase(swap);
    Ok(())
});

static PANIC: PassDef = PassDef::new("panic", "", |_| panic!("on purpose"));

fn run(pipeline: &str, text: &str) -> Result<String, String> {
    let (mut context, mut passes) = (Context::new(), Passes::default());
    context.register(&DIALECT);
    passes.register([&FLATTEN, &CIRCLE, &BREAK, &PANIC, &CSE, &SYMBOL_DCE]);
    let (mut module, pipeline) =
        (Module::parse(&context, text, "toy.mlir").unwrap(), Pipeline::parse(&passes, pipeline).unwrap());
    PassManager::new(&context)
        .run(&pipeline, &mut module, &mut Report::default())
        .map_err(|errors| errors.to_string())?;
    Ok(module.to_string())
}

const PROGRAM: &str = "toy.body {
^start(%pair: tuple<i8, i8>, %nothing: tuple<>, %plain: f32):
  %swapped = toy.swap %pair : tuple<i8, i8>
  toy.show %swapped, %nothing, %plain : tuple<i8, i8>, tuple<>, f32
  toy.keep %swapped : tuple<i8, i8>
}";

#[test]
fn a_value_becomes_several_and_a_cast_serves_what_is_left() {
    let converted = "module {
  toy.body {
  ^bb0(%arg0: i8, %arg1: i8, %arg2: f32):
    %0 = builtin.unrealized_conversion_cast %arg1, %arg0 : i8, i8 to tuple<i8, i8>
    toy.show %arg1, %arg0, %arg2 : i8, i8, f32
    toy.keep %0 : tuple<i8, i8>
  }
}
";
    assert_eq!(run("flatten", PROGRAM).unwrap(), converted);
}

#[test]
fn an_op_that_must_go_and_cannot_is_an_error() {
    let error = run("flatten", &PROGRAM.replace("i8, i8", "i8, i8, i8")).unwrap_err();
    assert!(
        error.starts_with("toy.mlir:3:14: error: 'toy.swap' op of type") && error.ends_with("by --flatten"),
        "{error}"
    );
}

#[test]
fn patterns_that_go_in_circles_stop() {
    assert!(run("circle", PROGRAM).unwrap_err().contains("is still not converted after"));
}

#[test]
fn a_faulty_pass_is_named_for_each_op_in_order() {
    let errors = run("toy.body(break)", &[PROGRAM; 40].join("\n")).unwrap_err();
    let lines: Vec<u32> = errors
        .lines()
        .filter(|line| line.contains("error:"))
        .map(|line| line.split(':').nth(1).unwrap().parse().unwrap())
        .collect();
    assert_eq!(lines, (0..40).map(|copy| 6 * copy + 4).collect::<Vec<_>>());
    assert!(errors.contains("the pass 'break' left this IR"));
    assert!(run("panic", PROGRAM).unwrap_err().ends_with("internal error in the pass 'panic'"));
}

#[test]
fn passes_nest_on_ops_that_need_their_surroundings() {
    let program = "toy.body {
    ^start(%x: i8):
      toy.cell %x : i8 { ^start(%y: i8): %dead = toy.swap %y : i8 }
      toy.part { ^start(%y: i8): %dead = toy.swap %y : i8 }
      %outside = toy.swap %x : i8
    }";
    let text = run("toy.body(any(cse))", program).unwrap();
    assert!(text.contains("toy.cell %arg0") && text.contains("%0 = toy.swap %arg0"), "{text}");
    assert_eq!(text.matches("toy.swap").count(), 1, "{text}");
}

#[test]
fn a_nested_pass_keeps_the_symbols_that_the_outer_module_may_name() {
    let program = r#"
        module @open {
          module @kept attributes {sym_visibility = "nested"} {}
          module @dead attributes {sym_visibility = "private"} {}
        }
        module @closed attributes {sym_visibility = "private"} { module @dead attributes {sym_visibility = "nested"} {} }
        module { module @dead attributes {sym_visibility = "nested"} {} }"#;
    let text = run("builtin.module(builtin.module(symbol-dce))", program).unwrap();
    assert!(text.contains("@kept") && !text.contains("@dead"), "{text}");
}
