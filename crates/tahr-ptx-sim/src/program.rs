//! A decoded module.

use std::ops::Range;

use crate::error::{Position, Result, bail};
use crate::types::{Space, Type};

/// One value for each thread of a warp. Bits above a register's width are zero.
pub(crate) type Row = [u64; 32];

/// A set of a warp's threads.
pub(crate) type Lanes = u32;

/// What registers and memory hold before they are written, so that a use does not pass for zero.
pub(crate) const GARBAGE: u64 = 0xcdcd_cdcd_cdcd_cdcd;

#[inline]
pub(crate) fn each_lane(mut lanes: Lanes) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (lanes != 0).then(|| lanes.trailing_zeros() as usize % 32)?;
        lanes &= lanes - 1;
        Some(lane)
    })
}

/// Those of `lanes` that pass `test`.
#[inline]
pub(crate) fn lanes_where(lanes: Lanes, test: impl Fn(usize) -> bool) -> Lanes {
    each_lane(lanes).fold(0, |found, lane| found | Lanes::from(test(lane)) << lane)
}

#[derive(Default)]
pub(crate) struct Program {
    pub text: String,
    /// The number in `.target sm_NN`.
    pub chip: u32,
    /// The instructions of all functions.
    pub code: Vec<Instruction>,
    /// For each instruction, its place in the order in which the parts of a split warp run.
    pub ranks: Vec<u32>,
    pub functions: Vec<Function>,
    pub globals: Vec<GlobalVariable>,
    /// The first stands for all dynamic shared memory.
    pub shared: Vec<SharedVariable>,
}

pub(crate) struct GlobalVariable {
    pub name: String,
    pub size: usize,
    pub constant: bool,
    /// The first bytes. The rest are zero.
    pub initial: Vec<u8>,
    /// The offsets at which the initial value holds an address.
    pub addresses: Vec<(usize, Operand)>,
}

