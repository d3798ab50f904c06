//! Ops, regions, blocks and values.

use smallvec::SmallVec;

use super::Printer;
use super::names::Label;
use crate::{Attr, Block, NamedAttr, Op, Region, Syntax, Value, with_stack};

/// What [`Printer::region`] shows of a region's first block.
#[derive(Clone, Copy, Debug)]
pub struct RegionStyle {
    /// Whether its arguments get a label; not where the op's own syntax has named them.
    pub arguments: bool,
    /// Whether its terminator is shown.
    pub terminator: bool,
}

impl RegionStyle {
    /// Everything.
    pub const FULL: Self = Self { arguments: true, terminator: true };
    /// All but the arguments.
    pub const BODY: Self = Self { arguments: false, terminator: true };
}

impl Printer<'_> {
    fn label(&mut self, label: Label) {
        match label {
            Label::Unknown => self.text("<<UNKNOWN SSA VALUE>>"),
            Label::Number(number) => {
                self.out.push('%');
                self.integer(number.into());
            }
            Label::Word(word) => self.out.extend(["%", self.names.word(word)]),
        }
    }

    /// Writes a value's name.
    pub fn value(&mut self, value: Value) {
        let name = self.names.get(value);
        self.label(name.label);
        if name.member > 0 {
            self.out.push('#');
            self.integer(i64::from(name.member) - 1);
        }
    }

    /// Writes the names of values with commas between them.
    pub fn values(&mut self, values: &[Value]) {
        self.separated(values.iter().copied(), Self::value);
    }

    /// Writes `%name: type`, then `attributes` if that dictionary has entries.
    pub fn argument(&mut self, argument: Value, attributes: Option<Attr>) {
        self.value(argument);
        self.text(": ");
        self.ty(argument.ty(self.ir));
        self.optional_dictionary(attributes.and_then(Attr::as_dictionary).unwrap_or_default());
        self.argument_location(argument);
    }

    /// Writes `%name`, for an argument whose type the syntax leaves out.
    pub fn untyped_argument(&mut self, argument: Value) {
        self.value(argument);
        self.argument_location(argument);
    }

    fn argument_location(&mut self, argument: Value) {
        if self.options.locations {
            self.note_alias(argument.location(self.ir).into(), false);
            self.list(" loc(", ")", [argument.location(self.ir)], Self::location_body);
        }
    }

    /// Writes `^name`.
    pub fn successor(&mut self, block: Block) {
        match self.names.blocks.get(&block) {
            Some(&number) => self.list("^bb", "", [number.into()], Self::integer),
            None => self.text("^INVALIDBLOCK"),
        }
    }

    /// Writes `^name` or `^name(%a, %b : i32, f32)`.
    pub fn successor_and_values(&mut self, block: Block, values: &[Value]) {
        self.successor(block);
        if !values.is_empty() {
            self.list("(", " : ", [values], Self::values);
            self.list("", ")", [values], Self::types_of);
        }
    }

    /// Writes a space and a dictionary, unless there are no entries.
    pub fn optional_dictionary(&mut self, entries: &[NamedAttr]) {
        if !entries.is_empty() {
            self.text(" ");
            self.dictionary(entries);
        }
    }

    /// The op's attributes, with the properties that are not at their default, apart from those in `shown`.
    fn remaining_attrs(&self, op: Op, shown: &[&str]) -> SmallVec<[NamedAttr; 4]> {
        let def = op.def(self.ir);
        let properties = def.properties.iter().zip(op.properties(self.ir));
        let properties =
            properties.filter_map(|(property, value)| Some((property.name, property.unless_default(*value)?)));
        let all = properties.chain(op.attributes(self.ir).iter().copied());
        let is_segments = |name: &str| def.segments.is_some() && name == "operandSegmentSizes";
        let mut entries: SmallVec<_> = all.filter(|entry| !shown.contains(&entry.0) && !is_segments(entry.0)).collect();
        entries.sort_unstable_by_key(|entry: &NamedAttr| entry.0);
        entries
    }

    /// Writes a space and the op's properties and attributes as one dictionary, if any are left once those in `shown`,
    /// those with their default value and `operandSegmentSizes` are taken out.
    pub fn attr_dict(&mut self, op: impl Into<Op>, shown: &[&str]) {
        self.optional_dictionary(&self.remaining_attrs(op.into(), shown));
    }

    /// The same after the keyword `attributes`.
    pub fn attr_dict_with_keyword(&mut self, op: impl Into<Op>, shown: &[&str]) {
        let entries = self.remaining_attrs(op.into(), shown);
        self.text(if entries.is_empty() { "" } else { " attributes" });
        self.optional_dictionary(&entries);
    }

    /// Writes `{ ... }`. A terminator that holds anything is shown whatever `style` says, so that nothing is lost.
    pub fn region(&mut self, region: Region, style: RegionStyle) {
        self.blocks(region, style, false);
    }

    fn blocks(&mut self, region: Region, style: RegionStyle, label_if_empty: bool) {
        let ir = self.ir;
        let dialect = region.parent(ir).map_or("", |op| op.def(ir).default_dialect);
        let outer = std::mem::replace(&mut self.default_dialect, dialect);
        self.text("{");
        for block in region.blocks(ir) {
            let is_entry = block.is_entry(ir);
            if !is_entry
                || (style.arguments && !block.arguments(ir).is_empty())
                || (label_if_empty && block.first(ir).is_none())
            {
                self.block_label(block);
            }
            let is_bare =
                |op: &Op| op.operands(ir).is_empty() && op.results(ir).is_empty() && op.attributes(ir).is_empty();
            let hidden = block.terminator(ir).filter(|op| is_entry && !style.terminator && is_bare(op));
            self.indent += 1;
            with_stack(|| {
                for op in block.ops(ir).filter(|&op| Some(op) != hidden) {
                    self.newline();
                    self.op(op);
                }
            });
            self.indent -= 1;
        }
        self.newline();
        self.text("}");
        self.default_dialect = outer;
    }

    fn block_label(&mut self, block: Block) {
        self.newline();
        self.successor(block);
        if !block.arguments(self.ir).is_empty() {
            self.list("(", ")", block.arguments(self.ir), |p, &argument| p.argument(argument, None));
        }
        self.text(":");
        let mut predecessors: SmallVec<[Block; 4]> = block.predecessors(self.ir).collect();
        predecessors.sort_by_key(|block| self.names.blocks.get(block));
        match predecessors.len() {
            0 if block.is_entry(self.ir) => {}
            0 => self.text("  // no predecessors"),
            1 => self.text("  // pred: "),
            count => write!(self, "  // {count} preds: "),
        }
        self.separated(predecessors, Self::successor);
    }

    pub(super) fn op(&mut self, op: Op) {
        let (location, start) = (op.location(self.ir), self.out.len());
        if self.options.locations {
            self.note_alias(location.into(), true);
        }
        self.result_names(op.results(self.ir));
        self.op_without_results(op);
        if self.options.locations {
            self.list(" loc(", ")", [location], Self::inner_location);
        }
        if let Some(spans) = &mut self.spans {
            spans.push((op, start..self.out.len()));
        }
    }

    /// Writes an op from its name on, without the names of its results or its location.
    pub fn op_without_results(&mut self, op: Op) {
        let def = op.def(self.ir);
        let short = def.name.strip_prefix(self.default_dialect).and_then(|rest| rest.strip_prefix('.'));
        let name = short.filter(|rest| !rest.contains('.')).unwrap_or(def.name);
        match def.syntax {
            Syntax::Format(elements) if !self.options.generic => {
                self.text(name);
                self.formatted(op, elements);
            }
            Syntax::Hooks(_, print) if !self.options.generic => {
                self.text(name);
                print(op, self);
            }
            _ => self.generic_op(op),
        }
    }

    fn result_names(&mut self, mut results: &[Value]) {
        while let Some(&first) = results.first() {
            let count = 1 + results[1..].iter().take_while(|&&result| self.names.get(result).member > 1).count();
            self.label(self.names.get(first).label);
            if count > 1 {
                write!(self, ":{count}");
            }
            results = &results[count..];
            self.text(if results.is_empty() { " = " } else { ", " });
        }
    }

    fn generic_op(&mut self, op: Op) {
        let (ir, def) = (self.ir, op.def(self.ir));
        self.string(def.name.as_bytes());
        self.list("(", ")", [op.operands(ir)], Self::values);
        if !op.successors(ir).is_empty() {
            self.list("[", "]", op.successors(ir).iter().copied(), Self::successor);
        }
        // Aliases count as used first in the regions, then in the types, then in the properties and attributes.
        let mark = self.aliases.uses.len();
        let properties = def.properties.iter().zip(op.properties(ir));
        let mut entries: SmallVec<[NamedAttr; 4]> =
            properties.filter_map(|(def, value)| Some((def.name, (*value)?))).collect();
        entries.sort_unstable_by_key(|entry| entry.0);
        match entries[..] {
            [] => {}
            [(_, all)] if !def.is_registered() => self.list(" <", ">", [all], Self::attr_without_new_aliases),
            _ => self.list(" <", ">", [&entries[..]], Self::dictionary),
        }
        let mut later = self.aliases.uses.split_off(mark);
        if !op.regions(ir).is_empty() {
            self.list(" (", ")", op.regions(ir), |p, &region| p.blocks(region, RegionStyle::FULL, true));
        }
        let mark = self.aliases.uses.len();
        self.optional_dictionary(op.attributes(ir));
        later.extend(self.aliases.uses.drain(mark..));
        self.list(" : (", ")", [op.operands(ir)], Self::types_of);
        self.arrow_types(&op.results(ir).iter().map(|result| result.ty(ir)).collect::<SmallVec<[_; 2]>>());
        self.aliases.uses.append(&mut later);
    }
}
