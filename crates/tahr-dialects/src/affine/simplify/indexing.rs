//! Folds and patterns for `affine.delinearize_index` and `affine.linearize_index`.

use tahr_ir::{Attr, Builder, Definition, Folded, Ir, Type, Value};

use crate::affine::{DelinearizeIndex, Disjoint, LinearizeIndex};
use crate::arith;
use crate::mixed::{self, Mixed};

/// The size of a digit; only the first may lack one.
type Size = Option<Mixed>;

const UNIT: Size = Some(Mixed::Static(1));

/// A size for each of `digits`.
fn padded(basis: Vec<Mixed>, digits: usize) -> Vec<Size> {
    std::iter::repeat_n(None, digits - basis.len()).chain(basis.into_iter().map(Some)).collect()
}

fn result_sizes(op: DelinearizeIndex, ir: &Ir) -> Vec<Size> {
    padded(op.basis(ir), op.multi_index(ir).len())
}

fn digits_and_sizes(op: LinearizeIndex, ir: &Ir) -> (Vec<Value>, Vec<Size>) {
    (op.multi_index(ir).to_vec(), padded(op.basis(ir), op.multi_index(ir).len()))
}

fn delinearize(b: &mut Builder, index: Value, sizes: &[Size]) -> Vec<Value> {
    if sizes.len() < 2 {
        return vec![index; sizes.len()];
    }
    let (values, numbers) = mixed::split(&sizes.iter().flatten().copied().collect::<Vec<_>>());
    DelinearizeIndex::build(b, &vec![Type::index(); sizes.len()], index, &values, numbers).multi_index(b).to_vec()
}

fn linearize(b: &mut Builder, digits: &[Value], sizes: &[Size], disjoint: Disjoint) -> Value {
    let (values, numbers) = mixed::split(&sizes.iter().flatten().copied().collect::<Vec<_>>());
    LinearizeIndex::build(b, digits, &values, numbers).set_disjoint(b, disjoint).result(b)
}

fn replace_linearize(op: LinearizeIndex, b: &mut Builder, digits: &[Value], sizes: &[Size]) {
    let index = linearize(b, digits, sizes, op.disjoint(b));
    b.replace(op, &[index]);
}

/// The product, if all sizes are positive numbers and it fits.
fn product(sizes: &[Size]) -> Option<i64> {
    sizes.iter().try_fold(1i64, |product, size| product.checked_mul((*size)?.as_static().filter(|&size| size > 0)?))
}

pub(crate) fn fold_delinearize(op: DelinearizeIndex, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
    if op.multi_index(ir).len() == 1 {
        return Some(op.linear_index(ir).into());
    }
    let (mut rest, mut digits) = (constants[0]?.as_i64()?, Vec::new());
    for size in result_sizes(op, ir).get(1..)?.iter().rev() {
        let size = (*size)?.as_static()?;
        digits.push(rest.rem_euclid(size));
        rest = rest.div_euclid(size);
    }
    digits.push(rest);
    Some(Folded::Many(digits.into_iter().rev().map(|digit| Attr::index(digit).into()).collect()))
}

pub(crate) fn fold_linearize(op: LinearizeIndex, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
    let (digits, sizes) = digits_and_sizes(op, ir);
    match digits[..] {
        [] => return Some(Attr::index(0).into()),
        [only] => return Some(only.into()),
        _ => {}
    }
    let shift_in = |index: i64, (size, digit): (&Size, &Option<Attr>)| {
        index.checked_mul((*size)?.as_static()?)?.checked_add((*digit)?.as_i64()?)
    };
    Some(Attr::index(sizes.iter().zip(constants).skip(1).try_fold(constants[0]?.as_i64()?, shift_in)?).into())
}

/// Makes constant sizes static, and drops the digits of size 1, which are 0.
pub(crate) fn shrink_delinearize(op: DelinearizeIndex, b: &mut Builder) -> Option<()> {
    let mut basis = op.basis(b);
    let folded = mixed::fold_constants(&mut basis, b, |size| size > 0);
    let sizes = Some(padded(basis, op.multi_index(b).len())).filter(|sizes| folded || sizes.contains(&UNIT))?;
    let kept: Vec<_> = sizes.iter().copied().filter(|&size| size != UNIT).collect();
    let mut digits = delinearize(b, op.linear_index(b), &kept).into_iter();
    let digit = |&size: &Size| (size != UNIT).then(|| digits.next()).flatten().unwrap_or_else(|| arith::index(b, 0));
    let results: Vec<_> = sizes.iter().map(digit).collect();
    b.replace(op, &results);
    Some(())
}

