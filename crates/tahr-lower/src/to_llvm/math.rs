//! From the math dialect to the llvm dialect's intrinsics. The ops that have none are left for the passes of
//! [`crate::math`].

use tahr_dialects::{llvm, math};
use tahr_ir::{Builder, OpView, Type, Value};
use tahr_rewrite::{Conversion, OptionDef, PassDef};

use super::elementwise::{Row, add_renamings, add_rows, by_rows, renamings, resize, split_pair};
use super::types::convert_type;

/// `--convert-math-to-llvm`.
pub(crate) static PASS: PassDef =
    PassDef::new("convert-math-to-llvm", "Converts math ops to the llvm dialect", |job| {
        let mut conversion = Conversion::new(convert_type);
        add_accurate(&mut conversion);
        if job.flag("approximate-expm1") {
            approximate_expm1(&mut conversion);
        }
        if job.flag("approximate-log1p") {
            approximate_log1p(&mut conversion);
        }
        conversion.run(job)
    })
    .options(&[
        OptionDef::flag("approximate-expm1", true, "Converts math.expm1 to exp(x) - 1, which is inaccurate near zero"),
        OptionDef::flag("approximate-log1p", true, "Converts math.log1p to log(1 + x), which is inaccurate near zero"),
    ]);

/// The classes of `llvm.intr.is.fpclass`, each of either sign or kind.
const NAN: i32 = 0b00_0000_0011;
const INFINITE: i32 = 0b10_0000_0100;
const NORMAL: i32 = 0b01_0000_1000;
const FINITE: i32 = 0b01_1111_1000;

/// Creates an intrinsic whose flag says whether its extreme input is poison.
type EmitWithFlag = fn(&mut Builder, Value, bool) -> Value;

/// Adds the patterns, as the default options choose them.
pub(crate) fn populate(conversion: &mut Conversion) {
    add_accurate(conversion);
    approximate_expm1(conversion);
    approximate_log1p(conversion);
}

fn add_accurate(conversion: &mut Conversion) {
    add_renamings(
        conversion,
        renamings! { math:
            AbsF => FAbs, Ceil => FCeil, Floor => FFloor, Trunc => FTrunc, Round => Round, RoundEven => RoundEven,
            CopySign => CopySign, Sqrt => Sqrt, Fma => FMA, PowF => Pow, CtPop => CtPop,
            Exp => Exp, Exp2 => Exp2, Log => Log, Log2 => Log2, Log10 => Log10,
            Sin => Sin, Cos => Cos, Tan => Tan, Asin => ASin, Acos => ACos, Atan => ATan, Atan2 => ATan2,
            Sinh => Sinh, Cosh => Cosh, Tanh => Tanh,
        },
    );
    let tests = [
        (math::IsNaN::DEF, NAN),
        (math::IsInf::DEF, INFINITE),
        (math::IsNormal::DEF, NORMAL),
        (math::IsFinite::DEF, FINITE),
    ];
    for (def, classes) in tests {
        add_rows(conversion, def, move |row, b| Some(llvm::IsFPClass::emit(b, row.operands[0], classes)));
    }
    let with_flag: [(_, EmitWithFlag); 3] = [
        (math::AbsI::DEF, llvm::Abs::emit),
        (math::CountLeadingZeros::DEF, llvm::CountLeadingZeros::emit),
        (math::CountTrailingZeros::DEF, llvm::CountTrailingZeros::emit),
    ];
    for (def, emit) in with_flag {
        add_rows(conversion, def, move |row, b| Some(emit(b, row.operands[0], false)));
    }
    add_rows(conversion, math::FPowI::DEF, integer_power);
    add_rows(conversion, math::Rsqrt::DEF, |row, b| {
        let (one, root) = (llvm::constant_float(b, row.ty, 1.0), row.rename(b, llvm::Sqrt::DEF));
        Some(row.emit(b, llvm::FDiv::DEF, row.ty, &[one, root]))
    });
    add_rows(conversion, math::ClampF::DEF, |row, b| {
        let capped = row.emit(b, llvm::Minimum::DEF, row.ty, &[row.operands[0], row.operands[2]]);
        Some(row.emit(b, llvm::Maximum::DEF, row.ty, &[capped, row.operands[1]]))
    });
    conversion.add(|op: math::Sincos, b, c| {
        by_rows(*op, b, c, &|row, b| {
            let pair = row.emit(b, llvm::Sincos::DEF, llvm::struct_type(&[row.ty; 2]), row.operands);
            Some(split_pair(b, pair))
        })
    });
}

/// Adds `expm1(x)` as `exp(x) - 1`, which is inaccurate near zero.
fn approximate_expm1(conversion: &mut Conversion) {
    add_rows(conversion, math::ExpM1::DEF, |row, b| {
        let (one, power) = (llvm::constant_float(b, row.ty, 1.0), row.rename(b, llvm::Exp::DEF));
        Some(row.emit(b, llvm::FSub::DEF, row.ty, &[power, one]))
    });
}

/// Adds `log1p(x)` as `log(1 + x)`, which is inaccurate near zero.
fn approximate_log1p(conversion: &mut Conversion) {
    add_rows(conversion, math::Log1p::DEF, |row, b| {
        let one = llvm::constant_float(b, row.ty, 1.0);
        let sum = row.emit(b, llvm::FAdd::DEF, row.ty, &[one, row.operands[0]]);
        Some(row.emit(b, llvm::Log::DEF, row.ty, &[sum]))
    });
}

/// LLVM's intrinsic takes one `i32` as the exponent for all lanes.
fn integer_power(row: &Row, b: &mut Builder) -> Option<Value> {
    row.op.operand(b, 1).ty(b).width().filter(|&width| width <= 32)?;
    let exponent = resize(b, row.operands[1], Type::i32(), true);
    Some(row.emit(b, llvm::PowI::DEF, row.ty, &[row.operands[0], exponent]))
}
