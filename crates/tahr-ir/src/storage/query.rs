//! What handles can be asked.

use std::any::Any;
use std::fmt::Display;
use std::iter::successors;
use std::ops::Range;

use super::{Block, Ir, Op, Owner, Region, Value};
use crate::{Attr, Diagnostic, Location, NamedAttr, OpDef, OpView, Traits, Type};

/// What defines a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Definition {
    /// The op's result at a position.
    Result(Op, usize),
    /// The block's argument at a position.
    Argument(Block, usize),
    /// Nothing any more: it was an argument that has been removed.
    Removed,
}

/// One operand of one op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    /// The op.
    pub user: Op,
    /// The position among its operands.
    pub position: usize,
}

impl Op {
    /// The definition.
    #[inline]
    pub fn def(self, ir: &Ir) -> &'static OpDef {
        ir.ops[self].def
    }

    /// `dialect.mnemonic`.
    pub fn name(self, ir: &Ir) -> &'static str {
        self.def(ir).name
    }

    /// The typed view, if this is a `T`.
    #[inline]
    pub fn cast<T: OpView>(self, ir: &Ir) -> Option<T> {
        self.is::<T>(ir).then(|| T::wrap(self))
    }

    /// Whether this is a `T`.
    #[inline]
    pub fn is<T: OpView>(self, ir: &Ir) -> bool {
        self.def(ir) == T::DEF
    }

    /// Whether the op has all of `traits`.
    #[inline]
    pub fn has(self, ir: &Ir, traits: Traits) -> bool {
        self.def(ir).traits.contains(traits)
    }

    /// The op's implementation of the interface `I`.
    pub fn interface<I: Any>(self, ir: &Ir) -> Option<&'static I> {
        self.def(ir).interface()
    }

    /// Where the op came from.
    #[inline]
    pub fn location(self, ir: &Ir) -> Location {
        ir.ops[self].location
    }

    /// An error at the op that starts with its name: `'arith.addi' op <message>`.
    pub fn error(self, ir: &Ir, message: impl Display) -> Diagnostic {
        Diagnostic::error(self.location(ir), format_args!("'{}' op {message}", self.name(ir)))
    }

    /// Whether the op, or one around it, was erased.
    #[inline]
    pub fn is_erased(self, ir: &Ir) -> bool {
        ir.ops[self].erased
    }

    /// All operands.
    #[inline]
    pub fn operands(self, ir: &Ir) -> &[Value] {
        &ir.operands[ir.ops[self].operands.range()]
    }

    /// The operand at a position.
    #[inline]
    pub fn operand(self, ir: &Ir, position: usize) -> Value {
        self.operands(ir)[position]
    }

    /// Which operands make up the named operand at position `group` of the definition.
    pub fn operand_range(self, ir: &Ir, group: usize) -> Range<usize> {
        let def = self.def(ir);
        match def.segments.and_then(|slot| self.properties(ir)[slot]?.as_dense_array(Type::i32())) {
            Some(sizes) => {
                let start = sizes[..group].iter().sum::<i64>() as usize;
                start..start + sizes[group] as usize
            }
            None => crate::def::even_range(def.operands, self.operands(ir).len(), group),
        }
    }

    /// The values of the named operand at position `group` of the definition.
    pub fn operand_group(self, ir: &Ir, group: usize) -> &[Value] {
        &self.operands(ir)[self.operand_range(ir, group)]
    }

    /// All results.
    #[inline]
    pub fn results(self, ir: &Ir) -> &[Value] {
        &ir.value_handles[ir.ops[self].results.range()]
    }

    /// The first result, of an op that has one.
    #[inline]
    pub fn result(self, ir: &Ir) -> Value {
        self.results(ir)[0]
    }

    /// The values of the named result at position `group` of the definition.
    pub fn result_group(self, ir: &Ir, group: usize) -> &[Value] {
        let results = self.results(ir);
        &results[crate::def::even_range(self.def(ir).results, results.len(), group)]
    }

    /// Whether no result has a use.
    pub fn is_unused(self, ir: &Ir) -> bool {
        self.results(ir).iter().all(|result| result.is_unused(ir))
    }

    /// The properties, in the order of the definition.
    #[inline]
    pub fn properties(self, ir: &Ir) -> &[Option<Attr>] {
        let data = &ir.ops[self];
        &ir.properties[data.properties as usize..][..data.def.properties.len()]
    }

    /// The attributes that are not properties, in order of name.
    pub fn attributes(self, ir: &Ir) -> &'static [NamedAttr] {
        ir.extra(self).attributes.and_then(Attr::as_dictionary).unwrap_or_default()
    }

    /// The property or attribute called `name`.
    pub fn attr(self, ir: &Ir, name: &str) -> Option<Attr> {
        let def = self.def(ir);
        match def.property_slot(name) {
            Some(slot) => self.properties(ir)[slot],
            None if def.is_registered() => ir.extra(self).attributes?.get(name),
            None => {
                [self.properties(ir)[0], ir.extra(self).attributes].into_iter().find_map(|entries| entries?.get(name))
            }
        }
    }

    /// All regions.
    #[inline]
    pub fn regions(self, ir: &Ir) -> &[Region] {
        &ir.op_regions[ir.extra(self).regions.range()]
    }

    /// The blocks that the op may branch to.
    #[inline]
    pub fn successors(self, ir: &Ir) -> &[Block] {
        &ir.successors[ir.extra(self).successors.range()]
    }

    /// The block that holds the op.
    #[inline]
    pub fn block(self, ir: &Ir) -> Option<Block> {
        ir.ops[self].block
    }

    /// The region that holds the op.
    #[inline]
    pub fn parent_region(self, ir: &Ir) -> Option<Region> {
        self.block(ir)?.region(ir)
    }

    /// The op around this one.
    #[inline]
    pub fn parent(self, ir: &Ir) -> Option<Op> {
        self.block(ir)?.parent(ir)
    }

    /// The ops around this one, innermost first.
    pub fn ancestors(self, ir: &Ir) -> impl Iterator<Item = Op> {
        successors(self.parent(ir), |op| op.parent(ir))
    }

    /// Whether `other` is this op or lies inside it.
    pub fn contains(self, ir: &Ir, other: Op) -> bool {
        other == self || other.ancestors(ir).any(|ancestor| ancestor == self)
    }

    /// The next op of the block.
    #[inline]
    pub fn next(self, ir: &Ir) -> Option<Op> {
        ir.ops[self].next
    }

    /// The previous op of the block.
    #[inline]
    pub fn prev(self, ir: &Ir) -> Option<Op> {
        ir.ops[self].prev
    }

    /// Whether this op comes before `other`, which is in the same block. Constant time.
    #[inline]
    pub fn is_before(self, ir: &Ir, other: Op) -> bool {
        ir.ops[self].order < ir.ops[other].order
    }
}

