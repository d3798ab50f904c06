//! The ops that are one instruction each.

use tahr_dialects::llvm::{
    self, Alloca, AtomicBinOp, AtomicOrdering, FCmpPredicate, GepIndex, GetElementPtr, ICmpPredicate,
};
use tahr_ir::{DenseI32, DenseI64, Op};

use crate::function::Body;
use crate::spelling::{self, alignment, marks, property, word_if};
use crate::{Text, unsupported};

impl Body<'_, '_> {
    /// What follows the name of the op's result, unless it needs no line.
    pub fn instruction(&mut self, op: Op) -> Result<Option<String>, String> {
        let ir = self.ir;
        let (operands, flags) = (op.operands(ir), spelling::flags(op, ir));
        let name = op.name(ir).strip_prefix("llvm.").filter(|_| op.def(ir).is_registered()).unwrap_or_default();
        Ok(Some(match name {
            "add" | "sub" | "mul" | "udiv" | "sdiv" | "urem" | "srem" | "and" | "or" | "xor" | "shl" | "lshr"
            | "ashr" | "fadd" | "fsub" | "fmul" | "fdiv" | "frem" | "icmp" | "fcmp" => {
                let predicate = match name {
                    "icmp" => property(op, ir, "predicate").map(ICmpPredicate::word),
                    _ => property(op, ir, "predicate").map(FCmpPredicate::word),
                };
                let predicate = word_if(true, predicate.unwrap_or_default().trim_start_matches('_'));
                format!("{name}{flags}{predicate} {}, {}", self.typed(operands[0])?, self.value(operands[1]))
            }
            "fneg" | "select" | "freeze" | "extractelement" | "insertelement" => {
                format!("{name}{flags} {}", self.all_typed(operands)?)
            }
            "bitcast" | "addrspacecast" | "inttoptr" | "ptrtoint" | "sext" | "zext" | "trunc" | "sitofp" | "uitofp"
            | "fptosi" | "fptoui" | "fpext" | "fptrunc" => {
                // Only `bitcast` may leave a type as it is.
                let is_idle = operands[0].ty(ir) == op.result(ir).ty(ir);
                let head = if is_idle { "bitcast".into() } else { format!("{name}{flags}") };
                format!("{head} {} to {}", self.typed(operands[0])?, self.result_type(op)?)
            }
            "extractvalue" | "insertvalue" => {
                let position: DenseI64 = property(op, ir, "position").unwrap_or_default();
                let indices: String = position.iter().map(|index| format!(", {index}")).collect();
                let head =
                    if position.is_empty() { return Err("needs a position that is not empty".into()) } else { name };
                format!("{head} {}{indices}", self.all_typed(operands)?)
            }
            "shufflevector" => format!("{name} {}, {}", self.all_typed(operands)?, shuffle_mask(op, ir)),
            "va_arg" => format!("{name} {}, {}", self.typed(operands[0])?, self.result_type(op)?),
            "return" if operands.is_empty() => "ret void".into(),
            "return" => format!("ret {}", self.typed(operands[0])?),
            "unreachable" => name.into(),
            "load" | "store" | "atomicrmw" | "cmpxchg" | "fence" => self.access(op, name)?,
            _ => match (op.cast::<Alloca>(ir), op.cast::<GetElementPtr>(ir)) {
                (Some(slot), _) => self.alloca(slot)?,
                (_, Some(address)) => self.address(address)?,
                _ => return self.call(op).unwrap_or_else(|| Err(unsupported(op, ir))),
            },
        }))
    }

    /// The type of the op's result, or `void`.
    pub fn result_type(&mut self, op: Op) -> Text {
        self.emitter.result_type(op.results(self.ir).first().map(|result| result.ty(self.ir)))
    }

    fn alloca(&mut self, op: Alloca) -> Text {
        let ir = self.ir;
        let space = spelling::address_space(llvm::address_space(op.res(ir).ty(ir)).unwrap_or(0));
        let (ty, count) = (self.emitter.ty(op.elem_type(ir))?, self.typed(op.array_size(ir))?);
        let (mark, comma) = (marks(*op, ir, &[("inalloca", "inalloca")]), if space.is_empty() { "" } else { "," });
        Ok(format!("alloca{mark} {ty}, {count}{}{comma}{space}", alignment(*op, ir, ", ")?))
    }

    fn address(&mut self, op: GetElementPtr) -> Text {
        let ir = self.ir;
        let (ty, base) = (self.emitter.ty(op.elem_type(ir))?, self.typed(op.base(ir))?);
        let mut text = format!("getelementptr{} {ty}, {base}", spelling::flags(*op, ir));
        for index in op.indices(ir) {
            text += &match index {
                GepIndex::Constant(index) => format!(", i32 {index}"),
                GepIndex::Dynamic(value) => format!(", {}", self.typed(value)?),
            };
        }
        Ok(text)
    }

    fn access(&mut self, op: Op, name: &str) -> Text {
        let ir = self.ir;
        let orderings = ["ordering", "success_ordering", "failure_ordering"].into_iter();
        let orderings = orderings.filter_map(|name| property::<AtomicOrdering>(op, ir, name));
        let orderings: String = orderings.map(|one| word_if(one != AtomicOrdering::NotAtomic, one.word())).collect();
        let scope = property(op, ir, "syncscope").map(|scope| format!(" syncscope({})", spelling::string(scope)));
        let words = [
            name.into(),
            word_if(matches!(name, "load" | "store") && !orderings.is_empty(), "atomic"),
            marks(op, ir, &[("weak", "weak"), ("volatile_", "volatile")]),
            word_if(true, property(op, ir, "bin_op").map_or("", AtomicBinOp::word).trim_start_matches('_')),
            if name == "load" { format!(" {},", self.result_type(op)?) } else { String::new() },
            word_if(true, &self.all_typed(op.operands(ir))?),
            scope.unwrap_or_default(),
            orderings,
            alignment(op, ir, ", ")?,
        ];
        Ok(words.concat())
    }
}

fn shuffle_mask(op: Op, ir: &tahr_ir::Ir) -> String {
    let mask: DenseI32 = property(op, ir, "mask").unwrap_or_default();
    if op.result(ir).ty(ir).is_scalable() {
        return format!("<vscale x {} x i32> zeroinitializer", mask.len());
    }
    let lanes: Vec<_> =
        mask.iter().map(|&lane| if lane < 0 { "i32 poison".into() } else { format!("i32 {lane}") }).collect();
    format!("<{} x i32> <{}>", lanes.len(), lanes.join(", "))
}
