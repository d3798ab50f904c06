//! Regions, blocks and successors.

use super::{Argument, Parser, TokenKind};
use crate::{Block, Diagnostic, InsertPoint, Location, OpDef, OpState, Region, Result, Traits, Value, suggestion};

pub(super) struct BlockName {
    block: Block,
    /// Where the block was first named, while it is not defined.
    undefined_at: Option<(u32, u32)>,
}

impl Parser<'_> {
    /// Takes `{ ... }`. If `arguments` are given, they are those of the first block, which then has no label.
    pub fn region(&mut self, arguments: &[Argument]) -> Result<Region> {
        self.expect("{")?;
        let region = self.ir.create_region();
        if !arguments.is_empty() || !self.at("}") {
            self.nested(|p| p.in_scope(|p| p.blocks_of(region, arguments)))?;
        }
        self.expect("}")?;
        Ok(region)
    }

    /// Gives `region` a block if it has none, and ends its last block with a bare `terminator` if nothing ends it.
    pub fn ensure_terminator(&mut self, region: Region, terminator: &'static OpDef, location: Location) {
        let block = self.ensure_block(region);
        if !block.last(&self.ir).is_some_and(|op| op.has(&self.ir, Traits::Terminator)) {
            let mut state = OpState::new(terminator, location);
            state.set_segments(terminator.operands.iter().map(|_| 0));
            for _ in terminator.regions.iter().filter(|part| part.arity == crate::Arity::One) {
                state.regions.push(self.ir.create_region());
                self.ensure_block(state.regions[state.regions.len() - 1]);
            }
            let op = self.ir.create(state);
            self.ir.insert(op, InsertPoint::End(block));
        }
    }

    /// The last block of `region`, which gets one if it has none.
    pub fn ensure_block(&mut self, region: Region) -> Block {
        region.last(&self.ir).unwrap_or_else(|| {
            let block = self.ir.create_block();
            self.ir.append_block(region, block);
            block
        })
    }

    /// Takes `^name`.
    pub fn successor(&mut self) -> Result<Block> {
        if !self.at_kind(TokenKind::Block) {
            return Err(self.expected("a block such as '^name'"));
        }
        let token = self.advance();
        let names = self.blocks.last_mut().expect("ops are read inside a scope");
        let new = || BlockName { block: self.ir.create_block(), undefined_at: Some((token.line, token.column)) };
        Ok(names.entry(token.text).or_insert_with(new).block)
    }

    /// Takes `^name` or `^name(%a, %b : i32, f32)`.
    pub fn successor_and_values(&mut self) -> Result<(Block, Vec<Value>)> {
        let block = self.successor()?;
        if !self.eat("(") {
            return Ok((block, Vec::new()));
        }
        let operands = self.operands()?;
        let types = if operands.is_empty() { Vec::new() } else { self.expect(":").and_then(|()| self.types())? };
        if operands.len() != types.len() {
            return Err(self.error(format_args!("there are {} values, but types for {}", operands.len(), types.len())));
        }
        let values =
            operands.into_iter().zip(types).map(|(operand, ty)| self.resolve(operand, ty)).collect::<Result<_>>()?;
        self.expect(")").map(|()| (block, values))
    }

    /// Runs `body` with its own block names, and forgets the values that it defines.
    pub(super) fn in_scope(&mut self, body: impl FnOnce(&mut Self) -> Result) -> Result {
        let mark = self.values.scope_mark();
        self.blocks.push(Default::default());
        let result = body(self);
        self.values.leave_scope(mark);
        let names = self.blocks.pop().unwrap_or_default();
        result?;
        match names.iter().filter_map(|(name, block)| Some((block.undefined_at?, name))).min() {
            None => Ok(()),
            Some(((line, column), name)) => {
                let hint =
                    suggestion(name, names.iter().filter(|entry| entry.1.undefined_at.is_none()).map(|entry| *entry.0));
                Err(Diagnostic::error(
                    self.file.at(line, column),
                    format_args!("this region has no block '{name}'{hint}"),
                ))
            }
        }
    }

    fn blocks_of(&mut self, region: Region, arguments: &[Argument]) -> Result {
        if !self.at_kind(TokenKind::Block) {
            let entry = self.ensure_block(region);
            arguments.iter().try_for_each(|argument| self.add_argument(entry, argument))?;
            self.ops_of(entry)?;
        } else if !arguments.is_empty() {
            return Err(self.error("the first block has no label here, since its arguments are named above"));
        }
        while self.at_kind(TokenKind::Block) {
            let (location, name, block) = (self.location(), self.token.text, self.successor()?);
            let known = self.blocks.last_mut().and_then(|names| names.get_mut(name));
            if known.and_then(|known| known.undefined_at.take()).is_none() {
                return Err(Diagnostic::error(location, format_args!("the block '{name}' is defined twice")));
            }
            self.ir.append_block(region, block);
            if self.at("(") {
                self.list("(", ")", |p| p.argument(false).and_then(|argument| p.add_argument(block, &argument)))?;
            }
            self.expect(":")?;
            self.ops_of(block)?;
        }
        Ok(())
    }

    fn add_argument(&mut self, block: Block, argument: &Argument) -> Result {
        let value =
            self.ir.add_argument(block, argument.ty, argument.location.unwrap_or(self.location_of(argument.name)));
        self.define(argument.name, &[value])
    }

    fn ops_of(&mut self, block: Block) -> Result {
        while !self.at("}") && !self.at_kind(TokenKind::Block) {
            if self.at_kind(TokenKind::End) {
                return self.expect("}");
            }
            if self.default_dialect == "builtin" { self.op_or_recover(block)? } else { self.op(block)? }
        }
        Ok(())
    }
}
