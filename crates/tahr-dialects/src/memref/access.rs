//! Reading and writing elements.

use tahr_ir::constraints::{ANY, ANY_MEMREF, MEMREF};
use tahr_ir::{Attr, Builder, Ir, OpState, Parser, Printer, Property, Result, Type, ensure, ops};

use super::{Cast, DIALECT, absorb_casts, is_power_of_two, verify_indices, verify_same_element};

ops! {
    family Access {
        properties: { nontemporal?: bool = false, alignment?: i64 where ("a power of two", is_power_of_two) },
        canonicalize: [absorb_casts],
    }

    /// Reads the element at some indices, which must be in bounds.
    op Load = "memref.load": Access {
        operands: { memref: MEMREF, indices* = Type::index() },
        results: { result: ANY },
        types: { result = Type::element(memref) },
        effects: [read(memref)],
        format: "$memref `[` $indices `]` attr-dict `:` type($memref)",
        verify: |op: Load, ir| verify_indices(*op, ir, op.memref(ir), op.indices(ir)),
        interfaces: [crate::slots::MEMREF_LOAD],
    }

    /// Writes the element at some indices, which must be in bounds.
    op Store = "memref.store": Access {
        operands: { value: ANY, memref: MEMREF, indices* = Type::index() },
        types: { value = Type::element(memref) },
        effects: [write(memref)],
        format: "$value `,` $memref `[` $indices `]` attr-dict `:` type($memref)",
        verify: |op: Store, ir| verify_indices(*op, ir, op.memref(ir), op.indices(ir)),
        interfaces: [crate::slots::MEMREF_STORE],
    }

    /// Copies every element between memrefs of one shape and any layouts.
    op Copy = "memref.copy" {
        operands: { source: ANY_MEMREF, target: ANY_MEMREF },
        effects: [read(source), write(target)],
        format: "$source `,` $target attr-dict `:` type($source) `to` type($target)",
        verify: verify_copy,
        canonicalize: [erase_idle_copy, copy_without_casts],
    }

    /// Hints that an element will be used soon.
    ///
    /// ```mlir
    /// memref.prefetch %buffer[%i], read, locality<3>, data : memref<?xf32>
    /// ```
    op Prefetch = "memref.prefetch" {
        operands: { memref: MEMREF, indices* = Type::index() },
        properties: {
            isWrite: bool,
            localityHint: i32 where ("from 0 to 3", |hint| matches!(hint.as_i64(), Some(0..=3))),
            isDataCache: bool,
        },
        effects: [write(memref)],
        parse: parse_prefetch,
        print: print_prefetch,
        verify: |op: Prefetch, ir| verify_indices(*op, ir, op.memref(ir), op.indices(ir)),
        canonicalize: [absorb_casts],
    }
}

fn verify_copy(op: Copy, ir: &Ir) -> Result {
    verify_same_element(*op, ir, op.source(ir), op.target(ir))?;
    let (source, target) = (op.source(ir).ty(ir), op.target(ir).ty(ir));
    ensure!(source.has_compatible_shape(target), op, ir, "needs {source} and {target} to have one shape");
    Ok(())
}

fn erase_idle_copy(op: Copy, b: &mut Builder) -> Option<()> {
    let is_empty = op.operands(b).iter().any(|memref| memref.ty(b).shape().is_some_and(|shape| shape.contains(&0)));
    (is_empty || op.source(b) == op.target(b)).then(|| b.erase(op))
}

/// Only casts that keep the shape go: with others, the two sides might no longer agree.
fn copy_without_casts(op: Copy, b: &mut Builder) -> Option<()> {
    let (position, source) = op.operands(b).iter().enumerate().find_map(|(position, memref)| {
        let source = memref.defined_by::<Cast>(b)?.source(b);
        (source.ty(b).shape()? == memref.ty(b).shape()?).then_some((position, source))
    })?;
    b.set_operand(op, position, source);
    Some(())
}

/// Takes `, yes` or `, no`.
pub(crate) fn parse_choice(p: &mut Parser, yes: &str, no: &str) -> Result<Attr> {
    p.expect(",")?;
    let chosen = p.eat(yes);
    if chosen || p.eat(no) { Ok(Attr::bool(chosen)) } else { Err(p.expected(format_args!("'{yes}' or '{no}'"))) }
}

fn parse_prefetch(p: &mut Parser, state: &mut OpState) -> Result {
    let memref = p.operand()?;
    let indices = p.between("[", "]", Parser::operands)?;
    state.set_attr("isWrite", parse_choice(p, "write", "read")?);
    p.expect(",")?;
    p.expect("locality")?;
    state.set_attr("localityHint", p.between("<", ">", Parser::integer::<i32>)?.into_attr());
    state.set_attr("isDataCache", parse_choice(p, "data", "instr")?);
    p.attr_dict(state)?;
    let ty = p.colon_type()?;
    p.add_operands(state, &[memref], &[ty])?;
    p.add_operands_of_type(state, &indices, Type::index())
}

fn print_prefetch(op: Prefetch, p: &mut Printer) {
    let ir = p.ir();
    super::print_element(p, " ", op.memref(ir), op.indices(ir));
    let access = if op.is_write(ir) { "write" } else { "read" };
    let cache = if op.is_data_cache(ir) { "data" } else { "instr" };
    write!(p, ", {access}, locality<{}>, {cache}", op.locality_hint(ir));
    p.attr_dict(op, &["isWrite", "localityHint", "isDataCache"]);
    p.text(" : ");
    p.ty(op.memref(ir).ty(ir));
}
