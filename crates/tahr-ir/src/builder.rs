//! Creating ops at a place.

use std::ops::{Deref, DerefMut};

use crate::{Attr, Block, Definition, DialectDef, Ir, Location, Mapping, Op, OpState, Region, Type, Value};

/// A place between ops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InsertPoint {
    /// Just before an op.
    Before(Op),
    /// After the last op of a block.
    End(Block),
}

impl InsertPoint {
    /// Just after an op that is in a block.
    pub fn after(ir: &Ir, op: Op) -> Self {
        op.next(ir).map_or_else(|| Self::End(op.block(ir).expect("the op to insert after is in a block")), Self::Before)
    }

    /// Before the first op of a block.
    pub fn start(ir: &Ir, block: Block) -> Self {
        block.first(ir).map_or(Self::End(block), Self::Before)
    }

    /// The first place at which a value can be used.
    pub fn after_definition(ir: &Ir, value: Value) -> Self {
        match value.definition(ir) {
            Definition::Result(op, _) => Self::after(ir, op),
            Definition::Argument(block, _) => Self::start(ir, block),
            Definition::Removed => panic!("a removed value has no place"),
        }
    }

    /// The block that the place is in.
    pub fn block(self, ir: &Ir) -> Block {
        match self {
            Self::Before(op) => op.block(ir).expect("the op to insert before is in a block"),
            Self::End(block) => block,
        }
    }
}

/// An arena with a place for new ops and a location to give them. It dereferences to the [`Ir`], so it is also what
/// rewrite patterns change the program through. Ops are made by their views: `arith::AddI::emit(b, x, y)`.
pub struct Builder<'a> {
    ir: &'a mut Ir,
    /// Where the next op goes.
    pub point: InsertPoint,
    /// What the next op gets as its location.
    pub location: Location,
}

impl<'a> Builder<'a> {
    /// A builder for a place.
    pub fn new(ir: &'a mut Ir, point: InsertPoint, location: Location) -> Self {
        Self { ir, point, location }
    }

    /// A builder for ops that go before `op` and take its location.
    pub fn before(ir: &'a mut Ir, op: impl Into<Op>) -> Self {
        let op = op.into();
        Self { location: op.location(ir), point: InsertPoint::Before(op), ir }
    }

    /// A second builder, for another place, with this one's location.
    pub fn at(&mut self, point: InsertPoint) -> Builder<'_> {
        Builder { ir: self.ir, point, location: self.location }
    }

    /// A second builder for the end of `block`.
    pub fn at_end(&mut self, block: Block) -> Builder<'_> {
        self.at(InsertPoint::End(block))
    }

    /// Creates an op here.
    pub fn build(&mut self, state: OpState) -> Op {
        let op = self.ir.create(state);
        self.ir.insert(op, self.point);
        op
    }

    /// Copies an op to here, as [`Ir::clone_op`] does.
    pub fn copy(&mut self, op: Op, mapping: &mut Mapping) -> Op {
        let copy = self.ir.clone_op(op, mapping);
        self.ir.insert(copy, self.point);
        copy
    }

    /// Adds a block with arguments of the given types at the end of `region`.
    pub fn new_block(&mut self, region: Region, arguments: &[Type]) -> Block {
        let block = self.ir.create_block();
        self.ir.append_block(region, block);
        for &ty in arguments {
            self.ir.add_argument(block, ty, self.location);
        }
        block
    }

    /// Creates the op with which `dialect` writes a constant, if it has one for this value.
    pub fn constant_of(&mut self, dialect: &DialectDef, value: Attr, ty: Type) -> Option<Value> {
        dialect.materialize_constant?(self, value, ty)
    }

    /// What the `build` functions of typed views come down to. `state` has its properties and successors.
    #[doc(hidden)]
    pub fn build_declared(&mut self, mut state: OpState, operands: &[&[Value]], results: Option<&[&[Type]]>) -> Op {
        state.set_operand_groups(operands);
        match results {
            Some(groups) => groups.iter().for_each(|group| state.result_types.extend_from_slice(group)),
            None => {
                state.infer_results(self.ir, operands).unwrap_or_else(|why| panic!("'{}' op {why}", state.def.name))
            }
        }
        self.build(state)
    }
}

impl Deref for Builder<'_> {
    type Target = Ir;

    #[inline]
    fn deref(&self) -> &Ir {
        self.ir
    }
}

impl DerefMut for Builder<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Ir {
        self.ir
    }
}
