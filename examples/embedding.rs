//! A formula that is known only at run time becomes a compiled loop: `cargo run --example embedding`.

use std::sync::atomic::{AtomicUsize, Ordering};

use tahr::embed::Error;
use tahr::prelude::*;

/// Builds `@evaluate(%xs, %ys)`, which sets each `y` to the polynomial's value at `x`, and reports how many it set.
fn polynomial(coefficients: &[f64]) -> Module {
    let mut module = Module::new(Location::caller());
    let b = &mut module.builder();
    let row = Type::memref(&[DYNAMIC], Type::f64());
    func::Func::declare(b, "report", &[Type::index()], &[]);
    func::Func::with_body(b, "evaluate", &[row, row], &[], |b, arguments| {
        let (xs, ys) = (arguments[0], arguments[1]);
        let [zero, one] = [0, 1].map(|number| arith::index(b, number));
        let [count, room] = [xs, ys].map(|row| memref::Dim::emit(b, row, zero));
        let fits = arith::CmpI::emit(b, count, room, arith::IntPredicate::Eq);
        cf::Assert::build(b, fits, b"the rows differ in length");
        scf::For::with_body(b, zero, count, one, &[], |b, i, _| {
            let x = memref::Load::emit(b, xs, &[i]);
            let mut y = arith::float(b, Type::f64(), 0.0);
            for &coefficient in coefficients {
                let (scaled, term) = (arith::MulF::emit(b, y, x), arith::float(b, Type::f64(), coefficient));
                y = arith::AddF::emit(b, scaled, term);
            }
            memref::Store::build(b, y, ys, &[i]);
            vec![]
        });
        func::Call::build(b, &[], &[count], "report");
        vec![]
    });
    module
}

/// Compiles 2x² + 1, and calls it rightly and wrongly.
pub fn main() -> Result<(), Error> {
    static EVALUATED: AtomicUsize = AtomicUsize::new(0);
    let mut compiler = Compiler::new();
    compiler.define("report", |count: usize| _ = EVALUATED.fetch_add(count, Ordering::Relaxed));
    let compiled = compiler.compile(polynomial(&[2.0, 0.0, 1.0]))?;
    let evaluate = compiled.function("evaluate")?;

    let (xs, mut ys) = ([0.0, 1.0, 2.0, 3.0], [0.0; 4]);
    // SAFETY: the function compares the lengths before it touches an element.
    unsafe { evaluate.call::<()>((&xs, &mut ys)) }?;
    println!("{xs:?} -> {ys:?}");
    assert_eq!(ys, [1.0, 3.0, 9.0, 19.0]);

    // SAFETY: as above.
    let too_short = unsafe { evaluate.call::<()>((&xs, &mut ys[..3])) }.unwrap_err();
    println!("{too_short}");
    assert!(matches!(too_short, Error::Check(_)));
    assert_eq!(EVALUATED.load(Ordering::Relaxed), 4);
    Ok(())
}
