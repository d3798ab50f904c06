//! From `gpu.func` to `func.func`.

use tahr_dialects::func;
use tahr_ir::{Attr, Builder, InsertPoint, Result, Value};

use super::{Device, memory};
use crate::{gpu, nvvm};

pub(super) fn lower(op: gpu::Func, b: &mut Builder, device: &mut Device) -> Result {
    let (name, ty, entry) = (op.symbol_name(b).unwrap_or_default(), op.function_type(b), op.entry(b));
    let groups = [
        (op.workgroup_buffers(b).to_vec(), op.workgroup_attrib_attrs(b), true),
        (op.private_buffers(b).to_vec(), op.private_attrib_attrs(b), false),
    ];
    let start = InsertPoint::start(b, entry);
    for (buffers, dictionaries, is_shared) in groups {
        for (position, buffer) in buffers.into_iter().enumerate() {
            let align = dictionaries.and_then(|all| all.get(position)?.get("llvm.align")?.as_i64());
            let (ty, b) = (buffer.ty(b), &mut b.at(start));
            let made: Option<Value> = match is_shared {
                true => memory::workgroup_buffer(b, device, &format!("__wg_{name}_{position}"), ty, align),
                false => memory::private_buffer(b, ty, align),
            };
            let unfit = || op.error(b, format_args!("has a buffer of type {ty}, but needs a static, row-major shape"));
            let made = made.ok_or_else(unfit)?;
            b.replace_uses(buffer, made);
        }
    }
    b.retain_arguments(entry, |position| position < ty.inputs.len());

    let new = func::Func::declare(b, name, &ty.inputs, &ty.results).set_sym_visibility(b, None);
    let (old_body, body) = (op.body(b), new.body(b));
    b.move_blocks(old_body, body);
    for &(name, value) in op.attributes(b).iter().filter(|entry| entry.0 != "workgroup_attributions") {
        b.set_attr(new, name, Some(value));
    }
    let renamed = [
        ("arg_attrs", "arg_attrs"),
        ("res_attrs", "res_attrs"),
        ("known_block_size", "gpu.known_block_size"),
        ("known_grid_size", "gpu.known_grid_size"),
        ("known_cluster_size", "gpu.known_cluster_size"),
        ("known_block_size", "nvvm.maxntid"),
        ("known_cluster_size", "nvvm.cluster_dim"),
    ];
    for (from, to) in
        renamed.into_iter().filter(|pair| op.is_kernel(b) || !pair.1.starts_with("nvvm.")).collect::<Vec<_>>()
    {
        let value = op.attr(b, to).or(op.attr(b, from));
        b.set_attr(new, to, value);
    }
    if op.is_kernel(b) {
        b.set_attr(new, nvvm::KERNEL, Some(Attr::unit()));
    }
    device.symbols.insert(name, *new);
    Ok(())
}
