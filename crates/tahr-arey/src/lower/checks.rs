//! Run-time checks whose messages hold values.

use tahr_dialects::llvm::{self, FCmpPredicate, ICmpPredicate};
use tahr_dialects::{func, scf};
use tahr_ir::{Attr, Builder, FloatKind, InsertPoint, Op, Result, Type, Value};

use super::message::{Format, Message, Piece, as_f64, converted};
use super::print::enter;
use super::scope::Scope;
use crate::dialect::{is_unsigned, place};
use crate::{Assert, CheckIndex, Comparison};

/// More digits would show the rounding errors of the device's own formatting.
const MOST_DIGITS_ON_DEVICE: u32 = 15;

pub(super) fn assert(op: Assert, b: &mut Builder, scope: &mut Scope) -> Result {
    let (ty, comparison, value) = (op.actual(b).ty(b), op.comparison(b), op.actual(b));
    let (actual, literal, other) = (converted(b, value)?, op.expected(b), op.other(b));
    let other = other.map(|other| converted(b, other)).transpose()?;
    let holds = if let Some(kind) = ty.as_float() {
        use FCmpPredicate::{Oeq, Oge, Ogt, Ole, Olt, Une};
        let number = literal.and_then(Attr::as_float).map_or(0.0, |number| number.to_f64());
        let expected = match other {
            Some(other) => as_f64(b, scope, kind, other),
            None => llvm::constant_float(b, Type::f64(), number),
        };
        let actual = as_f64(b, scope, kind, actual);
        llvm::FCmp::emit(b, actual, expected, [Oeq, Une, Olt, Ole, Ogt, Oge][comparison as usize])
    } else {
        use ICmpPredicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
        let (number, bits) = (literal.and_then(Attr::as_int).map(|int| int.signed().clone()), actual.ty(b));
        let expected = other.unwrap_or_else(|| llvm::constant_int(b, bits, number.unwrap_or_default()));
        let predicates = if is_unsigned(ty) { [Eq, Ne, Ult, Ule, Ugt, Uge] } else { [Eq, Ne, Slt, Sle, Sgt, Sge] };
        llvm::ICmp::emit(b, actual, expected, predicates[comparison as usize])
    };
    let yes = llvm::constant_int(b, Type::i1(), 1);
    let fails = llvm::XOr::emit(b, holds, yes);
    report(*op, b, scope, fails, |b, scope, message| {
        let relation = match comparison {
            Comparison::Eq => "",
            Comparison::Ne => "anything but ",
            Comparison::Lt => "less than ",
            Comparison::Le => "at most ",
            Comparison::Gt => "more than ",
            Comparison::Ge => "at least ",
        };
        let mut message = message.text("arey.assert expected ").text(relation).text(spelled(literal, ty));
        other.into_iter().for_each(|other| message.number(b, scope, ty, other));
        message = message.text(", but the value is ");
        message.number(b, scope, ty, actual);
        message
    })
}

/// The shortest text for a number; nothing for `None`.
fn spelled(number: Option<Attr>, ty: Type) -> String {
    match (number.and_then(Attr::as_int), number.and_then(Attr::as_float)) {
        (Some(int), _) if is_unsigned(ty) => int.unsigned().to_string(),
        (Some(int), _) => int.signed().to_string(),
        (_, Some(float)) if float.kind() == FloatKind::F64 => format!("{:?}", float.to_f64()),
        (_, Some(float)) => format!("{:?}", float.to_f64() as f32),
        _ => String::new(),
    }
}

pub(super) fn index(op: CheckIndex, b: &mut Builder, scope: &mut Scope) -> Result {
    let [index, size] = [op.index(b), op.size(b)];
    let (index, size, condition) = (converted(b, index)?, converted(b, size)?, op.condition(b));
    let is_outside = llvm::ICmp::emit(b, index, size, ICmpPredicate::Uge);
    let fails = condition.map_or(is_outside, |condition| llvm::And::emit(b, is_outside, condition));
    let what = op.dimension(b).map_or("a memref".into(), |dimension| format!("dimension {dimension}"));
    report(*op, b, scope, fails, |b, scope, message| {
        let mut message = message.text(format!("'{}' is out of bounds: index ", op.access(b)));
        message.number(b, scope, Type::index(), index);
        message = message.text(format!(" in {what} of size "));
        message.number(b, scope, Type::index(), size);
        message
    })
}

