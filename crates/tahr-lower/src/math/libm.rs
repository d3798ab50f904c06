//! From math ops to calls of the C library.

use tahr_dialects::{arith, func, math};
use tahr_ir::{Attr, Builder, Op, OpDef, OpView, Type, Value};
use tahr_rewrite::{Conversion, Converter, PassDef};

use super::{by_elements, call, find_or_create, in_single_or_wider};

macro_rules! functions {
    ($($op:ident $name:literal,)*) => { &[$((math::$op::DEF, $name)),*] };
}

/// Each op with the name of its function for `double`.
static FUNCTIONS: &[(&OpDef, &str)] = functions! {
    AbsF "fabs", Acos "acos", Acosh "acosh", Asin "asin", Asinh "asinh", Atan "atan", Atan2 "atan2", Atanh "atanh",
    Cbrt "cbrt", Ceil "ceil", CopySign "copysign", Cos "cos", Cosh "cosh", Erf "erf", Erfc "erfc", Exp "exp",
    Exp2 "exp2", ExpM1 "expm1", Floor "floor", Fma "fma", Log "log", Log10 "log10", Log1p "log1p", Log2 "log2",
    PowF "pow", Round "round", RoundEven "roundeven", Sin "sin", Sinh "sinh", Sqrt "sqrt", Tan "tan", Tanh "tanh",
    Trunc "trunc",
};

/// `--convert-math-to-libm`.
pub(crate) static PASS: PassDef =
    PassDef::new("convert-math-to-libm", "Turns math ops into calls of the C library", |job| {
        let mut conversion = Conversion::default();
        for &(def, name) in FUNCTIONS {
            conversion.add_for(def, move |op, b, c| {
                op.result(b).ty(b).scalar().width().filter(|&width| width <= 64)?;
                by_elements(op, b, c, &|b, c, operands| {
                    in_single_or_wider(b, operands, |b, wide| call_library(op, b, c, name, wide))
                })
            });
        }
        // Not every C library has these two.
        conversion.add(reciprocal_root).add(|op: math::Sincos, b, c| {
            let angle = op.operand(b);
            let results = [math::Sin::emit(b, angle), math::Cos::emit(b, angle)];
            c.replace(b, op, &results)
        });
        conversion.run(job)
    })
    .on_module();

fn reciprocal_root(op: math::Rsqrt, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let operand = Some(op.operand(b)).filter(|operand| !operand.ty(b).is_tensor())?;
    let (one, root) = (arith::float(b, operand.ty(b), 1.0), math::Sqrt::emit(b, operand));
    let result = arith::DivF::emit(b, one, root);
    c.replace(b, op, &[result])
}

fn call_library(op: Op, b: &mut Builder, c: &mut Converter, name: &str, arguments: &[Value]) -> Option<Value> {
    let types = b.types(arguments);
    let name = format!("{name}{}", if types[0] == Type::f32() { "f" } else { "" });
    let callee = find_or_create(op, b, c, &name, |b| {
        let function = func::Func::declare(b, &name, &types, &types[..1]);
        b.set_attr(function, "llvm.readnone", Some(Attr::unit()));
        function
    })?;
    let is_external = callee.regions(b).iter().all(|body| body.is_empty(b));
    is_external.then(|| call(b, callee, arguments)).flatten().or_else(|| {
        let error =
            op.error(b, format_args!("needs the C library's '{name}', but the program has its own of that name"));
        c.fail(error.with_note(callee.location(b), "give this another name"))
    })
}
