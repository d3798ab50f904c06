//! Whether two memrefs can share memory. They can, unless their origins show otherwise.

use tahr_dialects::memref;
use tahr_ir::{Definition, FlatSymbol, Ir, Op, Traits, Value, function};

/// How many views are looked through, which keeps a query's time constant.
const LONGEST_VIEW_CHAIN: usize = 32;

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Allocation(Op),
    Global(FlatSymbol),
    /// An argument of the function, and whether it is marked `llvm.noalias`.
    Argument(Value, bool),
    Unknown,
}

fn origin(ir: &Ir, memref: Value) -> Origin {
    let viewed = |&view: &Value| memref::view_source(view, ir);
    let root = std::iter::successors(Some(memref), viewed).take(LONGEST_VIEW_CHAIN).last().unwrap_or(memref);
    match root.definition(ir) {
        Definition::Result(op, _) if op.is::<memref::Alloc>(ir) || op.is::<memref::Alloca>(ir) => {
            Origin::Allocation(op)
        }
        Definition::Result(op, _) => {
            op.cast::<memref::GetGlobal>(ir).map_or(Origin::Unknown, |op| Origin::Global(op.name(ir)))
        }
        Definition::Argument(block, position) => match block.parent(ir) {
            Some(function) if function.has(ir, Traits::FunctionLike) && block.is_entry(ir) => {
                let attributes = function::attributes_at(function, ir, "arg_attrs", position);
                Origin::Argument(root, attributes.is_some_and(|attributes| attributes.get("llvm.noalias").is_some()))
            }
            _ => Origin::Unknown,
        },
        Definition::Removed => Origin::Unknown,
    }
}

/// Whether two memrefs of one function may overlap.
pub(crate) fn may_alias(ir: &Ir, a: Value, b: Value) -> bool {
    use Origin::{Allocation, Argument, Global, Unknown};
    match (origin(ir, a), origin(ir, b)) {
        (a, b) if a == b => true,
        (Unknown, _) | (_, Unknown) => true,
        (Allocation(_) | Argument(_, true), _) | (_, Allocation(_) | Argument(_, true)) | (Global(_), Global(_)) => {
            false
        }
        (Argument(..), _) | (_, Argument(..)) => true,
    }
}
