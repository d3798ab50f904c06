//! Blocks of memory, the stack, variadic arguments, traps and hints.

use tahr_ir::constraints::SIGNLESS;
use tahr_ir::{Attr, DenseI32, Type};

use crate::llvm::DIALECT;
use crate::llvm::attrs::rules::{ACCESS_GROUPS, ALIAS_SCOPES, DICTIONARIES, STRINGS, TBAA_TAGS};
use crate::llvm::call_syntax::BUNDLES;
use crate::llvm::calls::verify_bundles;
use crate::llvm::types::constraints::{INTS, PTR, PTRS, VALUE};

tahr_ir::ops! {
    family Bytes {
        properties: {
            isVolatile: bool,
            arg_attrs?: &'static [Attr] where DICTIONARIES, res_attrs?: &'static [Attr] where DICTIONARIES,
            access_groups?: Attr where ACCESS_GROUPS, tbaa?: Attr where TBAA_TAGS,
            alias_scopes?: Attr where ALIAS_SCOPES, noalias_scopes?: Attr where ALIAS_SCOPES,
        },
    }
    family Transfer: Bytes { operands: { dst: PTR, src: PTR }, effects: [write(dst), read(src)] }
    family Fill: Bytes { operands: { dst: PTR, val = Type::i8() }, effects: [write(dst)] }
    family Counted { operands: { len: SIGNLESS } }
    family Inline { properties: { len: Attr where ("an integer", |len| len.as_int().is_some()) } }
    family OnPointer { operands: { ptr: PTR }, format: "$ptr attr-dict `:` type($ptr)" }

    /// Copies `len` bytes between places that do not overlap.
    op Memcpy = "llvm.intr.memcpy": Transfer + Counted;
    /// Copies `len` bytes between places that may overlap.
    op Memmove = "llvm.intr.memmove": Transfer + Counted;
    /// Sets `len` bytes to `val`.
    op Memset = "llvm.intr.memset": Fill + Counted;
    /// `memcpy` of a fixed length, without a call.
    op MemcpyInline = "llvm.intr.memcpy.inline": Transfer + Inline;
    /// `memset` of a fixed length, without a call.
    op MemsetInline = "llvm.intr.memset.inline": Fill + Inline;
    /// Asks for memory to be brought into a cache.
    op Prefetch = "llvm.intr.prefetch" { operands: { addr: PTR }, properties: { rw: i32, hint: i32, cache: i32 } }
    /// A pointer with only those bits of its address that `mask` sets.
    op PtrMask = "llvm.intr.ptrmask" {
        operands: { ptr: PTRS, mask: INTS },
        results: { res: PTRS },
        traits: [Pure],
        types: { res = ptr },
        format: "$ptr `,` $mask attr-dict `:` functional-type(operands, results)",
    }
    /// The address of this thread's copy of a thread-local global.
    op ThreadlocalAddress = "llvm.intr.threadlocal.address" {
        operands: { global: PTR },
        results: { res: PTR },
        traits: [Pure, SameOperandsAndResultType],
    }

    /// The state of the stack, for `stackrestore`.
    op StackSave = "llvm.intr.stacksave" { results: { res: PTR }, format: "attr-dict `:` type($res)" }
    /// Frees the stack slots made since a `stacksave`.
    op StackRestore = "llvm.intr.stackrestore": OnPointer;
    /// Says that a stack slot is in use from here on.
    op LifetimeStart = "llvm.intr.lifetime.start": OnPointer { interfaces: [crate::slots::LLVM_LIFETIME] }
    /// Says that a stack slot is no longer in use.
    op LifetimeEnd = "llvm.intr.lifetime.end": OnPointer { interfaces: [crate::slots::LLVM_LIFETIME] }
    /// Sets up the `va_list` at `ptr` for the function's variadic arguments.
    op VaStart = "llvm.intr.vastart": OnPointer;
    /// Ends the use of a `va_list`.
    op VaEnd = "llvm.intr.vaend": OnPointer;
    /// Copies a `va_list`.
    op VaCopy = "llvm.intr.vacopy" {
        operands: { dest_list: PTR, src_list: PTR },
        format: "$src_list `to` $dest_list attr-dict `:` type(operands)",
    }

    /// Stops the program.
    op Trap = "llvm.intr.trap" { format: "attr-dict" }
    /// Stops in the debugger.
    op DebugTrap = "llvm.intr.debugtrap" { format: "attr-dict" }
    /// Promises that `cond` holds.
    op Assume = "llvm.intr.assume" {
        operands: { cond = Type::i1(), op_bundle_operands*: VALUE },
        properties: { op_bundle_sizes: DenseI32 = DenseI32::default(), op_bundle_tags?: &'static [Attr] where STRINGS },
        format: "$cond (custom<BUNDLES>($op_bundle_operands, type($op_bundle_operands), $op_bundle_tags)^)?
                 `:` type($cond) attr-dict",
        verify: verify_bundles,
    }
    /// `val`, which is likely to equal `expected`.
    op Expect = "llvm.intr.expect" {
        operands: { val: SIGNLESS, expected: SIGNLESS },
        results: { res: SIGNLESS },
        traits: [Pure, SameOperandsAndResultType],
        format: "$val `,` $expected attr-dict `:` type($val)",
    }
    /// `val`, which equals `expected` with the probability `prob`.
    op ExpectWithProbability = "llvm.intr.expect.with.probability" {
        operands: { val: SIGNLESS, expected: SIGNLESS },
        results: { res: SIGNLESS },
        properties: { prob: f64 },
        traits: [Pure, SameOperandsAndResultType],
        format: "$val `,` $expected `,` $prob attr-dict `:` type($val)",
    }
    /// Whether the compiler knows `val`; false is always a right answer.
    op IsConstant = "llvm.intr.is.constant" { operands: { val: VALUE }, results: { res = Type::i1() }, traits: [Pure] }
}
