//! The operations inside a loop over wide vectors, so that the AVX2 and AVX-512 emitter gets them.

use tahr_cpu::{Options, Target};
use tahr_ir::FloatKind::{F32, F64};
use tahr_ir::{Float, IBig, Int};

use crate::machines::Machine;
use crate::{Case, Kind, check_module, floats, integers, intrinsic, parse};

type IntegerRule = fn(&Int, Int) -> IBig;
type FloatRule = fn(f64) -> f64;
type ReductionRule = Box<dyn Fn(&[Int]) -> IBig>;

/// The ops in a loop of two rounds that also carries a wide vector. The first operand comes from before the loop, and the
/// result is used after it.
fn in_loop(index: usize, case: &Case) -> String {
    let Case { ops, input, output, .. } = case;
    let load = |name, from| format!("%{name} = llvm.load %{from} : !llvm.ptr -> {input}");
    let (outside, inside) = match input.width {
        1 => (load("a", "first") + "\n" + &load("b", "second"), String::new()),
        _ => (load("a", "first"), load("b", "second")),
    };
    format!(
        "llvm.func @case{index}(%first: !llvm.ptr, %second: !llvm.ptr, %result: !llvm.ptr) {{
          {outside}
          %start = llvm.mlir.constant(1 : i64) : i64
          %end = llvm.mlir.constant(4 : i64) : i64
          %nothing = llvm.mlir.zero : vector<8xi32>
          llvm.br ^loop(%start, %nothing : i64, vector<8xi32>)
        ^loop(%round: i64, %wide: vector<8xi32>):
          {inside}
          {ops}
          %next = llvm.add %round, %round : i64
          %wider = llvm.add %wide, %wide : vector<8xi32>
          %again = llvm.icmp \"slt\" %next, %end : i64
          llvm.cond_br %again, ^loop(%next, %wider : i64, vector<8xi32>), ^done
        ^done:
          llvm.store %r, %result : {output}, !llvm.ptr
          llvm.return
        }}\n"
    )
}

fn constant(name: &str, value: impl std::fmt::Display, ty: Kind) -> String {
    let value = if ty.lanes == 1 { value.to_string() } else { format!("dense<{value}>") };
    format!("%{name} = llvm.mlir.constant({value} : {ty}) : {ty}\n")
}

/// Every comparison, with its mask used at the other width too, and the ops that have forms for constants.
fn integer_cases(ty: Kind, cases: &mut Vec<Case>) {
    let (truth, other) = (Kind::integer(1, ty.lanes), Kind::integer(96 - ty.width, ty.lanes));
    for name in ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"] {
        let holds = move |a: &Int, b: &Int| {
            let order =
                if name.starts_with('s') { a.signed().cmp(b.signed()) } else { a.unsigned().cmp(&b.unsigned()) };
            let tests = [("eq", order.is_eq()), ("ne", order.is_ne()), ("lt", order.is_lt()), ("le", order.is_le())];
            tests.iter().chain(&[("gt", order.is_gt()), ("ge", order.is_ge())]).any(|it| it.1 && name.ends_with(it.0))
        };
        let compare = format!("%c = llvm.icmp \"{name}\" %a, %b : {ty}\n");
        let ops = format!("{compare}%r = llvm.sext %c : {truth} to {other}");
        cases.push(Case::by_lane(ops, ty, other, move |a, b| Some(-IBig::from(holds(a, b)))));
        let negate = constant("true", if ty.lanes == 1 { "1" } else { "true" }, truth);
        let ops =
            format!("{compare}{negate}%n = llvm.xor %c, %true : {truth}\n%r = llvm.select %n, %a, %b : {truth}, {ty}");
        cases.push(Case::by_lane(ops, ty, ty, move |a, b| Some(if holds(a, b) { b } else { a }.unsigned())));
    }
    for value in [-3, 2, 8, 1 << 30, i64::MIN >> (64 - ty.width), i64::MAX >> (64 - ty.width)] {
        let rules: [(&str, IntegerRule); 8] = [
            ("add", |a, b| a.signed() + b.signed()),
            ("sub", |a, b| a.signed() - b.signed()),
            ("mul", |a, b| a.signed() * b.signed()),
            ("and", |a, b| a.unsigned() & b.unsigned()),
            ("sdiv", |a, b| a.signed() / b.signed()),
            ("srem", |a, b| a.signed() % b.signed()),
            ("udiv", |a, b| a.unsigned() / b.unsigned()),
            ("urem", |a, b| a.unsigned() % b.unsigned()),
        ];
        for (name, rule) in rules.into_iter().filter(|_| ty.lanes == 1) {
            let ops = format!("{}%r = llvm.{name} %b, %k : {ty}", constant("k", value, ty));
            cases.push(Case::by_lane(ops, ty, ty, move |_, b| Some(rule(b, Int::new(ty.width, value)))));
        }
    }
}

