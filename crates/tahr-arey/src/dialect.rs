//! The ops of the `arey` dialect.

use tahr_ir::interfaces::DynamicEffects;
use tahr_ir::{
    Attr, Diagnostic, DialectDef, Effect, EffectKind, Ir, Op, OpState, Parser, Printer, Property, Result, TokenKind,
    Type, TypeConstraint, TypeKind, ensure, enum_property, ops,
};

/// The dialect. Each op writes to the world, so no pass drops, repeats or reorders it.
pub static DIALECT: DialectDef =
    DialectDef::new("arey").summary("Printing, assertions and timers, for debugging.").ops(&[OPS]);

const NUMBER: TypeConstraint = TypeConstraint::new("an integer, an index or a float", is_number);
const PRINTABLE: TypeConstraint = TypeConstraint::new("a number, a vector of fixed size, or a memref", is_printable);

fn is_number(ty: Type) -> bool {
    ty.is_float() || (ty.is_integer_or_index() && ty.width() != Some(0))
}

fn is_numbers(ty: Type) -> bool {
    match ty.kind() {
        TypeKind::Complex(part) => is_number(*part),
        TypeKind::Vector(vector) => is_number(vector.element) && !ty.is_scalable(),
        _ => is_number(ty),
    }
}

fn is_printable(ty: Type) -> bool {
    ty.is_memref() || is_numbers(ty)
}

pub(crate) fn is_arey(op: Op, ir: &Ir) -> bool {
    std::ptr::eq(op.def(ir).dialect, &DIALECT)
}

/// `file:line:column: `, or nothing if the op has no place.
pub(crate) fn place(op: Op, ir: &Ir) -> String {
    op.location(ir).position().map(|position| format!("{position}: ")).unwrap_or_default()
}

enum_property! {
    /// What an [`Assert`] demands. `i1` and unsigned integers are ordered as unsigned, and other integers and indices as
    /// signed. With a NaN only `ne` holds.
    pub enum Comparison: i64 {
        Eq = 0 => "eq", Ne = 1 => "ne", Lt = 2 => "lt", Le = 3 => "le", Gt = 4 => "gt", Ge = 5 => "ge",
    }
}

