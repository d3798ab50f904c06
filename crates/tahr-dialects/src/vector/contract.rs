//! Contractions and outer products.

use tahr_ir::constraints::ANY;
use tahr_ir::{Attr, Diagnostic, Ir, OpState, Parser, Printer, Property, Result, ensure, ops};

use super::shape::{Dim, RANKED, check_same_lanes, dims, lane, sizes, vector_of};
use super::simplify::reduce;
use super::{CombiningKind, DIALECT, IndexingMaps, IteratorType, IteratorTypes};

ops! {
    /// Combines into `acc` the products of elements of `lhs` and `rhs`, over a nest of loops that the maps turn into
    /// positions. The operands are widened if `acc` has wider elements.
    ///
    /// ```mlir
    /// %dot = vector.contract {
    ///   indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>],
    ///   iterator_types = ["reduction"]
    /// } %a, %b, %zero : vector<8xf32>, vector<8xf32> into f32
    /// ```
    op Contract = "vector.contract" {
        operands: { lhs: RANKED, rhs: RANKED, acc: ANY },
        results: { result: ANY },
        properties: {
            indexing_maps: IndexingMaps,
            iterator_types: IteratorTypes,
            kind: CombiningKind = CombiningKind::Add,
        },
        types: { result = acc },
        traits: [Pure],
        parse: parse_contract,
        print: print_contract,
        verify: verify_contract,
        canonicalize: [reduce::start_from_addend],
    }

    /// The product of each element of `lhs` with each of `rhs`, or with a scalar, combined into `acc`.
    ///
    /// ```mlir
    /// %tile = vector.outerproduct %column, %row, %partial : vector<4xf32>, vector<8xf32>
    /// ```
    op OuterProduct = "vector.outerproduct" {
        operands: { lhs: RANKED, rhs: ANY, acc?: RANKED },
        results: { result: RANKED },
        properties: { kind: CombiningKind = CombiningKind::Add },
        traits: [Pure],
        parse: parse_outer_product,
        print: print_outer_product,
        verify: verify_outer_product,
    }
}

impl Contract {
    /// For `lhs`, `rhs` and `acc`, the loop that runs along each dimension.
    pub fn loops(self, ir: &Ir) -> [Vec<usize>; 3] {
        let maps = self.indexing_maps(ir);
        [0, 1, 2].map(|operand| maps[operand].as_projected_permutation().expect("the op verifies"))
    }

    /// How often each loop runs.
    pub(super) fn extents(self, ir: &Ir) -> Vec<Dim> {
        let mut extents = vec![Dim::UNIT; self.iterator_types(ir).len()];
        for (loops, operand) in self.loops(ir).iter().zip([self.lhs(ir), self.rhs(ir)]) {
            loops.iter().zip(dims(operand.ty(ir))).for_each(|(&position, dim)| extents[position] = dim);
        }
        extents
    }
}

