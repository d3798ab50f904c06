//! Text with numbers in it, as pieces that C's `printf` knows.

use tahr_dialects::llvm::{self, ICmpPredicate};
use tahr_ir::builtin::UnrealizedCast;
use tahr_ir::{Builder, Diagnostic, FloatKind, Result, Type, TypeKind, Value};
use tahr_lower::to_llvm::types::convert_type;

use super::scope::Scope;
use crate::dialect::is_unsigned;

/// A wide integer prints in groups of this many digits, each of which fits an `i64`.
const GROUP_DIGITS: u32 = 18;
/// No back end runs wider integers.
const WIDEST_INTEGER: u32 = 4096;
/// No back end runs longer vectors.
const MOST_LANES: i64 = 1 << 14;

#[derive(Clone)]
pub(super) enum Piece {
    Text(Vec<u8>),
    /// An `i64`. If there is an `i32` for its least number of digits and that is 0, the number 0 prints as nothing.
    Integer {
        value: Value,
        is_signed: bool,
        digits: Option<Value>,
    },
    /// An `f64`, with its most significant digits.
    Float {
        value: Value,
        digits: u32,
    },
}

#[derive(Clone, Default)]
pub(super) struct Message {
    pub pieces: Vec<Piece>,
    /// Whether floats get the digits that tell any two apart, and not the six of `%g`.
    pub is_exact: bool,
}

/// Whether a [`Message`] can hold a value of this type.
pub(crate) fn can_print(ty: Type) -> bool {
    match *ty.kind() {
        TypeKind::Index => true,
        TypeKind::Integer(width, _) => (1..=WIDEST_INTEGER).contains(&width),
        TypeKind::Float(kind) => kind.width() <= 64 && kind != FloatKind::TF32,
        TypeKind::Complex(part) => can_print(part),
        TypeKind::Vector(_) => {
            let is_short = ty.element_count().is_some_and(|count| count <= MOST_LANES);
            is_short && !ty.is_scalable() && can_print(ty.scalar())
        }
        _ => false,
    }
}

/// What stands for `value` in the llvm dialect, if it can be printed.
pub(super) fn converted(b: &mut Builder, value: Value) -> Result<Value> {
    let ty = value.ty(b);
    match convert_type(ty).filter(|_| can_print(ty)) {
        Some(same) if same == ty => Ok(value),
        Some(other) => Ok(UnrealizedCast::build(b, &[other], &[value]).result(b)),
        None => Err(Diagnostic::error(b.location, format_args!("arey cannot show {ty}, since no back end runs it"))),
    }
}

/// A converted float of the given kind, as an `f64`.
pub(super) fn as_f64(b: &mut Builder, scope: &mut Scope, kind: FloatKind, value: Value) -> Value {
    match kind.width() {
        64 => value,
        ..=8 => {
            let (table, bits) = (scope.float_table(b, kind), llvm::ZExt::emit(b, Type::i64(), value));
            let entry = llvm::gep(b, Type::f64(), table, &[bits.into()]).result(b);
            llvm::Load::emit(b, Type::f64(), entry)
        }
        _ => llvm::FPExt::emit(b, Type::f64(), value),
    }
}

/// The code of a very wide division is long, so it stands in a function of its own.
fn divide(b: &mut Builder, scope: &mut Scope, dividend: Value, divisor: Value, is_signed: bool) -> Value {
    let (ty, operation) = (dividend.ty(b), if is_signed { "sdiv" } else { "udiv" });
    if ty.width() == Some(128) {
        return if is_signed { llvm::SDiv::emit(b, dividend, divisor) } else { llvm::UDiv::emit(b, dividend, divisor) };
    }
    let name = format!("__arey_{operation}_{ty}");
    let body = format!("%q = llvm.{operation} %a, %b : {ty}  llvm.return %q : {ty}");
    let text = format!("llvm.func internal @{name}(%a: {ty}, %b: {ty}) -> {ty} {{ {body} }}");
    scope.include(b, &text).expect("the text is well formed, and declares nothing");
    llvm::call(b, &name, &[dividend, divisor], Some(ty)).results(b)[0]
}

impl Message {
    pub fn of(text: impl AsRef<[u8]>) -> Self {
        Self::default().text(text)
    }

    pub fn text(mut self, text: impl AsRef<[u8]>) -> Self {
        self.push_text(text);
        self
    }

    fn push_text(&mut self, text: impl AsRef<[u8]>) {
        match self.pieces.last_mut() {
            _ if text.as_ref().is_empty() => {}
            Some(Piece::Text(before)) => before.extend(text.as_ref()),
            _ => self.pieces.push(Piece::Text(text.as_ref().to_vec())),
        }
    }

    /// Adds a number, a complex number or a vector.
    pub fn value(mut self, b: &mut Builder, scope: &mut Scope, value: Value) -> Result<Self> {
        let (ty, value) = (value.ty(b), converted(b, value)?);
        match ty.kind() {
            TypeKind::Vector(vector) if vector.shape.is_empty() => self.vector(b, scope, vector.element, &[1], value),
            TypeKind::Vector(vector) => self.vector(b, scope, vector.element, &vector.shape, value),
            &TypeKind::Complex(part) => {
                for (position, before) in [(0, "("), (1, ",")] {
                    let number = llvm::ExtractValue::emit(b, value, [position]);
                    self.push_text(before);
                    self.number(b, scope, part, number);
                }
                self.push_text(")");
            }
            _ => self.number(b, scope, ty, value),
        }
        Ok(self)
    }

