//! `--contract-floats`: a product and the sum that it feeds become one operation, where both allow it.

use tahr_dialects::arith::{AddF, FastMath, MulF, NegF, SubF};
use tahr_dialects::math;
use tahr_ir::{Builder, Op, Type};
use tahr_rewrite::PassDef;

/// Turns `a * b + c` and `a * b - c` of `f32` and `f64` into `math.fma` under the flag `contract`.
pub static CONTRACT_FLOATS: PassDef =
    PassDef::new("contract-floats", "Fuses products into sums that allow it", |job| {
        let sums: Vec<_> = job.root.walk(job.ir).filter(|op| op.is::<AddF>(job.ir) || op.is::<SubF>(job.ir)).collect();
        sums.into_iter().for_each(|sum| _ = fuse(&mut Builder::before(job.ir, sum), sum));
        Ok(())
    })
    .on_functions();

fn fuse(b: &mut Builder, sum: Op) -> Option<()> {
    let may_contract = |op: Op| FastMath::of(op, b).contains(FastMath::CONTRACT);
    let product = |side: usize| {
        let product = sum.operand(b, side).defined_by::<MulF>(b)?;
        // One from outside a loop is not brought into it.
        let is_only_here = product.result(b).single_use(b).is_some() && product.block(b) == sum.block(b);
        (is_only_here && may_contract(*product)).then_some((side, product))
    };
    let is_native = [Type::f32(), Type::f64()].contains(&sum.result(b).ty(b).scalar());
    let (side, product) = product(1).or_else(|| product(0)).filter(|_| is_native && may_contract(sum))?;
    let mut terms = [product.operand(b, 0), product.operand(b, 1), sum.operand(b, 1 - side)];
    if sum.is::<SubF>(b) {
        let negated = &mut terms[if side == 1 { 0 } else { 2 }];
        *negated = NegF::emit(b, *negated);
    }
    let flags = FastMath::of(sum, b) & FastMath::of(*product, b);
    let fused = math::Fma::build(b, terms[0], terms[1], terms[2]).set_fastmath(b, flags).result(b);
    b.replace(sum, &[fused]);
    b.erase(product);
    Some(())
}
