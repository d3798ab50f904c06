//! The branch with any number of successors.

use tahr_ir::constraints::{ANY, INTEGER};
use tahr_ir::{
    Attr, Block, Builder, Dense, DenseI32, IBig, Ir, OpState, OpView, Parser, Printer, Result, Type, Value, ensure, ops,
};

use super::DIALECT;
use crate::segments;

ops! {
    /// Goes on in the block of the first case that equals `flag`, or else in the default block.
    ///
    /// ```mlir
    /// cf.switch %key : i32, [
    ///   default: ^first,
    ///   7: ^second(%x : f32)
    /// ]
    /// ```
    op Switch = "cf.switch" {
        operands: { flag: INTEGER, default_operands*: ANY, case_operands*: ANY },
        properties: {
            case_values?: Attr where ("a dense list of integers", is_dense_integers),
            case_operand_segments: DenseI32,
        },
        successors: { default_destination, case_destinations* },
        traits: [Pure, Terminator],
        parse: parse,
        print: print,
        verify: verify,
        canonicalize: [super::simplify::simplify_switch],
        interfaces: [segments::SWITCH],
    }
}

/// A successor, with the values for its arguments.
pub type Edge = (Block, Vec<Value>);

impl Switch {
    /// Creates a switch. Each case has an integer attribute of the flag's type.
    pub fn with_cases(b: &mut Builder, flag: Value, default: &Edge, cases: &[(Attr, Edge)]) -> Self {
        let mut state = OpState::new(Self::DEF, b.location);
        fill(&mut state, flag, flag.ty(b), default, cases);
        Self::wrap(b.build(state))
    }

    /// Where it goes if no case matches.
    pub fn default_edge(self, ir: &Ir) -> Edge {
        (self.default_destination(ir), self.default_operands(ir).to_vec())
    }

    /// Each case's value, and where it leads.
    pub fn cases(self, ir: &Ir) -> Vec<(Attr, Edge)> {
        let Some(values) = self.case_values(ir) else { return Vec::new() };
        let edges = self.successors(ir).iter().zip(self.all_successor_operands(ir)).skip(1);
        let edges = edges.map(|(&block, operands)| (block, operands.to_vec()));
        values.as_dense().into_iter().flat_map(Dense::iter).zip(edges).collect()
    }
}

fn fill(state: &mut OpState, flag: Value, ty: Type, default: &Edge, cases: &[(Attr, Edge)]) {
    let edges = || cases.iter().map(|case| &case.1);
    let case_operands: Vec<Value> = edges().flat_map(|edge| edge.1.iter().copied()).collect();
    state.set_operand_groups(&[&[flag], &default.1, &case_operands]);
    state.successors.extend([default].into_iter().chain(edges()).map(|edge| edge.0));
    state.set_attr("case_operand_segments", Attr::dense_array(Type::i32(), edges().map(|edge| edge.1.len() as i64)));
    if !cases.is_empty() {
        let list = Type::vector(&[cases.len() as i64], ty);
        state.set_attr("case_values", Dense::new(list, cases.iter().map(|case| case.0)));
    }
}

fn is_dense_integers(attr: Attr) -> bool {
    attr.as_dense().is_some_and(|values| values.ty().scalar().is_integer())
}

fn parse(p: &mut Parser, state: &mut OpState) -> Result {
    let flag = p.operand()?;
    let ty = p.colon_type()?;
    if !ty.is_integer() {
        return Err(p.error(format_args!("a switch needs an integer, not {ty}")));
    }
    let flag = p.resolve(flag, ty)?;
    [",", "[", "default", ":"].into_iter().try_for_each(|token| p.expect(token))?;
    let (default, mut cases) = (p.successor_and_values()?, Vec::new());
    while p.eat(",") {
        let value = Attr::integer(ty, p.integer::<IBig>()?);
        p.expect(":")?;
        cases.push((value, p.successor_and_values()?));
    }
    p.expect("]")?;
    fill(state, flag, ty, &default, &cases);
    p.attr_dict(state)
}

fn print(op: Switch, p: &mut Printer) {
    let ir = p.ir();
    p.text(" ");
    p.value(op.flag(ir));
    write!(p, " : {}, [", op.flag(ir).ty(ir));
    p.newline();
    p.text("  default: ");
    p.successor_and_values(op.default_destination(ir), op.default_operands(ir));
    for (value, (block, operands)) in op.cases(ir) {
        p.text(",");
        p.newline();
        write!(p, "  {}: ", value.as_int().map(|value| value.unsigned()).unwrap_or_default());
        p.successor_and_values(block, &operands);
    }
    if op.case_values(ir).is_some() {
        p.newline();
    }
    p.text("]");
    p.attr_dict(op, &["case_values", "case_operand_segments", "operandSegmentSizes"]);
}

fn verify(op: Switch, ir: &Ir) -> Result {
    let cases = op.case_destinations(ir).len();
    segments::verify(*op, ir, segments::SWITCH_SIZES, op.case_operands(ir), cases)?;
    let values = op.case_values(ir);
    let values = values.as_ref().and_then(Attr::as_dense);
    let count = values.map_or(0, Dense::len);
    ensure!(count == cases, op, ir, "has {count} case values, but {cases} case destinations");
    let flag = op.flag(ir).ty(ir);
    let element = values.map_or(flag, |values| values.ty().scalar());
    ensure!(element == flag, op, ir, "compares a flag of type {flag} with cases of type {element}");
    Ok(())
}
