//! The host's ops on device memory, and waiting.

use tahr_dialects::memref;
use tahr_dialects::mixed::dynamic_count;
use tahr_ir::constraints::{ANY, MEMREF};
use tahr_ir::{AttrKind, Builder, DYNAMIC, EffectKind, Ir, Op, Result, Type, TypeConstraint, Value, ensure, ops};

use super::tokens::ASYNC;
use super::types::TOKEN;
use super::{DIALECT, token_type};

const UNRANKED: TypeConstraint = TypeConstraint::new("an unranked memref", |ty| ty.is_memref() && ty.rank().is_none());

ops! {
    family Waiting {
        operands: { asyncDependencies* = token_type() },
        results: { asyncToken?: TOKEN },
    }

    /// Without `async`, stops the host until the ops of the tokens are done. With it, joins the tokens into one.
    op Wait = "gpu.wait": Waiting {
        format: "custom<ASYNC>(type($asyncToken), $asyncDependencies) attr-dict",
        canonicalize: [drop_empty_tokens, erase_needless_wait],
    }

    /// Takes an uninitialised buffer from the device's memory. With `host_shared`, the host can reach it too.
    op Alloc = "gpu.alloc" {
        operands: { asyncDependencies* = token_type(), dynamicSizes* = Type::index(), symbolOperands* = Type::index() },
        results: { memref: MEMREF, asyncToken?: TOKEN },
        properties: { hostShared?: () },
        effects: [allocate(memref)],
        format: "custom<ASYNC>(type($asyncToken), $asyncDependencies) (` ` `host_shared` $hostShared^)? ` `
                 `(` $dynamicSizes `)` (`` `[` $symbolOperands^ `]`)? attr-dict `:` type($memref)",
        verify: verify_alloc,
        canonicalize: [forward_sizes],
    }

    /// Gives a buffer of `gpu.alloc` back.
    op Dealloc = "gpu.dealloc": Waiting {
        operands: { memref: MEMREF },
        effects: [free(memref)],
        format: "custom<ASYNC>(type($asyncToken), $asyncDependencies) $memref attr-dict `:` type($memref)",
    }

    /// Copies the elements of `src` to `dst`. Each may be the host's or the device's.
    op Memcpy = "gpu.memcpy": Waiting {
        operands: { dst: MEMREF, src: MEMREF },
        effects: [write(dst), read(src)],
        format: "custom<ASYNC>(type($asyncToken), $asyncDependencies) $dst `,` $src `:` type($dst) `,` type($src)
                 attr-dict",
        verify: verify_memcpy,
        canonicalize: [absorb_copy_casts, erase_unread_copy],
    }

    /// Sets each element of a buffer on the device to `value`.
    op Memset = "gpu.memset": Waiting {
        operands: { dst: MEMREF, value: ANY },
        effects: [write(dst)],
        format: "custom<ASYNC>(type($asyncToken), $asyncDependencies) $dst `,` $value `:` type($dst) `,` type($value)
                 attr-dict",
        verify: verify_memset,
        canonicalize: [memref::absorb_casts],
    }

    /// Lets kernels reach a buffer of the host.
    op HostRegister = "gpu.host_register" {
        operands: { value: UNRANKED },
        format: "$value attr-dict `:` type($value)",
    }

    /// Undoes `gpu.host_register`.
    op HostUnregister = "gpu.host_unregister" {
        operands: { value: UNRANKED },
        format: "$value attr-dict `:` type($value)",
    }

    /// Chooses the device that later ops of this thread use.
    op SetDefaultDevice = "gpu.set_default_device" {
        operands: { devIndex = Type::i32() },
        effects: [write],
        format: "attr-dict $devIndex",
    }
}