/// Fails a check if `fails` is true, with the message that `describe` completes.
fn report(
    op: Op,
    b: &mut Builder,
    scope: &mut Scope,
    fails: Value,
    describe: impl FnOnce(&mut Builder, &mut Scope, Message) -> Message,
) -> Result {
    // The driver adds the file and the line itself.
    let start = if scope.is_on_device { String::new() } else { place(op, b) + "error: " };
    // Elsewhere scf may have been lowered for good, and the called function tests the condition.
    let is_structured = |parent: Op| matches!(parent.name(b).split_once('.'), Some(("scf" | "affine", _)));
    if scope.is_on_device || op.parent(b).is_some_and(is_structured) {
        enter(b, fails);
    }
    let message = describe(b, scope, Message { is_exact: true, ..Message::of(start) });
    if scope.is_on_device {
        report_on_device(op, b, scope, &message)
    } else {
        report_on_host(b, scope, fails, &message)
    }
}

/// The buffer is in a function of its own, so that checks do not grow the frame of theirs.
fn report_on_host(b: &mut Builder, scope: &mut Scope, fails: Value, message: &Message) -> Result {
    let mut format = Format::default();
    message.pieces.iter().for_each(|piece| format.push(b, piece));
    let types: Vec<String> = format.arguments.iter().map(|argument| argument.ty(b).to_string()).collect();
    let list = |entry: fn(usize, &String) -> String| -> String {
        types.iter().enumerate().map(|(position, ty)| entry(position, ty)).collect()
    };
    let name = format!("__arey_check{}", list(|_, ty| format!("_{ty}")));
    let text = include_str!("host.mlir")
        .replace("NAME", &name)
        .replace("PARAMETERS", &list(|position, ty| format!(", %value{position}: {ty}")))
        .replace("VALUES", &list(|position, _| format!(", %value{position}")))
        .replace("TYPES", &list(|_, ty| format!(", {ty}")));
    scope.include(b, &text)?;
    let fixed = [fails, llvm::constant_int(b, Type::i64(), message.capacity()), scope.string(b, &format.text)];
    llvm::call(b, &name, &[&fixed[..], &format.arguments].concat(), None);
    Ok(())
}

/// A device has no `snprintf`, so the functions of `device.mlir` write the message, piece by piece, to its heap.
fn report_on_device(op: Op, b: &mut Builder, scope: &mut Scope, message: &Message) -> Result {
    scope.include(b, include_str!("device.mlir"))?;
    let pointer = llvm::ptr_type();
    let (capacity, null) = (llvm::constant_int(b, Type::i64(), message.capacity()), llvm::Zero::emit(b, pointer));
    let buffer = llvm::call(b, "malloc", &[capacity], Some(pointer)).results(b)[0];
    let has_room = llvm::ICmp::emit(b, buffer, null, ICmpPredicate::Ne);
    let (after, block) = (b.point, scf::If::with_then(b, has_room, |_| {}).then_block(b));
    b.point = InsertPoint::start(b, block);
    let (mut end, mut outline) = (buffer, Vec::new());
    for piece in &message.pieces {
        let (function, arguments) = match *piece {
            Piece::Text(ref text) => ("__arey_text", vec![end, scope.string(b, text)]),
            Piece::Integer { value, is_signed, digits } => {
                let digits = digits.unwrap_or_else(|| llvm::constant_int(b, Type::i32(), 1));
                ("__arey_integer", vec![end, value, llvm::constant_int(b, Type::i1(), u8::from(is_signed)), digits])
            }
            Piece::Float { value, digits } => {
                let least = 10u64.pow(digits.min(MOST_DIGITS_ON_DEVICE) - 1) as f64;
                ("__arey_float", vec![end, value, llvm::constant_float(b, Type::f64(), least)])
            }
        };
        end = func::Call::build(b, &[pointer], &arguments, function).results(b)[0];
        outline.extend(if let Piece::Text(text) = piece { &text[..] } else { b"?" });
    }
    let terminator = llvm::constant_int(b, Type::i8(), 0);
    llvm::Store::build(b, terminator, end);
    b.point = after;

    let (outline, place) = (scope.string(b, &outline), op.location(b).position());
    let function = op.ancestors(b).find_map(|outer| outer.symbol_name(b)).unwrap_or_default();
    let arguments = [
        llvm::Select::emit(b, has_room, buffer, outline),
        scope.string(b, place.map_or("(unknown)", |place| place.file).as_bytes()),
        llvm::constant_int(b, Type::i32(), place.map_or(0, |place| place.line)),
        scope.string(b, function.as_bytes()),
        // The size of a character.
        llvm::constant_int(b, Type::i64(), 1),
    ];
    llvm::call(b, "__assertfail", &arguments, None);
    Ok(())
}
