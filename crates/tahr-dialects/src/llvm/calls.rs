//! Calls.

use tahr_ir::{Attr, DenseI32, FlatSymbol, Ir, Value};

use super::types::constraints::VALUE;
use super::{CConv, DIALECT, FastMath, FuncType, TailCallKind};

tahr_ir::ops! {
    /// Calls the function `callee`, or without one the pointer that is the first operand. A call of a variadic
    /// function states its type in `var_callee_type`. [`call`](super::call) and its kin build it.
    op Call = "llvm.call" {
        operands: { callee_operands*: VALUE, op_bundle_operands*: VALUE },
        results: { returned?: VALUE },
        properties: {
            callee?: FlatSymbol, var_callee_type?: &'static FuncType, CConv: CConv = CConv::C,
            op_bundle_sizes: DenseI32 = DenseI32::default(), op_bundle_tags?: &'static [Attr],
            arg_attrs?: &'static [Attr], res_attrs?: &'static [Attr],
            fastmathFlags: FastMath = FastMath::NONE, TailCallKind: TailCallKind = TailCallKind::None,
            memory_effects?: Attr, convergent?: (), no_unwind?: (), will_return?: (), no_inline?: (),
            always_inline?: (), inline_hint?: (),
            access_groups?: Attr, alias_scopes?: Attr, noalias_scopes?: Attr, tbaa?: Attr,
        },
    }
}

impl Call {
    /// The pointer that an indirect call calls.
    pub fn target(self, ir: &Ir) -> Option<Value> {
        self.callee_operands(ir).first().copied().filter(|_| self.callee(ir).is_none())
    }

    /// The values that the function gets.
    pub fn arguments(self, ir: &Ir) -> &[Value] {
        &self.callee_operands(ir)[usize::from(self.target(ir).is_some())..]
    }
}
