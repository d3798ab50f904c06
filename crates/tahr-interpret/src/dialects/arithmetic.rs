//! The ops that work lane by lane: arith, math, index, ub, and their like in the llvm dialect.

use tahr_ir::{IBig, Op};

use crate::constants::zero;
use crate::representation::{filled, lane_count};
use crate::scalar::integer::{Division, as_unsigned, overflows, saturating, shifted};
use crate::scalar::{Scalar, bits, float, integer};
use crate::{Datum, Eval, Machine, Semantics};

const INTEGERS: &[(&str, Scalar)] = &[
    ("arith.addi index.add llvm.add", integer::add),
    ("arith.subi index.sub llvm.sub", integer::subtract),
    ("arith.muli index.mul llvm.mul", integer::multiply),
    ("arith.andi index.and llvm.and llvm.intr.ptrmask", integer::and),
    ("arith.ori index.or llvm.or", integer::or),
    ("arith.xori index.xor llvm.xor", integer::xor),
    ("arith.maxsi index.maxs llvm.intr.smax", integer::max_signed),
    ("arith.minsi index.mins llvm.intr.smin", integer::min_signed),
    ("arith.maxui index.maxu llvm.intr.umax", integer::max_unsigned),
    ("arith.minui index.minu llvm.intr.umin", integer::min_unsigned),
    ("arith.shli index.shl llvm.shl", integer::shift_left),
    ("arith.shrsi index.shrs llvm.ashr", |x, site| integer::shift_right(x, site, true)),
    ("arith.shrui index.shru llvm.lshr", |x, site| integer::shift_right(x, site, false)),
    ("arith.cmpi index.cmp llvm.icmp", integer::compare),
    ("math.absi llvm.intr.abs", integer::absolute),
    ("math.ctlz llvm.intr.ctlz", |x, site| integer::count_zeros(x, site, true)),
    ("math.cttz llvm.intr.cttz", |x, site| integer::count_zeros(x, site, false)),
    ("math.ctpop llvm.intr.ctpop", |x, site| {
        Ok(Datum::int(site.width(), integer::bits_of(&x[0])?.filter(|&bit| bit).count()))
    }),
    ("math.ipowi", integer::power),
    ("llvm.intr.bitreverse", |x, _| integer::reverse(x, 1)),
    ("llvm.intr.bswap", |x, _| integer::reverse(x, 8)),
    ("llvm.intr.fshl", |x, _| integer::funnel_shift(x, true)),
    ("llvm.intr.fshr", |x, _| integer::funnel_shift(x, false)),
    ("llvm.intr.sadd.sat", |x, _| saturating(x, true, |a, b| a + b)),
    ("llvm.intr.uadd.sat", |x, _| saturating(x, false, |a, b| a + b)),
    ("llvm.intr.ssub.sat", |x, _| saturating(x, true, |a, b| a - b)),
    ("llvm.intr.usub.sat", |x, _| saturating(x, false, |a, b| a - b)),
    ("llvm.intr.sshl.sat", |x, site| shifted(x, site, |amount| saturating(x, true, |a, _| a << amount))),
    ("llvm.intr.ushl.sat", |x, site| shifted(x, site, |amount| saturating(x, false, |a, _| a << amount))),
    ("llvm.intr.scmp", |x, site| {
        Ok(Datum::int(site.width(), x[0].as_int()?.signed().cmp(x[1].as_int()?.signed()) as i8))
    }),
    ("llvm.intr.ucmp", |x, site| {
        Ok(Datum::int(site.width(), x[0].as_int()?.unsigned().cmp(&x[1].as_int()?.unsigned()) as i8))
    }),
];

