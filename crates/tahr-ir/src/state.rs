//! The parts of an op, gathered before it is created.

use smallvec::{SmallVec, smallvec};

use crate::def::Side;
use crate::{Attr, Block, Ir, Location, NamedAttr, Op, OpDef, Region, Type, Value};

/// Everything that [`Ir::create`] needs. Typed `build` functions and parsers fill one in.
#[derive(Clone)]
#[non_exhaustive]
pub struct OpState {
    /// Which op it is.
    pub def: &'static OpDef,
    /// Where it came from.
    pub location: Location,
    /// The operands of all groups, in order.
    pub operands: SmallVec<[Value; 6]>,
    /// The type of each result.
    pub result_types: SmallVec<[Type; 2]>,
    /// One slot for each property of the definition.
    pub properties: SmallVec<[Option<Attr>; 4]>,
    /// The attributes that are not properties.
    pub attributes: Vec<NamedAttr>,
    /// The blocks that it may branch to.
    pub successors: SmallVec<[Block; 4]>,
    /// Regions that belong to no op yet.
    pub regions: SmallVec<[Region; 4]>,
}

impl OpState {
    /// An op with nothing in it.
    pub fn new(def: &'static OpDef, location: Location) -> Self {
        Self {
            def,
            location,
            operands: SmallVec::new(),
            result_types: SmallVec::new(),
            properties: smallvec![None; def.properties.len()],
            attributes: Vec::new(),
            successors: SmallVec::new(),
            regions: SmallVec::new(),
        }
    }

    /// All parts of an existing op but its regions.
    pub fn like(ir: &Ir, op: Op) -> Self {
        Self {
            def: op.def(ir),
            location: op.location(ir),
            operands: op.operands(ir).into(),
            result_types: op.results(ir).iter().map(|result| result.ty(ir)).collect(),
            properties: op.properties(ir).into(),
            attributes: op.attributes(ir).to_vec(),
            successors: op.successors(ir).into(),
            regions: SmallVec::new(),
        }
    }

    /// Sets the property or attribute called `name`.
    pub fn set_attr(&mut self, name: &'static str, value: impl Into<Attr>) {
        match self.def.property_slot(name) {
            Some(slot) => self.properties[slot] = Some(value.into()),
            None => {
                self.attributes.retain(|entry| entry.0 != name);
                self.attributes.push((name, value.into()));
            }
        }
    }

    /// The property or attribute called `name`.
    pub fn attr(&self, name: &str) -> Option<Attr> {
        match self.def.property_slot(name) {
            Some(slot) => self.properties[slot],
            None => self.attributes.iter().find(|entry| entry.0 == name).map(|entry| entry.1),
        }
    }

    /// Records how many values each named operand has, if the op keeps that in `operandSegmentSizes`.
    pub fn set_segments(&mut self, sizes: impl IntoIterator<Item = usize>) {
        if let Some(slot) = self.def.segments {
            self.properties[slot] = Some(Attr::dense_array(Type::i32(), sizes.into_iter().map(|size| size as i64)));
        }
    }

    /// Sets the operands from the values of each named operand.
    pub fn set_operand_groups(&mut self, groups: &[&[Value]]) {
        self.operands.clear();
        groups.iter().for_each(|group| self.operands.extend_from_slice(group));
        self.set_segments(groups.iter().map(|group| group.len()));
    }

    /// Sets the result types that follow from the operands and properties by the definition's rules.
    /// `groups` has the values of each named operand.
    pub fn infer_results(&mut self, ir: &Ir, groups: &[&[Value]]) -> Result<(), String> {
        if let Some(infer) = self.def.infer {
            self.result_types = infer(self, ir)?.into();
            return Ok(());
        }
        let mut types = crate::def::GroupTypes::new(self.def);
        for (group, values) in groups.iter().enumerate() {
            types.set(Side::Operand(group), values.iter().map(|value| value.ty(ir)).collect());
        }
        types.complete(self, |group| groups[group].len())?;
        self.result_types = types.results().ok_or("has a result whose type does not follow from its operands")?;
        Ok(())
    }
}
