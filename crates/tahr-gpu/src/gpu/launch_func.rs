//! The launch of a kernel by name.

use tahr_ir::builtin::ModuleOp;
use tahr_ir::constraints::ANY;
use tahr_ir::{Attr, Directive, Ir, Result, SymbolTables, Traits, Type, TypeConstraint, Value, ensure, ops};

use super::tokens::ASYNC;
use super::types::TOKEN;
use super::{Binary, CONTAINER_MODULE, DIALECT, Func, KERNEL, Module, token_type};

const SIZE: TypeConstraint =
    TypeConstraint::new("an index, i32 or i64", |ty| [Type::index(), Type::i32(), Type::i64()].contains(&ty));

ops! {
    /// Runs the kernel `@module::@name` on each thread of a grid of blocks. Once lowered, it names the stream that it
    /// goes into as `asyncObject`.
    op LaunchFunc = "gpu.launch_func" {
        operands: {
            asyncDependencies* = token_type(),
            gridSizeX: SIZE, gridSizeY: SIZE, gridSizeZ: SIZE, blockSizeX: SIZE, blockSizeY: SIZE, blockSizeZ: SIZE,
            clusterSizeX?: SIZE, clusterSizeY?: SIZE, clusterSizeZ?: SIZE,
            dynamicSharedMemorySize? = Type::i32(), kernelOperands*: ANY, asyncObject?: ANY,
        },
        results: { asyncToken?: TOKEN },
        properties: { kernel: Attr where ("a symbol reference", |attr| attr.as_symbol().is_some()) },
        same_type: [gridSizeX, gridSizeY, gridSizeZ, blockSizeX, blockSizeY, blockSizeZ],
        format: "custom<ASYNC>(type($asyncToken), $asyncDependencies) (`<` $asyncObject^ `:` type($asyncObject) `>`)?
                 $kernel (`clusters` `in` ` ` `(` $clusterSizeX^ `,` $clusterSizeY `,` $clusterSizeZ `)`)?
                 `blocks` `in` ` ` `(` $gridSizeX `,` $gridSizeY `,` $gridSizeZ `)`
                 `threads` `in` ` ` `(` $blockSizeX `,` $blockSizeY `,` $blockSizeZ `)`
                 custom<SIZE_TYPE>(type($gridSizeX), ref($clusterSizeX),
                                   type($clusterSizeX), type($clusterSizeY), type($clusterSizeZ))
                 (`dynamic_shared_memory_size` $dynamicSharedMemorySize^)?
                 custom<ARGUMENTS>($kernelOperands, type($kernelOperands)) attr-dict",
        verify: verify_clusters,
        verify_symbols: verify_kernel,
    }
}

static SIZE_TYPE: Directive = Directive {
    parse: |p, fields| {
        let ty = if p.eat(":") { p.ty()? } else { Type::index() };
        fields.set_types(0, &[ty]);
        let clusters = vec![ty; fields.operands(1).len()];
        (2..5).for_each(|position| fields.set_types(position, &clusters));
        Ok(())
    },
    print: |p, fields| {
        let ty = fields.values(0)[0].ty(p.ir());
        if !ty.is_index() {
            write!(p, ": {ty}");
        }
    },
};

static ARGUMENTS: Directive = Directive {
    parse: |p, fields| {
        let typed = if p.eat("args") { p.list("(", ")", |p| Ok((p.operand()?, p.colon_type()?)))? } else { Vec::new() };
        let (operands, types): (Vec<_>, Vec<_>) = typed.into_iter().unzip();
        fields.set_operands(0, &operands);
        fields.set_types(1, &types);
        Ok(())
    },
    print: |p, fields| {
        if !fields.values(0).is_empty() {
            p.list("args(", ")", fields.values(0), |p, &value| {
                p.value(value);
                p.text(" : ");
                p.ty(value.ty(p.ir()));
            });
        }
    },
};

impl LaunchFunc {
    launch_sizes!();

    /// The name of the `gpu.module` or `gpu.binary` that holds the kernel.
    pub fn module_name(self, ir: &Ir) -> &'static str {
        self.kernel(ir).as_symbol().and_then(<[_]>::first).copied().unwrap_or_default()
    }

    /// The name of the kernel there.
    pub fn kernel_name(self, ir: &Ir) -> &'static str {
        self.kernel(ir).as_symbol().and_then(<[_]>::last).copied().unwrap_or_default()
    }
}

fn verify_clusters(op: LaunchFunc, ir: &Ir) -> Result {
    let [x, y, z] =
        [op.cluster_size_x(ir), op.cluster_size_y(ir), op.cluster_size_z(ir)].map(|size| Some(size?.ty(ir)));
    ensure!(x == y && y == z, op, ir, "needs three cluster sizes of one type, or none");
    Ok(())
}

fn verify_kernel(op: LaunchFunc, ir: &Ir, symbols: &mut SymbolTables) -> Result {
    let host = op.ancestors(ir).find(|outer| outer.is::<ModuleOp>(ir));
    let Some(host) = host.filter(|host| host.attr(ir, CONTAINER_MODULE).is_some()) else {
        return Err(op.error(ir, format_args!("needs the module around it to have the attribute '{CONTAINER_MODULE}'")));
    };
    let (name, reference, table) = (op.module_name(ir), op.kernel(ir), symbols.table(ir, host));
    let Some(container) = table.get(name) else {
        return Err(
            op.error(ir, format_args!("names the module '{name}', which is not defined{}", table.suggestion(name)))
        );
    };
    if container.is::<Binary>(ir) {
        return Ok(());
    }
    ensure!(container.is::<Module>(ir), op, ir, "needs '{name}' to be a 'gpu.module' or a 'gpu.binary'");
    let path = &reference.as_symbol().unwrap_or_default()[1..];
    let inner = |scope: tahr_ir::Op, name: &&str| {
        scope.has(ir, Traits::SymbolTable).then(|| symbols.table(ir, scope).get(name))?
    };
    let Some(kernel) = path.iter().try_fold(container, inner) else {
        let hint = symbols.table(ir, container).suggestion(op.kernel_name(ir));
        return Err(op.error(ir, format_args!("names the kernel {reference}, which is not defined{hint}")));
    };
    let fault = |message: String| Err(op.error(ir, message).with_note(kernel.location(ir), "it is defined here"));
    if !kernel.has(ir, Traits::FunctionLike) {
        return fault(format!("launches {reference}, which is not a function"));
    }
    if kernel.attr(ir, KERNEL).is_none() {
        return fault(format!("launches {reference}, which is not marked as a kernel"));
    }
    // A kernel that is lowered already takes its memrefs in pieces.
    let Some(function) = kernel.cast::<Func>(ir) else { return Ok(()) };
    let (given, wanted) = (ir.types(op.kernel_operands(ir)), &function.function_type(ir).inputs);
    if given != *wanted {
        return fault(format!("passes {given:?} to {reference}, which takes {wanted:?}"));
    }
    Ok(())
}