fn verify_alloc(op: Alloc, ir: &Ir) -> Result {
    let ty = op.memref(ir).ty(ir);
    let (needed, given) = (dynamic_count(ty.shape().unwrap_or_default()), op.dynamic_sizes(ir).len());
    ensure!(needed == given, op, ir, "needs {needed} sizes, one for each '?' of {ty}, but has {given}");
    let needed = match ty.as_memref().and_then(|ty| ty.layout).map(|layout| layout.kind()) {
        Some(AttrKind::AffineMap(map)) => map.symbols(),
        Some(AttrKind::Strided(layout)) => dynamic_count(&layout.strides) + dynamic_count(&[layout.offset]),
        _ => 0,
    };
    let given = op.symbol_operands(ir).len();
    ensure!(needed == given, op, ir, "needs {needed} symbols for the layout of {ty}, but has {given}");
    Ok(())
}

fn verify_memcpy(op: Memcpy, ir: &Ir) -> Result {
    let (to, from) = (op.dst(ir).ty(ir), op.src(ir).ty(ir));
    ensure!(to.element() == from.element(), op, ir, "needs {to} and {from} to have one element type");
    ensure!(to.has_compatible_shape(from), op, ir, "needs {to} and {from} to have one shape");
    Ok(())
}

fn verify_memset(op: Memset, ir: &Ir) -> Result {
    let (buffer, value) = (op.dst(ir).ty(ir), op.value(ir).ty(ir));
    ensure!(buffer.element() == Some(value), op, ir, "cannot fill {buffer} with a value of type {value}");
    Ok(())
}

/// The token of a `gpu.wait async` that waits for nothing is ready from the start.
fn drop_empty_tokens(op: Wait, b: &mut Builder) -> Option<()> {
    let is_empty = |token: &Value| token.defined_by::<Wait>(b).is_some_and(|wait| wait.operands(b).is_empty());
    op.operands(b).iter().find(|token| is_empty(token))?;
    let kept: Vec<_> = op.operands(b).iter().copied().filter(|token| !is_empty(token)).collect();
    op.set_async_dependencies(b, &kept);
    Some(())
}

fn erase_needless_wait(op: Wait, b: &mut Builder) -> Option<()> {
    match (op.async_token(b), op.async_dependencies(b)) {
        (None, []) => b.erase(op),
        (Some(_), &[only]) => b.replace(op, &[only]),
        (Some(token), _) if token.is_unused(b) => b.erase(op),
        _ => return None,
    }
    Some(())
}

/// A `memref.dim` of the buffer is the size that it was given.
fn forward_sizes(op: Alloc, b: &mut Builder) -> Option<()> {
    let shape = op.memref(b).ty(b).shape()?;
    let size = |user: Op| {
        let axis = usize::try_from(user.cast::<memref::Dim>(b)?.operand(b, 1).constant_int(b)?).ok()?;
        (*shape.get(axis)? == DYNAMIC).then(|| (user, op.dynamic_sizes(b)[dynamic_count(&shape[..axis])]))
    };
    let known: Vec<_> = op.memref(b).users(b).filter_map(size).collect();
    known.first()?;
    known.into_iter().for_each(|(dim, size)| b.replace(dim, &[size]));
    Some(())
}

fn absorb_copy_casts(op: Memcpy, b: &mut Builder) -> Option<()> {
    let source = |memref: Value| {
        let source = memref.defined_by::<memref::Cast>(b).map(|cast| cast.source(b));
        source.filter(|source| source.ty(b).rank().is_some()).unwrap_or(memref)
    };
    let (to, from) = (source(op.dst(b)), source(op.src(b)));
    ((to, from) != (op.dst(b), op.src(b)) && to.ty(b).has_compatible_shape(from.ty(b))).then(|| {
        op.set_dst(b, to).set_src(b, from);
    })
}

/// A copy into a fresh buffer that is only freed afterwards has no effect.
fn erase_unread_copy(op: Memcpy, b: &mut Builder) -> Option<()> {
    let to = op.dst(b);
    let only = |user: Op, kind| {
        user.own_effects(b).is_some_and(|all| matches!(all[..], [one] if one.kind == kind && one.on == Some(to)))
    };
    let is_unread =
        only(to.op(b)?, EffectKind::Allocate) && to.users(b).all(|user| user == *op || only(user, EffectKind::Free));
    let dependencies = op.async_dependencies(b).to_vec();
    (is_unread && dependencies.len() == op.results(b).len()).then(|| b.replace(op, &dependencies))
}