const FLOATS: &[(&str, Scalar)] = &[
    ("arith.addf llvm.fadd", float::add),
    ("arith.subf llvm.fsub", float::subtract),
    ("arith.mulf llvm.fmul", float::multiply),
    ("arith.divf llvm.fdiv", float::divide),
    ("arith.remf llvm.frem", float::remainder),
    ("arith.negf llvm.fneg", |x, _| float::with_sign(&x[0], !x[0].as_float()?.is_negative())),
    ("arith.maximumf llvm.intr.maximum", float::maximum),
    ("arith.minimumf llvm.intr.minimum", float::minimum),
    ("arith.cmpf llvm.fcmp", float::compare),
    ("math.fma vector.fma llvm.intr.fma llvm.intr.fmuladd", float::fused_multiply_add),
    ("math.absf llvm.intr.fabs", |x, _| float::with_sign(&x[0], false)),
    ("math.copysign llvm.intr.copysign", float::copy_sign),
    ("math.floor llvm.intr.floor", float::floor),
    ("math.ceil llvm.intr.ceil", float::ceil),
    ("math.trunc llvm.intr.trunc", float::trunc),
    ("math.round llvm.intr.round", float::round),
    ("math.roundeven llvm.intr.roundeven llvm.intr.rint llvm.intr.nearbyint", float::round_even),
    ("math.sqrt llvm.intr.sqrt", |x, _| float::through_f64(x, f64::sqrt)),
    ("math.clampf", |x, site| {
        float::maximum(&[float::minimum(&[x[0].clone(), x[2].clone()], site)?, x[1].clone()], site)
    }),
    ("math.isnan", |x, _| is_of_class(x, 0b11)),
    ("math.isinf", |x, _| is_of_class(x, 0b10_0000_0100)),
    ("math.isfinite", |x, _| is_of_class(x, 0b01_1111_1000)),
    ("math.isnormal", |x, _| is_of_class(x, 0b01_0000_1000)),
    ("llvm.intr.ldexp", |x, _| {
        let power = x[1].as_i64()?.clamp(-5000, 5000) as i32;
        float::through_f64(x, |number| libm::ldexp(number, power))
    }),
];

const CASTS: &[(&str, Scalar)] = &[
    ("arith.extsi arith.trunci arith.index_cast index.casts llvm.sext llvm.trunc", integer::resize_signed),
    (
        "arith.extui arith.index_castui index.castu llvm.zext llvm.inttoptr llvm.ptrtoint llvm.addrspacecast",
        |x, site| as_unsigned(x, site, |number| Ok(Datum::int(site.width(), number))),
    ),
    ("arith.extf arith.truncf llvm.fpext llvm.fptrunc", float::resize),
    ("arith.scaling_extf", |x, site| float::rescale(x, site, float::multiply)),
    ("arith.scaling_truncf", |x, site| float::rescale(x, site, float::divide)),
    ("arith.sitofp llvm.sitofp", |x, site| float::from_integer(x[0].as_int()?.signed(), site)),
    ("arith.uitofp llvm.uitofp", |x, site| as_unsigned(x, site, |number| float::from_integer(&number, site))),
    ("arith.fptosi llvm.fptosi", |x, site| float::to_integer(&x[0], site, true)),
    ("arith.fptoui llvm.fptoui", |x, site| float::to_integer(&x[0], site, false)),
    ("llvm.intr.lround llvm.intr.llround", |x, site| float::to_integer(&float::round(x, site)?, site, true)),
    ("llvm.intr.lrint llvm.intr.llrint", |x, site| float::to_integer(&float::round_even(x, site)?, site, true)),
    ("arith.bitcast", |x, site| Ok(bits::typed(bits::of(&x[0])?, site.ty))),
];

const DIVISIONS: &[(&str, bool, Division)] = &[
    ("arith.divsi index.divs llvm.sdiv", true, Division::TowardZero),
    ("arith.divui index.divu llvm.udiv", false, Division::TowardZero),
    ("arith.ceildivsi index.ceildivs", true, Division::Up),
    ("arith.ceildivui index.ceildivu", false, Division::Up),
    ("arith.floordivsi index.floordivs", true, Division::Down),
    ("arith.remsi index.rems llvm.srem", true, Division::Remainder),
    ("arith.remui index.remu llvm.urem", false, Division::Remainder),
];

/// Functions whose last digits are not specified.
const APPROXIMATE: &[(&str, Scalar)] = &[
    ("math.powf llvm.intr.pow", float::pow),
    ("math.atan2 llvm.intr.atan2", float::atan2),
    ("math.fpowi llvm.intr.powi", |x, _| {
        let exponent = x[1].as_i64()? as f64;
        float::through_f64(x, |base| base.powf(exponent))
    }),
];

