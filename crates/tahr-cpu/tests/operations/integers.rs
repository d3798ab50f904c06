//! Integer operations.

use tahr_ir::{IBig, Int};

use crate::{Case, Kind, intrinsic};

type Rule = fn(&Int, &Int) -> Option<IBig>;

/// Widths and numbers of lanes.
pub const SIZES: [(u32, usize); 14] = [
    (1, 1),
    (3, 1),
    (8, 1),
    (32, 1),
    (37, 1),
    (64, 1),
    (128, 1),
    (200, 1),
    (1, 11),
    (4, 5),
    (8, 17),
    (32, 6),
    (64, 3),
    (70, 2),
];

fn amount(bits: &Int) -> Option<usize> {
    bits.to_u64().filter(|&amount| amount < bits.width().into()).map(|amount| amount as usize)
}

fn bits(number: &Int) -> impl DoubleEndedIterator<Item = bool> {
    let all = number.unsigned();
    (0..number.width() as usize).map(move |bit| (&all >> bit) % 2 == 1)
}

fn clamp_signed(exact: IBig, width: u32) -> IBig {
    exact.clamp(Int::signed_min(width).signed().clone(), Int::signed_max(width).signed().clone())
}

fn clamp_unsigned(exact: IBig, width: u32) -> IBig {
    exact.clamp(IBig::ZERO, Int::new(width, -1).unsigned())
}

const INSTRUCTIONS: [(&str, Rule); 6] = [
    ("add", |a, b| Some(a.signed() + b.signed())),
    ("sub", |a, b| Some(a.signed() - b.signed())),
    ("mul", |a, b| Some(a.signed() * b.signed())),
    ("shl", |a, b| Some(a.signed() << amount(b)?)),
    ("lshr", |a, b| Some(a.unsigned() >> amount(b)?)),
    ("ashr", |a, b| Some(a.signed() >> amount(b)?)),
];

const DIVISIONS: [(&str, Rule); 4] = [
    ("udiv", |a, b| (!b.is_zero()).then(|| a.unsigned() / b.unsigned())),
    ("urem", |a, b| (!b.is_zero()).then(|| a.unsigned() % b.unsigned())),
    ("sdiv", |a, b| (!b.is_zero()).then(|| a.signed() / b.signed())),
    ("srem", |a, b| (!b.is_zero()).then(|| a.signed() % b.signed())),
];

const INTRINSICS: [(&str, &[&str], &str, Rule); 11] = [
    ("smax", &["%a", "%b"], "", |a, b| Some(a.signed().max(b.signed()).clone())),
    ("umin", &["%a", "%b"], "", |a, b| Some(a.unsigned().min(b.unsigned()))),
    ("sadd.sat", &["%a", "%b"], "", |a, b| Some(clamp_signed(a.signed() + b.signed(), a.width()))),
    ("ssub.sat", &["%a", "%b"], "", |a, b| Some(clamp_signed(a.signed() - b.signed(), a.width()))),
    ("uadd.sat", &["%a", "%b"], "", |a, b| Some(clamp_unsigned(a.unsigned() + b.unsigned(), a.width()))),
    ("abs", &["%a"], "<{is_int_min_poison = false}>", |a, _| Some(a.signed().clone().max(-a.signed()))),
    ("ctpop", &["%a"], "", |a, _| Some(bits(a).filter(|&bit| bit).count().into())),
    ("ctlz", &["%a"], "<{is_zero_poison = false}>", |a, _| Some(bits(a).rev().take_while(|bit| !bit).count().into())),
    ("cttz", &["%a"], "<{is_zero_poison = false}>", |a, _| Some(bits(a).take_while(|bit| !bit).count().into())),
    ("bitreverse", &["%a"], "", |a, _| Some(bits(a).fold(IBig::ZERO, |all, bit| all * 2 + u8::from(bit)))),
    ("fshl", &["%a", "%b", "%b"], "", |a, b| {
        let (width, amount) = (a.width() as usize, (b.unsigned() % a.width()) as usize);
        Some((((a.unsigned() << width) | b.unsigned()) << amount) >> width)
    }),
];

const COMPARISONS: [(&str, Rule); 4] = [
    ("ne", |a, b| Some(u8::from(a != b).into())),
    ("sle", |a, b| Some(u8::from(a.signed() <= b.signed()).into())),
    ("ugt", |a, b| Some(u8::from(a.unsigned() > b.unsigned()).into())),
    ("uge", |a, b| Some(u8::from(a.unsigned() >= b.unsigned()).into())),
];

pub fn cases(sizes: &[(u32, usize)]) -> Vec<Case> {
    let mut cases = Vec::new();
    for (width, lanes) in sizes.iter().copied() {
        let (ty, truth) = (Kind::integer(width, lanes), Kind::integer(1, lanes));
        let mut add = |ops: String, output, rule: Rule| cases.push(Case::by_lane(ops, ty, output, rule));
        let constant = |value: u32| match lanes {
            1 => format!("llvm.mlir.constant({value} : {ty}) : {ty}"),
            _ => format!("llvm.mlir.constant(dense<{value}> : {ty}) : {ty}"),
        };
        INSTRUCTIONS.into_iter().for_each(|(name, rule)| add(format!("%r = llvm.{name} %a, %b : {ty}"), ty, rule));
        let half = format!("%half = {}\n%r = llvm.ashr %a, %half : {ty}", constant(width / 2));
        add(half, ty, |a, _| Some(a.signed() >> (a.width() / 2) as usize));
        for (name, rule) in DIVISIONS {
            let divisor = intrinsic("umax", &["%b", "%one"], "", ty, ty);
            add(format!("%one = {}\n%d = {divisor}\n%r = llvm.{name} %a, %d : {ty}", constant(1)), ty, rule);
        }
        for (name, operands, properties, rule) in INTRINSICS {
            add(format!("%r = {}", intrinsic(name, operands, properties, ty, ty)), ty, rule);
        }
        for (name, rule) in COMPARISONS {
            add(format!("%r = llvm.icmp \"{name}\" %a, %b : {ty}"), truth, rule);
        }
        let pair = format!("!llvm.struct<({ty}, {truth})>");
        let product = intrinsic("smul.with.overflow", &["%a", "%b"], "", ty, &pair);
        add(format!("%p = {product}\n%r = llvm.extractvalue %p[1] : {pair}"), truth, |a, b| {
            let exact = a.signed() * b.signed();
            Some(u8::from(clamp_signed(exact.clone(), a.width()) != exact).into())
        });
        for other in
            [1, 13, 32, 64, 130].map(|width| Kind::integer(width, lanes)).into_iter().filter(|to| to.bits() <= 1024)
        {
            if other.width < width {
                add(format!("%r = llvm.trunc %a : {ty} to {other}"), other, |a, _| Some(a.unsigned()));
            } else if other.width > width {
                add(format!("%r = llvm.zext %a : {ty} to {other}"), other, |a, _| Some(a.unsigned()));
                add(format!("%r = llvm.sext %a : {ty} to {other}"), other, |a, _| Some(a.signed().clone()));
            }
        }
    }
    cases
}
