//! The instructions that the back ends read, as ops. It needs no LLVM.
//!
//! Each op has a view with `build` and `emit`. The functions of this module make the dialect's types, ask about them,
//! and build the ops whose properties are awkward.

mod address;
mod aggregates;
mod arithmetic;
mod attrs;
mod build;
mod call_syntax;
mod calls;
mod casts;
mod constants;
mod control;
mod function;
mod globals;
mod inlining;
mod intrinsics;
mod labels;
mod memory;
mod symbols;
mod types;
mod unwinding;

pub use address::{GepIndex, GetElementPtr};
pub use aggregates::{ExtractElement, ExtractValue, InsertElement, InsertValue, ShuffleVector};
pub use arithmetic::{
    AShr, Add, And, FAdd, FCmp, FDiv, FMul, FNeg, FRem, FSub, Freeze, ICmp, LShr, Mul, Or, SDiv, SRem, Select, Shl,
    Sub, UDiv, URem, XOr,
};
pub(crate) use attrs::rules::verify_parameters;
pub use attrs::{
    AsmDialect, AtomicBinOp, AtomicOrdering, CConv, ConstantRange, FCmpPredicate, FastMath, GepFlags, ICmpPredicate,
    Linkage, Overflow, PoisonAttr, TailCallKind, UndefAttr, UnnamedAddr, Visibility, ZeroAttr,
};
pub use build::{
    alloca, call, call_func, call_indirect, constant_float, constant_index, constant_int, func, gep, global,
    global_string, switch,
};
pub use calls::{Call, CallIntrinsic, InlineAsm};
pub use casts::{
    AddrSpaceCast, Bitcast, FPExt, FPToSI, FPToUI, FPTrunc, IntToPtr, PtrToInt, SExt, SIToFP, Trunc, UIToFP, ZExt,
};
pub use constants::{AddressOf, Constant, Poison, Undef, Zero, scalar_constant};
pub use control::{Br, CondBr, Return, Switch, Unreachable};
pub use function::Func;
pub use globals::{Global, GlobalCtors, GlobalDtors};
pub use intrinsics::float::{
    ACos, ASin, ATan, ATan2, CopySign, Cos, Cosh, Exp, Exp2, Exp10, FAbs, FCeil, FFloor, FMA, FMulAdd, FTrunc,
    FractionExp, IsFPClass, Llrint, Llround, LoadExp, Log, Log2, Log10, Lrint, Lround, MaxNum, Maximum, MinNum,
    Minimum, Nearbyint, Pow, PowI, Rint, Round, RoundEven, Sin, Sincos, Sinh, Sqrt, Tan, Tanh,
};
pub use intrinsics::integer::{
    Abs, BitReverse, ByteSwap, CountLeadingZeros, CountTrailingZeros, CtPop, Fshl, Fshr, SAddSat, SAddWithOverflow,
    SCmp, SMax, SMin, SMulWithOverflow, SShlSat, SSubSat, SSubWithOverflow, UAddSat, UAddWithOverflow, UCmp, UMax,
    UMin, UMulWithOverflow, UShlSat, USubSat, USubWithOverflow,
};
pub use intrinsics::system::{
    Assume, DebugTrap, Expect, ExpectWithProbability, IsConstant, LifetimeEnd, LifetimeStart, Memcpy, MemcpyInline,
    Memmove, Memset, MemsetInline, Prefetch, PtrMask, StackRestore, StackSave, ThreadlocalAddress, Trap, VaCopy, VaEnd,
    VaStart,
};
pub use intrinsics::vector::{
    GetActiveLaneMask, MaskedCompressStore, MaskedExpandLoad, MaskedGather, MaskedLoad, MaskedScatter, MaskedStore,
    MatrixColumnMajorLoad, MatrixColumnMajorStore, MatrixMultiply, MatrixTranspose, StepVector, VScale,
    VectorDeinterleave2, VectorExtract, VectorInsert, VectorInterleave2, VectorReduceAdd, VectorReduceAnd,
    VectorReduceFAdd, VectorReduceFMax, VectorReduceFMaximum, VectorReduceFMin, VectorReduceFMinimum, VectorReduceFMul,
    VectorReduceMul, VectorReduceOr, VectorReduceSMax, VectorReduceSMin, VectorReduceUMax, VectorReduceUMin,
    VectorReduceXor,
};
pub use memory::{Alloca, AtomicCmpXchg, AtomicRMW, Fence, Load, Store, VaArg};
use tahr_ir::DialectDef;
pub use types::{
    ArrayType, FuncType, Layout, PointerType, StructType, address_space, array_type, as_array, as_struct, is_aggregate,
    is_compatible, is_compatible_float, is_compatible_vector, is_ptr, layout_of, member_type, opaque_struct_type,
    ptr_type, ptr_type_in, struct_type, struct_type_with, void_type,
};

/// The dialect.
pub static DIALECT: DialectDef = DialectDef::new("llvm")
    .summary("LLVM's instructions and intrinsics, which the back ends read.")
    .ops(&[
        address::OPS,
        aggregates::OPS,
        arithmetic::OPS,
        calls::OPS,
        casts::OPS,
        constants::OPS,
        control::OPS,
        function::OPS,
        globals::OPS,
        labels::OPS,
        memory::OPS,
        symbols::OPS,
        unwinding::OPS,
        intrinsics::notes::OPS,
        intrinsics::predicated::OPS,
        intrinsics::rare::OPS,
        intrinsics::float::OPS,
        intrinsics::integer::OPS,
        intrinsics::system::OPS,
        intrinsics::vector::OPS,
    ])
    .types(types::TYPES)
    .attributes(&attrs::ATTRIBUTES)
    .verify_attribute(attrs::rules::verify_attribute)
    .materialize_constant(constants::materialize);
