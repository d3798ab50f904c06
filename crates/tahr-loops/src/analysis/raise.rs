//! Reading values and affine expressions as linear forms.
//!
//! Arithmetic on 64 bits is taken not to wrap, as in the affine dialect. Narrower arithmetic must promise so.

use rustc_hash::FxHashMap;
use tahr_dialects::mixed::Mixed;
use tahr_dialects::{affine, arith, memref};
use tahr_ir::{AffineBinary, AffineExpr, AffineKind, AffineMap, Ir, Op, Value, with_stack};

use super::form::{Form, Meaning, Variables};
use crate::linear;
use crate::queries::size_of;

/// How many ops are looked through for one value. Beyond that, values count as they are.
const FUEL: usize = 64;

/// The most nodes in an expression that is read.
const LARGEST_EXPRESSION: u32 = 1024;

pub(super) struct Raiser<'a> {
    pub(super) ir: &'a Ir,
    pub(super) variables: Variables,
    /// The level of each value that the nest defines. All others have level 0.
    pub(super) levels: FxHashMap<Value, usize>,
}

impl Raiser<'_> {
    pub(super) fn level(&self, value: Value) -> usize {
        self.levels.get(&value).copied().unwrap_or(0)
    }

    /// The form of an index, or of a narrower integer with its sign extended.
    pub(super) fn value(&mut self, value: Value) -> Form {
        self.value_within(value, &mut { FUEL })
    }

    /// The form of one result of `map`.
    pub(super) fn result(&mut self, map: &AffineMap, result: AffineExpr, operands: &[Value]) -> Form {
        self.expression(result, operands.split_at(map.dims()), &mut { FUEL }).unwrap_or_else(|| self.variables.fresh())
    }

    pub(super) fn results(&mut self, map: &AffineMap, operands: &[Value]) -> Vec<Form> {
        map.results().iter().map(|&result| self.result(map, result, operands)).collect()
    }

    fn value_within(&mut self, value: Value, fuel: &mut usize) -> Form {
        if let Some(known) = self.variables.of_values.get(&value) {
            return known.clone();
        }
        let form = value.constant_int(self.ir).map(Form::from).or_else(|| {
            *fuel = fuel.checked_sub(1)?;
            self.defined(value, value.op(self.ir)?, fuel)
        });
        let (level, name) = (self.level(value), value.source_name(self.ir));
        let form = form.unwrap_or_else(|| self.variables.add(Meaning::Value(value), level, name).into());
        self.variables.of_values.insert(value, form.clone());
        form
    }

    fn defined(&mut self, value: Value, op: Op, fuel: &mut usize) -> Option<Form> {
        let ir = self.ir;
        if let Some(apply) = op.cast::<affine::Apply>(ir) {
            let map = apply.map(ir);
            return self.expression(map.results()[0], op.operands(ir).split_at(map.dims()), fuel);
        } else if let Some(dim) = op.cast::<memref::Dim>(ir) {
            return self.size_within(op.operand(ir, 0), dim.dimension(ir)?, value.source_name(ir), fuel);
        } else if op.is::<affine::LinearizeIndex>(ir) || op.is::<affine::DelinearizeIndex>(ir) {
            return self.digits(value, op, fuel);
        }
        let operator = [
            (op.is::<arith::FloorDivSI>(ir), AffineBinary::FloorDiv),
            (op.is::<arith::CeilDivSI>(ir), AffineBinary::CeilDiv),
        ];
        if let Some((_, operator)) = operator.into_iter().find(|choice| choice.0) {
            let divisor = op.operand(ir, 1).constant_int(ir).filter(|&divisor| divisor > 0)?;
            let dividend = self.value_within(op.operand(ir, 0), fuel);
            return self.variables.apply(operator, dividend, divisor.into());
        }
        let mut sum = Form::default();
        for (part, factor) in linear::parts(ir, value)? {
            let part = self.value_within(part, fuel).times(factor)?;
            sum = self.variables.apply(AffineBinary::Add, sum, part)?;
        }
        // With a larger factor, two iterations that are near one another could meet by wrapping.
        sum.terms.iter().all(|term| term.1.unsigned_abs() < linear::LARGEST_FACTOR.unsigned_abs()).then_some(sum)
    }

    /// A result of `affine.linearize_index` or `affine.delinearize_index`, if the basis is constant.
    fn digits(&mut self, value: Value, op: Op, fuel: &mut usize) -> Option<Form> {
        let ir = self.ir;
        let basis = op.attr(ir, "static_basis")?.as_dense_array(tahr_ir::Type::i64())?;
        let digits = if op.is::<affine::LinearizeIndex>(ir) { op.operand_group(ir, 0) } else { op.results(ir) };
        // The size of the first digit does not matter, and may be left out.
        let sizes = &basis[(basis.len() + 1).checked_sub(digits.len()).filter(|_| !digits.is_empty())?..];
        let unit = |digit: usize| sizes[digit..].iter().try_fold(1i64, |unit, &size| unit.checked_mul(size));
        if sizes.len() > FUEL || sizes.iter().any(|&size| size <= 0) {
            return None;
        } else if op.is::<affine::LinearizeIndex>(ir) {
            return digits.iter().enumerate().try_fold(Form::default(), |sum, (position, &digit)| {
                let part = self.value_within(digit, fuel).times(unit(position)?)?;
                self.variables.apply(AffineBinary::Add, sum, part)
            });
        }
        let (position, mut rest) =
            (digits.iter().position(|&digit| digit == value)?, self.value_within(op.operand(ir, 0), fuel));
        if position > 0 {
            rest = self.variables.apply(AffineBinary::Mod, rest, unit(position - 1)?.into())?;
        }
        self.variables.apply(AffineBinary::FloorDiv, rest, unit(position)?.into())
    }

    /// The size of a ranked memref along a dimension.
    pub(super) fn size(&mut self, memref: Value, dimension: usize) -> Option<Form> {
        self.size_within(memref, dimension, None, &mut { FUEL })
    }

    fn size_within(
        &mut self,
        of: Value,
        dimension: usize,
        name: Option<&'static str>,
        fuel: &mut usize,
    ) -> Option<Form> {
        of.ty(self.ir).rank().filter(|&rank| dimension < rank)?;
        Some(match size_of(self.ir, of, dimension) {
            Some(Mixed::Static(size)) => size.into(),
            Some(Mixed::Dynamic(size)) => self.value_within(size, fuel),
            None => self.variables.add(Meaning::Size(of, dimension), self.level(of), name).into(),
        })
    }

    fn expression(&mut self, expression: AffineExpr, inputs: (&[Value], &[Value]), fuel: &mut usize) -> Option<Form> {
        match *expression.kind() {
            _ if expression.size() > LARGEST_EXPRESSION => None,
            AffineKind::Constant(number) => Some(number.into()),
            AffineKind::Dim(position) => Some(self.value_within(inputs.0[position as usize], fuel)),
            AffineKind::Symbol(position) => Some(self.value_within(inputs.1[position as usize], fuel)),
            AffineKind::Binary(operator, lhs, rhs) => with_stack(|| {
                let (lhs, rhs) = (self.expression(lhs, inputs, fuel)?, self.expression(rhs, inputs, fuel)?);
                self.variables.apply(operator, lhs, rhs)
            }),
        }
    }
}
