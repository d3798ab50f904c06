//! What a node of the e-graph is apart from its operands, and what its dialect says about it.
//!
//! Verifiers, folds and costs all take real ops. So each combination of an op and its operands' types and constants is
//! built once in a scratch module and asked there.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tahr_ir::algebra::Cost;
use tahr_ir::{
    Arity, Attr, Builder, Context, Folded, InsertPoint, Ir, Location, Module, Op, OpDef, OpState, Type, Value,
};

use super::language::{fast_math_slot, is_flags};

pub type Properties = SmallVec<[Option<Attr>; 4]>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Head {
    /// A value that rules cannot look into, by its position in the window.
    Leaf(usize, Type),
    /// A number or a splat.
    Constant(Attr, Type),
    /// An op. Its flags, and the properties that have their default, are `None`.
    Op(&'static OpDef, Properties, Type),
}

impl Head {
    pub fn of(op: Op, ir: &Ir) -> Self {
        Self::op(op.def(ir), op.properties(ir), op.result(ir).ty(ir))
    }

    pub fn op(def: &'static OpDef, properties: &[Option<Attr>], ty: Type) -> Self {
        let own = def.properties.iter().zip(properties);
        let own = own.map(|(property, &value)| {
            value.filter(|_| !is_flags(def, property)).and_then(|_| property.unless_default(value))
        });
        Self::Op(def, own.collect(), ty)
    }

    pub fn operand(&self) -> Operand {
        match *self {
            Self::Constant(value, ty) => Operand { ty, constant: Some(value) },
            Self::Leaf(_, ty) | Self::Op(_, _, ty) => Operand { ty, constant: None },
        }
    }
}

/// Heads are numbered in the order in which they are met, so that nothing depends on addresses.
pub type HeadId = u32;

/// All that an op may know of an operand.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Operand {
    pub ty: Type,
    pub constant: Option<Attr>,
}

pub type Operands = SmallVec<[Operand; 3]>;

#[derive(Clone, Copy)]
pub struct Facts {
    /// `None` if the op may trap, so that it must not be created.
    pub cost: Option<u64>,
    pub folds_to: Option<Simpler>,
}

#[derive(Clone, Copy)]
pub enum Simpler {
    Operand(usize),
    Constant(Attr),
}

/// The fastmath flags of an op, if it can have any.
pub fn fast_math(op: Op, ir: &Ir) -> Option<u32> {
    let def = op.def(ir);
    let value = op.properties(ir)[fast_math_slot(def)?];
    Some(value.zip(def.dialect.declared_algebra().fast_math).map_or(0, |(value, flags)| (flags.read)(value)))
}

/// What an op costs, at least 1; `None` if it is to be left alone.
pub fn cost(op: Op, ir: &Ir) -> Option<u64> {
    let by_size = || (op.result(ir).ty(ir).element_count().unwrap_or(1) as u64).saturating_mul(2);
    let hook = op.interface::<Cost>(ir).copied().or(op.def(ir).dialect.declared_algebra().cost);
    hook.map_or_else(|| Some(by_size()), |hook| (hook.0)(op, ir)).map(|cost| cost.max(1))
}

/// The parts of an op that has these fastmath flags and makes no promise.
pub fn state(def: &'static OpDef, properties: &Properties, flags: u32, location: Location) -> OpState {
    let mut state = OpState::new(def, location);
    state.properties.clone_from(properties);
    if let Some((slot, property)) = fast_math_slot(def).zip(def.dialect.declared_algebra().fast_math) {
        state.properties[slot] = def.properties[slot].unless_default(Some((property.write)(flags)));
    }
    state
}

pub struct Heads<'a> {
    context: &'a Context,
    /// The fastmath flags of every op.
    pub flags: u32,
    heads: Vec<Head>,
    ids: FxHashMap<Head, HeadId>,
    scratch: Module,
    facts: FxHashMap<(HeadId, Operands), Result<Facts, String>>,
    inferred: FxHashMap<(&'static OpDef, Properties, Operands), Option<Type>>,
}

impl std::ops::Index<HeadId> for Heads<'_> {
    type Output = Head;

    fn index(&self, id: HeadId) -> &Head {
        &self.heads[id as usize]
    }
}

impl<'a> Heads<'a> {
    pub fn new(context: &'a Context, flags: u32) -> Self {
        let (heads, ids, facts, inferred) = Default::default();
        Self { context, flags, heads, ids, scratch: Module::new(Location::unknown()), facts, inferred }
    }