/// The last digits of a disjoint `affine.linearize_index` come back as they went in, or cut into smaller ones.
pub(crate) fn cancel_linearize(op: DelinearizeIndex, b: &mut Builder) -> Option<()> {
    let source = op.linear_index(b).defined_by::<LinearizeIndex>(b).filter(|source| source.disjoint(b).0)?;
    let ((digits, given), wanted) = (digits_and_sizes(source, b), result_sizes(op, b));
    let matching = given.iter().rev().zip(wanted.iter().rev()).take_while(|(given, wanted)| given == wanted).count();
    let (rest, tail) = if matching > 0 {
        (digits.len() - matching, digits[digits.len() - matching..].to_vec())
    } else {
        let (last, mut span) = (product(&[*given.last()?])?, 1i64);
        let mut spans =
            wanted.iter().rev().map_while(|&size| span.checked_mul(product(&[size])?).inspect(|&new| span = new));
        let count = 1 + spans.position(|span| span == last)?;
        (digits.len() - 1, delinearize(b, *digits.last()?, &wanted[wanted.len() - count..]))
    };
    let mut results = Vec::new();
    if tail.len() < wanted.len() {
        let index = linearize(b, &digits[..rest], &given[..rest], Disjoint(true));
        results = delinearize(b, index, &wanted[..wanted.len() - tail.len()]);
    }
    results.extend(tail);
    b.replace(op, &results);
    Some(())
}

/// Makes constant sizes static, and drops the digits that add nothing: a leading 0, and a 0 of size 1.
pub(crate) fn shrink_linearize(op: LinearizeIndex, b: &mut Builder) -> Option<()> {
    let (mut basis, digits) = (op.basis(b), op.multi_index(b));
    let folded = mixed::fold_constants(&mut basis, b, |_| true);
    let counts = |&(position, (digit, size)): &(usize, (&Value, Size))| match digit.constant_int(b) {
        Some(0) => position > 0 && size != UNIT,
        _ => size != UNIT || !op.disjoint(b).0,
    };
    let all = digits.iter().zip(padded(basis, digits.len())).enumerate();
    let (kept, sizes): (Vec<Value>, Vec<Size>) = all.filter(counts).map(|(_, (&digit, size))| (digit, size)).unzip();
    (folded || kept.len() < digits.len()).then(|| replace_linearize(op, b, &kept, &sizes))
}

/// Neighbouring digits that an `affine.delinearize_index` cut with the same sizes need not have been cut.
pub(crate) fn cancel_delinearize(op: LinearizeIndex, b: &mut Builder) -> Option<()> {
    let (mut digits, mut sizes) = digits_and_sizes(op, b);
    let (run, size, digit) = (0..digits.len()).find_map(|start| {
        let Definition::Result(source, first) = digits[start].definition(b) else { return None };
        let source = source.cast::<DelinearizeIndex>(b)?;
        let (results, mut cuts) = (source.multi_index(b).to_vec(), result_sizes(source, b));
        let later =
            (digits[start..].iter().zip(&sizes[start..])).zip(results[first..].iter().zip(&cuts[first..])).skip(1);
        let length =
            Some(1 + later.take_while(|(mine, theirs)| mine == theirs).count()).filter(|&length| length > 1)?;
        let (run, cut) = (start..start + length, first..first + length);
        // The first digit of either op needs no size.
        let joined =
            |sizes: &[Size], is_first: bool| product(sizes).map(|size| Some(size.into())).or(is_first.then_some(None));
        let size = joined(&sizes[run.clone()], start == 0)?;
        if length == results.len() {
            return Some((run, size, source.linear_index(b)));
        }
        if !results[cut.clone()].iter().all(|result| result.single_use(b).is_some()) {
            return None;
        }
        cuts.splice(cut.clone(), [joined(&cuts[cut.clone()], first == 0)?]);
        let index = source.linear_index(b);
        let coarse = delinearize(&mut Builder::before(b, source), index, &cuts);
        let others = results[..first].iter().chain(&results[cut.end..]);
        others
            .zip(coarse[..first].iter().chain(&coarse[first + 1..]))
            .for_each(|(&old, &new)| b.replace_uses(old, new));
        Some((run, size, coarse[first]))
    })?;
    digits = op.multi_index(b).to_vec();
    digits.splice(run.clone(), [digit]);
    sizes.splice(run, [size]);
    replace_linearize(op, b, &digits, &sizes);
    Some(())
}
