//! Expressions. Operands are guarded so that every op has one defined result, apart from the bits of a NaN.

use super::Generator;
use super::types::{BOOL, F64, I8, I32, I64, Scalar, Ty, Value};

impl Generator {
    pub fn constant(&mut self, ty: impl Into<Ty>, literal: impl ToString) -> Value {
        let (ty, mut literal) = (ty.into(), literal.to_string());
        if ty.lanes.is_some() {
            literal = format!("dense<{literal}>");
        }
        define!(self, ty, "arith.constant {literal} : {ty}")
    }

    pub fn any_constant(&mut self, ty: Ty) -> Value {
        let literals: Vec<_> = match ty.lanes.filter(|_| ty.rows.is_none() && self.random.percent(50)) {
            Some(lanes) => (0..lanes).map(|_| ty.element.literal(&mut self.random)).collect(),
            None => vec![ty.element.literal(&mut self.random)],
        };
        self.constant(ty, if let [one] = &literals[..] { one.clone() } else { format!("[{}]", literals.join(", ")) })
    }

    pub fn binary(&mut self, op: &str, left: &Value, right: &Value) -> Value {
        define!(self, left.ty, "arith.{op} {left}, {right} : {}", left.ty)
    }

    pub fn with_constant(&mut self, op: &str, left: &Value, literal: impl ToString) -> Value {
        let right = self.constant(left.ty, literal);
        self.binary(op, left, &right)
    }

    pub fn compare(&mut self, predicate: &str, left: &Value, right: &Value) -> Value {
        let op = if left.ty.element.is_float() { "cmpf" } else { "cmpi" };
        define!(self, left.ty.of(BOOL), "arith.{op} {predicate}, {left}, {right} : {}", left.ty)
    }

    pub fn select(&mut self, condition: &Value, yes: &Value, no: &Value) -> Value {
        define!(self, yes.ty, "arith.select {condition}, {yes}, {no} : {}, {}", condition.ty, yes.ty)
    }

    pub fn cast(&mut self, op: &str, value: &Value, to: Scalar) -> Value {
        define!(self, value.ty.of(to), "arith.{op} {value} : {} to {}", value.ty, value.ty.of(to))
    }

    /// Converts as signed or as unsigned. A float that does not fit becomes 0.
    pub fn convert(&mut self, value: &Value, to: Scalar) -> Value {
        let (from, is_signed) = (value.ty.element, self.random.percent(60));
        let either = |signed, unsigned| if is_signed { signed } else { unsigned };
        let through = match (from, to) {
            _ if from == to => return value.clone(),
            (Scalar::Index, Scalar::Int(_)) | (Scalar::Int(_), Scalar::Index) => {
                return self.cast(either("index_cast", "index_castui"), value, to);
            }
            (Scalar::Int(old), Scalar::Int(new)) => {
                return self.cast(if new < old { "trunci" } else { either("extsi", "extui") }, value, to);
            }
            (Scalar::Int(_), Scalar::Float(..)) => return self.cast(either("sitofp", "uitofp"), value, to),
            (Scalar::Float(_, old), Scalar::Float(_, new)) if old != new => {
                return self.cast(if new < old { "truncf" } else { "extf" }, value, to);
            }
            (Scalar::Float(name, _), Scalar::Int(bits)) => {
                let limit = 2f64.powi((bits as i32 - i32::from(is_signed)).min(if name == "f16" { 15 } else { 127 }));
                let bounds = [if is_signed { -limit } else { -1.0 }, limit];
                let [low, high] = bounds.map(|bound| self.constant(value.ty, format!("{bound:.1}")));
                let (above, below) = (self.compare("ogt", value, &low), self.compare("olt", value, &high));
                let (fits, zero) = (self.binary("andi", &above, &below), self.constant(value.ty, "0.0"));
                let safe = self.select(&fits, value, &zero);
                return self.cast(either("fptosi", "fptoui"), &safe, to);
            }
            (Scalar::Float(..), Scalar::Float(..)) => F64,
            _ => self.random.pick(&[I32, I64]),
        };
        let half_way = self.convert(value, through);
        self.convert(&half_way, to)
    }

