//! Operand groups that a list of sizes cuts into pieces, as for the cases of a switch.

use std::ops::Range;

use tahr_ir::interfaces::Branch;
use tahr_ir::{Attr, Ir, Op, Result, Type, Value, ensure};

/// The name of a switch's list of sizes.
pub(crate) const SWITCH_SIZES: &str = "case_operand_segments";

/// For a branch whose named operands are an integer, the default's values and those of its `case_values`.
pub(crate) const SWITCH: Branch = Branch {
    operands: |op, ir| {
        let default = op.operand_range(ir, 1);
        [default.clone()].into_iter().chain(ranges(op, ir, SWITCH_SIZES, default.end)).collect()
    },
    set_operands: |op, ir, values| {
        ir.set_operand_group(op, 1, &values[0]);
        set(op, ir, SWITCH_SIZES, 2, &values[1..]);
    },
    taken: |op, ir, constants| {
        let Some(values) = op.attr(ir, "case_values") else { return Some(0) };
        let flag = constants[0]?.as_int()?;
        Some(values.as_dense()?.iter().position(|value| value.as_int() == Some(flag)).map_or(0, |case| case + 1))
    },
};

fn sizes(op: Op, ir: &Ir, name: &str) -> &'static [i64] {
    op.attr(ir, name).and_then(|sizes| sizes.as_dense_array(Type::i32())).unwrap_or_default()
}

/// Checks that the property `name` cuts `values` into `count` pieces.
pub(crate) fn verify(op: Op, ir: &Ir, name: &str, values: &[Value], count: usize) -> Result {
    let (sizes, total) = (sizes(op, ir, name), values.len());
    let fits = sizes.len() == count && sizes.iter().all(|&size| size >= 0) && sizes.iter().sum::<i64>() == total as i64;
    ensure!(fits, op, ir, "needs {count} sizes in '{name}' that add up to {total}");
    Ok(())
}

/// Where each piece lies among the operands, if the property `name` cuts up those from `start` on.
pub(crate) fn ranges(op: Op, ir: &Ir, name: &str, mut start: usize) -> impl Iterator<Item = Range<usize>> {
    sizes(op, ir, name).iter().map(move |&size| {
        let end = start + size.max(0) as usize;
        std::mem::replace(&mut start, end)..end
    })
}

/// Replaces the named operand `group`, which the property `name` cuts up.
pub(crate) fn set(op: Op, ir: &mut Ir, name: &str, group: usize, pieces: &[Vec<Value>]) {
    ir.set_operand_group(op, group, &pieces.concat());
    ir.set_attr(op, name, Some(Attr::dense_array(Type::i32(), pieces.iter().map(|piece| piece.len() as i64))));
}
