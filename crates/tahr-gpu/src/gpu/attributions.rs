//! The buffers that a kernel declares as the last arguments of its body: first its block's, then each thread's own.

use tahr_ir::{Argument, Attr, Block, Ir, Op, Parser, Printer, Result, Type, Value, ensure};

use super::AddressSpace;

/// The attribute that says how many of the buffers are the block's.
pub(super) const WORKGROUP_COUNT: &str = "workgroup_attributions";

pub(super) fn count_attr(count: usize) -> Attr {
    Attr::integer(Type::i64(), count)
}

fn workgroup_count(op: Op, ir: &Ir) -> Option<usize> {
    op.attr(ir, WORKGROUP_COUNT).map_or(Some(0), |count| count.as_i64()?.try_into().ok())
}

/// The block's buffers and the thread's, which follow `skipped` other arguments.
pub(super) fn split(op: Op, ir: &Ir, skipped: usize) -> (&[Value], &[Value]) {
    op.regions(ir)[0].arguments(ir)[skipped..].split_at(workgroup_count(op, ir).unwrap_or(0))
}

/// Declares one more buffer of the block.
pub(super) fn add_workgroup(op: Op, ir: &mut Ir, entry: Block, skipped: usize, ty: Type) -> Value {
    let (count, private) = (split(op, ir, skipped).0.len(), split(op, ir, skipped).1.to_vec());
    let added = ir.add_argument(entry, ty, op.location(ir));
    for &old in &private {
        let moved = ir.add_argument(entry, old.ty(ir), old.location(ir));
        ir.replace_uses(old, moved);
    }
    ir.retain_arguments(entry, |position| !(skipped + count..skipped + count + private.len()).contains(&position));
    ir.set_attr(op, WORKGROUP_COUNT, Some(count_attr(count + 1)));
    added
}

/// Reads `keyword(%a : type, ...)` if it is next.
pub(super) fn parse(p: &mut Parser, keyword: &str, with_attributes: bool) -> Result<Vec<Argument>> {
    if p.eat(keyword) { p.list("(", ")", |p| p.argument(with_attributes)) } else { Ok(Vec::new()) }
}

pub(super) fn print(p: &mut Printer, keyword: &str, buffers: &[Value], dictionaries: Option<&[Attr]>) {
    if buffers.is_empty() {
        return;
    }
    write!(p, " {keyword}");
    p.list("(", ")", buffers.iter().enumerate(), |p, (position, &buffer)| {
        p.value(buffer);
        p.text(" : ");
        p.ty(buffer.ty(p.ir()));
        let dictionary = dictionaries.and_then(|all| all.get(position)?.as_dictionary());
        p.optional_dictionary(dictionary.unwrap_or_default());
    });
}

pub(super) fn verify(op: Op, ir: &Ir, skipped: usize) -> Result {
    let count = workgroup_count(op, ir);
    let count = count.ok_or_else(|| op.error(ir, format_args!("needs '{WORKGROUP_COUNT}' to be a count")))?;
    let (needed, found) = (skipped.saturating_add(count), op.regions(ir)[0].arguments(ir).len());
    ensure!(found >= needed, op, ir, "needs its body to have at least {needed} arguments, but it has {found}");
    let (workgroup, private) = split(op, ir, skipped);
    for (buffers, space) in [(workgroup, AddressSpace::Workgroup), (private, AddressSpace::Private)] {
        let word = space.word();
        for ty in ir.types(buffers) {
            ensure!(ty.as_memref().is_some(), op, ir, "needs each {word} buffer to be a ranked memref, not {ty}");
            // A number is some target's own name for a memory, so nothing can be said of it.
            let named = ty.memory_space().and_then(Attr::downcast::<AddressSpace>);
            ensure!(named.is_none_or(|&named| named == space), op, ir, "needs {ty} to lie in {word} memory");
        }
    }
    Ok(())
}
