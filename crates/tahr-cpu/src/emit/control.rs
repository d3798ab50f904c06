//! Blocks, and the branches and loops that single operations need.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, BlockArg, BlockCall, JumpTableData, TrapCode};

use super::{Emitter, Reference, Shape, Val};

/// The fewest cases for which a jump table is better than comparisons.
const TABLE_CASES: usize = 4;

/// What a branch passes to parameters that were made from the usual shapes of these values.
fn arguments(values: &[Val]) -> Vec<BlockArg> {
    values.iter().flat_map(|value| value.in_usual_shape().parts()).map(BlockArg::Value).collect()
}

impl Emitter {
    pub fn new_block(&self) -> Block {
        self.function().dfg.make_block()
    }

    /// Gives `block` parameters for one more value.
    pub fn parameter(&self, block: Block, shape: Shape) -> Val<'_> {
        let shape = shape.with_element(shape.element);
        let append = |_| self.function().dfg.append_block_param(block, shape.register());
        self.value(shape, (0..shape.registers()).map(append))
    }

    /// Continues in a new block. The current one must have been ended.
    pub fn enter(&self, block: Block) {
        self.function().layout.append_block(block);
        self.block.set(block);
    }

    pub fn jump(&self, block: Block, values: &[Val]) {
        ins!(self, jump(block, &arguments(values)));
    }

    pub fn branch(&self, condition: Val, taken: (Block, &[Val]), otherwise: (Block, &[Val])) {
        ins!(self, brif(condition.register(), taken.0, &arguments(taken.1), otherwise.0, &arguments(otherwise.1)));
    }

    /// Runs `body` at least once, and again for as long as it gives true with the next state.
    pub fn repeat<'e, const N: usize>(
        &'e self,
        start: [Val<'e>; N],
        body: impl FnOnce([Val<'e>; N]) -> (Val<'e>, [Val<'e>; N]),
    ) -> [Val<'e>; N] {
        let (top, after) = (self.new_block(), self.new_block());
        self.jump(top, &start);
        self.enter(top);
        let (again, next) = body(start.map(|value| self.parameter(top, value.shape)));
        self.branch(again, (top, &next), (after, &[]));
        self.enter(after);
        next
    }

    /// Runs one of two pieces of code, and gives its results.
    pub fn either<'e, const N: usize>(
        &'e self,
        condition: Val<'e>,
        taken: impl FnOnce() -> [Val<'e>; N],
        otherwise: impl FnOnce() -> [Val<'e>; N],
    ) -> [Val<'e>; N] {
        let [first, second, after] = [(); 3].map(|()| self.new_block());
        self.branch(condition, (first, &[]), (second, &[]));
        self.enter(first);
        let results = taken();
        self.jump(after, &results);
        self.enter(second);
        self.jump(after, &otherwise());
        self.enter(after);
        results.map(|result| self.parameter(after, result.shape))
    }

    /// Runs one of two pieces of code that have no results.
    pub fn run_either(&self, condition: Val, taken: impl FnOnce(), otherwise: impl FnOnce()) {
        fn without_results<'e>(code: impl FnOnce()) -> impl FnOnce() -> [Val<'e>; 0] {
            || {
                code();
                []
            }
        }
        self.either(condition, without_results(taken), without_results(otherwise));
    }

    /// Branches to the block of the case that equals `selector`, which is not wide. The cases are in rising order.
    pub fn switch(&self, selector: Val, cases: &[(u64, Block)], default: Block) {
        let (Some(&(first, _)), Some(&(last, _))) = (cases.first(), cases.last()) else {
            return self.jump(default, &[]);
        };
        let [low, high] = [(); 2].map(|()| self.new_block());
        if cases.len() == 1 {
            let equal = selector.compare(IntCC::Equal, selector.int(first as i64));
            self.branch(equal, (cases[0].1, &[]), (default, &[]));
        } else if cases.len() >= TABLE_CASES && last - first < 4 * cases.len() as u64 {
            let mut blocks = vec![default; (last - first) as usize + 1];
            cases.iter().for_each(|&(case, block)| blocks[(case - first) as usize] = block);
            let index = selector.resize(64, false) + (first as i64).wrapping_neg();
            let index = index.preferring(IntCC::UnsignedLessThan, index.int(blocks.len() as i64)).resize(32, false);
            let table = {
                let mut function = self.function();
                let mut call = |block| BlockCall::new(block, [], &mut function.dfg.value_lists);
                let table = JumpTableData::new(call(default), &blocks.into_iter().map(call).collect::<Vec<_>>());
                function.create_jump_table(table)
            };
            ins!(self, br_table(index.register(), table));
        } else {
            let (lower, higher) = cases.split_at(cases.len() / 2);
            let is_low = selector.compare(IntCC::UnsignedLessThan, selector.int(higher[0].0 as i64));
            self.branch(is_low, (low, &[]), (high, &[]));
            for (block, cases) in [(low, lower), (high, higher)] {
                self.enter(block);
                self.switch(selector, cases, default);
            }
        }
    }

    /// Ends the block with a failed check at the current location.
    pub fn fail(&self, message: &str) {
        let place = self.location.get().position().map(|position| format!("{position}: ")).unwrap_or_default();
        let text = self.address(Reference::Bytes(format!("{place}error: {message}\0").into_bytes()));
        self.call_c("tahr_check_failed", &[text], &[]);
        ins!(self, trap(TrapCode::unwrap_user(1)));
        let mut function = self.function();
        if function.layout.entry_block() != Some(self.block.get()) {
            function.layout.set_cold(self.block.get());
        }
    }

    pub fn fail_if(&self, condition: Val, message: &str) {
        let (failure, after) = (self.new_block(), self.new_block());
        self.branch(condition, (failure, &[]), (after, &[]));
        self.enter(failure);
        self.fail(message);
        self.enter(after);
    }
}