pub(crate) struct SharedVariable {
    pub name: String,
    pub address: u64,
    pub size: usize,
    pub alignment: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Builtin {
    Print,
    AssertFail,
    Malloc,
    Free,
}

#[derive(Default)]
pub(crate) struct Function {
    pub name: String,
    pub is_kernel: bool,
    /// The first instruction, if there is a body.
    pub entry: Option<usize>,
    pub builtin: Option<Builtin>,
    pub parameters: Vec<Slot>,
    pub results: Vec<Slot>,
    /// The mask of each register's bits.
    pub registers: Vec<u64>,
    /// The variables in the local memory of a call, in order.
    pub locals: Vec<(Range<usize>, String)>,
    pub frame_size: usize,
    pub frame_alignment: usize,
    /// The functions and shared variables that the body names.
    pub used_functions: Vec<usize>,
    pub used_shared: Vec<usize>,
    pub most_threads: Option<u64>,
    pub required_block: Option<[u64; 3]>,
}

impl Function {
    pub fn check_call(&self, arguments: &[Slot], results: &[Slot]) -> Result<()> {
        let agree = |formal: &[Slot], actual: &[Slot], allows_literals| {
            formal.len() == actual.len()
                && formal.iter().zip(actual).all(|(formal, actual)| match actual.size() {
                    None => allows_literals && formal.size() <= Some(8),
                    size => size == formal.size(),
                })
        };
        if self.is_kernel {
            bail!("the kernel '{}' cannot be called", self.name);
        }
        if !agree(&self.parameters, arguments, true) || !agree(&self.results, results, false) {
            bail!("the call's arguments or results differ in number or size from those of '{}'", self.name);
        }
        Ok(())
    }
}

/// Where an argument or a result is.
#[derive(Clone, Copy)]
pub(crate) enum Slot {
    Register(Register, usize),
    Immediate(u64),
    /// In the frame's local memory, or among a kernel's parameters.
    Memory {
        offset: usize,
        size: usize,
    },
}

impl Slot {
    /// The size in bytes. A literal fits any.
    pub fn size(self) -> Option<usize> {
        match self {
            Self::Register(_, size) | Self::Memory { size, .. } => Some(size),
            Self::Immediate(_) => None,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Register {
    pub index: usize,
    pub mask: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Operand {
    Register(usize),
    /// The opposite of a predicate register.
    Not(usize),
    Immediate(u64),
    Special(Special),
    /// A local address, by its offset in the frame.
    Local(u64),
    /// The address of a global or constant variable, plus an offset.
    Global(usize, u64),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Special {
    Thread(usize),
    BlockSize(usize),
    Block(usize),
    GridSize(usize),
    Warp,
    Lane,
    /// The mask of some of the lanes: those below the thread's own, its own, and those above.
    LaneMask([bool; 3]),
    DynamicSharedSize,
    Clock {
        mask: u64,
    },
}

/// Computes one result from up to four operands for some lanes, and masks it to its register.
pub(crate) type Formula = Box<dyn Fn(&[Row; 4], Lanes, u64, &mut Row) + Send + Sync>;

/// Gives memory's new value from its old one and up to two operands.
pub(crate) type Update = Box<dyn Fn(u64, u64, u64) -> u64 + Send + Sync>;

pub(crate) struct Instruction {
    pub guard: Option<Operand>,
    pub action: Action,
    pub position: Position,
}

/// The memory operand of an instruction.
#[derive(Clone, Copy)]
pub(crate) struct Access {
    pub space: Space,
    pub base: Operand,
    pub offset: u64,
    pub element: Type,
    /// Volatile or atomic: two such accesses do not race.
    pub strong: bool,
    /// Acquires or releases, as a fence does.
    pub orders: bool,
}

pub(crate) enum Action {
    Compute { operands: Vec<Operand>, results: Vec<(Register, Formula)> },
    Load { access: Access, targets: Vec<Register> },
    Store { access: Access, values: Vec<Operand> },
    Atomic { access: Access, target: Option<Register>, operands: [Operand; 2], update: Update },
    Branch(usize),
    BranchTable { index: Operand, targets: Vec<usize> },
    Call { callee: Operand, arguments: Vec<Slot>, results: Vec<Slot> },
    Return,
    Exit,
    Trap,
    Barrier(Barrier),
    Collective(Collective),
    ActiveMask(Register),
    Fence,
    Sleep,
}

pub(crate) struct Barrier {
    pub number: Operand,
    pub threads: Option<Operand>,
    pub waits: bool,
    /// All threads of a warp must execute this same instruction.
    pub aligned: bool,
    pub reduction: Option<(Vote, Register, Operand)>,
}

/// An instruction in which the threads of a warp meet.
pub(crate) struct Collective {
    pub kind: Meeting,
    /// Who takes part. Without it, those threads that happen to execute together.
    pub members: Option<Operand>,
    pub operands: Vec<Operand>,
    pub target: Option<Register>,
    pub flag: Option<Register>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Meeting {
    Synchronise,
    Shuffle(Shuffle),
    Vote(Vote),
    MatchAny,
    MatchAll,
    Reduce(Reduction, Type),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shuffle {
    Up,
    Down,
    Butterfly,
    Index,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Vote {
    All,
    Any,
    Uniform,
    Ballot,
    Count,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reduction {
    Add,
    Min,
    Max,
    And,
    Or,
    Xor,
}

impl Reduction {
    pub const NAMES: [(&str, Self); 6] = [
        ("add", Self::Add),
        ("min", Self::Min),
        ("max", Self::Max),
        ("and", Self::And),
        ("or", Self::Or),
        ("xor", Self::Xor),
    ];

    pub fn is_bitwise(self) -> bool {
        matches!(self, Self::And | Self::Or | Self::Xor)
    }

    pub fn apply(self, ty: Type, a: u64, b: u64) -> u64 {
        match self {
            Self::Add => a.wrapping_add(b),
            Self::Min => ty.number(a).min(ty.number(b)) as u64,
            Self::Max => ty.number(a).max(ty.number(b)) as u64,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
        }
    }
}
