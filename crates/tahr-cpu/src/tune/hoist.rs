//! Places instructions outside the loops that they do not depend on.

use cranelift_codegen::dominator_tree::DominatorTree;
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{Block, Function, Inst, InstructionData, Opcode, Value, ValueDef, types};
use cranelift_codegen::loop_analysis::LoopAnalysis;
use rustc_hash::FxHashMap;

/// The most loops that an instruction leaves. Further out it would save little, and hold a register for long.
const MAX_LEVELS: usize = 3;

/// Must be given the instructions of a function in reverse post-order.
pub(super) struct Hoister<'f> {
    pub function: &'f mut Function,
    tree: &'f DominatorTree,
    loops: &'f LoopAnalysis,
    ranks: SecondaryMap<Block, u32>,
    /// The newest copy of each instruction that was made here.
    made: FxHashMap<InstructionData, Value>,
}

impl<'f> Hoister<'f> {
    pub fn new(function: &'f mut Function, tree: &'f DominatorTree, loops: &'f LoopAnalysis) -> Self {
        let mut ranks = SecondaryMap::new();
        tree.cfg_rpo().zip(0..).for_each(|(&block, rank)| ranks[block] = rank);
        Self { function, tree, loops, ranks, made: FxHashMap::default() }
    }

    fn block_of(&self, instruction: Inst) -> Block {
        self.function.layout.inst_block(instruction).expect("the instruction is in the function")
    }

    fn home(&self, value: Value) -> Block {
        match self.function.dfg.value_def(value) {
            ValueDef::Param(block, _) => block,
            definition => self.block_of(definition.unwrap_inst()),
        }
    }

    /// A number that is smaller for a value whose block comes earlier.
    pub fn age(&self, value: Value) -> u32 {
        self.ranks[self.home(value)]
    }

    /// The branch that leads into the innermost loop around `instruction`.
    fn before_loop(&self, instruction: Inst) -> Option<Inst> {
        let block = self.block_of(instruction);
        let before = self.tree.idom(self.loops.loop_header(self.loops.innermost_loop(block)?))?;
        let is_outside = self.loops.loop_level(before) < self.loops.loop_level(block);
        self.function.layout.last_inst(before).filter(|_| is_outside)
    }

    pub fn lift_constant(&mut self, constant: Inst) {
        if let Some(place) = self.before_loop(constant) {
            self.function.layout.remove_inst(constant);
            self.function.layout.insert_inst(constant, place);
        }
    }

    /// The result of a 64-bit instruction, which is made unless `user` can already see a copy.
    fn make(&mut self, data: InstructionData, operands: &[Value], user: Inst) -> Value {
        let sees = |place: Inst, value: Value| self.tree.block_dominates(self.home(value), self.block_of(place));
        if let Some(&known) = self.made.get(&data).filter(|&&known| sees(user, known)) {
            return known;
        }
        let outward = std::iter::successors(Some(user), |&place| self.before_loop(place)).take(MAX_LEVELS + 1);
        let place = outward.take_while(|&place| operands.iter().all(|&operand| sees(place, operand))).last();
        let instruction = self.function.dfg.make_inst(data);
        self.function.dfg.make_inst_results(instruction, types::I64);
        self.function.layout.insert_inst(instruction, place.unwrap_or(user));
        let result = self.function.dfg.first_result(instruction);
        self.made.insert(data, result);
        result
    }

    pub fn constant(&mut self, value: i64, user: Inst) -> Value {
        self.make(InstructionData::UnaryImm { opcode: Opcode::Iconst, imm: value.into() }, &[], user)
    }

    pub fn binary(&mut self, opcode: Opcode, args: [Value; 2], user: Inst) -> Value {
        self.make(InstructionData::Binary { opcode, args }, &args, user)
    }
}
