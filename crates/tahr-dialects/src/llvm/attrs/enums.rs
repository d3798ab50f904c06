//! The properties that are one of a few words.

use tahr_ir::enum_property;

enum_property! {
    /// What `llvm.icmp` asks.
    pub enum ICmpPredicate: i64 {
        Eq = 0 => "eq", Ne = 1 => "ne", Slt = 2 => "slt", Sle = 3 => "sle", Sgt = 4 => "sgt", Sge = 5 => "sge",
        Ult = 6 => "ult", Ule = 7 => "ule", Ugt = 8 => "ugt", Uge = 9 => "uge",
    }
}

enum_property! {
    /// What `llvm.fcmp` asks. With a NaN operand, the ordered (`o`) ones are false and the unordered (`u`) ones true.
    pub enum FCmpPredicate: i64 {
        False = 0 => "_false", Oeq = 1 => "oeq", Ogt = 2 => "ogt", Oge = 3 => "oge", Olt = 4 => "olt",
        Ole = 5 => "ole", One = 6 => "one", Ord = 7 => "ord", Ueq = 8 => "ueq", Ugt = 9 => "ugt", Uge = 10 => "uge",
        Ult = 11 => "ult", Ule = 12 => "ule", Une = 13 => "une", Uno = 14 => "uno", True = 15 => "_true",
    }
}

enum_property! {
    /// How `llvm.atomicrmw` combines the old value with its operand.
    pub enum AtomicBinOp: i64 {
        Xchg = 0 => "xchg", Add = 1 => "add", Sub = 2 => "sub", And = 3 => "_and", Nand = 4 => "nand", Or = 5 => "_or",
        Xor = 6 => "_xor", Max = 7 => "max", Min = 8 => "min", UMax = 9 => "umax", UMin = 10 => "umin",
        FAdd = 11 => "fadd", FSub = 12 => "fsub", FMax = 13 => "fmax", FMin = 14 => "fmin",
        UIncWrap = 15 => "uinc_wrap", UDecWrap = 16 => "udec_wrap", USubCond = 17 => "usub_cond",
        USubSat = 18 => "usub_sat", FMaximum = 19 => "fmaximum", FMinimum = 20 => "fminimum",
    }
}

enum_property! {
    /// How an access is ordered against those of other threads.
    #[derive(PartialOrd, Ord)]
    pub enum AtomicOrdering: i64 {
        NotAtomic = 0 => "not_atomic", Unordered = 1 => "unordered", Monotonic = 2 => "monotonic",
        Acquire = 4 => "acquire", Release = 5 => "release", AcqRel = 6 => "acq_rel", SeqCst = 7 => "seq_cst",
    }
}

enum_property! {
    /// How the linker treats a symbol.
    pub enum Linkage = "llvm.linkage" {
        External => "external", AvailableExternally => "available_externally", Linkonce => "linkonce",
        LinkonceOdr => "linkonce_odr", Weak => "weak", WeakOdr => "weak_odr", Appending => "appending",
        Internal => "internal", Private => "private", ExternWeak => "extern_weak", Common => "common",
    }
}

enum_property! {
    /// Whether other shared objects see a symbol, and may replace it.
    pub enum Visibility: i64 { Default = 0 => "", Hidden = 1 => "hidden", Protected = 2 => "protected" }
}

enum_property! {
    /// Where the address of a symbol does not matter, so that equal ones may be merged.
    pub enum UnnamedAddr: i64 { None = 0 => "", Local = 1 => "local_unnamed_addr", Global = 2 => "unnamed_addr" }
}

enum_property! {
    /// Whether a call may, must or must not reuse its caller's frame.
    pub enum TailCallKind = "llvm.tailcallkind" {
        None => "none", Tail => "tail", MustTail => "musttail", NoTail => "notail",
    }
}

enum_property! {
    /// A calling convention. The number is LLVM's.
    pub enum CConv = "llvm.cconv" {
        C = 0 => "ccc", Fast = 8 => "fastcc", Cold = 9 => "coldcc", Ghc = 10 => "cc_10", HiPe = 11 => "cc_11",
        AnyReg = 13 => "anyregcc", PreserveMost = 14 => "preserve_mostcc", PreserveAll = 15 => "preserve_allcc",
        Swift = 16 => "swiftcc", CxxFastTls = 17 => "cxx_fast_tlscc", Tail = 18 => "tailcc",
        CfGuardCheck = 19 => "cfguard_checkcc", SwiftTail = 20 => "swifttailcc", X86StdCall = 64 => "x86_stdcallcc",
        X86FastCall = 65 => "x86_fastcallcc", ArmApcs = 66 => "arm_apcscc", ArmAapcs = 67 => "arm_aapcscc",
        ArmAapcsVfp = 68 => "arm_aapcs_vfpcc", Msp430Interrupt = 69 => "msp430_intrcc",
        X86ThisCall = 70 => "x86_thiscallcc", PtxKernel = 71 => "ptx_kernelcc", PtxDevice = 72 => "ptx_devicecc",
        SpirFunc = 75 => "spir_funccc", SpirKernel = 76 => "spir_kernelcc", IntelOclBuiltin = 77 => "intel_ocl_bicc",
        SystemV = 78 => "x86_64_sysvcc", Win64 = 79 => "win64cc", X86VectorCall = 80 => "x86_vectorcallcc",
        Hhvm = 81 => "hhvmcc", HhvmC = 82 => "hhvm_ccc", X86Interrupt = 83 => "x86_intrcc",
        AvrInterrupt = 84 => "avr_intrcc", AvrBuiltin = 86 => "avr_builtincc", AmdGpuVs = 87 => "amdgpu_vscc",
        AmdGpuGs = 88 => "amdgpu_gscc", AmdGpuCs = 90 => "amdgpu_cscc", AmdGpuKernel = 91 => "amdgpu_kernelcc",
        X86RegCall = 92 => "x86_regcallcc", AmdGpuHs = 93 => "amdgpu_hscc", Msp430Builtin = 94 => "msp430_builtincc",
        AmdGpuLs = 95 => "amdgpu_lscc", AmdGpuEs = 96 => "amdgpu_escc", AArch64Vector = 97 => "aarch64_vectorcallcc",
        AArch64SveVector = 98 => "aarch64_sve_vectorcallcc", EmscriptenInvoke = 99 => "wasm_emscripten_invokecc",
        AmdGpuGfx = 100 => "amdgpu_gfxcc", M68kInterrupt = 101 => "m68k_intrcc",
    }
}

enum_property! {
    /// Which copy of a group the linker keeps.
    pub enum ComdatKind: i64 {
        Any = 0 => "any", ExactMatch = 1 => "exactmatch", Largest = 2 => "largest",
        NoDeduplicate = 3 => "nodeduplicate",
        SameSize = 4 => "samesize",
    }
}

enum_property! {
    /// The syntax of x86 assembly.
    pub enum AsmDialect: i64 { Att = 0 => "att", Intel = 1 => "intel" }
}

enum_property! {
    /// How a constrained float operation rounds.
    pub enum RoundingMode: i64 {
        TowardZero = 0 => "towardzero", ToNearest = 1 => "tonearest", Upward = 2 => "upward",
        Downward = 3 => "downward",
        ToNearestAway = 4 => "tonearestaway", Dynamic = 7 => "dynamic",
    }
}

enum_property! {
    /// How far a constrained float operation keeps to the exceptions that it would raise.
    pub enum FloatExceptions: i64 { Ignore = 0 => "ignore", MayTrap = 1 => "maytrap", Strict = 2 => "strict" }
}
