//! A mistake in a definition is a compile error at the token that is wrong.

use crate::common::Finished;
use crate::rustc::compile;

const START: &str = r#"
use tahr::ir::{constraints::ANY, *};
static DIALECT: DialectDef = DialectDef::new("toy");
fn verify(_: Op, _: &Ir) -> Result { Ok(()) }
fn verify_lazily(_: Op, _: &Ir) -> bool { true }
ops! {
"#;

fn check(declarations: &str) -> Finished {
    let folder = tempfile::tempdir().unwrap();
    let flags = ["--crate-type=lib", "--emit=metadata", "-Awarnings", "--out-dir", folder.path().to_str().unwrap()];
    compile(&format!("{START}{declarations}\n}}"), &flags)
}

/// In each case, `@` stands before the token at which the first error must be.
fn assert_refused(cases: &[(&str, &str)]) {
    for (declarations, words) in cases {
        let errors = check(&declarations.replace('@', "")).stderr;
        let place = format!("<anon>:{}:{}: error", START.lines().count() + 1, declarations.find('@').unwrap() + 1);
        let first = errors.lines().next().unwrap_or_default();
        assert!(first.starts_with(&place) && first.contains(words), "{declarations}\n{place}\n{errors}");
    }
}

#[test]
fn right_definitions_compile() {
    check(
        r#"op A = "toy.a" { operands: { x: T::ANY }, properties: { p: P }, traits: [Pure], verify: verify }
        type T = "toy.t" { parameters: { r#type: Type } }
        attribute P = "toy.t";"#,
    )
    .ok();
}

#[test]
fn in_names() {
    assert_refused(&[
        (r#"@operation A = "toy.a";"#, "expected `op`"),
        (r#"op A = @"a";"#, "`dialect.mnemonic`"),
        (r#"op A = @"toy.a b";"#, "`dialect.mnemonic`"),
        (r#"op A = @"toys.a";"#, "must start with that of `DIALECT`"),
        (r#"type A = @"other.a";"#, "must start with that of `DIALECT`"),
        (r#"op A = "toy.a"; op B = @"toy.a";"#, "declared above"),
        (r#"op A = "toy.a": @Binary;"#, "no family"),
    ]);
}

#[test]
fn in_the_parts_of_an_op() {
    assert_refused(&[
        (r#"op A = "toy.a" { @operand: { x: ANY } }"#, "no such key"),
        (r#"op A = "toy.a" { operands: { x: ANY }, results: { @x: ANY } }"#, "another part of this name"),
        (r#"op A = "toy.a" { operands: { x: @INTEGERS } }"#, "cannot find value `INTEGERS`"),
        (r#"op A = "toy.a" { operands: { x: @5 } }"#, "mismatched types"),
        (r#"op A = "toy.a" { properties: { p: @String } }"#, "String` cannot be a property"),
        (r#"op A = "toy.a" { traits: [Pure, @Comutative] }"#, "`Comutative`"),
        (r#"op A = "toy.a" { results: { r: ANY }, types: { r = @x } }"#, "no such operand"),
        (r#"op A = "toy.a" { effects: [@look] }"#, "an effect is"),
        (r#"op A = "toy.a" { operands: { x: ANY }, format: @"$y attr-dict" }"#, "no part `$y`"),
        (r#"op A = "toy.a" { operands: { x: ANY }, format: @"$x attr-dict" }"#, "the type of `$x` is not shown"),
    ]);
}

#[test]
fn in_hooks() {
    assert_refused(&[
        (r#"op A = "toy.a" { verify: @check }"#, "cannot find"),
        (r#"op A = "toy.a" { verify: @verify_lazily }"#, "mismatched types"),
        (r#"op A = "toy.a" { fold: @verify }"#, "takes 2 arguments"),
        (r#"op A = "toy.a" { canonicalize: [@verify] }"#, "mismatched types"),
        (r#"op A = "toy.a" { print: @verify }"#, "go together"),
    ]);
}

#[test]
fn in_types_and_attributes() {
    assert_refused(&[
        (r#"type T = "toy.t" { @alias: "t" }"#, "the keys are"),
        (r#"type T = "toy.t" { parameters: { a: u8, @a: u8 } }"#, "another parameter"),
        (r#"type T = "toy.t" { parameters: { @type: Type } }"#, "write `r#type`"),
        (r#"type T = "toy.t" { parameters: { a: @String } }"#, "String` cannot be a parameter"),
        (r#"type T = "toy.t" { parameters: { a: u8 }, format: @"`<` `>`" }"#, "`$a` must stand once"),
        (r#"type T = "toy.t" { parameters: { a: u8 }, format: @"$a" }"#, "must start with `<`"),
        (r#"attribute P = "toy.p" { format: @"`<` $a `>`" }"#, "no parameter `$a`"),
        (r#"attribute P = "toy.p" { verify: @verify }"#, "mismatched types"),
    ]);
}
