//! Debug information and other notes for tools, none of which changes what a program computes.

use tahr_ir::constraints::{ANY, SIGNLESS};
use tahr_ir::interfaces::{SlotAccess, SlotUse};
use tahr_ir::{Attr, Type};

use crate::llvm::attrs::rules::{
    ALIAS_SCOPE, DEBUG_EXPRESSION, DEBUG_LABEL, DEBUG_VARIABLE, SHORT_ALIAS_SCOPE, SHORT_DEBUG_LABEL,
};
use crate::llvm::attrs::schemas::DI_EXPRESSION;
use crate::llvm::types::constraints::{PTR, VALUE};
use crate::llvm::{DIALECT, ptr_type};

tahr_ir::ops! {
    family Variable {
        properties: {
            varInfo: Attr where DEBUG_VARIABLE,
            locationExpr: Attr = DI_EXPRESSION.make(vec![None]) where DEBUG_EXPRESSION,
        },
        interfaces: [SlotUse(|_, _, _| Some(SlotAccess::Note))],
        format: "$varInfo ($locationExpr^)? `=` $subject `:` type($subject) attr-dict",
    }
    family Identity {
        results: { res: ANY },
        traits: [SameOperandsAndResultType],
        format: "$subject attr-dict `:` type($subject)",
    }
    family Annotating {
        operands: { annotation: PTR, fileName: PTR, line = Type::i32() },
        same_type: [annotation, fileName],
    }
    family OfPointer { operands: { subject: PTR } }
    family OfInteger { operands: { subject: SIGNLESS } }

    /// Says where a variable of the source lives.
    op DbgDeclare = "llvm.intr.dbg.declare": Variable + OfPointer;
    /// Says what a variable of the source holds.
    op DbgValue = "llvm.intr.dbg.value": Variable { operands: { subject: VALUE } }
    /// Marks a label of the source.
    op DbgLabel = "llvm.intr.dbg.label" {
        properties: { label: Attr where DEBUG_LABEL },
        format: "custom<SHORT_DEBUG_LABEL>($label) attr-dict",
    }
    /// Says where an alias scope starts.
    op NoAliasScopeDecl = "llvm.intr.experimental.noalias.scope.decl" {
        properties: { scope: Attr where ALIAS_SCOPE },
        format: "custom<SHORT_ALIAS_SCOPE>($scope) attr-dict",
    }
    /// Promises that `size` bytes do not change until the matching `invariant.end`.
    op InvariantStart = "llvm.intr.invariant.start": OfPointer {
        results: { res = ptr_type() },
        properties: { size: i64 },
        format: "$size `,` $subject attr-dict `:` type($subject)",
    }
    /// Ends such a promise.
    op InvariantEnd = "llvm.intr.invariant.end" {
        operands: { start = ptr_type(), subject: PTR },
        properties: { size: i64 },
        format: "$start `,` $size `,` $subject attr-dict `:` type($subject)",
    }
    /// The same pointer in a new invariant group.
    op LaunderInvariantGroup = "llvm.intr.launder.invariant.group": Identity + OfPointer;
    /// The same pointer in no invariant group.
    op StripInvariantGroup = "llvm.intr.strip.invariant.group": Identity + OfPointer;
    /// The same value under a new name.
    op SSACopy = "llvm.intr.ssa.copy": Identity { operands: { subject: ANY }, traits: [Pure] }
    /// Attaches a string to a variable.
    op VarAnnotation = "llvm.intr.var.annotation": OfPointer + Annotating {
        operands: { arguments: PTR },
        same_type: [annotation, arguments],
    }
    /// Attaches a string to a pointer, and gives the pointer.
    op PtrAnnotation = "llvm.intr.ptr.annotation": OfPointer + Annotating {
        operands: { arguments: PTR },
        results: { res: PTR },
        types: { res = subject, arguments = annotation },
    }
    /// Attaches a string to an integer, and gives the integer.
    op Annotation = "llvm.intr.annotation": OfInteger + Annotating {
        results: { res: SIGNLESS },
        types: { res = subject },
    }
}
