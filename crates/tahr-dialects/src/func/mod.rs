//! Functions and calls.

use tahr_ir::constraints::{ANY, FUNCTION};
use tahr_ir::{
    Attr, Builder, DialectDef, FlatSymbol, FunctionType, Ir, Op, OpState, Parser, Printer, Property, Result,
    SymbolName, SymbolTables, Type, Value, ensure, function, interfaces, ops,
};

use crate::cf;
use crate::structured::fill_region;

/// The dialect.
pub static DIALECT: DialectDef =
    DialectDef::new("func").summary("Functions and calls.").ops(&[OPS]).materialize_constant(materialize_constant);

ops! {
    family Signed {
        properties: {
            arg_attrs?: &'static [Attr] where ("a list of dictionaries", is_dictionary_list),
            res_attrs?: &'static [Attr] where ("a list of dictionaries", is_dictionary_list),
        },
    }

    /// A function, or with no body the declaration of one that is defined elsewhere.
    ///
    /// ```mlir
    /// func.func private @twice(%x: f32) -> f32 {
    ///   %y = arith.addf %x, %x : f32
    ///   return %y : f32
    /// }
    /// ```
    op Func = "func.func": Signed {
        properties: {
            sym_name: SymbolName,
            function_type: &'static FunctionType,
            sym_visibility?: &'static str,
            no_inline?: (),
        },
        regions: { body },
        traits: [FunctionLike, AffineScope, AllocationScope],
        default_dialect: "func",
        parse: function::parse,
        print: function::print,
        verify: verify_func,
        interfaces: [interfaces::Inlinable {
            allows: |_, _| true,
            branch: |b, block, values| _ = cf::Br::build(b, values, block),
        }],
    }

    /// Leaves a function with its results.
    op Return = "func.return" {
        operands: { values*: ANY },
        traits: [Pure, ReturnLike],
        parents: ["func.func"],
        format: "attr-dict ($values^ `:` type($values))?",
        verify: verify_return,
    }

    /// Calls a function by name.
    op Call = "func.call": Signed {
        operands: { arguments*: ANY },
        results: { outputs*: ANY },
        properties: { callee: FlatSymbol, no_inline?: () },
        format: "$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, results)",
        verify_symbols: verify_call,
        interfaces: [interfaces::Call {
            callee: |op, ir| op.attr(ir, "callee"),
            arguments: |op, ir| 0..op.operands(ir).len(),
        }],
    }

    /// Calls a function that is given as a value.
    ///
    /// ```mlir
    /// %y = func.call_indirect %callee(%x) : (f32) -> f32
    /// ```
    op CallIndirect = "func.call_indirect": Signed {
        operands: { callee: FUNCTION, arguments*: ANY },
        results: { outputs*: ANY },
        parse: parse_call_indirect,
        print: print_call_indirect,
        verify: verify_call_indirect,
        canonicalize: [call_directly],
        interfaces: [interfaces::Call { callee: |_, _| None, arguments: |op, ir| 1..op.operands(ir).len() }],
    }

    /// A function as a value.
    op Constant = "func.constant" {
        results: { result: ANY },
        properties: { value: FlatSymbol },
        traits: [Pure, ConstantLike],
        format: "attr-dict $value `:` type($result)",
        names: "f",
        verify_symbols: verify_constant,
    }
}

impl Func {
    /// Creates a public function with its first block, which is still empty.
    pub fn define(b: &mut Builder, name: &str, inputs: &[Type], results: &[Type]) -> Self {
        let function = Self::with_signature(b, name, inputs, results);
        let body = function.body(b);
        b.new_block(body, inputs);
        function
    }

    /// Creates a whole public function. `fill` gets the arguments, and gives the results.
    pub fn with_body(
        b: &mut Builder,
        name: &str,
        inputs: &[Type],
        results: &[Type],
        fill: impl FnOnce(&mut Builder, &[Value]) -> Vec<Value>,
    ) -> Self {
        let function = Self::with_signature(b, name, inputs, results);
        fill_region(b, function.body(b), inputs, |b, arguments| {
            let returned = fill(b, arguments);
            Return::build(b, &returned);
        });
        function
    }

    /// Declares a function that is defined elsewhere.
    pub fn declare(b: &mut Builder, name: &str, inputs: &[Type], results: &[Type]) -> Self {
        let function = Self::with_signature(b, name, inputs, results);
        b.set_attr(function, "sym_visibility", Some(Attr::string("private")));
        function
    }

    fn with_signature(b: &mut Builder, name: &str, inputs: &[Type], results: &[Type]) -> Self {
        let signature = Type::function(inputs, results).as_function().expect("it was made as a function type");
        Self::build(b, SymbolName::from(name), signature)
    }
}

/// Whether an attribute has the form of a function's `arg_attrs` or `res_attrs`.
pub fn is_dictionary_list(attr: Attr) -> bool {
    attr.as_array().is_some_and(|list| list.iter().all(|entry| entry.as_dictionary().is_some()))
}