fn float_cases(ty: Kind, cases: &mut Vec<Case>) {
    let (format, truth) = (ty.float.unwrap(), Kind::integer(1, ty.lanes));
    let mut add = |ops: String, rule: Box<dyn Fn(f64, f64) -> f64>| {
        let read = move |bits: &Int| floats::read(format, bits).to_f64();
        let exact = move |a: &Int, b: &Int| Some(Float::from_f64(format, rule(read(a), read(b))).bits().into());
        cases.push(Case::by_lane(ops, ty, ty, exact));
    };
    for name in ["oeq", "ogt", "oge", "olt", "ole", "one", "ueq", "ugt", "uge", "ult", "ule", "une"] {
        let holds = move |a: f64, b: f64| match a.partial_cmp(&b) {
            None => name.starts_with('u'),
            Some(order) => [["lt", "le", "ne"], ["eq", "le", "ge"], ["gt", "ge", "ne"]][(order as i8 + 1) as usize]
                .contains(&&name[1..]),
        };
        let ops = format!("%c = llvm.fcmp \"{name}\" %a, %b : {ty}\n%r = llvm.select %c, %a, %b : {truth}, {ty}");
        add(ops, Box::new(move |a, b| if holds(a, b) { a } else { b }));
    }
    let rules: [(&str, &[&str], FloatRule); 6] = [
        ("floor", &["%b"], f64::floor),
        ("ceil", &["%b"], f64::ceil),
        ("trunc", &["%b"], f64::trunc),
        ("fabs", &["%b"], f64::abs),
        ("maximum", &["%b", "%k"], |b| if b.is_nan() { b } else { b.max(2.5) }),
        ("minnum", &["%k", "%b"], |b| b.min(2.5)),
    ];
    for (name, operands, rule) in rules {
        let ops = format!("{}%r = {}", constant("k", "2.5", ty), intrinsic(name, operands, "", ty, ty));
        add(ops, Box::new(move |_, b| rule(b)));
    }
    add(format!("%r = llvm.fsub %b, %a : {ty}"), Box::new(|a, b| b - a));
    add(format!("%n = llvm.fneg %a : {ty}\n%r = llvm.fmul %b, %n : {ty}"), Box::new(|a, b| -a * b));
}

