//! Moving the body of each `gpu.launch` into a kernel of its own.

use tahr_ir::builtin::ModuleOp;
use tahr_ir::{Attr, Builder, DenseI32, Diagnostic, InsertPoint, Ir, Mapping, Op, Result, SymbolTables, Value};
use tahr_rewrite::{Job, OptionDef, PassDef};

use super::{captured_values, remap_operands};
use crate::gpu::{self, Dimension, Launch, LaunchFunc};

const LAYOUT: &str = "dlti.dl_spec";

pub(crate) static PASS: PassDef =
    PassDef::new("gpu-kernel-outlining", "Turns each gpu.launch into a kernel and a gpu.launch_func", |job| {
        let (layout, mut symbols) = (data_layout(job)?, SymbolTables::default());
        outline_all(job.root, job.ir, layout, &mut symbols)
    })
    .on_module()
    .options(&[OptionDef::text("data-layout-str", "", "A #dlti.dl_spec for the new modules")]);

fn data_layout(job: &Job) -> Result<Option<Attr>> {
    let text = job.text("data-layout-str");
    if text.is_empty() {
        return Ok(None);
    }
    let holder = tahr_ir::Module::parse(job.context, &format!("module attributes {{{LAYOUT} = {text}}} {{}}"), "");
    let error = || Diagnostic::error(job.root.location(job.ir), format_args!("'{text}' is not a #{LAYOUT}"));
    holder.ok().and_then(|holder| holder.root.attr(&holder.ir, LAYOUT)).map(Some).ok_or_else(error)
}

fn outline_all(root: Op, ir: &mut Ir, layout: Option<Attr>, symbols: &mut SymbolTables) -> Result {
    let mut hosts = vec![root];
    while let Some(host) = hosts.pop() {
        for owner in host.regions(ir)[0].ops(ir).collect::<Vec<_>>() {
            if owner.is::<ModuleOp>(ir) {
                hosts.push(owner);
                continue;
            }
            let launches: Vec<Launch> = owner.walk(ir).filter_map(|op| op.cast(ir)).collect();
            let stem = format!("{}_kernel", owner.symbol_name(ir).unwrap_or("main"));
            let mut outliner = Outliner { host, place: InsertPoint::after(ir, owner), layout, symbols };
            for launch in launches {
                let inner = launch.walk(ir).skip(1).find(|op| op.is::<Launch>(ir));
                if let Some(inner) = inner.or(owner.is::<gpu::Module>(ir).then_some(*launch)) {
                    return Err(inner.error(ir, "is inside a kernel, but only the host can launch one"));
                }
                outliner.outline(launch, &stem, &mut Builder::before(ir, launch))?;
            }
        }
    }
    Ok(())
}

struct Outliner<'a> {
    host: Op,
    /// Where new modules go.
    place: InsertPoint,
    layout: Option<Attr>,
    symbols: &'a mut SymbolTables,
}

