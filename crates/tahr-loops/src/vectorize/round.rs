//! The work of a loop's body for one vector of rounds.

use rustc_hash::FxHashMap;
use tahr_dialects::arith::{self, FastMath};
use tahr_dialects::vector;
use tahr_ir::{Attr, Builder, Dense, Mapping, Op, OpState, Property, Type, Value};

use super::access::Access;
use super::body::{Body, Class};

/// The body's values in one round, as scalars. An op is copied when its result is first asked for.
#[derive(Clone)]
pub(super) struct Scalars<'a> {
    body: &'a Body,
    pub(super) known: Mapping,
}

impl<'a> Scalars<'a> {
    pub(super) fn new(body: &'a Body, counter: Value) -> Self {
        let mut known = Mapping::default();
        known.insert(body.counter, counter);
        Self { body, known }
    }

    pub(super) fn get(&mut self, b: &mut Builder, value: Value) -> Value {
        if let Some(op) = value.op(b).filter(|_| self.known.get(value).is_none() && self.body.defines(b, value)) {
            self.copy(b, op);
        }
        self.known.lookup(value)
    }

    pub(super) fn copy(&mut self, b: &mut Builder, op: Op) {
        for operand in op.operands(b).to_vec() {
            tahr_ir::with_stack(|| self.get(b, operand));
        }
        b.copy(op, &mut self.known);
    }
}

/// `value + amount`.
fn plus(b: &mut Builder, value: Value, amount: u32) -> Value {
    if amount == 0 {
        return value;
    }
    let amount = arith::integer(b, value.ty(b), amount);
    arith::AddI::emit(b, value, amount)
}

pub(super) struct Round<'a, 'o> {
    body: &'a Body,
    /// The values in the first lane of the first vector of this trip round the vector loop.
    origin: &'o mut Scalars<'a>,
    /// How many rounds after that this vector starts.
    offset: u32,
    lanes: Vec<Scalars<'a>>,
    vectors: FxHashMap<Value, Value>,
}

impl<'a, 'o> Round<'a, 'o> {
    /// `uniform` knows the body's uniform values.
    pub(super) fn new(
        b: &mut Builder,
        uniform: &Scalars<'a>,
        origin: &'o mut Scalars<'a>,
        offset: u32,
        lanes: u32,
    ) -> Self {
        let body = uniform.body;
        let lane = |lane| {
            let mut scalars = uniform.clone();
            scalars.known.insert(body.counter, plus(b, origin.known.lookup(body.counter), offset + lane));
            scalars
        };
        Self { body, lanes: (0..lanes).map(lane).collect(), origin, offset, vectors: FxHashMap::default() }
    }

    /// Does the work, and takes each of `carried` from before these rounds to after them.
    pub(super) fn run(mut self, b: &mut Builder, carried: &mut [Value]) {
        let body = self.body;
        let partials = body.carried.iter().zip(&*carried).filter(|pair| pair.0.reduction.is_some());
        self.vectors.extend(partials.map(|(carried, &partial)| (carried.current, partial)));
        let accesses: Vec<_> = body
            .ops
            .iter()
            .filter(|&&op| body.class_of(b, op) != Some(Class::Uniform))
            .filter_map(|&op| body.access(op))
            .collect();
        let loop_location = b.location;
        for access in accesses {
            b.location = access.op.location(b);
            self.access(b, access);
        }
        b.location = loop_location;
        for (definition, value) in body.carried.iter().zip(&mut *carried).filter(|pair| pair.0.reduction.is_some()) {
            *value = self.vector(b, definition.next);
        }
        let in_order: Vec<_> =
            (0..carried.len()).filter(|&position| body.carried[position].reduction.is_none()).collect();
        for lane in 0..self.lanes.len() {
            in_order
                .iter()
                .for_each(|&position| self.lanes[lane].known.insert(body.carried[position].current, carried[position]));
            in_order.iter().for_each(|&position| carried[position] = self.scalar(b, lane, body.carried[position].next));
        }
    }

    fn vector_type(&self, element: Type) -> Type {
        Type::vector(&[self.lanes.len() as i64], element)
    }

