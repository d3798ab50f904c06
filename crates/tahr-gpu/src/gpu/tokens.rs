//! What the ops that may be asynchronous share.

use tahr_ir::{Directive, Ir, Op, Operand, Parser, Printer, Result, Value};

use super::token_type;

/// Whether the op's first named operand is the tokens that it waits for. Such an op may also give one.
pub(crate) fn takes_tokens(op: Op, ir: &Ir) -> bool {
    op.def(ir).operands.first().is_some_and(|part| part.name == "asyncDependencies")
}

/// The token that the op gives, if it is asynchronous.
pub(crate) fn async_token(op: Op, ir: &Ir) -> Option<Value> {
    op.results(ir).last().copied().filter(|last| takes_tokens(op, ir) && last.ty(ir) == token_type())
}

/// Reads `async [%a, %b]`, both of which are optional, and says whether `async` was there.
pub(super) fn parse(p: &mut Parser) -> Result<(bool, Vec<Operand>)> {
    Ok((p.eat("async"), if p.at("[") { p.list("[", "]", Parser::operand)? } else { Vec::new() }))
}

pub(super) fn print(p: &mut Printer, is_async: bool, dependencies: &[Value]) {
    p.text(if is_async { "async" } else { "" });
    if !dependencies.is_empty() {
        p.list(if is_async { " [" } else { "[" }, "]", dependencies.iter().copied(), Printer::value);
    }
}

/// The same for `(type($asyncToken), $asyncDependencies)` in a format.
pub(super) static ASYNC: Directive = Directive {
    parse: |p, fields| {
        let (is_async, dependencies) = parse(p)?;
        fields.set_types(0, is_async.then(token_type).as_slice());
        fields.set_operands(1, &dependencies);
        Ok(())
    },
    print: |p, fields| print(p, !fields.values(0).is_empty(), fields.values(1)),
};