fn have_types(ir: &Ir, values: &[Value], types: &[Type]) -> bool {
    values.iter().map(|value| value.ty(ir)).eq(types.iter().copied())
}

fn materialize_constant(b: &mut Builder, value: Attr, ty: Type) -> Option<Value> {
    let name = FlatSymbol::from_attr(value).filter(|_| ty.as_function().is_some())?;
    Some(Constant::emit(b, ty, name))
}

fn verify_func(op: Func, ir: &Ir) -> Result {
    let is_public_declaration = op.body(ir).is_empty(ir) && op.is_public(ir);
    ensure!(!is_public_declaration, op, ir, "has no body, so it must be declared 'private'");
    let signature = op.function_type(ir);
    crate::llvm::verify_parameters(*op, ir, &signature.inputs, &signature.results)?;
    function::verify_signature(*op, ir, &signature.inputs, &signature.results)
}

fn verify_return(op: Return, ir: &Ir) -> Result {
    let Some(function) = op.parent(ir).and_then(|parent| parent.cast::<Func>(ir)) else { return Ok(()) };
    let (given, wanted) = (op.values(ir), &function.function_type(ir).results);
    ensure!(
        have_types(ir, given, wanted),
        op,
        ir,
        "returns {:?}, but @{} has the results {wanted:?}",
        ir.types(given),
        function.sym_name(ir).0
    );
    Ok(())
}

fn find_function(user: Op, ir: &Ir, tables: &mut SymbolTables, name: &str) -> Result<Func> {
    let Some(symbol) = tables.lookup(ir, user, name) else {
        let hint = user.symbol_scope(ir).map(|scope| tables.table(ir, scope).suggestion(name)).unwrap_or_default();
        return Err(user.error(ir, format_args!("refers to @{name}, but there is no such function{hint}")));
    };
    let other_kind = || user.error(ir, format_args!("needs a 'func.func', but @{name} is a '{}'", symbol.name(ir)));
    symbol.cast(ir).ok_or_else(other_kind)
}

fn verify_against(call: Op, ir: &Ir, arguments: &[Value], signature: &FunctionType) -> Result {
    let FunctionType { inputs, results } = signature;
    let outputs = call.results(ir);
    ensure!(
        have_types(ir, arguments, inputs),
        call,
        ir,
        "passes {:?} to a function that takes {inputs:?}",
        ir.types(arguments)
    );
    ensure!(
        have_types(ir, outputs, results),
        call,
        ir,
        "expects {:?} from a function that returns {results:?}",
        ir.types(outputs)
    );
    Ok(())
}

fn verify_call(op: Call, ir: &Ir, tables: &mut SymbolTables) -> Result {
    let callee = find_function(*op, ir, tables, op.callee(ir).0)?;
    verify_against(*op, ir, op.arguments(ir), callee.function_type(ir))
}

fn verify_call_indirect(op: CallIndirect, ir: &Ir) -> Result {
    let signature = op.callee(ir).ty(ir).as_function();
    signature.map_or(Ok(()), |signature| verify_against(*op, ir, op.arguments(ir), signature))
}

fn verify_constant(op: Constant, ir: &Ir, tables: &mut SymbolTables) -> Result {
    let (name, ty) = (op.value(ir).0, op.result(ir).ty(ir));
    let signature = find_function(*op, ir, tables, name)?.function_type(ir);
    ensure!(
        ty.as_function() == Some(signature),
        op,
        ir,
        "has the type {ty}, but @{name} is {}",
        Type::function(&signature.inputs, &signature.results)
    );
    Ok(())
}

fn parse_call_indirect(p: &mut Parser, state: &mut OpState) -> Result {
    let callee = p.operand()?;
    let arguments = p.between("(", ")", Parser::operands)?;
    p.attr_dict(state)?;
    p.expect(":")?;
    let FunctionType { inputs, results } = p.function_type()?;
    p.add_operands_of_type(state, &[callee], Type::function(inputs, results))?;
    state.result_types.extend_from_slice(results);
    p.add_operands(state, &arguments, inputs)
}

fn print_call_indirect(op: CallIndirect, p: &mut Printer) {
    let ir = p.ir();
    p.text(" ");
    p.value(op.callee(ir));
    p.list("(", ")", [op.arguments(ir)], Printer::values);
    p.attr_dict(op, &[]);
    p.text(" : ");
    p.ty(op.callee(ir).ty(ir));
}

fn call_directly(op: CallIndirect, b: &mut Builder) -> Option<()> {
    let callee = op.callee(b).defined_by::<Constant>(b)?.value(b);
    let (arguments, types) = (op.arguments(b).to_vec(), b.types(op.outputs(b)));
    let call = Call::build(b, &types, &arguments, callee);
    for list in ["arg_attrs", "res_attrs"] {
        let dictionaries = op.attr(b, list);
        b.set_attr(call, list, dictionaries);
    }
    let outputs = call.outputs(b).to_vec();
    b.replace(op, &outputs);
    Some(())
}
