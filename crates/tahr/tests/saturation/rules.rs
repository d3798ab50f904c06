//! Both sides of every built-in rule, on edge cases. A float rule must hold under its flags, and fail without any one of them.

use tahr::dialects::arith::FastMath;
use tahr::ir::algebra::RuleSet;
use tahr::ir::{Attr, Context, Type};
use tahr::rewrite::saturate::{Example, Rule, Rules, Samples};

use crate::evaluate::{Data, count, evaluate, rounded, wrapped};
use crate::{Random, seeds};

/// Numbers on which regrouping changes only the last digits.
const TAME: [f64; 12] = [0.0, -0.0, 0.0, -0.0, 1.0, -1.0, 1.0, -1.0, 2.0, 0.1, -0.7, 3.0];
const WILD: [f64; 9] = [f64::INFINITY, f64::NEG_INFINITY, f64::MAX, f64::MIN, 3e38, 1e-45, 5e-324, -2.5e-308, 1e16];

fn inexact() -> FastMath {
    FastMath::REASSOC | FastMath::ARCP | FastMath::AFN
}

fn draw(rule: &Rule, context: &Context, types: &[Type], random: &mut Random) -> Vec<Example> {
    let is_exact = rule.needs() & inexact().bits() == 0;
    let integers = [0, 1, -1, 2, 3, 4, 7, 8, -8, 31, 63, 64, 128, 1 << 31, i64::MIN, i64::MAX];
    let extremes = [f64::INFINITY, 2f64.powi(127), 2f64.powi(1023), 1e-45, 5e-324].into_iter().filter(|_| is_exact);
    let floats = [0.0, -0.0, 1.0, -1.0, 2.0, -0.25, 3.0, -0.7, 0.1].into_iter().chain(extremes);
    let orders = [&[1, 0][..], &[0, 1], &[1, 2, 0], &[2, 1, 0], &[0, 2, 1]];
    let mut attributes = vec![Attr::bool(true), Attr::bool(false)];
    if types[0].scalar().is_float() {
        attributes.extend(floats.map(|value| Attr::float(Type::f64(), value)));
        attributes.extend(["add", "sub", "mul", "div", "sum", "max", "mean"].map(Attr::string));
        attributes.extend(orders.map(|axes| Attr::dense_array(Type::i64(), axes.iter().copied())));
    }
    let integers = &integers[..if types[0].scalar().is_float() { 2 } else { integers.len() }];
    attributes.extend(integers.iter().map(|&value| Attr::integer(Type::i64(), value)));
    let mut samples = Samples { types, attributes: &attributes, random: &mut |limit| random.below(limit) };
    let wanted = seeds(0..12).count();
    (0..400 * wanted).filter_map(|_| rule.example(context, &mut samples)).take(wanted).collect()
}

/// Evaluates an example on random inputs, and describes a difference that `flags` do not excuse.
fn difference(example: &Example, flags: FastMath, random: &mut Random) -> Option<String> {
    let (ir, body) = (&example.module.ir, example.module.body());
    let is_exact = flags & inexact() == FastMath::NONE;
    let (wildness, nans) = (random.below(3), random.below(4));
    let mut input = |ty: Type| match ty.scalar().is_float() {
        true => Data::Floats(Vec::from_iter((0..count(ty)).map(|_| match random.below(3 * count(ty)) {
            0 if nans == 0 => random.pick(&[f64::NAN, -f64::NAN]),
            1 | 2 if wildness == 0 && !flags.contains(FastMath::REASSOC) => {
                rounded(random.pick(&WILD[..if is_exact { WILD.len() } else { 2 }]), ty)
            }
            _ => rounded(random.pick(&TAME), ty),
        }))),
        false => wrapped(random.bits(), ty),
    };
    let inputs: Vec<_> = body.arguments(ir).iter().map(|argument| input(argument.ty(ir))).collect();
    let values = evaluate(body, ir, &inputs);

    let (mut written, mut pending) = (Vec::<f64>::new(), vec![example.before]);
    while let Some(value) = pending.pop() {
        written.extend(values[&value].floats());
        pending.extend(value.op(ir).into_iter().flat_map(|op| op.operands(ir)));
    }
    let has = |is_such: fn(f64) -> bool| written.iter().copied().any(is_such);
    if (flags.contains(FastMath::NNAN) && has(f64::is_nan)) || (flags.contains(FastMath::NINF) && has(f64::is_infinite))
    {
        return None;
    }
    // Algebra knows no infinity, so where one comes up, reassoc may give another number.
    let is_free = flags.contains(FastMath::REASSOC) && has(f64::is_infinite);
    // Which of two NaNs an op passes on is open, but a single one keeps its sign.
    let one_nan = inputs.iter().flat_map(Data::floats).filter(|x| x.is_nan()).count() == 1;
    let keeps_sign = is_exact && one_nan && !has(f64::is_infinite);
    let agree = |(&a, &b): (&f64, &f64)| match a.is_nan() {
        _ if is_free && a != b => true,
        true => b.is_nan() && (!keeps_sign || a.is_sign_negative() == b.is_sign_negative()),
        false if a == b => flags.contains(FastMath::NSZ) || a.to_bits() == b.to_bits(),
        false => !is_exact && a.is_finite() && (a - b).abs() < 1e-5 * (1.0 + a.abs()),
    };
    let (before, after) = (&values[&example.before], &values[&example.after]);
    let holds = match (before, after) {
        (Data::Undefined, _) => true,
        (Data::Bits(a), Data::Bits(b)) => a == b,
        (Data::Floats(a), Data::Floats(b)) => a.len() == b.len() && a.iter().zip(b).all(agree),
        _ => false,
    };
    (!holds).then(|| format!("{inputs:?} gives {before:?}, and then {after:?}, in\n{}", example.module))
}

