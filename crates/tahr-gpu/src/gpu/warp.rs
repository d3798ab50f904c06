//! Code that one lane runs on behalf of its warp.

use tahr_ir::constraints::ANY;
use tahr_ir::{Attr, Ir, Op, OpState, OpView, Parser, Printer, RegionStyle, Result, Type, Value, ensure, ops};

use super::{DIALECT, Yield};

ops! {
    /// Runs its region on lane 0 alone. A vector whose type differs inside and outside is the whole there, and each
    /// lane's share here.
    ///
    /// ```mlir
    /// %part = gpu.warp_execute_on_lane_0(%lane)[32] args(%own : vector<2xf32>) -> (vector<2xf32>) {
    /// ^start(%whole: vector<64xf32>):
    ///   gpu.yield %whole : vector<64xf32>
    /// }
    /// ```
    op WarpExecuteOnLane0 = "gpu.warp_execute_on_lane_0" {
        operands: { laneid = Type::index(), args*: ANY },
        results: { results*: ANY },
        properties: { warp_size: i64 },
        regions: { warpRegion },
        traits: [RecursiveEffects, NonEmptyRegions, ReinterpretsBody],
        terminator: Yield,
        parse: parse,
        print: print,
        verify_regions: verify,
    }
}

fn parse(p: &mut Parser, state: &mut OpState) -> Result {
    let lane = p.between("(", ")", Parser::operand)?;
    p.add_operands_of_type(state, &[lane], Type::index())?;
    state.set_attr("warp_size", Attr::integer(Type::i64(), p.between("[", "]", Parser::integer::<i64>)?));
    if p.eat("args") {
        let typed = |p: &mut Parser| Ok((p.operands()?, p.expect(":").and_then(|()| p.types())?));
        let (operands, types) = p.between("(", ")", typed)?;
        p.add_operands(state, &operands, &types)?;
    }
    state.result_types.extend(p.optional_arrow_types()?);
    let region = p.region(&[])?;
    p.ensure_terminator(region, Yield::DEF, state.location);
    state.regions.push(region);
    p.attr_dict(state)
}

fn print(op: WarpExecuteOnLane0, p: &mut Printer) {
    let ir = p.ir();
    p.list("(", ")", [op.laneid(ir)], Printer::value);
    write!(p, "[{}]", op.warp_size(ir));
    if !op.args(ir).is_empty() {
        p.text(" args(");
        p.values(op.args(ir));
        p.text(" : ");
        p.types_of(op.args(ir));
        p.text(")");
    }
    if !op.results(ir).is_empty() {
        p.list(" -> (", ")", ir.types(op.results(ir)), Printer::ty);
    }
    p.text(" ");
    p.region(op.warp_region(ir), RegionStyle { arguments: true, terminator: false });
    p.attr_dict(op, &["warp_size"]);
}

/// Among how many lanes `whole` is divided if each has a `share`.
fn lane_count(whole: Type, share: Type) -> Option<i64> {
    let (whole, share) = (whole.as_vector()?, share.as_vector()?);
    (whole.element == share.element && whole.shape.len() == share.shape.len()).then_some(())?;
    let mut sizes = whole.shape.iter().zip(&share.shape);
    sizes.try_fold(1_i64, |lanes, (whole, share)| lanes.checked_mul(whole / share).filter(|_| whole % share == 0))
}

fn verify_shares(op: Op, ir: &Ir, lanes: i64, what: &str, inside: &[Value], outside: &[Value]) -> Result {
    let (here, there) = (outside.len(), inside.len());
    ensure!(here == there, op, ir, "has {here} {what}, but its region has {there}");
    for (whole, share) in ir.types(inside).into_iter().zip(ir.types(outside)) {
        let fits = whole == share || lane_count(whole, share) == Some(lanes);
        ensure!(fits, op, ir, "cannot divide {whole} into {share} for each of {lanes} lanes");
    }
    Ok(())
}

fn verify(op: WarpExecuteOnLane0, ir: &Ir) -> Result {
    let (region, lanes) = (op.warp_region(ir), op.warp_size(ir));
    verify_shares(*op, ir, lanes, "arguments", region.arguments(ir), op.args(ir))?;
    let yielded = region.entry(ir).and_then(|block| block.last(ir)).map_or(&[][..], |end| end.operands(ir));
    verify_shares(*op, ir, lanes, "results", yielded, op.results(ir))
}