impl Value {
    /// The type.
    #[inline]
    pub fn ty(self, ir: &Ir) -> Type {
        ir.values[self].ty
    }

    /// What defines the value.
    #[inline]
    pub fn definition(self, ir: &Ir) -> Definition {
        match ir.values[self].owner {
            Owner::Op(op) => Definition::Result(op, self.index() - ir.ops[op].results.start as usize),
            Owner::Block(block, position) => Definition::Argument(block, position as usize),
            Owner::Nothing => Definition::Removed,
        }
    }

    /// The op whose result this is.
    #[inline]
    pub fn op(self, ir: &Ir) -> Option<Op> {
        if let Owner::Op(op) = ir.values[self].owner { Some(op) } else { None }
    }

    /// The op whose result this is, if it is a `T`.
    #[inline]
    pub fn defined_by<T: OpView>(self, ir: &Ir) -> Option<T> {
        self.op(ir)?.cast(ir)
    }

    /// The block in which the value is defined.
    #[inline]
    pub fn block(self, ir: &Ir) -> Option<Block> {
        match ir.values[self].owner {
            Owner::Op(op) => op.block(ir),
            Owner::Block(block, _) => Some(block),
            Owner::Nothing => None,
        }
    }

    /// Whether the value is defined in one of the regions of `op`, at any depth.
    pub fn is_defined_inside(self, ir: &Ir, op: Op) -> bool {
        self.block(ir).and_then(|block| block.parent(ir)).is_some_and(|parent| op.contains(ir, parent))
    }

    /// Where the value came from.
    pub fn location(self, ir: &Ir) -> Location {
        match ir.values[self].owner {
            Owner::Op(op) => op.location(ir),
            Owner::Block(block, position) => ir.blocks[block].argument_locations[position as usize],
            Owner::Nothing => Location::unknown(),
        }
    }

    /// The name that the value had in the source, if the parser was asked to keep it.
    pub fn source_name(self, ir: &Ir) -> Option<&'static str> {
        ir.names.get(&self).copied()
    }

    /// The attribute that the value is, if a constant op defines it.
    #[inline]
    pub fn constant(self, ir: &Ir) -> Option<Attr> {
        let op = self.op(ir).filter(|op| op.has(ir, Traits::ConstantLike))?;
        match op.def(ir).fold {
            None => *op.properties(ir).first()?,
            Some(fold) => fold(op, ir, &[])?.as_attr(),
        }
    }

    /// The signed value, if this is an integer constant that fits.
    pub fn constant_int(self, ir: &Ir) -> Option<i64> {
        self.constant(ir)?.as_i64()
    }

    /// Every use, the newest first.
    pub fn uses(self, ir: &Ir) -> impl Iterator<Item = Use> {
        successors(ir.values[self].first_use, |&slot| ir.uses[slot].next).map(|slot| {
            let user = ir.uses[slot].user;
            Use { user, position: slot.index() - ir.ops[user].operands.start as usize }
        })
    }

    /// The op of every use.
    pub fn users(self, ir: &Ir) -> impl Iterator<Item = Op> {
        self.uses(ir).map(|usage| usage.user)
    }

    /// Whether the value has no use.
    #[inline]
    pub fn is_unused(self, ir: &Ir) -> bool {
        ir.values[self].first_use.is_none()
    }

    /// The use, if there is exactly one.
    pub fn single_use(self, ir: &Ir) -> Option<Use> {
        let mut uses = self.uses(ir);
        uses.next().filter(|_| uses.next().is_none())
    }
}