    pub fn intern(&mut self, head: Head) -> HeadId {
        *self.ids.entry(head).or_insert_with_key(|head| {
            self.heads.push(head.clone());
            self.heads.len() as HeadId - 1
        })
    }

    /// What is known of the op `head` on these operands, or why it is ill-formed.
    pub fn facts(&mut self, head: HeadId, operands: Operands) -> Result<Facts, String> {
        let key = (head, operands);
        if let Some(known) = self.facts.get(&key) {
            return known.clone();
        }
        let facts = self.ask(head, &key.1);
        self.facts.insert(key, facts.clone());
        facts
    }

    /// The result type that follows from the op's definition, or that its dialect gives.
    pub fn infer(&mut self, def: &'static OpDef, properties: &Properties, operands: &Operands) -> Option<Type> {
        let key = (def, properties.clone(), operands.clone());
        if let Some(&known) = self.inferred.get(&key) {
            return known;
        }
        let mut state = self.scratch_state(def, properties, operands);
        let (values, spare) = (state.operands.clone(), operands.len() + 1 - def.operands.len());
        let mut rest = &values[..];
        let groups = def.operands.iter().map(|part| rest.split_off(..if part.arity == Arity::One { 1 } else { spare }));
        let inferred = groups.collect::<Option<Vec<_>>>().and_then(|groups| {
            state.infer_results(&self.scratch.ir, &groups).ok()?;
            state.result_types.first().copied()
        });
        let inferred = inferred.or_else(|| {
            let hook = def.dialect.declared_algebra().result_type?;
            state.result_types = [operands.first()?.ty][..].into();
            hook(self.builder().build(state), &self.scratch.ir)
        });
        *self.inferred.entry(key).or_insert(inferred)
    }

    /// Whether the dialect of `def` has an op for this constant.
    pub fn can_write(&mut self, def: &OpDef, value: Attr, ty: Type) -> bool {
        let Some(constant) = self.builder().constant_of(def.dialect, value, ty) else { return false };
        constant.op(&self.scratch.ir).into_iter().for_each(|op| self.scratch.ir.erase(op));
        true
    }

    fn builder(&mut self) -> Builder<'_> {
        let end = InsertPoint::End(self.scratch.body());
        Builder::new(&mut self.scratch.ir, end, Location::unknown())
    }

    fn scratch_state(&mut self, def: &'static OpDef, properties: &Properties, operands: &[Operand]) -> OpState {
        let (mut state, body) = (state(def, properties, self.flags, Location::unknown()), self.scratch.body());
        let mut b = self.builder();
        for operand in operands {
            let constant = operand.constant.and_then(|value| b.constant_of(def.dialect, value, operand.ty));
            state.operands.push(constant.unwrap_or_else(|| b.add_argument(body, operand.ty, Location::unknown())));
        }
        state
    }

    fn ask(&mut self, head: HeadId, operands: &[Operand]) -> Result<Facts, String> {
        let Head::Op(def, properties, ty) = self[head].clone() else {
            return Ok(Facts { cost: Some(0), folds_to: None });
        };
        let mut state = self.scratch_state(def, &properties, operands);
        state.result_types.push(ty);
        let op = self.builder().build(state);
        let ir = &self.scratch.ir;
        tahr_ir::verify(self.context, ir, op).map_err(|errors| errors.0[0].message().to_owned())?;
        let constants: Vec<_> = operands.iter().map(|operand| operand.constant).collect();
        let is_operand = |value: Value| op.operands(ir).iter().position(|&operand| operand == value);
        let folds_to = match def.fold.and_then(|fold| fold(op, ir, &constants)) {
            Some(Folded::Value(value)) if value.ty(ir) == ty => is_operand(value).map(Simpler::Operand),
            Some(Folded::Attr(value)) if value.ty() == Some(ty) && is_ordinary(value) => Some(Simpler::Constant(value)),
            _ => None,
        };
        Ok(Facts { cost: cost(op, ir).filter(|_| op.is_speculatable(ir)), folds_to })
    }
}

/// Whether a constant is a finite number or a splat of one. Regrouping constants must not make them overflow.
fn is_ordinary(value: Attr) -> bool {
    value.uniform().is_some_and(|number| number.as_float().is_none_or(|float| !float.is_nan() && !float.is_infinite()))
}