ops! {
    /// Writes `label`, a value and a newline to standard output: integers in decimal, floats as `%g`, vectors as
    /// `( 1, 2 )` and memrefs as `[[1, 2], [3, 4]]`. With `sizes`, a memref is not read, and prints as `memref<2x2xi32>`.
    op Print = "arey.print" {
        operands: { value: PRINTABLE },
        properties: { label?: &'static [u8], sizes?: () },
        format: "($label^)? $value (`sizes` $sizes^)? attr-dict `:` type($value)",
        verify: verify_print,
        interfaces: [DynamicEffects(print_effects)],
    }

    /// Writes a text as it is, and a newline, to standard output.
    op PrintStr = "arey.print_str" {
        properties: { text: &'static [u8] },
        effects: [write],
        format: "$text attr-dict",
    }

    /// Fails a run-time check unless `actual` compares as demanded with the number `expected`, or with the value `other`.
    ///
    /// ```mlir
    /// arey.assert %n : i32 eq 1000
    /// arey.assert %i : index lt %size
    /// ```
    op Assert = "arey.assert" {
        operands: { actual: NUMBER, other?: NUMBER },
        properties: { comparison: Comparison, expected?: Attr },
        effects: [write],
        parse: parse_assert,
        print: print_assert,
        verify: verify_assert,
    }

    /// Fails a run-time check if `index` is negative or not below `size`, unless `condition` is false. The message names
    /// `access`, and the `dimension` if there is one.
    op CheckIndex = "arey.check_index" {
        operands: { index = Type::index(), size = Type::index(), condition?: BOOLEAN },
        properties: { access: &'static str, dimension?: i64 },
        effects: [write],
        format: "$index `,` $size (`if` $condition^ `:` type($condition))? `for` $access (`dimension` $dimension^)? attr-dict",
    }

    /// Starts a timer of the running thread. It cannot stand in a kernel.
    op StartTimer = "arey.start_timer" {
        properties: { label?: &'static str },
        effects: [write],
        format: "($label^)? attr-dict",
    }

    /// Stops the thread's latest timer with the same label, and writes its time to standard error. If there is none, it
    /// fails a run-time check.
    op StopTimer = "arey.stop_timer" {
        properties: { label?: &'static str },
        effects: [write],
        format: "($label^)? attr-dict",
    }
}

const BOOLEAN: TypeConstraint = TypeConstraint::exact(Type::i1);

fn print_effects(op: Op, ir: &Ir) -> Option<Vec<Effect>> {
    let print: Print = op.cast(ir)?;
    let read = Some(print.value(ir)).filter(|value| value.ty(ir).is_memref() && !print.sizes(ir));
    let read = read.map(|memref| Effect { kind: EffectKind::Read, on: Some(memref) });
    Some(read.into_iter().chain([Effect { kind: EffectKind::Write, on: None }]).collect())
}

fn verify_print(op: Print, ir: &Ir) -> Result {
    let ty = op.value(ir).ty(ir);
    ensure!(!op.sizes(ir) || ty.is_memref(), op, ir, "can print the sizes only of a memref, not of {ty}");
    let has_numbers = !ty.is_memref() || ty.element().is_some_and(is_numbers);
    ensure!(op.sizes(ir) || has_numbers, op, ir, "can print only memrefs of numbers or vectors, not {ty}");
    Ok(())
}

fn verify_assert(op: Assert, ir: &Ir) -> Result {
    let ty = op.actual(ir).ty(ir);
    let found = match (op.other(ir), op.expected(ir)) {
        (Some(other), None) => Some(other.ty(ir)),
        (None, Some(number)) => number.ty().filter(|_| number.as_int().is_some() || number.as_float().is_some()),
        _ => return Err(op.error(ir, "needs either a second operand or the property 'expected'")),
    };
    ensure!(found == Some(ty), op, ir, "must compare with a number of the type {ty}");
    Ok(())
}

fn parse_assert(p: &mut Parser, state: &mut OpState) -> Result {
    let mut operands = vec![p.operand()?];
    p.expect(":")?;
    let (location, ty) = (p.location(), p.ty()?);
    if !is_number(ty) {
        return Err(Diagnostic::error(location, format_args!("expected {NUMBER}, found {ty}")));
    }
    let comparison = Comparison::parse_word(p)?;
    state.set_attr("comparison", comparison.into_attr());
    if p.at_operand() {
        operands.push(p.operand()?);
    } else {
        state.set_attr("expected", parse_number(p, ty, comparison)?);
    }
    p.attr_dict(state)?;
    p.add_operands_of_type(state, &operands, ty)
}

fn parse_number(p: &mut Parser, ty: Type, comparison: Comparison) -> Result<Attr> {
    let (location, has_sign) = (p.location(), p.at("-"));
    let digits = if has_sign { p.peek_second() } else { p.peek() };
    if let Some(kind) = ty.as_float().filter(|_| digits.kind == TokenKind::Integer && !digits.text.starts_with("0x")) {
        return Ok(tahr_ir::Float::from_integer(kind, &p.integer()?).into());
    }
    if !(matches!(digits.kind, TokenKind::Integer | TokenKind::Float) || p.at("true") || p.at("false")) {
        return Err(p.expected("a number or a value"));
    }
    let number = p.attr_of_type(ty)?;
    let wraps = !has_sign && !is_unsigned(ty) && number.as_int().is_some_and(|number| number.is_negative());
    if wraps && !matches!(comparison, Comparison::Eq | Comparison::Ne) {
        let message = format_args!("{} is too large for {ty}, which is ordered as signed", digits.text);
        return Err(Diagnostic::error(location, message));
    }
    Ok(number)
}

pub(crate) fn is_unsigned(ty: Type) -> bool {
    ty == Type::i1() || ty.signedness() == Some(tahr_ir::Signedness::Unsigned)
}

fn print_assert(op: Assert, p: &mut Printer) {
    let ir = p.ir();
    p.text(" ");
    p.value(op.actual(ir));
    p.text(" : ");
    p.ty(op.actual(ir).ty(ir));
    write!(p, " {} ", op.comparison(ir).word());
    op.other(ir).into_iter().for_each(|other| p.value(other));
    op.expected(ir).into_iter().for_each(|number| p.attr_without_type(number));
    p.attr_dict(op, &["comparison", "expected"]);
}