const ELEMENTARY: &str = "math.acos math.acosh math.asin math.asinh math.atan math.atanh math.cbrt math.cos math.cosh \
    math.erf math.erfc math.exp math.exp2 math.expm1 math.log math.log10 math.log1p math.log2 math.rsqrt math.sin \
    math.sinh math.tan math.tanh llvm.intr.acos llvm.intr.asin llvm.intr.atan llvm.intr.cos llvm.intr.cosh \
    llvm.intr.exp llvm.intr.exp2 llvm.intr.exp10 llvm.intr.log llvm.intr.log10 llvm.intr.log2 llvm.intr.sin \
    llvm.intr.sinh llvm.intr.tan llvm.intr.tanh";

const SINE_AND_COSINE: [Scalar; 2] = [|x, _| float::through_f64(x, f64::sin), |x, _| float::through_f64(x, f64::cos)];

/// Ops with two results. In the llvm dialect those are the members of one struct.
const PAIRS: &[(&str, [Scalar; 2])] = &[
    ("arith.addui_extended llvm.intr.uadd.with.overflow", [integer::add, |x, _| overflows(x, false, |a, b| a + b)]),
    ("llvm.intr.sadd.with.overflow", [integer::add, |x, _| overflows(x, true, |a, b| a + b)]),
    ("llvm.intr.usub.with.overflow", [integer::subtract, |x, _| overflows(x, false, |a, b| a - b)]),
    ("llvm.intr.ssub.with.overflow", [integer::subtract, |x, _| overflows(x, true, |a, b| a - b)]),
    ("llvm.intr.umul.with.overflow", [integer::multiply, |x, _| overflows(x, false, |a, b| a * b)]),
    ("llvm.intr.smul.with.overflow", [integer::multiply, |x, _| overflows(x, true, |a, b| a * b)]),
    (
        "arith.mulsi_extended",
        [integer::multiply, |x, site| integer::signed(x, |a, b| (a * b) >> site.width() as usize)],
    ),
    (
        "arith.mului_extended",
        [integer::multiply, |x, site| integer::unsigned(x, |a, b| (a * b) >> site.width() as usize)],
    ),
    ("math.sincos llvm.intr.sincos", SINE_AND_COSINE),
    (
        "llvm.intr.frexp",
        [|x, _| float::through_f64(x, |x| libm::frexp(x).0), |x, _| Ok(Datum::int(32, libm::frexp(x[0].as_f64()?).1))],
    ),
];

fn is_of_class(x: &[Datum], classes: u32) -> Eval<Datum> {
    Ok(Datum::bool(float::class(x[0].as_float()?) & classes != 0))
}

fn lanewise(m: &mut Machine, op: Op, function: Scalar) -> Eval<Datum> {
    m.map_lanes(op, |x, site| site.apply(function, x))
}

fn choose(x: &[Datum]) -> Eval<Datum> {
    match &x[0] {
        Datum::Poison(_) => Ok(spoiled(&x[1], &x[0])),
        condition => Ok(x[if condition.as_bool()? { 1 } else { 2 }].clone()),
    }
}

/// `value` with `poison` for each of its scalars.
fn spoiled(value: &Datum, poison: &Datum) -> Datum {
    if let Datum::List(items) = value {
        items.iter().map(|item| spoiled(item, poison)).collect()
    } else {
        poison.clone()
    }
}

/// `value` with zeros for its poison.
fn frozen(value: &Datum, zeros: &Datum) -> Datum {
    match value {
        Datum::List(items) => items.iter().zip(zeros.lanes()).map(|(item, zero)| frozen(item, zero)).collect(),
        Datum::Poison(_) => zeros.clone(),
        _ => value.clone(),
    }
}

