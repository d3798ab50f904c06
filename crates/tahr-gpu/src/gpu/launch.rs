//! A kernel that stands where it is launched.

use tahr_dialects::arith;
use tahr_ir::{
    Argument, Attr, Block, Builder, Diagnostic, FlatSymbol, InsertPoint, Ir, OpState, Operand, Parser, Printer,
    RegionStyle, Result, Type, Value, ensure, ops,
};

use super::attributions::{self, WORKGROUP_COUNT};
use super::types::TOKEN;
use super::{DIALECT, token_type, tokens};

ops! {
    /// Runs its body on each thread of a grid of blocks. The body's arguments are three each of block ids, thread ids,
    /// grid sizes and block sizes; with clusters, three each of their ids and sizes; and then its buffers.
    /// `module` and `function` name the kernel when it is outlined.
    ///
    /// ```mlir
    /// gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %one, %gz = %one)
    ///            threads(%tx, %ty, %tz) in (%sx = %m, %sy = %one, %sz = %one) {
    ///   gpu.terminator
    /// }
    /// ```
    op Launch = "gpu.launch" {
        operands: {
            asyncDependencies* = token_type(),
            gridSizeX = Type::index(), gridSizeY = Type::index(), gridSizeZ = Type::index(),
            blockSizeX = Type::index(), blockSizeY = Type::index(), blockSizeZ = Type::index(),
            clusterSizeX? = Type::index(), clusterSizeY? = Type::index(), clusterSizeZ? = Type::index(),
            dynamicSharedMemorySize? = Type::i32(),
        },
        results: { asyncToken?: TOKEN },
        properties: { module?: FlatSymbol, function?: FlatSymbol },
        regions: { region },
        traits: [AffineScope, AllocationScope, RecursiveEffects, NonEmptyRegions, VerifiedFirst],
        parse: parse,
        print: print,
        verify: verify,
        verify_regions: verify_exits,
        canonicalize: [zero_lone_ids],
    }

    /// Ends a thread of a `gpu.launch`.
    op Terminator = "gpu.terminator" {
        traits: [Pure, Terminator],
        parents: ["gpu.launch"],
        format: "attr-dict",
    }
}

impl Launch {
    /// Creates a synchronous launch whose body holds only its terminator.
    pub fn create(b: &mut Builder, [gx, gy, gz]: [Value; 3], [bx, by, bz]: [Value; 3]) -> Self {
        let launch = Self::build(b, None, &[], gx, gy, gz, bx, by, bz, None, None, None, None);
        b.set_attr(launch, WORKGROUP_COUNT, Some(attributions::count_attr(0)));
        let body = b.new_block(launch.region(b), &[Type::index(); 12]);
        Terminator::build(&mut b.at_end(body));
        launch
    }

    /// The first block of the body.
    pub fn body(self, ir: &Ir) -> Block {
        self.region(ir).entry(ir).expect("a launch that verifies has a block")
    }

    launch_sizes!();

    fn triple(self, ir: &Ir, position: usize) -> [Value; 3] {
        std::array::from_fn(|axis| self.region(ir).arguments(ir)[3 * position + axis])
    }

    /// The arguments that hold the block's position in the grid.
    pub fn block_ids(self, ir: &Ir) -> [Value; 3] {
        self.triple(ir, 0)
    }

    /// The arguments that hold the thread's position in its block.
    pub fn thread_ids(self, ir: &Ir) -> [Value; 3] {
        self.triple(ir, 1)
    }

    /// How many of the body's arguments are ids and sizes.
    pub(crate) fn index_count(self, ir: &Ir) -> usize {
        if self.cluster_size(ir).is_some() { 18 } else { 12 }
    }

    /// The buffers that the threads of a block share.
    pub fn workgroup_buffers(self, ir: &Ir) -> &[Value] {
        attributions::split(*self, ir, self.index_count(ir)).0
    }

    /// The buffers of which each thread has its own.
    pub fn private_buffers(self, ir: &Ir) -> &[Value] {
        attributions::split(*self, ir, self.index_count(ir)).1
    }

    /// Declares a buffer that the threads of a block share. The private buffers become new values.
    pub fn add_workgroup_buffer(self, ir: &mut Ir, ty: Type) -> Value {
        attributions::add_workgroup(*self, ir, self.body(ir), self.index_count(ir), ty)
    }
}

/// `(%x, %y, %z) in (%sx = %a, %sy = %b, %sz = %c)`.
#[derive(Default)]
struct Level {
    ids: Vec<Argument>,
    sizes: Vec<Argument>,
    operands: Vec<Operand>,
}

fn parse_level(p: &mut Parser, keyword: &str) -> Result<Level> {
    let location = p.location();
    p.expect(keyword)?;
    let mut level = Level { ids: p.list("(", ")", |p| p.untyped_argument(Type::index()))?, ..Level::default() };
    p.expect("in")?;
    p.list("(", ")", |p| {
        level.sizes.push(p.untyped_argument(Type::index())?);
        p.expect("=")?;
        level.operands.push(p.operand()?);
        Ok(())
    })?;
    if level.ids.len() != 3 || level.sizes.len() != 3 {
        return Err(Diagnostic::error(location, format_args!("'{keyword}' needs three ids and three sizes")));
    }
    Ok(level)
}