fn parse_contract(p: &mut Parser, state: &mut OpState) -> Result {
    let start = p.location();
    let error = |message: &str| Diagnostic::error(start, message);
    let leading = p.attr()?.as_dictionary().ok_or_else(|| error("expected a dictionary of maps and iterator types"))?;
    let operands = p.operands()?;
    p.attr_dict(state)?;
    p.expect(":")?;
    let mut types = p.types()?;
    p.expect("into")?;
    let result = p.ty()?;
    if operands.len() != 3 || types.len() != 2 {
        return Err(error("a contraction has three operands, and the types of the first two before 'into'"));
    }
    types.push(result);
    p.add_operands(state, &operands, &types)?;
    state.result_types.push(result);
    leading.iter().for_each(|&(name, value)| state.set_attr(name, value));
    let words = state.attr("iterator_types").and_then(Attr::as_array);
    let iterators = words.and_then(|words| words.iter().map(|word| IteratorType::from_word(word.as_str()?)).collect());
    let iterators =
        iterators.ok_or_else(|| error(r#"expected 'iterator_types', a list of "parallel" and "reduction""#))?;
    state.set_attr("iterator_types", IteratorTypes(iterators).into_attr());
    Ok(())
}

fn print_contract(op: Contract, p: &mut Printer) {
    let ir = p.ir();
    let words = Attr::array(op.iterator_types(ir).iter().map(|iterator| Attr::string(iterator.word())));
    let maps = op.indexing_maps(ir).into_attr();
    p.optional_dictionary(&[("indexing_maps", maps), ("iterator_types", words), ("kind", op.kind(ir).into_attr())]);
    p.text(" ");
    p.values(op.operands(ir));
    p.optional_dictionary(op.attributes(ir));
    p.text(" : ");
    p.types_of(&op.operands(ir)[..2]);
    p.text(" into ");
    p.ty(op.result(ir).ty(ir));
}

fn verify_contract(op: Contract, ir: &Ir) -> Result {
    check_same_lanes(*op, ir, op.lhs(ir), op.rhs(ir))?;
    let (element, result) = (op.lhs(ir).ty(ir).scalar(), op.result(ir).ty(ir));
    ensure!(!element.is_integer() || element.is_signless_integer(), op, ir, "takes signless integers, not {element}");
    let (maps, iterators) = (op.indexing_maps(ir), op.iterator_types(ir));
    ensure!(maps.len() == 3, op, ir, "needs an indexing map for each of its 3 operands, but has {}", maps.len());
    // For each loop: its size, and which operands it runs through.
    let mut loops = vec![(None, [false; 3]); iterators.len()];
    for (position, (map, &operand)) in maps.iter().zip(op.operands(ir)).enumerate() {
        let (shape, count) = (sizes(ir, operand), iterators.len());
        let fits = map.symbols() == 0 && map.dims() == count && map.results().len() == shape.len();
        ensure!(fits, op, ir, "needs map #{position} to take {count} dimensions to {}, with no symbols", shape.len());
        let Some(along) = map.as_projected_permutation() else {
            return Err(op.error(ir, format_args!("needs the results of map #{position} to be distinct dimensions")));
        };
        for (dim, &size) in along.into_iter().zip(shape) {
            let extent = *loops[dim].0.get_or_insert(size);
            ensure!(extent == size, op, ir, "has both {extent} and {size} for the size of dimension d{dim}");
            loops[dim].1[position] = true;
        }
    }
    if let Some(dim) = loops.iter().position(|(_, used)| !used[0] && !used[1]) {
        return Err(op.error(ir, format_args!("uses dimension d{dim} in neither 'lhs' nor 'rhs'")));
    }
    let pairs = loops.iter().zip(iterators.iter());
    let contracted = pairs.filter(|&((_, used), &ty)| ty == IteratorType::Reduction && used[0] && used[1]).count();
    ensure!(contracted > 0, op, ir, "needs a reduction dimension that both 'lhs' and 'rhs' have");
    let keeps_dimensions = contracted < loops.len();
    let wanted = if keeps_dimensions { "a vector" } else { "a scalar" };
    ensure!(result.is_vector() == keeps_dimensions, op, ir, "must give {wanted}, not {result}");
    op.kind(ir).check(*op, ir, lane(result))
}

fn parse_outer_product(p: &mut Parser, state: &mut OpState) -> Result {
    let operands = p.operands()?;
    p.attr_dict(state)?;
    let lhs = p.colon_type()?;
    p.expect(",")?;
    let rhs = p.ty()?;
    if !(2..=3).contains(&operands.len()) || !RANKED.accepts(lhs) {
        let message = "an outer product takes a vector, then a vector or a scalar, then perhaps an accumulator";
        return Err(Diagnostic::error(state.location, message));
    }
    let shape: Vec<_> = [lhs, rhs].into_iter().filter_map(|ty| dims(ty).first().copied()).collect();
    let result = vector_of(&shape, lhs.scalar());
    state.result_types.push(result);
    p.add_operands(state, &operands, &[lhs, rhs, result][..operands.len()])
}

fn print_outer_product(op: OuterProduct, p: &mut Printer) {
    let ir = p.ir();
    p.text(" ");
    p.values(op.operands(ir));
    // Like MLIR, write no attribute without an accumulator; the kind then has no effect.
    if op.acc(ir).is_some() {
        let mut entries = op.attributes(ir).to_vec();
        entries.insert(entries.partition_point(|entry| entry.0 < "kind"), ("kind", op.kind(ir).into_attr()));
        p.optional_dictionary(&entries);
    }
    p.text(" : ");
    p.types_of(&op.operands(ir)[..2]);
}

fn verify_outer_product(op: OuterProduct, ir: &Ir) -> Result {
    let (lhs, rhs, result) = (op.lhs(ir), op.rhs(ir), op.result(ir));
    for factor in [lhs, rhs] {
        check_same_lanes(*op, ir, factor, result)?;
        let ty = factor.ty(ir);
        ensure!(!ty.is_vector() || ty.rank() == Some(1), op, ir, "multiplies vectors of rank 1, not {ty}");
    }
    let wanted = [sizes(ir, lhs), sizes(ir, rhs)].concat();
    ensure!(wanted == sizes(ir, result), op, ir, "must give a vector of the sizes {wanted:?}");
    let is_lopsided = lhs.ty(ir).is_scalable() && rhs.ty(ir).is_vector() && !rhs.ty(ir).is_scalable();
    ensure!(!is_lopsided, op, ir, "needs 'rhs' to be scalable when 'lhs' is");
    let result = result.ty(ir);
    ensure!(op.acc(ir).is_none_or(|acc| acc.ty(ir) == result), op, ir, "needs 'acc' to be {result}, like its result");
    op.kind(ir).check(*op, ir, result.scalar())
}
