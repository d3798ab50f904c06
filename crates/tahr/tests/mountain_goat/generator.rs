//! Random expressions of a wanted shape.

use crate::evaluator::{Tensor, larger};
use crate::expression::{ATOM, Evaluate, Expression, OPERATORS, PRODUCT, infix, joined, literal, number};
use crate::random::Random;

/// A static size, or one of the `?` sizes of the enclosing `def`. Those with one number are equal.
#[derive(Clone, Copy, PartialEq)]
pub enum Size {
    Fixed(usize),
    Open(usize),
}

const ONE: Size = Size::Fixed(1);
/// How many different `?` sizes a `def` has.
const OPEN_SIZES: usize = 3;

#[derive(Clone)]
struct Function {
    name: String,
    parameters: Vec<Vec<Size>>,
    result: Vec<Size>,
    body: Evaluate,
}

#[derive(Default)]
pub struct Generator {
    pub random: Random,
    /// The lines so far.
    pub program: String,
    /// The shape of each `v0`, `v1` and so on: variables, or in a `def` its parameters.
    pub names: Vec<Vec<Size>>,
    in_def: bool,
    functions: Vec<Function>,
}

fn fixed(shape: &[Size]) -> Option<Vec<usize>> {
    shape.iter().map(|size| if let Size::Fixed(size) = size { Some(*size) } else { None }).collect()
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self { random: Random::new(seed), ..Self::default() }
    }

    fn shuffled(&mut self, count: usize) -> Vec<usize> {
        let mut order: Vec<_> = (0..count).collect();
        (1..count).for_each(|last| order.swap(last, self.random.below(last + 1)));
        order
    }

    fn number(&mut self, may_be_special: bool) -> f64 {
        match self.random.below(4) {
            0 if may_be_special => self.random.pick(&[f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1e300, 5e-324]),
            0 | 1 => self.random.pick(&[0.0, -0.0, 1.0, -1.0, 2.0, 0.5, 3.0]),
            _ => (self.random.below(6001) as f64 - 2500.0) / 997.0,
        }
    }

    /// Sizes are often those that names already have, so that the names get used.
    fn size(&mut self, rank: usize) -> Size {
        match self.random.below(4) {
            0 | 1 if self.in_def => Size::Open(self.random.below(OPEN_SIZES)),
            0 if rank <= 2 => Size::Fixed(self.random.pick(&[5, 7, 8, 9, 16, 19, 24])),
            _ => Size::Fixed(self.random.pick(&[1, 2, 3, 3, 4, 4])),
        }
    }

    pub fn shape(&mut self) -> Vec<Size> {
        if !self.names.is_empty() && self.random.below(2) == 0 {
            return self.random.pick(&self.names.clone());
        }
        let rank = self.random.pick(&[1, 2, 2, 2, 2, 2, 3, 4]);
        (0..rank).map(|_| self.size(rank)).collect()
    }

    fn name(index: usize) -> Expression {
        Expression::new(format!("v{index}"), ATOM, move |names| names[index].clone())
    }

    fn leaf(&mut self, shape: &[Size]) -> Expression {
        let known: Vec<_> = (0..self.names.len()).filter(|&index| self.names[index] == shape).collect();
        if !known.is_empty() && self.random.below(5) > 0 {
            return Self::name(self.random.pick(&known));
        }
        let Some(sizes) = fixed(shape).filter(|_| !self.in_def || self.random.below(3) == 0) else {
            self.names.push(shape.to_vec());
            return Self::name(self.names.len() - 1);
        };
        let (count, style) = (sizes.iter().product(), self.random.below(12));
        let data = match style {
            0 => vec![self.number(false); count],
            1 => (0..count).map(|_| self.random.pick(&[0.0, -0.0, -0.0])).collect(),
            _ => (0..count).map(|_| self.number(style == 2)).collect(),
        };
        // The largest of one number is that number, but no constant that the compiler would fold.
        let is_hidden = self.random.below(2) == 0;
        let tensor = Tensor { shape: if is_hidden { vec![count, 1] } else { sizes.clone() }, data };
        let constant = Expression::new(literal(&tensor), ATOM, move |_| tensor.clone());
        if is_hidden { constant.call("row_max", &[], |tensor| tensor).reshaped(sizes) } else { constant }
    }

    pub fn expression(&mut self, shape: &[Size], depth: usize) -> Expression {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(shape) };
        match (self.random.below(16), shape) {
            (0..=2, _) => self.elementwise(shape, depth),
            (3 | 4, _) => self.with_scalar(shape, depth),
            (5, _) => self.unary(shape, depth),
            (6 | 7, &[rows, columns]) => {
                let inner = self.size(2);
                let (a, b) = (self.expression(&[rows, inner], depth), self.expression(&[inner, columns], depth));
                let text = infix(&a, "@", PRODUCT, &b);
                a.with(b, text, PRODUCT, |a, b| a.contract(&[1], &b, &[0]))
            }
            (8, &[rows, columns]) => {
                self.expression(&[columns, rows], depth).call("transpose", &[], |a| a.permute(&[1, 0]))
            }
            (0..=11, [ONE, _]) => self.reduction(shape, 0, depth),
            (0..=11, [_, ONE]) => self.reduction(shape, 1, depth),
            (9, _) => {
                let (axes, mut source) = (self.shuffled(shape.len()), shape.to_vec());
                axes.iter().zip(shape).for_each(|(&axis, &size)| source[axis] = size);
                self.expression(&source, depth).call("permute", &axes.clone(), move |a| a.permute(&axes))
            }
            (10 | 12, _) if let Some(sizes) = fixed(shape) => {
                let count: usize = sizes.iter().product();
                let first =
                    self.random.pick(&(1..=count).filter(|&size| count.is_multiple_of(size)).collect::<Vec<_>>());
                let source =
                    if count > 64 { sizes.iter().rev().copied().collect() } else { vec![first, count / first] };
                self.expression(&source.into_iter().map(Size::Fixed).collect::<Vec<_>>(), depth).reshaped(sizes)
            }
            (13, _) => self.contraction(shape, depth),
            (14, _) => self.call(shape, depth),
            _ => self.leaf(shape),
        }
    }

    fn unary(&mut self, shape: &[Size], depth: usize) -> Expression {
        let input = self.expression(shape, depth);
        let relu = |input: Expression| input.call("relu", &[], |a| a.map(|x| larger(x, 0.0)));
        match self.random.below(8) {
            0..=2 => input.clone().then(format!("-{}", input.at_least(ATOM)), ATOM, |a| a.map(|x| -x)),
            3..=5 => relu(input),
            choice => if choice == 6 { relu(input) } else { input }.call("sqrt", &[], |a| a.map(f64::sqrt)),
        }
    }

    fn elementwise(&mut self, shape: &[Size], depth: usize) -> Expression {
        let mut shapes = [shape.to_vec(), shape.to_vec()];
        for axis in 0..shape.len() {
            shapes.get_mut(self.random.below(6)).into_iter().for_each(|stretched| stretched[axis] = ONE);
        }
        let ([a, b], (operator, binding, apply)) =
            (shapes.map(|shape| self.expression(&shape, depth)), self.random.pick(&OPERATORS));
        let text = infix(&a, operator, binding, &b);
        a.with(b, text, binding, move |a, b| a.zip(&b, apply))
    }

    fn with_scalar(&mut self, shape: &[Size], depth: usize) -> Expression {
        let may_be_special = self.random.below(6) == 0;
        let (input, value) = (self.expression(shape, depth), self.number(may_be_special));
        let (scalar, (operator, binding, apply)) =
            (Expression { text: number(value), binding: ATOM, ..input.clone() }, self.random.pick(&OPERATORS));
        match self.random.below(2) {
            0 => input
                .clone()
                .then(infix(&input, operator, binding, &scalar), binding, move |a| a.map(|x| apply(x, value))),
            _ => input
                .clone()
                .then(infix(&scalar, operator, binding, &input), binding, move |a| a.map(|x| apply(value, x))),
        }
    }

    fn reduction(&mut self, shape: &[Size], axis: usize, depth: usize) -> Expression {
        let (mut source, kind) = (shape.to_vec(), self.random.pick(&["sum", "max", "mean"]));
        source[axis] = self.size(2);
        self.expression(&source, depth).call(&format!("{}_{kind}", ["col", "row"][axis]), &[], move |a| match kind {
            "max" => a.reduce(axis, f64::NEG_INFINITY, larger),
            "sum" => a.reduce(axis, 0.0, |sum, x| sum + x),
            _ => a.reduce(axis, 0.0, |sum, x| sum + x).map(|sum| sum / a.shape[axis] as f64),
        })
    }

    fn contraction(&mut self, shape: &[Size], depth: usize) -> Expression {
        let free = if shape == [ONE, ONE] { &[] } else { shape };
        let (left, right) = free.split_at(self.random.below(free.len() + 1));
        let count =
            self.random.below(if free.len() > 3 { 1 } else { 3 }).max(usize::from(left.is_empty() || right.is_empty()));
        let paired: Vec<_> = (0..count).map(|_| self.size(3)).collect();
        let [(a, ours), (b, theirs)] = [left, right].map(|free| {
            let (rank, mut free) = (free.len() + count, free.iter());
            let axes = self.shuffled(rank)[..count].to_vec();
            let size = |axis| {
                axes.iter().position(|&paired| paired == axis).map_or_else(|| *free.next().unwrap(), |k| paired[k])
            };
            (self.expression(&(0..rank).map(size).collect::<Vec<_>>(), depth), axes)
        });
        let text = format!("contract({}, ({}), {}, ({}))", a.text, joined(&ours, ", "), b.text, joined(&theirs, ", "));
        a.with(b, text, ATOM, move |a, b| a.contract(&ours, &b, &theirs))
    }

    fn define(&mut self, shape: &[Size], depth: usize) -> Function {
        let mut result = shape.to_vec();
        for (axis, size) in result.iter_mut().enumerate() {
            let is_open = matches!(size, Size::Open(_)) || (*size != ONE && self.random.below(2) == 0);
            *size = if is_open { Size::Open(axis) } else { *size };
        }
        let outer = (std::mem::take(&mut self.names), std::mem::replace(&mut self.in_def, true));
        let body = self.expression(&result, depth);
        let parameters = std::mem::replace(&mut self.names, outer.0);
        self.in_def = outer.1;
        let written = |size: &Size| if let Size::Fixed(size) = size { size.to_string() } else { "?".into() };
        let declare = |(index, shape): (usize, &Vec<Size>)| {
            format!("v{index}: tensor[{}]", joined(shape.iter().map(written), "x"))
        };
        let name = format!("f{}", self.functions.len());
        self.program +=
            &format!("def {name}({}) = {}\n", joined(parameters.iter().enumerate().map(declare), ", "), body.text);
        self.functions.push(Function { name, parameters, result, body: body.evaluate });
        self.functions[self.functions.len() - 1].clone()
    }

    /// The `?` on axis `i` of a function's result is its `Open(i)`. It must not stand for a 1, which would not stretch.
    fn call(&mut self, shape: &[Size], depth: usize) -> Expression {
        let fits =
            |(given, wanted): (&Size, &Size)| if let Size::Open(_) = given { *wanted != ONE } else { given == wanted };
        let serves =
            |function: &&Function| function.result.len() == shape.len() && function.result.iter().zip(shape).all(fits);
        let known: Vec<_> = self.functions.iter().filter(serves).cloned().collect();
        let function = if !known.is_empty() && self.random.below(2) == 0 {
            self.random.pick(&known)
        } else {
            self.define(shape, depth + 1)
        };
        let is_in_result = |open| function.result.contains(&Size::Open(open));
        let sizes: Vec<_> = (0..OPEN_SIZES.max(shape.len()))
            .map(|open| if is_in_result(open) { shape[open] } else { self.size(3) })
            .collect();
        let bound = |&size: &Size| if let Size::Open(open) = size { sizes[open] } else { size };
        let argument = |shape: &Vec<Size>| self.expression(&shape.iter().map(bound).collect::<Vec<_>>(), depth.min(1));
        let arguments: Vec<_> = function.parameters.iter().map(argument).collect();
        let text = format!("{}({})", function.name, joined(arguments.iter().map(|argument| &argument.text), ", "));
        Expression::new(text, ATOM, move |names| {
            (function.body)(&arguments.iter().map(|argument| (argument.evaluate)(names)).collect::<Vec<_>>())
        })
    }
}
