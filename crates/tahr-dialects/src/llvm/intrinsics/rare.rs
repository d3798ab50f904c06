//! Coroutines, floats with a stated rounding mode, and a sanitiser's trap.

use tahr_ir::{Attr, OpState, Parser, Printer, Result, Type};

use crate::llvm::DIALECT;
use crate::llvm::attrs::{FloatExceptions, RoundingMode};
use crate::llvm::types::constraints::{PTR, VALUE};
use crate::llvm::types::token_type;

tahr_ir::ops! {
    family Giving { results: { res: VALUE } }
    family Spelled: Giving { format: "operands attr-dict `:` functional-type(operands, results)" }
    family Measure: Giving { format: "attr-dict `:` type($res)" }
    family Constrained: Giving {
        operands: { arg: VALUE },
        properties: { fpExceptionBehavior: FloatExceptions },
        traits: [Pure],
        format: "$arg $fpExceptionBehavior attr-dict `:` type($arg) `to` type($res)",
    }
    family Rounded: Constrained {
        properties: { roundingmode: RoundingMode },
        format: "$arg $roundingmode $fpExceptionBehavior attr-dict `:` type($arg) `to` type($res)",
    }

    /// The token that stands for none.
    op NoneToken = "llvm.mlir.none" {
        results: { res = token_type() },
        traits: [Pure],
        format: "attr-dict `:` type($res)",
    }
    /// A token for the coroutine that it stands in.
    op CoroId = "llvm.intr.coro.id": Spelled {
        operands: { align = Type::i32(), promise: PTR, address: PTR, parts: PTR },
    }
    /// Sets up a coroutine's frame.
    op CoroBegin = "llvm.intr.coro.begin": Spelled { operands: { token = token_type(), memory: PTR } }
    /// The size of the frame.
    op CoroSize = "llvm.intr.coro.size": Measure;
    /// The alignment of the frame.
    op CoroAlign = "llvm.intr.coro.align": Measure;
    /// Gets ready to suspend.
    op CoroSave = "llvm.intr.coro.save": Spelled { operands: { handle: PTR } }
    /// Suspends.
    op CoroSuspend = "llvm.intr.coro.suspend": Giving {
        operands: { save = token_type(), last = Type::i1() },
        format: "$save `,` $last attr-dict `:` type($res)",
    }
    /// Marks where a coroutine goes back to its caller.
    op CoroEnd = "llvm.intr.coro.end": Spelled { operands: { handle: PTR, unwind = Type::i1(), values = token_type() } }
    /// The memory of the frame, for freeing it.
    op CoroFree = "llvm.intr.coro.free": Spelled { operands: { id = token_type(), handle: PTR } }
    /// Resumes a suspended coroutine.
    op CoroResume = "llvm.intr.coro.resume" { operands: { handle: PTR }, format: "$handle attr-dict `:` type($handle)" }
    /// Goes from a frame to its promise, or back.
    op CoroPromise = "llvm.intr.coro.promise": Spelled {
        operands: { handle: PTR, align = Type::i32(), back = Type::i1() },
    }

    /// `uitofp` with a rounding mode.
    op ConstrainedUIToFP = "llvm.intr.experimental.constrained.uitofp": Rounded;
    /// `sitofp` with a rounding mode.
    op ConstrainedSIToFP = "llvm.intr.experimental.constrained.sitofp": Rounded;
    /// `fptrunc` with a rounding mode.
    op ConstrainedFPTrunc = "llvm.intr.experimental.constrained.fptrunc": Rounded;
    /// `fpext` that minds float exceptions.
    op ConstrainedFPExt = "llvm.intr.experimental.constrained.fpext": Constrained;

    /// Stops the program, and tells the debugger which check failed.
    ///
    /// ```mlir
    /// llvm.intr.ubsantrap <{failureKind = 3 : i8}>
    /// ```
    op UBSanTrap = "llvm.intr.ubsantrap" {
        properties: { failureKind: Attr where ("an i8", |kind| kind.ty() == Some(Type::i8())) },
        parse: parse_trap,
        print: print_trap,
    }
}

fn parse_trap(p: &mut Parser, state: &mut OpState) -> Result {
    p.between("<", ">", |p| p.attr_dict(state))?;
    p.attr_dict(state)
}

fn print_trap(op: UBSanTrap, p: &mut Printer) {
    write!(p, " <{{failureKind = {}}}>", op.failure_kind(p.ir()));
    p.attr_dict(op, &["failureKind"]);
}