    /// The bits of a scalar, folded to 64. All NaNs give the same.
    pub fn fingerprint(&mut self, value: &Value) -> Value {
        match value.ty.element {
            Scalar::Float(_, width) => {
                let (bits, is_nan) =
                    (self.cast("bitcast", value, Scalar::Int(width)), self.compare("uno", value, value));
                let ones = self.constant(bits.ty, -1);
                let known = self.select(&is_nan, &ones, &bits);
                self.convert(&known, I64)
            }
            Scalar::Int(65..) => {
                let high = self.with_constant("shrui", value, 61);
                let both = self.binary("addi", value, &high);
                let top = self.with_constant("shrui", value, 64);
                let all = self.binary("xori", &both, &top);
                self.convert(&all, I64)
            }
            _ => self.convert(value, I64),
        }
    }

    pub fn leaf(&mut self, ty: Ty) -> Value {
        let known: Vec<_> = self.scope.values.iter().filter(|value| value.ty == ty).cloned().collect();
        let scalars: Vec<_> = self.scope.values.iter().filter(|value| value.ty.lanes.is_none()).cloned().collect();
        let found = match self.random.below(10) {
            0 | 1 => return self.any_constant(ty),
            2..=4 if !known.is_empty() => self.random.pick(&known[known.len().saturating_sub(4)..]),
            2..=8 if !self.scope.buffers.is_empty() => self.load(ty),
            _ if !self.scope.counters.is_empty() && self.random.percent(60) => {
                let index = self.subscript(0, 2 * self.extent);
                self.computed(&index)
            }
            _ => self.random.pick(&scalars),
        };
        let converted = self.convert(&found, ty.element);
        if converted.ty == ty {
            converted
        } else {
            define!(self, ty, "vector.broadcast {converted} : {} to {ty}", converted.ty)
        }
    }

    pub fn condition(&mut self, shape: Ty, depth: usize) -> Value {
        let ty = shape.of(self.scalar());
        let (left, right) = (self.expression(ty, depth), self.expression(ty, 0));
        let predicates = match ty.element {
            Scalar::Float(..) => "oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno",
            _ => "eq ne slt sle sgt sge ult ule ugt uge",
        };
        let predicate = self.word(predicates);
        self.compare(predicate, &left, &right)
    }

