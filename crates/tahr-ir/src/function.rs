//! The syntax and the checks that function-like ops share.

use crate::{Argument, Attr, Ir, Op, OpState, Parser, Printer, RegionStyle, Result, Type, ensure};

/// `(%a: i32 {attrs}, ...) -> (f32 {attrs})` as it was read.
#[derive(Default)]
#[non_exhaustive]
pub struct Signature {
    /// The arguments, if they have names.
    pub arguments: Vec<Argument>,
    /// The argument types.
    pub inputs: Vec<Type>,
    /// The result types.
    pub results: Vec<Type>,
    /// Whether the arguments end with `...`.
    pub variadic: bool,
}

fn type_and_attributes(p: &mut Parser) -> Result<(Type, Option<Attr>)> {
    Ok((p.ty()?, p.at("{").then(|| p.attr()).transpose()?))
}

/// Stores one dictionary for each argument or result, unless all are empty.
fn store_dictionaries(state: &mut OpState, name: &'static str, parts: &[(Type, Option<Attr>)]) {
    let empty = Attr::dictionary([]);
    if parts.iter().any(|part| part.1.is_some_and(|attributes| attributes != empty)) {
        state.set_attr(name, Attr::array(parts.iter().map(|part| part.1.unwrap_or(empty))));
    }
}

/// Reads a signature, and stores its dictionaries in `arg_attrs` and `res_attrs`. Calls can use it too.
pub fn parse_signature(p: &mut Parser, state: &mut OpState, allow_variadic: bool) -> Result<Signature> {
    let (mut signature, mut inputs) = (Signature::default(), Vec::new());
    p.list("(", ")", |p| {
        if signature.variadic {
            return Err(p.error("'...' must be the last argument"));
        } else if allow_variadic && p.eat("...") {
            signature.variadic = true;
        } else if !inputs.is_empty() && p.at_operand() == signature.arguments.is_empty() {
            return Err(p.error("either all arguments have names, or none has"));
        } else if p.at_operand() {
            let argument = p.argument(true)?;
            signature.arguments.push(argument);
            inputs.push((argument.ty, argument.attributes));
        } else {
            inputs.push(type_and_attributes(p)?);
            p.trailing_location()?;
        }
        Ok(())
    })?;
    let results = match p.eat("->") {
        true if p.at("(") => p.list("(", ")", type_and_attributes)?,
        true => vec![(p.ty()?, None)],
        false => Vec::new(),
    };
    store_dictionaries(state, "arg_attrs", &inputs);
    store_dictionaries(state, "res_attrs", &results);
    signature.inputs = inputs.iter().map(|input| input.0).collect();
    signature.results = results.iter().map(|result| result.0).collect();
    Ok(signature)
}

/// Reads the body if one is next, and gives the op its region either way.
pub fn parse_body(p: &mut Parser, state: &mut OpState, signature: &Signature) -> Result {
    let (location, has_body) = (p.location(), p.at("{"));
    let region = if has_body { p.region(&signature.arguments)? } else { p.ir().create_region() };
    if has_body && region.is_empty(p.ir()) {
        return Err(crate::Diagnostic::error(
            location,
            "a function's body cannot be empty; a declaration has no braces",
        ));
    }
    state.regions.push(region);
    Ok(())
}

/// Reads `private @name(%a: i32) -> f32 attributes {...} { ... }`: a `parse` hook for function-like ops.
pub fn parse(p: &mut Parser, state: &mut OpState) -> Result {
    if p.at("public") || p.at("private") || p.at("nested") {
        state.set_attr("sym_visibility", Attr::string(p.advance().text));
    }
    state.set_attr("sym_name", Attr::string(p.symbol_name()?));
    let signature = parse_signature(p, state, false)?;
    state.set_attr("function_type", Type::function(&signature.inputs, &signature.results));
    let spelled_out = ["sym_name", "sym_visibility", "function_type"];
    let location = p.location();
    let mut extra = OpState::new(state.def, location);
    p.attr_dict_with_keyword(&mut extra)?;
    if let Some(name) = spelled_out.into_iter().find(|name| extra.attr(name).is_some()) {
        let message = format_args!("'{name}' belongs in the function's heading, not among its attributes");
        return Err(crate::Diagnostic::error(location, message));
    }
    state.attributes = extra.attributes;
    state.properties.iter_mut().zip(extra.properties).for_each(|(own, extra)| *own = own.or(extra));
    parse_body(p, state, &signature)
}

