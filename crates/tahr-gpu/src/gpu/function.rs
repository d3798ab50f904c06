//! Functions of the device, and the simple ops inside them.

use tahr_dialects::func::is_dictionary_list;
use tahr_ir::constraints::ANY;
use tahr_ir::function::{parse_signature, print_signature};
use tahr_ir::{
    Argument, Attr, Block, Builder, DYNAMIC, DenseI32, Diagnostic, FunctionType, Ir, OpState, Parser, Printer,
    RegionStyle, Result, Type, TypeConstraint, Value, ensure, ops,
};

use super::attributions::{self, WORKGROUP_COUNT};
use super::{AddressSpace, DIALECT, has_three_sizes};

/// The attribute that marks a function as one that the host may launch.
pub const KERNEL: &str = "gpu.kernel";

const NUMBER: TypeConstraint =
    TypeConstraint::new("an integer, an index or a float", |ty| ty.is_integer_or_index() || ty.is_float());
const BYTES: TypeConstraint = TypeConstraint::new("a memref of i8 of rank 1", |ty| {
    ty.as_memref().is_some_and(|ty| ty.shape.len() == 1 && ty.element == Type::i8())
});

ops! {
    /// A kernel, or a function that kernels call. Its buffers follow the arguments in the body's first block.
    /// The `known_` sizes are those of every launch.
    ///
    /// ```mlir
    /// gpu.func @fill(%out: memref<?xf32>) workgroup(%tile : memref<32xf32, 3>) kernel {
    ///   gpu.return
    /// }
    /// ```
    op Func = "gpu.func" {
        properties: {
            function_type: &'static FunctionType,
            arg_attrs?: &'static [Attr] where ("a list of dictionaries", is_dictionary_list),
            res_attrs?: &'static [Attr] where ("a list of dictionaries", is_dictionary_list),
            workgroup_attrib_attrs?: &'static [Attr] where ("a list of dictionaries", is_dictionary_list),
            private_attrib_attrs?: &'static [Attr] where ("a list of dictionaries", is_dictionary_list),
            known_block_size?: DenseI32 where ("an array<i32> of 3 sizes", has_three_sizes),
            known_grid_size?: DenseI32 where ("an array<i32> of 3 sizes", has_three_sizes),
            known_cluster_size?: DenseI32 where ("an array<i32> of 3 sizes", has_three_sizes),
        },
        regions: { body },
        traits: [FunctionLike, AffineScope, AllocationScope, NonEmptyRegions],
        parse: parse,
        print: print,
        verify: verify,
    }

    /// Leaves a `gpu.func`.
    op Return = "gpu.return" {
        operands: { values*: ANY },
        traits: [Pure, ReturnLike],
        parents: ["gpu.func"],
        format: "attr-dict ($values^ `:` type($values))?",
        verify: verify_return,
    }

    /// The bytes of the block's memory that the launch asked for with `dynamic_shared_memory_size`.
    op DynamicSharedMemory = "gpu.dynamic_shared_memory" {
        results: { resultMemref: BYTES },
        traits: [Pure],
        format: "attr-dict `:` type($resultMemref)",
        verify: verify_shared_memory,
    }

    /// Prints from the device, as C's `printf` does.
    op Printf = "gpu.printf" {
        operands: { args*: NUMBER },
        properties: { format: &'static [u8] },
        effects: [write],
        format: "$format attr-dict (`,` $args^ `:` type($args))?",
    }
}

impl Func {
    /// Creates a kernel whose body has an empty block, with the arguments and then the buffers of each kind.
    pub fn kernel(b: &mut Builder, name: &str, inputs: &[Type], workgroup: &[Type], private: &[Type]) -> Self {
        let ty = Type::function(inputs, &[]).as_function().expect("this is a function type");
        let kernel = Self::build(b, ty);
        b.set_attr(kernel, "sym_name", Some(Attr::string(name)));
        b.set_attr(kernel, KERNEL, Some(Attr::unit()));
        b.set_attr(kernel, WORKGROUP_COUNT, Some(attributions::count_attr(workgroup.len())));
        b.new_block(kernel.body(b), &[inputs, workgroup, private].concat());
        kernel
    }

    /// Whether the host may launch it.
    pub fn is_kernel(self, ir: &Ir) -> bool {
        self.attr(ir, KERNEL) == Some(Attr::unit())
    }

    /// The first block of the body.
    pub fn entry(self, ir: &Ir) -> Block {
        self.body(ir).entry(ir).expect("a function that verifies has a block")
    }

    /// The arguments that callers pass.
    pub fn arguments(self, ir: &Ir) -> &[Value] {
        &self.body(ir).arguments(ir)[..self.function_type(ir).inputs.len()]
    }

    /// The buffers that the threads of a block share.
    pub fn workgroup_buffers(self, ir: &Ir) -> &[Value] {
        attributions::split(*self, ir, self.arguments(ir).len()).0
    }

    /// The buffers of which each thread has its own.
    pub fn private_buffers(self, ir: &Ir) -> &[Value] {
        attributions::split(*self, ir, self.arguments(ir).len()).1
    }
}

fn parse_buffers(p: &mut Parser, state: &mut OpState, keyword: &str, property: &'static str) -> Result<Vec<Argument>> {
    let (buffers, empty) = (attributions::parse(p, keyword, true)?, Attr::dictionary([]));
    let dictionaries = || buffers.iter().map(|buffer| buffer.attributes.unwrap_or(empty));
    if dictionaries().any(|dictionary| dictionary != empty) {
        state.set_attr(property, Attr::array(dictionaries()));
    }
    Ok(buffers)
}

fn parse(p: &mut Parser, state: &mut OpState) -> Result {
    state.set_attr("sym_name", Attr::string(p.symbol_name()?));
    let (location, signature) = (p.location(), parse_signature(p, state, false)?);
    if signature.arguments.len() != signature.inputs.len() {
        return Err(Diagnostic::error(location, "the arguments of a 'gpu.func' need names"));
    }
    state.set_attr("function_type", Type::function(&signature.inputs, &signature.results));
    let workgroup = parse_buffers(p, state, "workgroup", "workgroup_attrib_attrs")?;
    let private = parse_buffers(p, state, "private", "private_attrib_attrs")?;
    if p.eat("kernel") {
        state.set_attr(KERNEL, Attr::unit());
    }
    p.attr_dict_with_keyword(state)?;
    state.set_attr(WORKGROUP_COUNT, attributions::count_attr(workgroup.len()));
    state.regions.push(p.region(&[signature.arguments, workgroup, private].concat())?);
    Ok(())
}

fn print(op: Func, p: &mut Printer) {
    let (ir, ty) = (p.ir(), op.function_type(p.ir()));
    p.text(" ");
    p.symbol_name(op.symbol_name(ir).unwrap_or_default());
    print_signature(*op, p, &ty.inputs, false, &ty.results);
    attributions::print(p, "workgroup", op.workgroup_buffers(ir), op.workgroup_attrib_attrs(ir));
    attributions::print(p, "private", op.private_buffers(ir), op.private_attrib_attrs(ir));
    p.text(if op.is_kernel(ir) { " kernel" } else { "" });
    let shown = [
        "sym_name",
        "function_type",
        "arg_attrs",
        "res_attrs",
        "workgroup_attrib_attrs",
        "private_attrib_attrs",
        WORKGROUP_COUNT,
        KERNEL,
    ];
    p.attr_dict_with_keyword(op, &shown);
    p.text(" ");
    p.region(op.body(ir), RegionStyle::BODY);
}

fn verify(op: Func, ir: &Ir) -> Result {
    let FunctionType { inputs, results } = op.function_type(ir);
    // While a pass works on the function alone, it has no parent.
    let is_home = op.parent(ir).is_none_or(|parent| parent.is::<super::Module>(ir));
    ensure!(is_home, op, ir, "must stand directly in 'gpu.module'");
    ensure!(op.symbol_name(ir).is_some(), op, ir, "needs a string as 'sym_name'");
    ensure!(!op.is_kernel(ir) || results.is_empty(), op, ir, "is a kernel, so it cannot have results");
    attributions::verify(*op, ir, inputs.len())?;
    let found = ir.types(op.arguments(ir));
    ensure!(found == *inputs, op, ir, "takes {inputs:?}, but its first block has the arguments {found:?}");
    for (list, dictionaries, count) in
        [("arg_attrs", op.arg_attrs(ir), inputs.len()), ("res_attrs", op.res_attrs(ir), results.len())]
    {
        let Some(dictionaries) = dictionaries else { continue };
        ensure!(dictionaries.len() == count, op, ir, "needs {count} entries in '{list}'");
        for (name, _) in dictionaries.iter().flat_map(|entries| entries.as_dictionary().unwrap_or_default()) {
            ensure!(name.contains('.'), op, ir, "takes only attributes of a dialect in '{list}', not '{name}'");
        }
    }
    Ok(())
}

fn verify_return(op: Return, ir: &Ir) -> Result {
    let Some(function) = op.parent(ir).and_then(|parent| parent.cast::<Func>(ir)) else { return Ok(()) };
    let (given, wanted) = (ir.types(op.values(ir)), &function.function_type(ir).results);
    ensure!(given == *wanted, op, ir, "gives {given:?}, but the function returns {wanted:?}");
    Ok(())
}

fn verify_shared_memory(op: DynamicSharedMemory, ir: &Ir) -> Result {
    let ty = op.result_memref(ir).ty(ir);
    let fits = ty.memory_space() == Some(Attr::custom(AddressSpace::Workgroup)) && ty.shape() == Some(&[DYNAMIC]);
    ensure!(fits, op, ir, "must give memref<?xi8, #gpu.address_space<workgroup>>, not {ty}");
    Ok(())
}