    pub fn expression(&mut self, ty: impl Into<Ty>, depth: usize) -> Value {
        let ty = ty.into();
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(ty) };
        let value = match self.random.below(8) {
            0 if self.is_wild() => {
                let (condition, yes, no) = (self.condition(ty, depth), self.expression(ty, depth), self.leaf(ty));
                self.select(&condition, &yes, &no)
            }
            1 if self.is_wild() => {
                let source = ty.of(self.scalar());
                let value = self.expression(source, depth);
                self.convert(&value, ty.element)
            }
            2 if self.has_vectors => self.across_lanes(ty, depth),
            4 if self.is_wild() && ty == Scalar::Index.into() && self.scope.is_affine => self.affine_value(),
            3 if self.is_wild() && self.has_branches => self.call(ty, depth),
            _ => {
                let (left, right) = (self.expression(ty, depth), self.random.below(depth + 1));
                let right = self.expression(ty, right);
                if ty.element.is_float() { self.float_op(&left, &right) } else { self.integer_op(&left, &right) }
            }
        };
        self.scope.values.push(value.clone());
        value
    }

    fn integer_op(&mut self, left: &Value, right: &Value) -> Value {
        let (ty, bits) = (left.ty, left.ty.element.bits());
        let choices = if self.is_wild() { 7 } else { 1 };
        // MLIR lowers some ops only for vectors of one axis.
        let is_tile_for_mlir = self.is_for_mlir && ty.rows.is_some();
        match self.random.below(choices) {
            1 | 2 if bits > 1 => {
                let op = self.word("divsi divui remsi remui floordivsi ceildivsi ceildivui");
                let (next, one) = (self.with_constant("addi", right, 1), self.constant(ty, 1));
                let is_zero_or_minus_one = self.compare("ule", &next, &one);
                let divisor = self.select(&is_zero_or_minus_one, &one, right);
                self.binary(op, left, &divisor)
            }
            3 if bits > 1 => {
                let (op, amount) = (self.word("shli shrsi shrui"), self.with_constant("remui", right, bits));
                self.binary(op, left, &amount)
            }
            4 if ty.element != Scalar::Index => {
                let op = self.word(if is_tile_for_mlir { "ctpop" } else { "absi ctlz cttz ctpop" });
                define!(self, ty, "math.{op} {left} : {ty}")
            }
            5 if ty.element != Scalar::Index && bits <= 64 && !is_tile_for_mlir => {
                let (both, op) = (self.name(), self.word("mulsi_extended mului_extended"));
                emit!(self, "{both}:2 = arith.{op} {left}, {right} : {ty}");
                Value { name: format!("{both}#1"), ty }
            }
            6 if bits >= 24 => {
                // Narrow operands keep the promises.
                let [left, right] = [left, right].map(|operand| self.with_constant("andi", operand, 1023));
                let (op, flags) = (self.word("addi muli"), self.word("nsw nuw nsw,nuw"));
                define!(self, ty, "arith.{op} {left}, {right} overflow<{flags}> : {ty}")
            }
            4..=6 if ty == Scalar::Index.into() => self.index_op(left, right),
            _ => {
                let op = self.word("addi addi addi subi subi muli muli xori xori andi ori minsi maxsi minui maxui");
                self.binary(op, left, right)
            }
        }
    }

    fn index_op(&mut self, left: &Value, right: &Value) -> Value {
        if self.random.percent(50) {
            let op = self.word("add sub mul and or xor maxs maxu mins minu");
            return define!(self, left.ty, "index.{op} {left}, {right}");
        }
        let op = self.word("divs divu rems remu ceildivs ceildivu floordivs shl shrs shru");
        let small = self.random.pick(&[1, 2, 3, 8, 63]);
        define!(self, left.ty, "index.{op} {left}, {}", self.constant(left.ty, small))
    }

    fn float_op(&mut self, left: &Value, right: &Value) -> Value {
        let (ty, choices) = (left.ty, if self.is_wild() { 7 } else { 1 });
        match self.random.below(choices) {
            1 | 2 => {
                let op = self
                    .word("arith.negf math.absf math.sqrt math.floor math.ceil math.trunc math.round math.roundeven");
                define!(self, ty, "{op} {left} : {ty}")
            }
            3 => {
                let op = self.word("divf divf remf maximumf minimumf");
                self.binary(op, left, right)
            }
            4 => {
                // Either zero may come out, and the sum hides which.
                let op = self.word("maxnumf minnumf");
                let extreme = self.binary(op, left, right);
                self.with_constant("addf", &extreme, "0.0")
            }
            5 => define!(self, ty, "math.fma {left}, {right}, {} : {ty}", self.leaf(ty)),
            6 => define!(self, ty, "math.copysign {left}, {} : {ty}", self.small_whole_number(ty)),
            _ => {
                let op = self.word("addf addf subf mulf");
                self.binary(op, left, right)
            }
        }
    }

    /// A float from -8 to 7, so that sums of such and of their products are exact in any order.
    pub fn small_whole_number(&mut self, ty: Ty) -> Value {
        let byte = self.expression(ty.of(I8), 0);
        let small = self.with_constant("shrsi", &byte, 4);
        self.cast("sitofp", &small, ty.element)
    }
}
