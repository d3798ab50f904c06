//! Writing an op by its assembly format.

use super::{Printer, RegionStyle};
use crate::{Block, Element, Field, Ir, Op, Property, Region, Side, Value, def::even_range};

/// The parts that a [`Directive`](crate::Directive) writes. A position counts in the list of `custom<...>(...)`.
pub struct PrintedFields<'a> {
    ir: &'a Ir,
    op: Op,
    fields: &'static [Field],
}

impl<'a> PrintedFields<'a> {
    /// The op.
    pub fn op(&self) -> Op {
        self.op
    }

    /// The values of a named operand, or those whose types a `type(...)` stands for.
    pub fn values(&self, position: usize) -> &'a [Value] {
        values(self.ir, self.op, self.fields[position])
    }

    /// A property, if the op has it.
    pub fn property<T: Property>(&self, position: usize) -> Option<T> {
        let Field::Property(slot) = self.fields[position] else { return None };
        T::from_attr(self.op.properties(self.ir)[slot]?)
    }

    /// The regions under a name.
    pub fn regions(&self, position: usize) -> &'a [Region] {
        regions(self.ir, self.op, self.fields[position])
    }

    /// The successors under a name.
    pub fn successors(&self, position: usize) -> &'a [Block] {
        successors(self.ir, self.op, self.fields[position])
    }
}

fn values(ir: &Ir, op: Op, field: Field) -> &[Value] {
    match field {
        Field::Operand(group) | Field::Type(Side::Operand(group)) => op.operand_group(ir, group),
        Field::Type(Side::Result(group)) => op.result_group(ir, group),
        Field::Operands | Field::OperandTypes => op.operands(ir),
        Field::ResultTypes => op.results(ir),
        _ => &[],
    }
}

fn regions(ir: &Ir, op: Op, field: Field) -> &[Region] {
    let Field::Region(group) = field else { return &[] };
    &op.regions(ir)[even_range(op.def(ir).regions, op.regions(ir).len(), group)]
}

fn successors(ir: &Ir, op: Op, field: Field) -> &[Block] {
    let Field::Successor(group) = field else { return &[] };
    &op.successors(ir)[even_range(op.def(ir).successors, op.successors(ir).len(), group)]
}

fn is_present(ir: &Ir, op: Op, field: Field) -> bool {
    match field {
        Field::Property(slot) => op.def(ir).properties[slot].unless_default(op.properties(ir)[slot]).is_some(),
        Field::Region(_) => regions(ir, op, field).iter().any(|region| !region.is_empty(ir)),
        Field::Successor(_) => !successors(ir, op, field).is_empty(),
        _ => !values(ir, op, field).is_empty(),
    }
}

impl Printer<'_> {
    pub(super) fn formatted(&mut self, op: Op, elements: &'static [Element]) {
        let ir = self.ir;
        for element in elements {
            match *element {
                Element::Space("\n") => self.newline(),
                Element::Space(text) | Element::Literal(text) => self.text(text),
                Element::Field(field) => self.field(op, field),
                Element::Flag(_) => {}
                Element::Qualified(slot) => op.properties(ir)[slot].into_iter().for_each(|attr| self.attr(attr)),
                Element::FunctionalType(inputs, results) => {
                    self.functional_type(&ir.types(values(ir, op, inputs)), &ir.types(values(ir, op, results)));
                }
                Element::AttrDict { keyword: true, shown } => self.attr_dict_with_keyword(op, shown),
                Element::AttrDict { keyword: false, shown } => self.attr_dict(op, shown),
                Element::Optional { anchors, then, otherwise } => {
                    self.formatted(
                        op,
                        if anchors.iter().any(|&anchor| is_present(ir, op, anchor)) { then } else { otherwise },
                    );
                }
                Element::AnyOrder(clauses) => self.formatted(op, clauses),
                Element::Custom(directive, fields) => (directive.print)(self, &PrintedFields { ir, op, fields }),
            }
        }
    }

    fn field(&mut self, op: Op, field: Field) {
        let (ir, def) = (self.ir, op.def(self.ir));
        match field {
            Field::Operand(_) | Field::Operands => self.values(values(ir, op, field)),
            Field::Type(_) | Field::OperandTypes | Field::ResultTypes => self.types_of(values(ir, op, field)),
            Field::Property(slot) => {
                let property = &def.properties[slot];
                if let Some(attr) = op.properties(ir)[slot].or_else(|| property.default()) {
                    (property.kind.print)(self, attr);
                }
            }
            Field::Region(_) => {
                let style = RegionStyle { arguments: true, terminator: def.terminator.is_none() };
                self.separated(regions(ir, op, field), |p, &region| p.region(region, style));
            }
            Field::Successor(_) => self.separated(successors(ir, op, field).iter().copied(), Self::successor),
        }
    }
}