pub(super) fn define(s: &mut Semantics) {
    for &(names, function) in [INTEGERS, FLOATS, CASTS].into_iter().flatten() {
        s.value(names, move |m, op| lanewise(m, op, function));
    }
    for &(names, is_signed, wanted) in DIVISIONS {
        s.value(names, move |m, op| m.map_lanes(op, |x, site| integer::divide(x, site, is_signed, wanted)));
    }
    for &(names, function) in APPROXIMATE {
        s.value(names, move |m, op| {
            m.approximate(m.result_type(op));
            lanewise(m, op, function)
        });
    }
    for name in ELEMENTARY.split_whitespace() {
        let Some(function) = name.rsplit('.').next().and_then(float::elementary) else { continue };
        s.value(name, move |m, op| {
            m.approximate(m.result_type(op));
            m.map_lanes(op, |x, _| if x[0].is_poison() { Ok(x[0].clone()) } else { float::through_f64(x, function) })
        });
    }
    for &(names, functions) in PAIRS {
        s.values(names, move |m, op| {
            if names.contains("sincos") {
                m.approximate(m.operand_type(op, 0));
            }
            let parts = vec![lanewise(m, op, functions[0])?, lanewise(m, op, functions[1])?];
            Ok(if op.results(m.ir).len() == 1 { vec![parts.into_iter().collect()] } else { parts })
        });
    }
    let extremes: [(_, Scalar); 2] =
        [("arith.maxnumf llvm.intr.maxnum", float::max_number), ("arith.minnumf llvm.intr.minnum", float::min_number)];
    for (names, function) in extremes {
        s.value(names, move |m, op| {
            // Of two zeros, either may come out.
            let is_zero = |lane: &Datum| lane.as_float().is_ok_and(|number| number.is_zero());
            let mut pairs = m.operand(op, 0).lanes().iter().zip(m.operand(op, 1).lanes());
            if pairs.any(|(a, b)| a != b && is_zero(a) && is_zero(b)) {
                m.approximate(m.result_type(op));
            }
            lanewise(m, op, function)
        });
    }
    s.value("llvm.intr.is.fpclass", |m, op| {
        let classes = m.property(op, "bit", |bits| bits.as_i64())? as u32;
        m.map_lanes(op, |x, _| if x[0].is_poison() { Ok(x[0].clone()) } else { is_of_class(x, classes) })
    });
    s.value("arith.select llvm.select", |m, op| match m.operand(op, 0) {
        Datum::List(_) | Datum::Tensor(_) => m.map_lanes(op, |x, _| choose(x)),
        _ => choose(&m.operands(op)),
    });
    s.value("llvm.bitcast vector.bitcast", |m, op| {
        let (from, to) = (m.operand_type(op, 0), m.result_type(op));
        let mut lanes = bits::regroup(m.operand(op, 0).lanes(), from.scalar(), to.scalar(), lane_count(to))?;
        Ok(if to.is_vector() { lanes.into_iter().collect() } else { lanes.remove(0) })
    });

    s.value("arith.constant index.constant index.bool.constant llvm.mlir.constant", |m, op| {
        m.constant(m.property(op, "value", Some)?, m.result_type(op))
    });
    s.value("index.sizeof", |_, _| Ok(Datum::index(64)));
    s.value("ub.poison llvm.mlir.poison", |m, op| m.poison_of(m.result_type(op), "an op that gives poison"));
    s.value("llvm.mlir.undef", |m, op| m.poison_of(m.result_type(op), "an undefined value"));
    s.value("llvm.mlir.zero", |m, op| zero(m.result_type(op)));
    s.value("llvm.freeze", |m, op| Ok(frozen(m.operand(op, 0), &zero(m.result_type(op))?)));
    s.value("vector.vscale llvm.intr.vscale", |m, op| Ok(Datum::int(m.site(op)?.width(), 1)));
    s.value("vector.step llvm.intr.stepvector", |m, op| {
        let (width, mut next) = (m.site(op)?.width(), IBig::NEG_ONE);
        filled(m.result_type(op), &mut |_| {
            next += 1;
            Ok(Datum::int(width, next.clone()))
        })
    });
    s.values("builtin.unrealized_conversion_cast", |m, op| {
        let [from, to] = [op.operands(m.ir), op.results(m.ir)].map(|values| m.ir.types(values));
        m.convert(&m.operands(op), &from, &to)
    });
}