fn parse(p: &mut Parser, state: &mut OpState) -> Result {
    let (is_async, dependencies) = tokens::parse(p)?;
    state.result_types.extend(is_async.then(token_type));
    p.add_operands_of_type(state, &dependencies, token_type())?;
    let clusters = if p.at("clusters") { parse_level(p, "clusters")? } else { Level::default() };
    let (blocks, threads) = (parse_level(p, "blocks")?, parse_level(p, "threads")?);
    for level in [&blocks, &threads, &clusters] {
        p.add_operands_of_type(state, &level.operands, Type::index())?;
    }
    let shared = p.eat("dynamic_shared_memory_size").then(|| p.operand()).transpose()?;
    p.add_operands_of_type(state, shared.as_slice(), Type::i32())?;
    let cluster = clusters.operands.len() / 3;
    state.set_segments([dependencies.len(), 1, 1, 1, 1, 1, 1, cluster, cluster, cluster, shared.as_slice().len()]);
    for name in ["module", "function"] {
        if p.eat(name) {
            state.set_attr(name, Attr::symbol(p.between("(", ")", Parser::symbol_name)?));
        }
    }
    let (workgroup, private) = (attributions::parse(p, "workgroup", false)?, attributions::parse(p, "private", false)?);
    let count = attributions::count_attr(workgroup.len());
    let arguments =
        [blocks.ids, threads.ids, blocks.sizes, threads.sizes, clusters.ids, clusters.sizes, workgroup, private];
    state.regions.push(p.region(&arguments.concat())?);
    p.attr_dict(state)?;
    state.set_attr(WORKGROUP_COUNT, count);
    Ok(())
}

fn print(op: Launch, p: &mut Printer) {
    let ir = p.ir();
    let (is_async, dependencies) = (op.async_token(ir).is_some(), op.async_dependencies(ir));
    if is_async || !dependencies.is_empty() {
        p.text(" ");
        tokens::print(p, is_async, dependencies);
    }
    let levels = [
        ("clusters", 4, 5, op.cluster_size(ir)),
        ("blocks", 0, 2, Some(op.grid_size(ir))),
        ("threads", 1, 3, Some(op.block_size(ir))),
    ];
    for (keyword, ids, sizes, operands) in levels {
        let Some(operands) = operands else { continue };
        write!(p, " {keyword}");
        p.list("(", ")", op.triple(ir, ids), Printer::value);
        p.list(" in (", ")", op.triple(ir, sizes).into_iter().zip(operands), |p, (size, operand)| {
            p.value(size);
            p.text(" = ");
            p.value(operand);
        });
    }
    if let Some(size) = op.dynamic_shared_memory_size(ir) {
        p.text(" dynamic_shared_memory_size ");
        p.value(size);
    }
    for (keyword, name) in [(" module(", op.module(ir)), (" function(", op.function(ir))] {
        if let Some(name) = name {
            p.list(keyword, ")", [name.0], Printer::symbol_name);
        }
    }
    attributions::print(p, "workgroup", op.workgroup_buffers(ir), None);
    attributions::print(p, "private", op.private_buffers(ir), None);
    p.text(" ");
    p.region(op.region(ir), RegionStyle::BODY);
    p.attr_dict(op, &["module", "function", WORKGROUP_COUNT]);
}

fn verify(op: Launch, ir: &Ir) -> Result {
    let given = [op.cluster_size_x(ir), op.cluster_size_y(ir), op.cluster_size_z(ir)].iter().flatten().count();
    ensure!(given.is_multiple_of(3), op, ir, "needs all three cluster sizes or none");
    let count = op.index_count(ir);
    attributions::verify(*op, ir, count)?;
    let are_indices = op.region(ir).arguments(ir)[..count].iter().all(|argument| argument.ty(ir).is_index());
    ensure!(are_indices, op, ir, "needs the first {count} arguments of its body to be of type index");
    Ok(())
}

fn verify_exits(op: Launch, ir: &Ir) -> Result {
    for last in op.region(ir).blocks(ir).filter_map(|block| block.last(ir)) {
        let fits = last.is::<Terminator>(ir) || !last.successors(ir).is_empty();
        ensure!(fits, last, ir, "cannot end a block of a 'gpu.launch', which needs a branch or 'gpu.terminator'");
    }
    Ok(())
}

/// The only id along an axis of size 1 is 0.
fn zero_lone_ids(op: Launch, b: &mut Builder) -> Option<()> {
    let ids = op.block_ids(b).into_iter().chain(op.thread_ids(b));
    let sized = ids.zip(op.grid_size(b).into_iter().chain(op.block_size(b)));
    let lone: Vec<_> = sized.filter(|(id, size)| size.constant_int(b) == Some(1) && !id.is_unused(b)).collect();
    lone.first()?;
    let start = InsertPoint::start(b, op.body(b));
    let zero = arith::index(&mut b.at(start), 0);
    lone.into_iter().for_each(|(id, _)| b.replace_uses(id, zero));
    Some(())
}
