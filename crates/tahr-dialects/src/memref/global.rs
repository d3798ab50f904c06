//! Buffers that last as long as the program.

use tahr_ir::{
    Attr, AttrKind, DYNAMIC, Diagnostic, Directive, FlatSymbol, Ir, ParsedFields, Parser, PrintedFields, Printer,
    Result, SymbolName, SymbolTables, Type, TypeConstraint, ensure, ops,
};

use super::{DIALECT, is_power_of_two};

const STATIC_SHAPE: TypeConstraint = TypeConstraint::new("a memref with a static shape", |ty| {
    ty.as_memref().is_some_and(|memref| !memref.shape.contains(&DYNAMIC))
});

ops! {
    /// Names a buffer. Its initial value is its elements, or `unit` for none; without one it is defined elsewhere.
    op Global = "memref.global" {
        properties: {
            sym_name: SymbolName,
            sym_visibility?: &'static str,
            r#type: Type where ("a memref with a static shape", |ty| ty.as_type().is_some_and(|ty| STATIC_SHAPE.accepts(ty))),
            initial_value?: Attr,
            constant?: (),
            alignment?: i64 where ("a power of two", is_power_of_two),
        },
        traits: [Symbol],
        format: "($sym_visibility^)? (`constant` $constant^)? $sym_name `:` \
                 custom<TYPE_AND_VALUE>($type, $initial_value) attr-dict",
        verify: verify_global,
    }

    /// Gives the buffer of a `memref.global`.
    op GetGlobal = "memref.get_global" {
        results: { result: STATIC_SHAPE },
        properties: { name: FlatSymbol },
        traits: [Pure],
        format: "$name `:` type($result) attr-dict",
        verify_symbols: verify_reference,
    }
}

static TYPE_AND_VALUE: Directive = Directive { parse: parse_type_and_value, print: print_type_and_value };

fn parse_type_and_value(p: &mut Parser, fields: &mut ParsedFields) -> Result {
    let ty = p.ty()?;
    let Some(memref) = ty.as_memref().filter(|_| STATIC_SHAPE.accepts(ty)) else {
        return Err(Diagnostic::error(
            fields.state().location,
            format_args!("a global must be {STATIC_SHAPE}, not {ty}"),
        ));
    };
    fields.set_property(0, ty);
    if p.eat("=") {
        let value = match p.eat("uninitialized") {
            true => Attr::unit(),
            false if p.at_integer() || p.at("unit") => return Err(p.expected("elements or 'uninitialized'")),
            false => p.attr_of_type(Type::tensor(&memref.shape, memref.element))?,
        };
        fields.set_property(1, value);
    }
    Ok(())
}

fn print_type_and_value(p: &mut Printer, fields: &PrintedFields) {
    fields.property::<Type>(0).into_iter().for_each(|ty| p.ty(ty));
    match fields.property::<Attr>(1) {
        Some(value) if value == Attr::unit() => p.text(" = uninitialized"),
        Some(value) => {
            p.text(" = ");
            p.attr_without_type(value);
        }
        None => {}
    }
}

fn verify_global(op: Global, ir: &Ir) -> Result {
    let Some(value) = op.initial_value(ir).filter(|&value| value != Attr::unit()) else { return Ok(()) };
    let has_elements = matches!(
        value.kind(),
        AttrKind::Dense(_) | AttrKind::DenseStrings(..) | AttrKind::DenseResource(..) | AttrKind::Sparse(..)
    );
    let Some(given) = value.ty().filter(|_| has_elements) else {
        return Err(op.error(ir, format_args!("needs elements or unit as its initial value, not {value}")));
    };
    let ty = op.r#type(ir);
    let fits = given.element() == ty.element() && given.shape() == ty.shape();
    ensure!(fits, op, ir, "cannot fill {ty} from a value of type {given}");
    Ok(())
}

fn verify_reference(op: GetGlobal, ir: &Ir, symbols: &mut SymbolTables) -> Result {
    let name = op.name(ir).0;
    let Some(global) = symbols.lookup(ir, *op, name).and_then(|found| found.cast::<Global>(ir)) else {
        let hint = op.symbol_scope(ir).map(|scope| symbols.table(ir, scope).suggestion(name)).unwrap_or_default();
        return Err(op.error(ir, format_args!("refers to '{name}', which is no 'memref.global'{hint}")));
    };
    // The global may not have been verified yet.
    let ty = op.result(ir).ty(ir);
    if global.attr(ir, "type") == Some(ty.into()) {
        return Ok(());
    }
    let error = op.error(ir, format_args!("gives {ty}, which is not the type of '{name}'"));
    Err(error.with_note(global.location(ir), "the global is defined here"))
}