    fn vector(&mut self, b: &mut Builder, scope: &mut Scope, element: Type, shape: &[i64], value: Value) {
        for position in 0..shape[0] {
            self.push_text(if position == 0 { "( " } else { ", " });
            if shape.len() > 1 {
                let part = llvm::ExtractValue::emit(b, value, [position]);
                tahr_ir::with_stack(|| self.vector(b, scope, element, &shape[1..], part));
            } else {
                let position = llvm::constant_int(b, Type::i64(), position);
                let lane = llvm::ExtractElement::emit(b, value, position);
                self.number(b, scope, element, lane);
            }
        }
        self.push_text(" )");
    }

    /// Adds a converted number whose type was `ty`.
    pub fn number(&mut self, b: &mut Builder, scope: &mut Scope, ty: Type, value: Value) {
        if let Some(kind) = ty.as_float() {
            let digits = if self.is_exact { (kind.precision() * 30103).div_ceil(100_000) + 1 } else { 6 };
            return self.pieces.push(Piece::Float { value: as_f64(b, scope, kind, value), digits: digits.max(6) });
        }
        let is_signed = !is_unsigned(ty);
        let value = match value.ty(b).width().unwrap_or(64) {
            ..64 if is_signed => llvm::SExt::emit(b, Type::i64(), value),
            ..64 => llvm::ZExt::emit(b, Type::i64(), value),
            64 => value,
            width => return self.wide_integer(b, scope, value, width, is_signed),
        };
        self.pieces.push(Piece::Integer { value, is_signed, digits: None });
    }

    /// The groups before the first that is not zero print as nothing, that one has the sign, and the rest are padded.
    fn wide_integer(&mut self, b: &mut Builder, scope: &mut Scope, mut rest: Value, width: u32, is_signed: bool) {
        if width < 128 {
            let whole = Type::integer(128);
            rest = if is_signed { llvm::SExt::emit(b, whole, rest) } else { llvm::ZExt::emit(b, whole, rest) };
        }
        let ty = rest.ty(b);
        let (base, zero) = (llvm::constant_int(b, ty, 10i64.pow(GROUP_DIGITS)), llvm::constant_int(b, ty, 0));
        let (small_base, small_zero) =
            (llvm::constant_int(b, Type::i64(), 10i64.pow(GROUP_DIGITS)), llvm::constant_int(b, Type::i64(), 0));
        let (full, start) = (llvm::constant_int(b, Type::i32(), GROUP_DIGITS), self.pieces.len());
        // A group holds more than 59 bits.
        for number in 0..width.div_ceil(59) {
            let higher = divide(b, scope, rest, base, is_signed);
            let [low, higher_low] = [rest, higher].map(|wide| llvm::Trunc::emit(b, Type::i64(), wide));
            let taken = llvm::Mul::emit(b, higher_low, small_base);
            let group = llvm::Sub::emit(b, low, taken);
            let follows = llvm::ICmp::emit(b, higher, zero, ICmpPredicate::Ne);
            let is_negative = llvm::ICmp::emit(b, group, small_zero, ICmpPredicate::Slt);
            let (drops_sign, negated) =
                (llvm::And::emit(b, follows, is_negative), llvm::Sub::emit(b, small_zero, group));
            let value = llvm::Select::emit(b, drops_sign, negated, group);
            let least = llvm::constant_int(b, Type::i32(), u8::from(number == 0));
            let digits = Some(llvm::Select::emit(b, follows, full, least));
            self.pieces.insert(start, Piece::Integer { value, is_signed: true, digits });
            rest = higher;
        }
    }

    /// A bound on the length of the text, with a zero after it.
    pub fn capacity(&self) -> i64 {
        let length = |piece: &Piece| if let Piece::Text(text) = piece { text.len() as i64 } else { 48 };
        self.pieces.iter().map(length).sum::<i64>() + 1
    }
}

/// A format of `printf` with its arguments.
#[derive(Default)]
pub(super) struct Format {
    pub text: Vec<u8>,
    pub arguments: Vec<Value>,
}

impl Format {
    pub fn push(&mut self, b: &mut Builder, piece: &Piece) {
        match *piece {
            Piece::Text(ref text) => text.iter().for_each(|&byte| self.push_byte(b, byte)),
            Piece::Integer { value, is_signed, digits } => {
                let (precision, letter) = (if digits.is_some() { ".*" } else { "" }, if is_signed { 'd' } else { 'u' });
                self.text.extend(format!("%{precision}ll{letter}").bytes());
                self.arguments.extend(digits.into_iter().chain([value]));
            }
            Piece::Float { value, digits } => {
                self.text.extend(if digits == 6 { "%g".into() } else { format!("%.{digits}g") }.bytes());
                self.arguments.push(value);
            }
        }
    }

    pub fn push_byte(&mut self, b: &mut Builder, byte: u8) {
        match byte {
            b'%' => self.text.extend(b"%%"),
            0 => {
                self.text.extend(b"%c");
                self.arguments.push(llvm::constant_int(b, Type::i32(), 0));
            }
            _ => self.text.push(byte),
        }
    }
}
