//! The ops that end a block.

use tahr_ir::constraints::{ANY, SIGNLESS};
use tahr_ir::interfaces::Branch;
use tahr_ir::{Attr, Dense, DenseI32, Directive, IBig, Ir, Op, Operand, ParsedFields, Parser, Result, Type, ensure};

use super::attrs::rules::LOOP;
use super::types::constraints::VALUE;
use super::{DIALECT, Func};
use crate::segments;

tahr_ir::ops! {
    /// Jumps.
    op Br = "llvm.br" {
        operands: { destOperands*: VALUE },
        successors: { dest },
        properties: { loop_annotation?: Attr where LOOP },
        traits: [Pure, Terminator],
        interfaces: [Branch::UNCONDITIONAL],
        format: "$dest (`(` $destOperands^ `:` type($destOperands) `)`)? attr-dict",
    }
    /// Jumps to one of two blocks.
    op CondBr = "llvm.cond_br" {
        operands: { condition = Type::i1(), trueDestOperands*: VALUE, falseDestOperands*: VALUE },
        successors: { trueDest, falseDest },
        properties: { branch_weights?: DenseI32, loop_annotation?: Attr where LOOP },
        traits: [Pure, Terminator],
        interfaces: [Branch::CONDITIONAL],
        format: "$condition (`weights` `(` $branch_weights^ `)`)? `,`
                 $trueDest (`(` $trueDestOperands^ `:` type($trueDestOperands) `)`)? `,`
                 $falseDest (`(` $falseDestOperands^ `:` type($falseDestOperands) `)`)? attr-dict",
        verify: verify_weights,
    }
    /// Jumps to the block of the case that equals `value`. [`switch`](super::switch) builds it.
    op Switch = "llvm.switch" {
        operands: { value: SIGNLESS, defaultOperands*: ANY, caseOperands*: ANY },
        successors: { defaultDestination, caseDestinations* },
        properties: { case_operand_segments: DenseI32, case_values?: Attr, branch_weights?: DenseI32 },
        traits: [Pure, Terminator],
        interfaces: [segments::SWITCH],
        format: "$value `:` type($value) `,` $defaultDestination (`(` $defaultOperands^ `:` type($defaultOperands) `)`)?
                 custom<CASES>(ref(type($value)), $case_values, $caseDestinations, $caseOperands, type($caseOperands),
                               $case_operand_segments) attr-dict",
        verify: verify_switch,
    }
    /// Leaves a function, or gives a global its value.
    op Return = "llvm.return" {
        operands: { arg?: VALUE },
        traits: [Pure, ReturnLike],
        format: "attr-dict ($arg^ `:` type($arg))?",
        verify: verify_return,
    }
    /// A place that the program never comes to.
    op Unreachable = "llvm.unreachable" { traits: [Terminator], format: "attr-dict" }
}

impl Switch {
    /// The integer of each case. Case `i` goes to successor `i + 1`.
    pub fn cases(self, ir: &Ir) -> Vec<Attr> {
        self.case_values(ir).and_then(|values| Some(values.as_dense()?.iter().collect())).unwrap_or_default()
    }
}

/// The `case_values` for integers of the type `ty`, which no cases do without.
pub(super) fn case_values(ty: Type, cases: Vec<Attr>) -> Option<Attr> {
    (!cases.is_empty()).then(|| Dense::new(Type::vector(&[cases.len() as i64], ty), cases).into())
}

/// Reads `(%x, %y : i32, f32)` or `()` onto the ends of the lists, and says how many values it had.
pub(super) fn parse_typed_operands(p: &mut Parser, operands: &mut Vec<Operand>, types: &mut Vec<Type>) -> Result<i64> {
    p.between("(", ")", |p| {
        let found = p.operands()?;
        if !found.is_empty() {
            p.expect(":")?;
            types.extend(p.types()?);
        }
        operands.extend_from_slice(&found);
        if types.len() == operands.len() { Ok(found.len() as i64) } else { Err(p.error("each value needs one type")) }
    })
}

