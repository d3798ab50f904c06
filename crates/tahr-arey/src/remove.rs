//! Stripping the dialect from a program.

use tahr_rewrite::PassDef;

use crate::dialect::is_arey;

/// `--remove-arey`. What was computed only for these ops stays until `--canonicalize`.
pub static REMOVE: PassDef = PassDef::new("remove-arey", "Erases every arey op", |job| {
    let ops: Vec<_> = job.root.walk(job.ir).filter(|&op| is_arey(op, job.ir)).collect();
    ops.into_iter().for_each(|op| job.ir.erase(op));
    Ok(())
});
