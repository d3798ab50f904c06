//! The ops that reach memory through a map.

use tahr_ir::constraints::{ANY, MEMREF};
use tahr_ir::interfaces::{Memo, VerifyWithMemo};
use tahr_ir::{
    AffineMap, Attr, Builder, Diagnostic, Ir, Op, OpState, OpView, Operand, Parser, Printer, Result, Type,
    TypeConstraint, Value, ensure, ops,
};

use super::DIALECT;
use super::applied::check_inputs;
use super::roles::check_dimensions;
use super::simplify::maps;
use crate::memref::{absorb_casts, absorb_casts_if, parse_choice};
use crate::structured::parse_error;
use crate::vector::has_unit_stride;

const LANES: TypeConstraint =
    TypeConstraint::new("a vector with at least one dimension", |ty| ty.is_vector() && ty.rank() > Some(0));

ops! {
    family Reading {
        operands: { memref: MEMREF, indices* = Type::index() },
        properties: { map: &'static AffineMap },
        effects: [read(memref)],
        canonicalize: [access_before_cast, maps::simplify_map],
        parse: parse_access,
        print: print_access,
        verify: verify_access,
        interfaces: [VerifyWithMemo(|op, ir, memo| check_dimensions(op, ir, memo, &op.operands(ir)[1..]))],
    }

    family Writing {
        operands: { memref: MEMREF, indices* = Type::index() },
        properties: { map: &'static AffineMap },
        effects: [write(memref)],
        canonicalize: [access_before_cast, maps::simplify_map],
        parse: parse_access,
        print: print_access,
        verify: verify_access,
        interfaces: [VerifyWithMemo(|op, ir, memo| check_dimensions(op, ir, memo, &op.operands(ir)[2..]))],
    }

    family OfElement { operands: { value: ANY } }
    family OfVector { operands: { value: LANES } }

    family Transfer {
        operands: { values*: ANY },
        verify: verify_transfer,
        canonicalize: [absorb_casts],
        interfaces: [VerifyWithMemo(verify_transfer_roles)],
    }

    /// Reads the element at the subscripts that `map` gives for `indices`.
    ///
    /// ```mlir
    /// %x = affine.load %buffer[%i + 1, symbol(%n) - 1] : memref<?x?xf32>
    /// ```
    op Load = "affine.load": Reading {
        results: { result: ANY },
        types: { result = Type::element(memref) },
        interfaces: [crate::slots::MEMREF_LOAD],
    }

    /// Writes the element at the subscripts that `map` gives for `indices`.
    ///
    /// ```mlir
    /// affine.store %x, %buffer[%i * 2, %j] : memref<?x?xf32>
    /// ```
    op Store = "affine.store": OfElement + Writing {
        types: { value = Type::element(memref) },
        interfaces: [crate::slots::MEMREF_STORE],
    }

    /// Reads a vector whose first element is at the subscripts that `map` gives for `indices`.
    ///
    /// ```mlir
    /// %row = affine.vector_load %buffer[%i, 0] : memref<?x4xf32>, vector<4xf32>
    /// ```
    op VectorLoad = "affine.vector_load": Reading {
        results: { result: LANES },
    }

    /// Writes a vector whose first element is at the subscripts that `map` gives for `indices`.
    ///
    /// ```mlir
    /// affine.vector_store %row, %buffer[%i, 0] : memref<?x4xf32>, vector<4xf32>
    /// ```
    op VectorStore = "affine.vector_store": OfVector + Writing;

    /// Hints that an element will soon be used. `localityHint` runs from 0 (once) to 3 (keep it in the cache).
    ///
    /// ```mlir
    /// affine.prefetch %buffer[%i + 16], read, locality<3>, data : memref<?xf32>
    /// ```
    op Prefetch = "affine.prefetch" {
        operands: { memref: MEMREF, indices* = Type::index() },
        properties: {
            map: &'static AffineMap,
            isWrite: bool,
            localityHint: i32 where ("from 0 to 3", |hint| matches!(hint.as_i64(), Some(0..=3))),
            isDataCache: bool,
        },
        parse: parse_prefetch,
        print: print_prefetch,
        canonicalize: [absorb_casts, maps::simplify_map],
        verify: |op: Prefetch, ir| check_subscripts(*op, ir, op.memref(ir), op.map(ir), op.indices(ir)),
        interfaces: [VerifyWithMemo(|op, ir, memo| check_dimensions(op, ir, memo, &op.operands(ir)[1..]))],
    }

    /// Starts to copy elements from one memref to another. The operands are the source, the destination and the tag,
    /// each with the inputs of its map, then the number of elements, and perhaps a stride with the elements in each.
    ///
    /// ```mlir
    /// affine.dma_start %from[%i], %to[0], %tag[0], %count : memref<?xf32>, memref<?xf32, 1>, memref<1xi32>
    /// ```
    op DmaStart = "affine.dma_start": Transfer { parse: parse_dma_start, print: print_dma_start }

    /// Waits for the copy that a tag stands for. The operands are the tag, the inputs of its map, and the number of
    /// elements.
    ///
    /// ```mlir
    /// affine.dma_wait %tag[0], %count : memref<1xi32>
    /// ```
    op DmaWait = "affine.dma_wait": Transfer { parse: parse_dma_wait, print: print_dma_wait }
}

/// An element of a memref: the memref, the map that gives the subscripts, and the map's operands.
type Place<'a> = (Value, &'static AffineMap, &'a [Value]);

/// `%memref[%i + 1, ...]` as it was read.
struct ParsedPlace(Operand, Vec<Operand>);

impl ParsedPlace {
    /// The map becomes the attribute called `name`.
    fn parse(p: &mut Parser, state: &mut OpState, name: &'static str) -> Result<Self> {
        let (memref, (map, inputs)) = (p.operand()?, p.affine_map_of_values("[", "]")?);
        state.set_attr(name, map);
        Ok(Self(memref, inputs))
    }

    fn resolve(&self, p: &mut Parser, state: &mut OpState, ty: Type) -> Result {
        p.add_operands_of_type(state, &[self.0], ty)?;
        p.add_operands_of_type(state, &self.1, Type::index())
    }
}

fn print_place(p: &mut Printer, (memref, map, inputs): Place) {
    p.value(memref);
    p.text("[");
    p.affine_map_of_values(map, inputs);
    p.text("]");
}

/// Takes `: memref<...>`, and gives it with its element type.
fn parse_memref_type(p: &mut Parser) -> Result<(Type, Type)> {
    p.expect(":")?;
    let (location, ty) = (p.location(), p.ty()?);
    let wrong = || Diagnostic::error(location, format_args!("expected a ranked memref type, found {ty}"));
    Ok((ty, ty.as_memref().and(ty.element()).ok_or_else(wrong)?))
}

/// What a load or store reads or writes, and where.
fn parts(op: Op, ir: &Ir) -> (Value, Place<'_>) {
    let (value, rest) = match op.results(ir) {
        [result] => (*result, op.operands(ir)),
        _ => (op.operand(ir, 0), &op.operands(ir)[1..]),
    };
    (value, (rest[0], Load(op).map(ir), &rest[1..]))
}

fn moves_vector(op: Op, ir: &Ir) -> bool {
    op.is::<VectorLoad>(ir) || op.is::<VectorStore>(ir)
}

/// A vector's lanes are neighbours in memory, and only the cast may say that the elements are.
fn access_before_cast(op: Op, b: &mut Builder) -> Option<()> {
    if moves_vector(op, b) { absorb_casts_if(op, b, has_unit_stride) } else { absorb_casts(op, b) }
}

fn parse_access(p: &mut Parser, state: &mut OpState) -> Result {
    let stored = state.def.results.is_empty().then(|| p.operand()).transpose()?;
    if stored.is_some() {
        p.expect(",")?;
    }
    let place = ParsedPlace::parse(p, state, "map")?;
    p.attr_dict(state)?;
    let (memref, mut ty) = parse_memref_type(p)?;
    if state.def == VectorLoad::DEF || state.def == VectorStore::DEF {
        p.expect(",")?;
        ty = p.ty()?;
    }
    match stored {
        Some(value) => p.add_operands_of_type(state, &[value], ty)?,
        None => state.result_types.push(ty),
    }
    place.resolve(p, state, memref)
}

fn print_access(op: Op, p: &mut Printer) {
    let ir = p.ir();
    let (value, place) = parts(op, ir);
    p.text(" ");
    if op.results(ir).is_empty() {
        p.value(value);
        p.text(", ");
    }
    print_place(p, place);
    p.attr_dict(op, &["map"]);
    p.text(" : ");
    p.types_of(&[place.0, value][..1 + usize::from(moves_vector(op, ir))]);
}

fn check_subscripts(op: Op, ir: &Ir, memref: Value, map: &AffineMap, inputs: &[Value]) -> Result {
    let (ty, count) = (memref.ty(ir), map.results().len());
    ensure!(ty.rank() == Some(count), op, ir, "has {count} subscripts, which does not suit {ty}");
    check_inputs(op, ir, "map", map, inputs)
}

fn verify_access(op: Op, ir: &Ir) -> Result {
    let (value, (memref, map, inputs)) = parts(op, ir);
    check_subscripts(op, ir, memref, map, inputs)?;
    if moves_vector(op, ir) {
        let (vector, memref) = (value.ty(ir), memref.ty(ir));
        ensure!(vector.element() == memref.element(), op, ir, "needs {vector} and {memref} to have one element type");
    }
    Ok(())
}

fn parse_prefetch(p: &mut Parser, state: &mut OpState) -> Result {
    let place = ParsedPlace::parse(p, state, "map")?;
    state.set_attr("isWrite", parse_choice(p, "write", "read")?);
    p.expect(",")?;
    p.expect("locality")?;
    state.set_attr("localityHint", p.between("<", ">", |p| p.attr_of_type(Type::i32()))?);
    state.set_attr("isDataCache", parse_choice(p, "data", "instr")?);
    p.attr_dict(state)?;
    let (ty, _) = parse_memref_type(p)?;
    place.resolve(p, state, ty)
}

fn print_prefetch(op: Prefetch, p: &mut Printer) {
    let ir = p.ir();
    p.text(" ");
    print_place(p, (op.memref(ir), op.map(ir), op.indices(ir)));
    let (access, cache) =
        (if op.is_write(ir) { "write" } else { "read" }, if op.is_data_cache(ir) { "data" } else { "instr" });
    write!(p, ", {access}, locality<{}>, {cache}", op.locality_hint(ir));
    p.attr_dict(op, &["map", "isWrite", "localityHint", "isDataCache"]);
    p.text(" : ");
    p.ty(op.memref(ir).ty(ir));
}

const TRANSFER_MAPS: [&str; 3] = ["src_map", "dst_map", "tag_map"];

/// The attributes that hold the maps of a `dma_start` or `dma_wait`.
fn transfer_maps(op: Op, ir: &Ir) -> &'static [&'static str] {
    if op.is::<DmaStart>(ir) { &TRANSFER_MAPS } else { &TRANSFER_MAPS[2..] }
}

/// Splits the operands of a `dma_start` or `dma_wait` into its places and the rest.
fn transfer_parts(op: Op, ir: &Ir) -> Result<(Vec<Place<'_>>, &[Value])> {
    let (mut places, mut rest) = (Vec::new(), op.operands(ir));
    for name in transfer_maps(op, ir) {
        let map = op.attr(ir, name).and_then(Attr::as_affine_map);
        let map = map.ok_or_else(|| op.error(ir, format_args!("needs an affine map as its attribute '{name}'")))?;
        ensure!(rest.len() > map.inputs(), op, ir, "has too few operands for the memref and the inputs of '{name}'");
        places.push((rest[0], map, &rest[1..=map.inputs()]));
        rest = &rest[1 + map.inputs()..];
    }
    Ok((places, rest))
}

macro_rules! transfer_accessors {
    ($($view:ty),*) => {$(
        impl $view {
            /// Each memref with the map that gives its subscripts and that map's operands; then the other operands.
            pub fn parts(self, ir: &Ir) -> (Vec<(Value, &'static AffineMap, &[Value])>, &[Value]) {
                transfer_parts(*self, ir).expect("a transfer that verifies has its maps and their operands")
            }
        }
    )*};
}
transfer_accessors!(DmaStart, DmaWait);

fn verify_transfer(op: Op, ir: &Ir) -> Result {
    let (places, counts) = transfer_parts(op, ir)?;
    for &(memref, ..) in &places {
        ensure!(MEMREF.accepts(memref.ty(ir)), op, ir, "needs a ranked memref where it has {}", memref.ty(ir));
    }
    let is_complete = counts.len() == 1 || (counts.len() == 3 && op.is::<DmaStart>(ir));
    ensure!(is_complete, op, ir, "has {} operands after its tag, which is the wrong number", counts.len());
    ensure!(counts.iter().all(|count| count.ty(ir).is_index()), op, ir, "needs its counts and stride to be indices");
    Ok(())
}

fn verify_transfer_roles(op: Op, ir: &Ir, memo: &mut Memo) -> Result {
    transfer_parts(op, ir)?.0.into_iter().try_for_each(|(.., inputs)| check_dimensions(op, ir, memo, inputs))
}

fn parse_transfer(p: &mut Parser, state: &mut OpState, maps: &[&'static str]) -> Result {
    let mut places = Vec::new();
    for name in maps {
        places.push(ParsedPlace::parse(p, state, name)?);
        p.expect(",")?;
    }
    let counts = p.separated(Parser::operand)?;
    p.expect(":")?;
    let types = p.types()?;
    if types.len() != places.len() {
        return Err(parse_error(state, format_args!("needs {} types, but has {}", places.len(), types.len())));
    }
    places.iter().zip(types).try_for_each(|(place, ty)| place.resolve(p, state, ty))?;
    p.add_operands_of_type(state, &counts, Type::index())
}

fn parse_dma_start(p: &mut Parser, state: &mut OpState) -> Result {
    parse_transfer(p, state, &TRANSFER_MAPS)
}

fn parse_dma_wait(p: &mut Parser, state: &mut OpState) -> Result {
    parse_transfer(p, state, &TRANSFER_MAPS[2..])
}

fn print_transfer(p: &mut Printer, (places, counts): (Vec<Place>, &[Value])) {
    let ir = p.ir();
    p.list(" ", ", ", places.iter().copied(), print_place);
    p.values(counts);
    p.list(" : ", "", places, |p, place| p.ty(place.0.ty(ir)));
}

fn print_dma_start(op: DmaStart, p: &mut Printer) {
    print_transfer(p, op.parts(p.ir()));
}

fn print_dma_wait(op: DmaWait, p: &mut Printer) {
    print_transfer(p, op.parts(p.ir()));
}