impl Block {
    /// The arguments.
    #[inline]
    pub fn arguments(self, ir: &Ir) -> &[Value] {
        &ir.blocks[self].arguments
    }

    /// The ops in order.
    pub fn ops(self, ir: &Ir) -> impl Iterator<Item = Op> {
        successors(self.first(ir), |op| op.next(ir))
    }

    /// The first op.
    #[inline]
    pub fn first(self, ir: &Ir) -> Option<Op> {
        ir.blocks[self].first
    }

    /// The last op.
    #[inline]
    pub fn last(self, ir: &Ir) -> Option<Op> {
        ir.blocks[self].last
    }

    /// The last op, if it is a terminator or, being unregistered, may be one.
    pub fn terminator(self, ir: &Ir) -> Option<Op> {
        self.last(ir).filter(|op| op.has(ir, Traits::Terminator) || !op.def(ir).is_registered())
    }

    /// The region that holds the block.
    #[inline]
    pub fn region(self, ir: &Ir) -> Option<Region> {
        ir.blocks[self].region
    }

    /// The op around the block.
    #[inline]
    pub fn parent(self, ir: &Ir) -> Option<Op> {
        self.region(ir)?.parent(ir)
    }

    /// Whether this is the first block of a region.
    pub fn is_entry(self, ir: &Ir) -> bool {
        self.region(ir).is_some() && self.prev(ir).is_none()
    }

    /// The next block of the region.
    #[inline]
    pub fn next(self, ir: &Ir) -> Option<Block> {
        ir.blocks[self].next
    }

    /// The previous block of the region.
    pub fn prev(self, ir: &Ir) -> Option<Block> {
        ir.blocks[self].prev
    }

    /// The blocks that the last op may branch to.
    pub fn successors(self, ir: &Ir) -> &[Block] {
        self.last(ir).map_or(&[], |op| op.successors(ir))
    }

    /// The ops that branch here, once for each edge.
    pub fn branches(self, ir: &Ir) -> &[Op] {
        &ir.blocks[self].branches
    }

    /// The blocks that branch here, once for each edge.
    pub fn predecessors(self, ir: &Ir) -> impl Iterator<Item = Block> {
        self.branches(ir).iter().filter_map(|op| op.block(ir))
    }
}

impl Region {
    /// The blocks in order.
    pub fn blocks(self, ir: &Ir) -> impl Iterator<Item = Block> {
        successors(self.entry(ir), |block| block.next(ir))
    }

    /// The ops of all blocks, without those nested in them.
    pub fn ops(self, ir: &Ir) -> impl Iterator<Item = Op> {
        self.blocks(ir).flat_map(|block| block.ops(ir))
    }

    /// The first block.
    #[inline]
    pub fn entry(self, ir: &Ir) -> Option<Block> {
        ir.regions[self].first
    }

    /// The last block.
    pub fn last(self, ir: &Ir) -> Option<Block> {
        ir.regions[self].last
    }

    /// The block, if there is exactly one.
    pub fn single_block(self, ir: &Ir) -> Option<Block> {
        self.entry(ir).filter(|&entry| self.last(ir) == Some(entry))
    }

    /// Whether there is no block.
    pub fn is_empty(self, ir: &Ir) -> bool {
        self.entry(ir).is_none()
    }

    /// The arguments of the first block.
    pub fn arguments(self, ir: &Ir) -> &[Value] {
        self.entry(ir).map_or(&[], |entry| entry.arguments(ir))
    }

    /// The op that owns the region.
    #[inline]
    pub fn parent(self, ir: &Ir) -> Option<Op> {
        ir.regions[self].op
    }

    /// Whether values may be used before their definition here, as in a module.
    pub fn is_graph(self, ir: &Ir) -> bool {
        self.single_block(ir).is_some()
            && self.parent(ir).is_some_and(|op| op.has(ir, Traits::GraphRegions) || !op.def(ir).is_registered())
    }
}

impl Ir {
    /// The type of each value.
    pub fn types(&self, values: &[Value]) -> Vec<Type> {
        values.iter().map(|value| value.ty(self)).collect()
    }
}