    fn scalar(&mut self, b: &mut Builder, lane: usize, value: Value) -> Value {
        match (self.lanes[lane].known.get(value), self.body.class(value), value.op(b)) {
            (None, Class::Loaded, _) => {
                let vector = self.vector(b, value);
                self.lanes[lane].known.insert(value, vector::Extract::at(b, vector, &[lane as i64]));
            }
            (None, Class::Serial, Some(op)) => self.copy(b, lane, op),
            _ => {}
        }
        self.lanes[lane].get(b, value)
    }

    fn copy(&mut self, b: &mut Builder, lane: usize, op: Op) {
        for operand in op.operands(b).to_vec() {
            tahr_ir::with_stack(|| self.scalar(b, lane, operand));
        }
        self.lanes[lane].copy(b, op);
    }

    fn vector(&mut self, b: &mut Builder, value: Value) -> Value {
        if let Some(&known) = self.vectors.get(&value) {
            return known;
        }
        if let Some(op) = value.op(b).filter(|_| self.body.class(value) != Class::Uniform) {
            tahr_ir::with_stack(|| self.widen(b, op));
            return self.vectors[&value];
        }
        let (ty, first) = (self.vector_type(value.ty(b)), self.lanes[0].get(b, value));
        let mut vector = vector::Broadcast::emit(b, ty, first);
        if value == self.body.counter {
            let steps = Dense::new(ty, (0..self.lanes.len()).map(|lane| Attr::integer(ty.scalar(), lane)));
            let steps = arith::constant(b, steps.into());
            vector = arith::AddI::emit(b, vector, steps);
        }
        self.vectors.insert(value, vector);
        vector
    }

    /// Does an op that works element by element on vectors.
    fn widen(&mut self, b: &mut Builder, op: Op) {
        let mut state = OpState::like(b, op);
        state.operands.iter_mut().for_each(|operand| *operand = self.vector(b, *operand));
        state.result_types.iter_mut().for_each(|ty| *ty = self.vector_type(*ty));
        // A partial sum may overflow where the whole does not.
        if let Some(slot) =
            state.def.property_slot("overflowFlags").filter(|_| self.body.class_of(b, op) == Some(Class::Partial))
        {
            state.properties[slot] = None;
        }
        // Getting the sign of a zero right is most of what a minimum or maximum costs.
        let is_extreme = op.is::<arith::MaximumF>(b) || op.is::<arith::MinimumF>(b);
        if is_extreme && self.body.carried.iter().any(|carried| carried.hides_zero_sign_of(b, op.result(b))) {
            let flags = state.attr("fastmath").and_then(FastMath::from_attr).unwrap_or_default();
            state.set_attr("fastmath", (flags | FastMath::NSZ).into_attr());
        }
        let widened = b.build(state);
        self.vectors.extend(op.results(b).iter().copied().zip(widened.results(b).iter().copied()));
    }

    fn access(&mut self, b: &mut Builder, access: &Access) {
        let (op, ty) = (access.op, self.vector_type(access.memref.ty(b).scalar()));
        if !access.is_contiguous() {
            (0..self.lanes.len()).for_each(|lane| self.copy(b, lane, op));
            if let Some(&loaded) = op.results(b).first() {
                let elements: Vec<_> = self.lanes.iter().map(|lane| lane.known.lookup(loaded)).collect();
                self.vectors.insert(loaded, vector::FromElements::emit(b, ty, &elements));
            }
            return;
        }
        // All vectors of a trip share their indices but for a constant, which a back end puts into the address.
        let memref = self.origin.get(b, access.memref);
        let mut indices: Vec<_> = access.indices.iter().map(|&index| self.origin.get(b, index)).collect();
        indices.last_mut().into_iter().for_each(|last| *last = plus(b, *last, self.offset));
        match access.stored {
            Some(stored) => {
                let vector = self.vector(b, stored);
                vector::Store::build(b, vector, memref, &indices);
            }
            None => _ = self.vectors.insert(op.result(b), vector::Load::emit(b, ty, memref, &indices)),
        }
    }
}
