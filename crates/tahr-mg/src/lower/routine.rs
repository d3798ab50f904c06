//! Writing a routine as a function, whose last parameter is the buffer for its result.

use tahr_dialects::{func, memref};
use tahr_ir::{Builder, Ir, Result};

use super::emit;
use super::graph::{Foreign, Handover, Kind, Node, Routine, Shape};
use super::symbols::Symbols;

pub(super) fn define(ir: &mut Ir, symbols: &mut Symbols, routine: Routine) -> Result {
    let Routine { mut graph, parameters, result } = routine;
    let original = graph.block.parent(ir).expect("the body belongs to a function");
    let (b, location) = (&mut Builder::before(ir, original), graph.nodes[result].location);
    let types: Vec<_> = (0..parameters).chain([result]).map(|id| graph.nodes[id].buffer_type()).collect();
    let stem = format!("mg_{}", original.symbol_name(b).unwrap_or_default().trim_start_matches("def."));
    let function = symbols.routine(b, &stem, &types);

    graph.block = function.body(b).entry(b).expect("the function was defined with a block");
    let (arguments, b) = (graph.block.arguments(b).to_vec(), &mut b.at_end(graph.block));
    for (node, &value) in graph.nodes.iter_mut().zip(&arguments[..parameters]) {
        node.kind = Kind::Given { value, is_owned: false };
    }
    // The source of the copy is set when the result has a buffer.
    let (copy, end) =
        (*memref::Copy::build(b, arguments[parameters], arguments[parameters]), *func::Return::build(b, &[]));
    for (op, handovers, inputs) in [(copy, vec![Handover::Lend(0)], &[result][..]), (end, Vec::new(), &[])] {
        let kind = Kind::Foreign(Box::new(Foreign { op, handovers, sizes: Vec::new() }));
        graph.nodes.push(Node { kind, inputs: inputs.into(), shape: Shape::new(), location });
    }
    emit::emit(b, symbols, &graph, true).map(drop)
}
