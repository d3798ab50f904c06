//! Global variables, and what else stands at the top of a module.

use tahr_ir::{Attr, SymbolName, Type};

use super::{DIALECT, Linkage, UnnamedAddr, Visibility};

tahr_ir::ops! {
    /// A variable or a constant in static memory. It starts as `value`, or as what `initializer` returns; with
    /// neither, it is defined elsewhere. [`global`](super::global) builds it.
    op Global = "llvm.mlir.global" {
        properties: {
            sym_name: SymbolName, global_type: Type, linkage: Linkage, constant?: (), value?: Attr, alignment?: i64,
            addr_space: i32 = 0, dso_local?: (), thread_local_?: (), externally_initialized?: (),
            unnamed_addr?: UnnamedAddr, visibility_: Visibility = Visibility::Default, section?: &'static str,
            comdat?: Attr, dbg_exprs?: Attr, target_specific_attrs?: &'static [Attr],
        },
        regions: { initializer },
        traits: [Symbol, IsolatedFromAbove, SingleBlock],
    }
    /// The functions that run before `main`, those of lower priority first.
    op GlobalCtors = "llvm.mlir.global_ctors" {
        properties: { ctors: &'static [Attr], priorities: &'static [Attr], data: &'static [Attr] },
        format: "`ctors` `=` $ctors `,` `priorities` `=` $priorities `,` `data` `=` $data attr-dict",
    }
    /// The functions that run at exit, those of higher priority first.
    op GlobalDtors = "llvm.mlir.global_dtors" {
        properties: { dtors: &'static [Attr], priorities: &'static [Attr], data: &'static [Attr] },
        format: "`dtors` `=` $dtors `,` `priorities` `=` $priorities `,` `data` `=` $data attr-dict",
    }
}
