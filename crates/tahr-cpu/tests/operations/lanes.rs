//! Operations across the lanes of a vector.

use tahr_ir::{IBig, Int};

use crate::{Case, Kind, Reference, integers, intrinsic};

fn defined<'a>(lanes: impl IntoIterator<Item = &'a Int>) -> Vec<Option<IBig>> {
    lanes.into_iter().map(|lane| Some(lane.unsigned())).collect()
}

fn position(bits: &Int, lanes: usize) -> Option<usize> {
    Some((bits.unsigned() % 8u8) as usize).filter(|&position| position < lanes)
}

fn is_below(a: &Int, b: &Int) -> bool {
    a.unsigned() < b.unsigned()
}

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for (width, lanes) in integers::SIZES.into_iter().chain([(16, 8)]).filter(|size| size.1 > 1) {
        let (ty, truth) = (Kind::integer(width, lanes), Kind::integer(1, lanes));
        let scalar = ty.scalar();
        let mut add =
            |ops: String, output, reference: Reference| cases.push(Case { ops, input: ty, output, reference });

        let picks: Vec<usize> = (0..lanes + 2).map(|lane| (lane * lane * 3 + 1) % (2 * lanes)).collect();
        add(
            format!("%r = llvm.shufflevector %a, %b {picks:?} : {ty}"),
            Kind::integer(width, picks.len()),
            Box::new(move |a, b| defined(picks.iter().filter_map(|&pick| a.iter().chain(b).nth(pick)))),
        );
        let reduce =
            |name: &str| format!("%r = {}", intrinsic(&format!("vector.reduce.{name}"), &["%a"], "", ty, scalar));
        add(reduce("add"), scalar, Box::new(|a, _| vec![Some(a.iter().map(Int::unsigned).sum())]));
        add(reduce("smin"), scalar, Box::new(|a, _| vec![a.iter().map(Int::signed).min().cloned()]));
        let whole = Kind::integer(ty.bits(), 1);
        add(
            format!("%r = llvm.bitcast %a : {ty} to {whole}"),
            whole,
            Box::new(move |a, _| defined(&whole.unpack(&ty.pack(a)))),
        );

        let (cast, byte) = (if width > 3 { "trunc" } else { "zext" }, "i3");
        let index = format!(
            "%0 = llvm.mlir.zero : i32\n%x = llvm.extractelement %b[%0 : i32] : {ty}
            %i = llvm.{cast} %x : {scalar} to {byte}"
        );
        add(
            format!("{index}\n%r = llvm.extractelement %a[%i : {byte}] : {ty}"),
            scalar,
            Box::new(move |a, b| vec![position(&b[0], lanes).map(|lane| a[lane].unsigned())]),
        );
        add(
            format!("{index}\n%r = llvm.insertelement %x, %a[%i : {byte}] : {ty}"),
            ty,
            Box::new(move |a, b| {
                let lane = |lane| Some(if position(&b[0], lanes)? == lane { &b[0] } else { &a[lane] }.unsigned());
                (0..lanes).map(lane).collect()
            }),
        );

        let mask = format!("%m = llvm.icmp \"ult\" %a, %b : {ty}");
        let smaller = || -> Reference {
            Box::new(|a, b| defined(a.iter().zip(b).map(|(a, b)| if is_below(a, b) { a } else { b })))
        };
        let passed = format!("llvm.br ^next(%m : {truth})\n^next(%n: {truth}):");
        add(format!("{mask}\n{passed}\n%r = llvm.select %n, %a, %b : {truth}, {ty}"), ty, smaller());
        if !width.is_multiple_of(8) {
            continue;
        }
        let load = |name: &str, properties: &str| {
            format!(
                "{mask}\n%r = \"llvm.intr.masked.{name}\"(%first, %m, %b) {properties}
                : (!llvm.ptr, {truth}, {ty}) -> {ty}"
            )
        };
        add(load("load", "<{alignment = 1 : i32}>"), ty, smaller());
        add(
            load("expandload", ""),
            ty,
            Box::new(|a, b| {
                let mut next = a.iter();
                defined(a.iter().zip(b).filter_map(|(a, b)| if is_below(a, b) { next.next() } else { Some(b) }))
            }),
        );
        let store = format!(
            "\"llvm.intr.masked.store\"(%a, %second, %m) <{{alignment = 1 : i32}}> : ({ty}, !llvm.ptr, {truth}) -> ()"
        );
        add(format!("{mask}\n{store}\n%r = llvm.load %second : !llvm.ptr -> {ty}"), ty, smaller());
    }
    cases
}
