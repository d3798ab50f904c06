//! Which functions may be copied to their calls.

use tahr_ir::interfaces::Inlinable;
use tahr_ir::{Attr, Ir, Op};

use super::labels::BlockTag;
use super::{Br, Call, Func, Linkage, TailCallKind};

pub(super) const INLINABLE: Inlinable = Inlinable {
    allows: |op, ir| op.cast::<Func>(ir).is_some_and(|function| allows(function, ir)),
    branch: |b, block, values| _ = Br::build(b, values, block),
};

/// With one of these on an argument, the call makes a copy or prepares memory.
const PASSED_IN_MEMORY: [&str; 3] = ["llvm.byval", "llvm.inalloca", "llvm.preallocated"];

/// What in `passthrough` asks for a frame of the function's own.
const OWN_FRAME: [&str; 6] = ["naked", "noinline", "optnone", "presplitcoroutine", "returns_twice", "strictfp"];

fn allows(function: Func, ir: &Ir) -> bool {
    let is_passed_in_memory = |argument: &Attr| PASSED_IN_MEMORY.iter().any(|name| argument.get(name).is_some());
    let needs_frame = |attribute: &Attr| attribute.as_str().is_some_and(|name| OWN_FRAME.contains(&name));
    // The linker may put another body in the place of a weak one.
    !matches!(function.linkage(ir), Linkage::Weak | Linkage::Linkonce | Linkage::ExternWeak)
        && !function.function_type(ir).variadic
        && function.personality(ir).is_none()
        && function.garbage_collector(ir).is_none()
        && !function.arg_attrs(ir).unwrap_or_default().iter().any(is_passed_in_memory)
        && !function.passthrough(ir).unwrap_or_default().iter().any(needs_frame)
        && function.body(ir).walk(ir).all(|op| may_move(op, ir))
}

/// Block tags, alias scopes and the marks of tail calls all speak of one call of the function that they stand in.
fn may_move(op: Op, ir: &Ir) -> bool {
    let is_tail = |call: Call| matches!(call.tail_call_kind(ir), TailCallKind::Tail | TailCallKind::MustTail);
    !op.is::<BlockTag>(ir) && op.attr(ir, "noalias_scopes").is_none() && !op.cast(ir).is_some_and(is_tail)
}