/// What is wrong with the rules of a set, whose values have one of the types.
fn faults(set: &RuleSet, types: &[Type]) -> Vec<String> {
    let (context, mut rules, mut random) = (tahr::context(), Rules::default(), Random(1));
    rules.add(&context, set).unwrap();
    let mut faults = Vec::new();
    for rule in rules.iter() {
        let (name, needs) = (rule.name(), FastMath::from_bits(rule.needs()));
        let examples = draw(rule, &context, types, &mut random);
        let mut refute = |flags, tries| {
            examples
                .iter()
                .cycle()
                .take(tries * examples.len())
                .find_map(|example| difference(example, flags, &mut random))
        };
        if examples.is_empty() {
            faults.push(format!("{name} never applies"));
        } else if let Some(case) = refute(needs, if types[0].is_tensor() { 10 } else { 50 }) {
            faults.push(format!("{name} is wrong: {case}"));
        }
        // Rounding does not tell the inexact flags apart, and this host's library may be better than afn has to allow for.
        for flag in [FastMath::NNAN, FastMath::NINF, FastMath::NSZ, FastMath::REASSOC | FastMath::ARCP] {
            let fewer = FastMath::from_bits(needs.bits() & !flag.bits());
            if fewer != needs && refute(fewer, 2000).is_none() {
                faults.push(format!("{name} does not need {}", Attr::custom(needs & flag)));
            }
        }
    }
    faults
}

fn scalars() -> [Type; 2] {
    [Type::f32(), Type::f64()]
}

#[test]
fn built_in_rules_hold_under_exactly_their_flags() {
    let integers = [Type::i1(), Type::i8(), Type::i32(), Type::i64(), Type::index()];
    let shapes = [&[2, 2][..], &[2, 3], &[3, 2], &[3, 3], &[1, 3], &[3, 1], &[1, 1], &[2, 3, 2], &[3, 2, 2]];
    let tensors = shapes.map(tahr::mg::build::tensor);
    let sets = tahr::context().dialects().flat_map(|dialect| dialect.declared_algebra().rules).collect::<Vec<_>>();
    assert_eq!(sets.len(), 4);
    let check = |set: &&RuleSet| match set.name {
        "arith/integers.rules" => faults(set, &integers),
        "mg/matrices.rules" => faults(set, &tensors),
        _ => faults(set, &scalars()),
    };
    let faults: Vec<_> = sets.iter().flat_map(check).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_check_finds_rules_that_fail_only_at_the_edges() {
    let cases = [
        ("arith.addf(%a, 0.0) -> %a", "is wrong"),
        ("arith.subf(%a, %a) -> 0.0 needs ninf", "is wrong"),
        ("arith.divf(arith.mulf(%a, 2.0), 2.0) -> %a", "is wrong"),
        ("arith.mulf(%a, 2.0) -> arith.addf(%a, %a) needs nsz", "does not need"),
        ("arith.divsi(arith.muli(%a, 2), 2) -> %a", "is wrong"),
        ("arith.divsi(%a, #c) -> arith.shrsi(%a, log2(#c))", "is wrong"),
    ];
    for (rule, fault) in cases {
        let types = if rule.contains("divsi") { [Type::i8(), Type::i64()] } else { scalars() };
        let found = faults(&RuleSet::new("bad.rules", &format!("rule bad: {rule}")), &types);
        assert!(found.iter().any(|found| found.contains(fault)), "{rule}: {found:?}");
    }
}