/// Reads `[^a(%x : i32), ^b]` with `before` in front of each block, into the four fields from `first` on: the
/// successors, their operands, the types of those, and their numbers.
pub(super) fn parse_targets(
    p: &mut Parser,
    fields: &mut ParsedFields,
    first: usize,
    mut before: impl FnMut(&mut Parser) -> Result,
) -> Result {
    let (mut operands, mut types) = (Vec::new(), Vec::new());
    let sizes = p.list("[", "]", |p| {
        before(p)?;
        fields.add_successor(first, p.successor()?);
        if p.at("(") { parse_typed_operands(p, &mut operands, &mut types) } else { Ok(0) }
    })?;
    fields.set_operands(first + 1, &operands);
    fields.set_types(first + 2, &types);
    fields.set_property(first + 3, DenseI32::from(sizes));
    Ok(())
}

const CASES: Directive = Directive {
    parse: |p, fields| {
        let ty = fields.types(0).first().copied().filter(|ty| ty.is_signless_integer());
        let (ty, mut cases) = (ty.ok_or_else(|| p.error("a switch needs a signless integer"))?, Vec::new());
        parse_targets(p, fields, 2, |p| {
            cases.push(Attr::integer(ty, p.integer::<IBig>()?));
            p.expect(":")
        })?;
        case_values(ty, cases).into_iter().for_each(|values| fields.set_property(1, values));
        Ok(())
    },
    print: |p, fields| {
        let ir = p.ir();
        let Some(op) = fields.op().cast::<Switch>(ir) else { return };
        let targets = op.successors(ir).iter().zip(op.all_successor_operands(ir)).skip(1);
        p.text("[");
        p.indented(|p| {
            for (position, (case, (&block, values))) in op.cases(ir).into_iter().zip(targets).enumerate() {
                p.text(if position == 0 { "" } else { "," });
                p.newline();
                case.as_int().into_iter().for_each(|case| write!(p, "{}: ", case.signed()));
                p.successor_and_values(block, values);
            }
        });
        p.newline();
        p.text("]");
    },
};

pub(super) fn verify_weights(op: Op, ir: &Ir) -> Result {
    let Some(weights) = op.attr(ir, "branch_weights") else { return Ok(()) };
    let (weights, wanted) = (weights.as_dense_array(Type::i32()).unwrap_or_default(), op.successors(ir).len());
    ensure!(weights.is_empty() || weights.len() == wanted, op, ir, "needs {wanted} weights, one for each successor");
    ensure!(weights.is_empty() || weights.iter().any(|&weight| weight != 0), op, ir, "needs a weight that is not 0");
    Ok(())
}

fn verify_switch(op: Switch, ir: &Ir) -> Result {
    let (count, ty) = (op.case_destinations(ir).len(), op.value(ir).ty(ir));
    let fits = match op.case_values(ir) {
        None => count == 0,
        Some(values) => values.as_dense().is_some_and(|dense| dense.len() == count && dense.ty().scalar() == ty),
    };
    ensure!(fits, op, ir, "needs {count} integers of type {ty} in 'case_values', one for each case");
    segments::verify(*op, ir, segments::SWITCH_SIZES, op.case_operands(ir), count)?;
    verify_weights(*op, ir)
}

fn verify_return(op: Return, ir: &Ir) -> Result {
    let Some(function) = op.ancestors(ir).find_map(|around| around.cast::<Func>(ir)) else { return Ok(()) };
    let (found, wanted) = (op.arg(ir).map(|value| value.ty(ir)), function.function_type(ir).result);
    let name = |ty: Option<Type>| ty.map_or("nothing".into(), |ty| ty.to_string());
    ensure!(found == wanted, op, ir, "returns {}, but its function returns {}", name(found), name(wanted));
    Ok(())
}
