//! The nodes for each op, and the comparisons of sizes that it needs.

use smallvec::SmallVec;
use tahr_dialects::arith::{self, FastMath};
use tahr_ir::{DYNAMIC, Ir, Op, Result};

use super::Reader;
use crate::dialect::folds::{element, permutation};
use crate::dialect::shapes::{shape_of, static_count};
use crate::lower::graph::{Id, Kind, Shape, Size};
use crate::lower::kernel::{Axes, Function};
use crate::{self as mg, Arithmetic};

fn function(ir: &Ir, op: Op) -> Option<Function> {
    Some(match op.name(ir) {
        "mg.add" => Function::Arithmetic(Arithmetic::Add),
        "mg.sub" => Function::Arithmetic(Arithmetic::Sub),
        "mg.mul" => Function::Arithmetic(Arithmetic::Mul),
        "mg.div" => Function::Arithmetic(Arithmetic::Div),
        "mg.ge" => Function::Ge,
        "mg.relu" => Function::Relu,
        "mg.exp" => Function::Exp,
        "mg.sqrt" => Function::Sqrt,
        "mg.log" => Function::Log,
        "mg.neg" => Function::Neg,
        _ => return None,
    })
}

impl Reader<'_> {
    pub(super) fn shape(&self, id: Id) -> Shape {
        self.graph.nodes[id].shape.clone()
    }

    /// The better known of two sizes, after a check that they are equal.
    fn equate(&mut self, a: Size, b: Size, message: impl FnOnce() -> String) -> Size {
        if a != b {
            self.add(Kind::Compare(a, b, message().into()), &[], Shape::new());
        }
        if matches!(b, Size::Static(_)) { b } else { a }
    }

    fn product(&mut self, a: Size, b: Size) -> Size {
        match (a, b) {
            // A shape with a saturated size is refused.
            (Size::Static(a), Size::Static(b)) => Size::Static(a.saturating_mul(b)),
            (Size::Static(1), other) | (other, Size::Static(1)) => other,
            _ => Size::Dynamic(self.add(Kind::Product(a, b), &[], Shape::new())),
        }
    }

    fn count(&mut self, shape: &[Size]) -> Size {
        shape.iter().copied().reduce(|count, size| self.product(count, size)).unwrap_or(Size::Static(1))
    }

    fn view(&mut self, input: Id, axes: Axes, shape: Shape) -> Id {
        let node = &self.graph.nodes[input];
        match &node.kind {
            &Kind::Fill(number) => self.add(Kind::Fill(number), &[], shape),
            Kind::View(inner) => {
                let axes = inner.iter().map(|axis| axes[(*axis)? as usize]).collect();
                self.add(Kind::View(axes), &[node.inputs[0]], shape)
            }
            _ => self.add(Kind::View(axes), &[input], shape),
        }
    }

    fn reshape(&mut self, input: Id, shape: Shape) -> Id {
        match self.graph.nodes[input].kind {
            _ if self.graph.nodes[input].shape == shape => input,
            Kind::Fill(number) => self.add(Kind::Fill(number), &[], shape),
            _ => self.add(Kind::Reshape, &[self.graph.owner(input)], shape),
        }
    }

    /// `id` with the static sizes of the type that it is said to have.
    fn conform(&mut self, id: Id, stated: &[i64]) -> Id {
        let mut shape = self.shape(id);
        for (axis, &size) in stated.iter().enumerate().filter(|(_, size)| **size != DYNAMIC) {
            let message = || format!("axis {axis} has the size {{}}, where {{}} is needed");
            shape[axis] = self.equate(shape[axis], Size::Static(size), message);
        }
        self.reshape(id, shape)
    }

    pub(super) fn translate(&mut self, op: Op) -> Result {
        let ir = self.ir;
        self.location = op.location(ir);
        if op.is::<mg::Print>(ir) {
            let input = self.tensor(op.operand(ir, 0));
            self.add(Kind::Print, &[input], Shape::new());
        } else if let Some(size) = op.cast::<mg::Size>(ir) {
            let input = self.tensor(size.input(ir));
            self.frame.sizes.insert(op.result(ir), self.graph.nodes[input].shape[size.axis(ir) as usize]);
        } else if op.is::<arith::MulI>(ir) {
            let [a, b] = [0, 1].map(|position| self.size(op.operand(ir, position)));
            let product = self.product(a, b);
            self.frame.sizes.insert(op.result(ir), product);
        } else {
            let stated = shape_of(ir, op.result(ir));
            let computed = self.compute(op, stated);
            let id = self.conform(computed, stated);
            static_count(&self.graph.nodes[computed].static_shape()).map_err(|why| op.error(ir, why))?;
            self.bind(op.result(ir), id);
        }
        Ok(())
    }

    fn compute(&mut self, op: Op, stated: &[i64]) -> Id {
        let ir = self.ir;
        if op.operands(ir).is_empty() {
            let value = op.result(ir).constant(ir).expect("an op without operands is a constant");
            let splat = value.as_dense().filter(|dense| dense.is_splat() || dense.is_empty());
            let fill = splat.map(|dense| Kind::Fill(if dense.is_empty() { 0 } else { element(dense, 0).to_bits() }));
            return self.add(
                fill.unwrap_or(Kind::Constant(value)),
                &[],
                stated.iter().map(|&n| Size::Static(n)).collect(),
            );
        }
        let (input, flags) = (self.tensor(op.operand(ir, 0)), FastMath::of(op, ir));
        let (mut shape, mut sizes) = (self.shape(input), op.operands(ir)[1..].iter().copied());
        if let Some(function) = function(ir, op) {
            let inputs: SmallVec<[Id; 2]> = op.operands(ir).iter().map(|&value| self.tensor(value)).collect();
            for (axis, other) in self.shape(inputs[inputs.len() - 1]).into_iter().enumerate() {
                shape[axis] =
                    self.equate(shape[axis], other, || format!("the sizes of axis {axis} differ: {{}} and {{}}"));
            }
            self.add(Kind::Map(function, flags), &inputs, shape)
        } else if let Some(scalar) = op.cast::<mg::Scalar>(ir) {
            let number = self.add(Kind::Fill(scalar.value(ir).to_bits()), &[], shape.clone());
            let inputs = if scalar.is_reversed(ir) { [number, input] } else { [input, number] };
            self.add(Kind::Map(Function::Arithmetic(scalar.op(ir)), flags), &inputs, shape)
        } else if let Some(matmul) = op.cast::<mg::Matmul>(ir) {
            let rhs = self.tensor(matmul.rhs(ir));
            let right = self.shape(rhs);
            self.equate(shape[1], right[0], || "the inner sizes of a matrix product differ: {} and {}".into());
            shape[1] = right[1];
            self.add(Kind::Matmul(flags), &[input, rhs], shape)
        } else if let Some(reduce) = op.cast::<mg::Reduce>(ir) {
            let axis = reduce.axis(ir) as usize;
            shape[axis] = Size::Static(1);
            self.add(Kind::Reduce(reduce.kind(ir), axis, flags), &[input], shape)
        } else if let Some(order) = permutation(op, ir) {
            let mut axes = Axes::from_elem(None, order.len());
            order.iter().zip(0..).for_each(|(&from, to)| axes[from as usize] = Some(to));
            self.view(input, axes, order.iter().map(|&from| shape[from as usize]).collect())
        } else if op.is::<mg::Broadcast>(ir) {
            // The type decides what stretches: a `?` that has turned out to be 1 does not.
            let stretches = |axis: usize| shape_of(ir, op.operand(ir, 0))[axis] == 1 && stated[axis] != 1;
            for axis in (0..shape.len()).filter(|&axis| stretches(axis)) {
                shape[axis] = self.stated_size(stated[axis], &mut sizes);
            }
            self.view(input, (0..shape.len()).map(|axis| (!stretches(axis)).then_some(axis as u32)).collect(), shape)
        } else if op.is::<mg::Reshape>(ir) {
            let wanted: Shape = stated.iter().map(|&size| self.stated_size(size, &mut sizes)).collect();
            let (from, to) = (self.count(&shape), self.count(&wanted));
            self.equate(from, to, || "cannot reshape {} elements to {}".into());
            self.reshape(input, wanted)
        } else {
            input
        }
    }

    fn stated_size(&mut self, size: i64, operands: &mut impl Iterator<Item = tahr_ir::Value>) -> Size {
        (size == DYNAMIC).then(|| operands.next()).flatten().map_or(Size::Static(size), |value| self.size(value))
    }
}