fn lane_cases(ty: Kind, cases: &mut Vec<Case>) {
    let scalar = ty.scalar();
    for lane in 0..ty.lanes {
        let ops = format!(
            "{}{}%x = llvm.extractelement %b[%at : i32] : {ty}\n%v = llvm.insertelement %x, %a[%to : i32] : {ty}
            %s = llvm.shufflevector %v, %v {:?} : {ty}\n%y = llvm.extractelement %a[%to : i32] : {ty}
            %r = llvm.insertelement %y, %s[%at : i32] : {ty}",
            constant("at", lane, Kind::integer(32, 1)),
            constant("to", 0, Kind::integer(32, 1)),
            vec![0; ty.lanes]
        );
        let reference = move |a: &[Int], b: &[Int]| {
            (0..a.len()).map(|at| Some(if at == lane { &a[0] } else { &b[lane] }.unsigned())).collect()
        };
        cases.push(Case { ops, input: ty, output: ty, reference: Box::new(reference) });
    }
    let mut reduce = |name: &str, start: bool, rule: ReductionRule| {
        let (first, first_type) = if start { ("%k, ", format!("{scalar}, ")) } else { ("", String::new()) };
        let call = format!("\"llvm.intr.vector.reduce.{name}\"({first}%b) : ({first_type}{ty}) -> {scalar}");
        let ops = format!("%k = llvm.mlir.zero : {scalar}\n%r = {call}");
        cases.push(Case { ops, input: ty, output: scalar, reference: Box::new(move |_, b| vec![Some(rule(b))]) });
    };
    let Some(format) = ty.float else {
        reduce("add", false, Box::new(|b| b.iter().map(Int::unsigned).sum()));
        return reduce("umax", false, Box::new(|b| b.iter().map(Int::unsigned).max().unwrap()));
    };
    let numbers = move |b: &[Int]| b.iter().map(|bits| floats::read(format, bits).to_f64()).collect::<Vec<_>>();
    let round = move |number| Float::from_f64(format, number);
    let sum = move |b: &[Int]| numbers(b).into_iter().fold(0.0, |sum, next| round(sum + next).to_f64());
    reduce("fadd", true, Box::new(move |b| round(sum(b)).bits().into()));
    let least = move |b: &[Int]| numbers(b).into_iter().filter(|it| !it.is_nan()).min_by(f64::total_cmp);
    reduce("fmin", false, Box::new(move |b| round(least(b).unwrap_or(f64::NAN)).bits().into()));
}

fn check_with(bits: u32) {
    let lanes = |width: u32| [1, 4, (bits / width) as usize].into_iter();
    let mut sizes: Vec<_> = [32, 64].into_iter().flat_map(|width| lanes(width).map(move |it| (width, it))).collect();
    sizes.sort_unstable();
    sizes.dedup();
    let formats: Vec<_> = sizes.iter().map(|&(width, lanes)| (if width == 32 { F32 } else { F64 }, lanes)).collect();
    let mut cases = Vec::new();
    for (&(width, lanes), &(format, _)) in sizes.iter().zip(&formats) {
        integer_cases(Kind::integer(width, lanes), &mut cases);
        float_cases(Kind::float(format, lanes), &mut cases);
        for ty in [Kind::integer(width, lanes), Kind::float(format, lanes)].into_iter().filter(|_| lanes > 1) {
            lane_cases(ty, &mut cases);
        }
    }
    cases.extend(integers::cases(&sizes).into_iter().chain(floats::cases(&formats)));
    let fits = |kind: Kind| matches!(kind.width, 1 | 32 | 64) && kind.bits() <= bits;
    cases.retain(|case| fits(case.input) && fits(case.output));

    let module = parse(&cases.iter().enumerate().map(|(index, case)| in_loop(index, case)).collect::<String>());
    let mut options = Options::optimized();
    options.max_vector_bits = Some(bits);
    let leaves = tahr_cpu::emit_assembly(&module, &Target::host(), &options).unwrap().matches("vzeroupper").count();
    println!("{leaves} of {} cases are leaves", cases.len());
    // On a processor without the extension, the same cases test the ordinary way.
    if Target::host().wide_vector_bits(Some(bits)) == bits {
        assert!(3 * leaves > 2 * cases.len(), "only {leaves} of {} cases are leaves", cases.len());
    }
    check_module(&module, &cases, Machine::Host(options));
}

#[test]
fn operations_are_exact_in_avx2() {
    check_with(256);
}

#[test]
fn operations_are_exact_in_avx512() {
    check_with(512);
}
