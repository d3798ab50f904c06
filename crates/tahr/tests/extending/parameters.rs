//! Declared types and attributes: their text, their interfaces, and their way to machine code.

use tahr::dialects::llvm;
use tahr::ir::{Attr, Context, DialectDef, Module, Type, constraints::ANY, enum_property, ops};
use tahr::lower::to_llvm::{ToLlvm, types};
use tahr::rewrite::{Conversion, PassManager, Report};

static DIALECT: DialectDef =
    DialectDef::new("toy").ops(&[OPS]).types(TYPES).attributes(ATTRIBUTES).interfaces(&[&ToLlvm(populate)]);

enum_property! {
    /// Which of a pair.
    pub enum Half: i64 { First = 0 => "first", Second = 1 => "second" }
}

/// An interface of this crate's own.
struct Weight(u32);

ops! {
    /// A type with no parameter.
    type Token = "toy.token";
    /// Two values.
    type Pair = "toy.pair" {
        parameters: { r#type: Type },
        element: true,
        interfaces: [Weight(2), types::LlvmType(pair_as_array)],
    }
    /// One parameter of each kind.
    attribute Mixed = "toy.mixed" {
        parameters: { count: i8, on: bool, name: &'static str, half: Half, sizes: Vec<Vec<u64>>, any: Attr },
        interfaces: [Weight(6)],
    }
    /// A range.
    attribute Span = "toy.span" {
        parameters: { low: i32, high: i32 },
        format: "`<` `from` `=` $low `,` `to` `(` $high `)` `` `!` `>`",
        verify: |span| if span.low <= span.high { Ok(()) } else { Err(format!("{} is too high", span.low)) },
        alias: "span",
    }

    /// Holds an attribute as a property.
    op Mark = "toy.mark" { properties: { span: Span }, format: "$span attr-dict" }
    /// Makes a pair.
    op Both = "toy.both" {
        operands: { first: ANY, second: ANY },
        results: { pair: Pair::ANY },
        types: { pair = pair_of(first) },
        traits: [Pure, SameTypeOperands],
        format: "$first `,` $second attr-dict `:` type($first)",
    }
    /// Takes it apart.
    op Pick = "toy.pick" {
        operands: { pair: Pair::ANY },
        results: { value: ANY },
        properties: { half: Half },
        types: { pair = pair_of(value) },
        traits: [Pure],
        format: "$half $pair attr-dict `:` type($value)",
    }
}

fn pair_of(ty: Type) -> Option<Type> {
    Some(Pair { r#type: ty }.into())
}

fn pair_as_array(pair: Type) -> Option<Type> {
    Some(llvm::array_type(2, types::convert_type(pair.downcast::<Pair>()?.r#type)?))
}

fn populate(conversion: &mut Conversion) {
    conversion
        .add(|op: Both, b, c| {
            let (ty, halves) = (c.ty(op.pair(b).ty(b))?, c.operands(b, op)?);
            let empty = llvm::Poison::emit(b, ty);
            let pair = (0..).zip(halves).fold(empty, |pair, (at, half)| llvm::InsertValue::emit(b, pair, half, [at]));
            c.replace(b, op, &[pair])
        })
        .add(|op: Pick, b, c| {
            let (pair, at) = (c.value(b, op.pair(b))?, op.half(b) as i64);
            let half = llvm::ExtractValue::emit(b, pair, [at]);
            c.replace(b, op, &[half])
        });
}

fn context() -> Context {
    tahr::Tool::new("toy").dialect(&DIALECT).context()
}

fn reprint(text: &str) -> Result<String, String> {
    Module::parse(&context(), text, "in").map(|module| module.to_string()).map_err(|errors| errors.to_string())
}

#[test]
fn text_reads_back() {
    for value in [
        "!toy.token",
        "memref<4x!toy.pair<!toy.pair<vector<2xf32>>>>",
        r#"#toy.mixed<-128, true, "a\22b", second, [[1, 18446744073709551615], []], 1.500000e+00 : f32>"#,
    ] {
        let text = format!("module attributes {{toy.a = {value}}} {{\n}}");
        assert_eq!(reprint(&text).unwrap().trim(), text);
    }
    let printed = reprint("toy.mark <from=-1,to(4)!>").unwrap();
    assert_eq!(printed.trim(), "#span = #toy.span<from = -1, to(4)!>\nmodule {\n  toy.mark #span\n}");
    assert_eq!(reprint(&printed).unwrap(), printed);
}

#[test]
fn wrong_text_is_refused_at_its_place() {
    for (value, start) in [
        ("#toy.span<from = 5, to(4)!>", "in:2:10: error: 5 is too high"),
        ("#toy.span<from = 5>", "in:2:19: error: expected ','"),
        ("#toy.mixed<128>", "in:2:12: error: "),
        ("#toy.mixed<1, yes>", "in:2:15: error: expected one of false, true"),
        (r#"#toy.mixed<1, true, "\FF">"#, "in:2:21: error: this string must be UTF-8"),
        ("memref<4x!toy.token>", "in:2:10: error: "),
    ] {
        let refusal = reprint(&format!("module attributes {{toy.a =\n{value}}} {{}}")).unwrap_err();
        assert!(refusal.starts_with(start), "{value}: {refusal}");
    }
}

#[test]
fn parameters_nest_deeply() {
    let ty = format!("{}i8{}", "!toy.pair<".repeat(10_000), ">".repeat(10_000));
    assert!(reprint(&format!("func.func private @f({ty})")).unwrap().contains(&ty));
}

#[test]
fn interfaces_are_found_by_their_type() {
    let mixed = Mixed { count: 0, on: false, name: "", half: Half::First, sizes: Vec::new(), any: Attr::unit() };
    assert_eq!(Attr::from(mixed).interface().map(|Weight(weight)| *weight), Some(6));
    assert_eq!(pair_of(Type::i1()).unwrap().interface().map(|Weight(weight)| *weight), Some(2));
    assert!(Type::from(Token).interface::<Weight>().is_none() && Type::i1().interface::<Weight>().is_none());
    assert!(DIALECT.interface::<ToLlvm>().is_some() && DIALECT.interface::<Weight>().is_none());
}

#[test]
fn a_dialect_that_joins_convert_to_llvm_needs_no_pass_of_its_own() {
    let program = "
        func.func @step(%pair: !toy.pair<index>) -> !toy.pair<index> {
          %a = toy.pick first %pair : index
          %b = toy.pick second %pair : index
          %sum = arith.addi %a, %b : index
          %next = toy.both %b, %sum : index
          return %next : !toy.pair<index>
        }
        func.func @main() -> i32 {
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %pairs = memref.alloc() : memref<21x!toy.pair<index>>
          %start = toy.both %c0, %c1 : index
          affine.store %start, %pairs[0] : memref<21x!toy.pair<index>>
          affine.for %i = 0 to 20 {
            %pair = affine.load %pairs[%i] : memref<21x!toy.pair<index>>
            %next = func.call @step(%pair) : (!toy.pair<index>) -> !toy.pair<index>
            affine.store %next, %pairs[%i + 1] : memref<21x!toy.pair<index>>
          }
          %last = affine.load %pairs[20] : memref<21x!toy.pair<index>>
          memref.dealloc %pairs : memref<21x!toy.pair<index>>
          %number = toy.pick first %last : index
          %result = arith.index_cast %number : index to i32
          return %result : i32
        }";
    let context = context();
    for level in [tahr::Level::O0, tahr::Level::O3] {
        let (mut module, mut options) =
            (Module::parse(&context, program, "in").unwrap(), tahr::CompileOptions::default());
        options.level = level;
        PassManager::new(&context).run(&options.pipeline(), &mut module, &mut Report::default()).unwrap();
        let jit = tahr::cpu::Jit::compile(&module, &Default::default()).unwrap();
        // SAFETY: the program keeps within its buffer.
        assert_eq!(unsafe { jit.run_entry("main") }.unwrap(), tahr::cpu::Returned::I32(6765));
    }
}