/// The dictionary at `position` of the op's `arg_attrs` or `res_attrs`, if it has entries.
pub fn attributes_at(op: Op, ir: &Ir, list: &str, position: usize) -> Option<Attr> {
    let dictionary = *op.attr(ir, list)?.as_array()?.get(position)?;
    (!dictionary.as_dictionary()?.is_empty()).then_some(dictionary)
}

/// Writes a signature, with the names of the arguments if the op has a body.
pub fn print_signature(op: Op, p: &mut Printer, inputs: &[Type], variadic: bool, results: &[Type]) {
    let ir = p.ir();
    let unnamed = |p: &mut Printer, list: &str, position: usize, ty: Type| {
        p.ty(ty);
        p.optional_dictionary(attributes_at(op, ir, list, position).and_then(Attr::as_dictionary).unwrap_or_default());
    };
    let arguments = op.regions(ir).first().map_or(&[][..], |body| body.arguments(ir));
    p.list("(", ")", 0..inputs.len() + usize::from(variadic), |p, position| {
        match (arguments.get(position), inputs.get(position)) {
            (Some(&argument), _) => p.argument(argument, attributes_at(op, ir, "arg_attrs", position)),
            (None, Some(&ty)) => unnamed(p, "arg_attrs", position, ty),
            (None, None) => p.text("..."),
        }
    });
    if results.len() > 1 || attributes_at(op, ir, "res_attrs", 0).is_some() {
        p.list(" -> (", ")", results.iter().enumerate(), |p, (position, &ty)| unnamed(p, "res_attrs", position, ty));
    } else {
        p.optional_arrow_types(results);
    }
}

/// Writes a space and the body, if there is one.
pub fn print_body(op: Op, p: &mut Printer) {
    let body = op.regions(p.ir())[0];
    if !body.is_empty(p.ir()) {
        p.text(" ");
        p.region(body, RegionStyle::BODY);
    }
}

/// The `print` hook that goes with [`parse`].
pub fn print(op: Op, p: &mut Printer) {
    let ir = p.ir();
    if let Some(visibility) = op.attr(ir, "sym_visibility").and_then(Attr::as_str) {
        write!(p, " {visibility}");
    }
    p.text(" ");
    p.symbol_name(op.symbol_name(ir).unwrap_or_default());
    if let Some(ty) = op.attr(ir, "function_type").and_then(|ty| ty.as_type()?.as_function()) {
        print_signature(op, p, &ty.inputs, false, &ty.results);
    }
    p.attr_dict_with_keyword(op, &["sym_name", "sym_visibility", "function_type", "arg_attrs", "res_attrs"]);
    print_body(op, p);
}

/// Checks that the body's arguments, `arg_attrs` and `res_attrs` fit the signature.
pub fn verify_signature(op: Op, ir: &Ir, inputs: &[Type], results: &[Type]) -> Result {
    for (list, count) in [("arg_attrs", inputs.len()), ("res_attrs", results.len())] {
        let Some(dictionaries) = op.attr(ir, list).and_then(Attr::as_array) else { continue };
        ensure!(
            dictionaries.len() == count,
            op,
            ir,
            "needs {count} entries in '{list}', but has {}",
            dictionaries.len()
        );
        for dictionary in dictionaries {
            let entries = dictionary
                .as_dictionary()
                .ok_or_else(|| op.error(ir, format_args!("needs dictionaries in '{list}'")))?;
            for (name, _) in entries {
                ensure!(
                    name.contains('.'),
                    op,
                    ir,
                    "takes only attributes of a dialect on arguments and results, not '{name}'"
                );
            }
        }
    }
    if let Some(entry) = op.regions(ir)[0].entry(ir) {
        let found = ir.types(entry.arguments(ir));
        ensure!(found == inputs, op, ir, "takes {inputs:?}, but its first block has the arguments {found:?}");
    }
    Ok(())
}
