//! `--lower-affine`: from affine ops to `scf`, `memref`, `vector` and `arith`.

mod access;
mod control;
mod indexing;

use tahr_dialects::affine::{self, expand_expr};
use tahr_dialects::arith::{MaxSI, MinSI};
use tahr_ir::{AffineExpr, AffineMap, Builder, Op, Result, Value};
use tahr_rewrite::{Job, PassDef, Values, fold};

/// Replaces every affine op.
pub static LOWER_AFFINE: PassDef =
    PassDef::new("lower-affine", "Replaces affine ops by scf, memref, vector and arith ops", |job| run(job, lower))
        .on_functions();

/// Replaces `affine.delinearize_index` and `affine.linearize_index`.
pub static EXPAND_INDEX_OPS: PassDef =
    PassDef::new("affine-expand-index-ops", "Replaces affine's (de)linearisation of indices by arith ops", |job| {
        run(job, indexing::lower)
    })
    .on_functions();

fn run(job: &mut Job, lower: fn(&mut Builder, Op) -> Result) -> Result {
    let is_affine = |op: &Op| *op != job.root && std::ptr::eq(op.def(job.ir).dialect, &affine::DIALECT);
    for op in job.root.walk(job.ir).filter(is_affine).collect::<Vec<_>>() {
        // A terminator goes together with the op around it.
        if !op.is_erased(job.ir) {
            lower(&mut Builder::before(job.ir, op), op)?;
        }
    }
    Ok(())
}

fn lower(b: &mut Builder, op: Op) -> Result {
    if let Some(values) = fold(b, op) {
        b.replace(op, &values);
        return Ok(());
    }
    let value = if let Some(apply) = op.cast::<affine::Apply>(b) {
        owned(apply.map(b), op.operands(b)).expand(b)?[0]
    } else if let Some(min) = op.cast::<affine::Min>(b) {
        owned(min.map(b), op.operands(b)).extremum(b, MinSI::emit)?
    } else if let Some(max) = op.cast::<affine::Max>(b) {
        owned(max.map(b), op.operands(b)).extremum(b, MaxSI::emit)?
    } else if !op.regions(b).is_empty() {
        return control::lower(b, op);
    } else {
        return access::lower(b, op).and_then(|()| indexing::lower(b, op));
    };
    b.replace(op, &[value]);
    Ok(())
}

/// Expressions with their operands, copied so that the program may change.
struct Expressions {
    results: &'static [AffineExpr],
    dims: usize,
    operands: Values,
}

fn owned(map: &'static AffineMap, operands: &[Value]) -> Expressions {
    Expressions { results: map.results(), dims: map.dims(), operands: operands.into() }
}

impl Expressions {
    fn expand_one(&self, b: &mut Builder, expr: AffineExpr) -> Result<Value> {
        let (dims, symbols) = self.operands.split_at(self.dims);
        expand_expr(b, expr, dims, symbols)
    }

    fn expand(&self, b: &mut Builder) -> Result<Values> {
        self.results.iter().map(|&result| self.expand_one(b, result)).collect()
    }

    /// Joins the results, of which there is at least one, by `pick`.
    fn extremum(&self, b: &mut Builder, pick: fn(&mut Builder, Value, Value) -> Value) -> Result<Value> {
        let values = self.expand(b)?;
        Ok(values[1..].iter().fold(values[0], |best, &value| pick(b, best, value)))
    }
}
