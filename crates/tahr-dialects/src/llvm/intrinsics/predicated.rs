//! Vector operations on the active lanes: those that `mask` sets among the first `evl`.

use tahr_ir::Type;
use tahr_ir::constraints::SIGNLESS;

use crate::llvm::DIALECT;
use crate::llvm::types::constraints::{FLOAT, FLOAT_VECTOR, INT_VECTOR, MASK, PTR, PTR_VECTOR, VALUE, VECTOR};

tahr_ir::ops! {
    family Active { operands: { mask: MASK, evl = Type::i32() } }
    family Computed { results: { res: VALUE }, traits: [Pure] }
    family OneInt: Computed { operands: { a: INT_VECTOR } }
    family TwoInts: OneInt { operands: { b: INT_VECTOR } }
    family OneFloat: Computed { operands: { a: FLOAT_VECTOR } }
    family TwoFloats: OneFloat { operands: { b: FLOAT_VECTOR } }
    family ThreeFloats: TwoFloats { operands: { c: FLOAT_VECTOR } }
    family OnePointer: Computed { operands: { a: PTR_VECTOR } }
    family IntReduction: Computed { operands: { start: SIGNLESS, a: INT_VECTOR } }
    family FloatReduction: Computed { operands: { start: FLOAT, a: FLOAT_VECTOR } }
    family Choice: Computed { operands: { mask: MASK, a: VECTOR, b: VECTOR, evl = Type::i32() } }
    family Read { operands: { ptr: PTR }, results: { res: VALUE } }
    family Write { operands: { value: VECTOR, ptr: PTR } }
    family Strided { operands: { stride: SIGNLESS } }

    /// `add` on the active lanes.
    op Add = "llvm.intr.vp.add": TwoInts + Active;
    /// `sub` on the active lanes.
    op Sub = "llvm.intr.vp.sub": TwoInts + Active;
    /// `mul` on the active lanes.
    op Mul = "llvm.intr.vp.mul": TwoInts + Active;
    /// `sdiv` on the active lanes.
    op SDiv = "llvm.intr.vp.sdiv": TwoInts + Active;
    /// `udiv` on the active lanes.
    op UDiv = "llvm.intr.vp.udiv": TwoInts + Active;
    /// `srem` on the active lanes.
    op SRem = "llvm.intr.vp.srem": TwoInts + Active;
    /// `urem` on the active lanes.
    op URem = "llvm.intr.vp.urem": TwoInts + Active;
    /// `ashr` on the active lanes.
    op AShr = "llvm.intr.vp.ashr": TwoInts + Active;
    /// `lshr` on the active lanes.
    op LShr = "llvm.intr.vp.lshr": TwoInts + Active;
    /// `shl` on the active lanes.
    op Shl = "llvm.intr.vp.shl": TwoInts + Active;
    /// `or` on the active lanes.
    op Or = "llvm.intr.vp.or": TwoInts + Active;
    /// `and` on the active lanes.
    op And = "llvm.intr.vp.and": TwoInts + Active;
    /// `xor` on the active lanes.
    op Xor = "llvm.intr.vp.xor": TwoInts + Active;
    /// `smax` on the active lanes.
    op SMax = "llvm.intr.vp.smax": TwoInts + Active;
    /// `smin` on the active lanes.
    op SMin = "llvm.intr.vp.smin": TwoInts + Active;
    /// `umax` on the active lanes.
    op UMax = "llvm.intr.vp.umax": TwoInts + Active;
    /// `umin` on the active lanes.
    op UMin = "llvm.intr.vp.umin": TwoInts + Active;
    /// `fadd` on the active lanes.
    op FAdd = "llvm.intr.vp.fadd": TwoFloats + Active;
    /// `fsub` on the active lanes.
    op FSub = "llvm.intr.vp.fsub": TwoFloats + Active;
    /// `fmul` on the active lanes.
    op FMul = "llvm.intr.vp.fmul": TwoFloats + Active;
    /// `fdiv` on the active lanes.
    op FDiv = "llvm.intr.vp.fdiv": TwoFloats + Active;
    /// `frem` on the active lanes.
    op FRem = "llvm.intr.vp.frem": TwoFloats + Active;
    /// `fmuladd` on the active lanes.
    op FMulAdd = "llvm.intr.vp.fmuladd": ThreeFloats + Active;
    /// `fma` on the active lanes.
    op Fma = "llvm.intr.vp.fma": ThreeFloats + Active;
    /// `fneg` on the active lanes.
    op FNeg = "llvm.intr.vp.fneg": OneFloat + Active;
    /// `fptrunc` on the active lanes.
    op FPTrunc = "llvm.intr.vp.fptrunc": OneFloat + Active;
    /// `fpext` on the active lanes.
    op FPExt = "llvm.intr.vp.fpext": OneFloat + Active;
    /// `fptoui` on the active lanes.
    op FPToUI = "llvm.intr.vp.fptoui": OneFloat + Active;
    /// `fptosi` on the active lanes.
    op FPToSI = "llvm.intr.vp.fptosi": OneFloat + Active;
    /// `trunc` on the active lanes.
    op Trunc = "llvm.intr.vp.trunc": OneInt + Active;
    /// `zext` on the active lanes.
    op ZExt = "llvm.intr.vp.zext": OneInt + Active;
    /// `sext` on the active lanes.
    op SExt = "llvm.intr.vp.sext": OneInt + Active;
    /// `uitofp` on the active lanes.
    op UIToFP = "llvm.intr.vp.uitofp": OneInt + Active;
    /// `sitofp` on the active lanes.
    op SIToFP = "llvm.intr.vp.sitofp": OneInt + Active;
    /// `inttoptr` on the active lanes.
    op IntToPtr = "llvm.intr.vp.inttoptr": OneInt + Active;
    /// `ptrtoint` on the active lanes.
    op PtrToInt = "llvm.intr.vp.ptrtoint": OnePointer + Active;
    /// `add` over the active lanes.
    op ReduceAdd = "llvm.intr.vp.reduce.add": IntReduction + Active;
    /// `mul` over the active lanes.
    op ReduceMul = "llvm.intr.vp.reduce.mul": IntReduction + Active;
    /// `and` over the active lanes.
    op ReduceAnd = "llvm.intr.vp.reduce.and": IntReduction + Active;
    /// `or` over the active lanes.
    op ReduceOr = "llvm.intr.vp.reduce.or": IntReduction + Active;
    /// `xor` over the active lanes.
    op ReduceXor = "llvm.intr.vp.reduce.xor": IntReduction + Active;
    /// `smax` over the active lanes.
    op ReduceSMax = "llvm.intr.vp.reduce.smax": IntReduction + Active;
    /// `smin` over the active lanes.
    op ReduceSMin = "llvm.intr.vp.reduce.smin": IntReduction + Active;
    /// `umax` over the active lanes.
    op ReduceUMax = "llvm.intr.vp.reduce.umax": IntReduction + Active;
    /// `umin` over the active lanes.
    op ReduceUMin = "llvm.intr.vp.reduce.umin": IntReduction + Active;
    /// `fadd` over the active lanes.
    op ReduceFAdd = "llvm.intr.vp.reduce.fadd": FloatReduction + Active;
    /// `fmul` over the active lanes.
    op ReduceFMul = "llvm.intr.vp.reduce.fmul": FloatReduction + Active;
    /// `fmax` over the active lanes.
    op ReduceFMax = "llvm.intr.vp.reduce.fmax": FloatReduction + Active;
    /// `fmin` over the active lanes.
    op ReduceFMin = "llvm.intr.vp.reduce.fmin": FloatReduction + Active;
    /// `select` on the first `evl` lanes.
    op Select = "llvm.intr.vp.select": Choice;
    /// `a` in the active lanes, and `b` in the others.
    op Merge = "llvm.intr.vp.merge": Choice;
    /// Reads the active lanes.
    op Load = "llvm.intr.vp.load": Read + Active;
    /// Writes the active lanes.
    op Store = "llvm.intr.vp.store": Write + Active;
    /// Reads the active lanes from places `stride` bytes apart.
    op StridedLoad = "llvm.intr.experimental.vp.strided.load": Read + Strided + Active;
    /// Writes the active lanes to places `stride` bytes apart.
    op StridedStore = "llvm.intr.experimental.vp.strided.store": Write + Strided + Active;
}