impl Outliner<'_> {
    fn outline(&mut self, launch: Launch, stem: &str, b: &mut Builder) -> Result {
        let wish = launch.function(b).map_or(stem, |name| name.0);
        let module = self.module(launch, wish, b);
        // The host's symbol of that name may be copied to the module too.
        let is_taken = self.symbols.table(b, self.host).get(wish).is_some_and(|other| !other.is::<gpu::Module>(b));
        let wish = if is_taken { self.symbols.table(b, self.host).unused_name(wish) } else { wish };
        let (name, captured) = (self.symbols.table(b, *module).unused_name(wish), captured_values(launch, b));
        let body = module.body(b);
        let kernel = move_body(launch, name, &captured, &mut b.at_end(body));
        self.symbols.table(b, *module).insert(name, *kernel);
        self.copy_symbols(*kernel, module, b)?;

        let ([gx, gy, gz], [bx, by, bz]) = (launch.grid_size(b), launch.block_size(b));
        let [cx, cy, cz] = launch.cluster_size(b).map_or([None; 3], |sizes| sizes.map(Some));
        let (token, waits) = (launch.async_token(b).map(|_| gpu::token_type()), launch.async_dependencies(b).to_vec());
        let shared = launch.dynamic_shared_memory_size(b);
        let path = Attr::new(tahr_ir::AttrKind::Symbol(vec![module.sym_name(b).0, name]));
        let call =
            LaunchFunc::build(b, token, &waits, gx, gy, gz, bx, by, bz, cx, cy, cz, shared, &captured, None, path);
        let results = call.results(b).to_vec();
        b.replace(launch, &results);
        b.set_attr(self.host, gpu::CONTAINER_MODULE, Some(Attr::unit()));
        Ok(())
    }

    /// The module that the launch names, if that exists, and else a new one.
    fn module(&mut self, launch: Launch, kernel_name: &str, b: &mut Builder) -> gpu::Module {
        let (named, table) = (launch.module(b).map(|name| name.0), self.symbols.table(b, self.host));
        named.and_then(|name| table.get(name)?.cast(b)).unwrap_or_else(|| {
            let name = table.unused_name(named.unwrap_or(kernel_name));
            let module = gpu::Module::create(&mut b.at(self.place), name);
            b.set_attr(module, LAYOUT, self.layout);
            table.insert(name, *module);
            module
        })
    }

    /// Copies the host's functions and globals that the kernel refers to, directly or not, into its module.
    fn copy_symbols(&mut self, kernel: Op, module: gpu::Module, b: &mut Builder) -> Result {
        let (mut pending, body) = (vec![kernel], module.body(b));
        while let Some(symbol) = pending.pop() {
            let references = |op: Op| op.symbol_references(b).into_iter().map(move |reference| (op, reference));
            for (user, reference) in symbol.walk(b).flat_map(references).collect::<Vec<_>>() {
                let name = reference.as_symbol().map_or("", |path| path[0]);
                let Some(original) = self.symbols.table(b, self.host).get(name) else { continue };
                if original.is::<gpu::Module>(b) || original.is::<gpu::Binary>(b) {
                    return Err(user.error(b, "is reached from a kernel, but only the host can launch one"));
                }
                if self.symbols.table(b, *module).get(name).is_none() {
                    if let Some(launch) = original.walk(b).find(|op| op.is::<Launch>(b)) {
                        return Err(launch.error(b, "is reached from a kernel, but only the host can launch one"));
                    }
                    let copy = b.at_end(body).copy(original, &mut Mapping::default());
                    self.symbols.table(b, *module).insert(name, copy);
                    pending.push(copy);
                }
            }
        }
        Ok(())
    }
}

fn constant_sizes(sizes: [Value; 3], ir: &Ir) -> Option<DenseI32> {
    let known = sizes.iter().map(|size| size.constant_int(ir).filter(|size| (1..=i32::MAX.into()).contains(size)));
    known.collect::<Option<Vec<_>>>().map(DenseI32::from)
}

/// Creates the kernel, and leaves the launch with no blocks.
fn move_body(launch: Launch, name: &str, captured: &[Value], b: &mut Builder) -> gpu::Func {
    let [inputs, workgroup, private] =
        [captured, launch.workgroup_buffers(b), launch.private_buffers(b)].map(|values| b.types(values));
    let kernel = gpu::Func::kernel(b, name, &inputs, &workgroup, &private);
    let [block, grid] = [launch.block_size(b), launch.grid_size(b)].map(|sizes| constant_sizes(sizes, b));
    let cluster = launch.cluster_size(b).and_then(|sizes| constant_sizes(sizes, b));
    kernel.set_known_block_size(b, block).set_known_grid_size(b, grid).set_known_cluster_size(b, cluster);

    let (entry, mut parameters) = (kernel.entry(b), Mapping::default());
    parameters.insert_all(captured, kernel.arguments(b));
    let inside: Vec<Op> = launch.walk(b).skip(1).collect();
    remap_operands(&inside, b, &parameters);

    let readers: [fn(&mut Builder, Dimension) -> Value; 6] = [
        gpu::BlockId::emit,
        gpu::ThreadId::emit,
        gpu::GridDim::emit,
        gpu::BlockDim::emit,
        gpu::ClusterId::emit,
        gpu::ClusterDimBlocks::emit,
    ];
    let mut arguments = Vec::new();
    for read in &readers[..launch.index_count(b) / 3] {
        arguments.extend(Dimension::ALL.iter().map(|&axis| read(&mut b.at_end(entry), axis)));
    }
    arguments.extend_from_slice(&entry.arguments(b)[captured.len()..]);

    let (old_entry, old_body, body) = (launch.body(b), launch.region(b), kernel.body(b));
    b.move_blocks(old_body, body);
    b.inline_block(old_entry, InsertPoint::End(entry), &arguments);
    let exits: Vec<gpu::Terminator> = body.blocks(b).filter_map(|block| block.last(b)?.cast(b)).collect();
    for exit in exits {
        gpu::Return::build(&mut Builder::before(b, exit), &[]);
        b.erase(exit);
    }
    kernel
}
