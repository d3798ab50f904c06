//! Loops at the edges of their counter's type, and parallel ones.

use super::Generator;
use super::types::{I8, I32, I64, Scalar, Value};

impl Generator {
    /// A constant that at times is known only when the program runs.
    fn hidden(&mut self, ty: Scalar, number: i128) -> Value {
        let unused_bits = 128 - ty.bits();
        let constant = self.constant(ty, number << unused_bits >> unused_bits);
        if self.random.percent(50) {
            return constant;
        }
        let (size, least) = (Value { name: "%m".into(), ty: Scalar::Index.into() }, self.constant(Scalar::Index, -1));
        let (always, other) = (self.compare("sge", &size, &least), self.constant(ty, 1));
        self.select(&always, &constant, &other)
    }

    /// Up to nine rounds, between bounds whose difference may not fit their type. The counter never wraps.
    pub fn edge_loop(&mut self) {
        let ty = self.random.pick(&[I8, I8, Scalar::Int(16), I32, I64, Scalar::Index]);
        let (is_unsigned, half) = (self.random.percent(35), 1i128 << (ty.bits() - 1));
        let least = if is_unsigned { 0 } else { -half };
        let (rounds, step) = (self.random.below(10) as i128, self.random.pick(&[1, 1, 2, 3, half / 6]));
        let highest = least + 2 * half - 1 - (rounds + 1) * step;
        let lower = self.random.pick(&[least + step, least + half - 2, highest]).min(highest);
        let upper = lower + rounds * step - self.random.below(step.min(3) as usize) as i128;
        let [lower, upper, step] = [lower, upper, step].map(|number| self.hidden(ty, number));
        let element = self.scalar();
        let init = self.expression(element, 0);
        let [counter, own, result] = [ty, element, element].map(|ty| Value { name: self.name(), ty: ty.into() });
        emit!(
            self,
            "{result} = scf.for {}{counter} = {lower} to {upper} step {step} iter_args({own} = {init}) -> ({element}) : {ty} {{",
            if is_unsigned { "unsigned " } else { "" }
        );
        self.region("scf.yield", |this| {
            this.scope.is_affine = false;
            let position = this.convert(&counter, element);
            this.scope.values.extend([counter, position.clone()]);
            (0..this.random.below(2)).for_each(|_| this.assignment());
            let next = this.update(&own);
            vec![this.binary(if element.is_float() { "addf" } else { "addi" }, &next, &position)]
        });
        self.scope.values.push(result.clone());
        self.scope.results.push(result);
    }

    /// An integer reduction over two counters, whose body only reads.
    pub fn parallel_reduction(&mut self) {
        let (ty, is_affine) = (self.random.pick(&[I8, I32, I64]), self.scope.is_affine && self.random.percent(50));
        let op = self.word(if is_affine { "addi muli ori andi" } else { "addi muli xori maxsi minui" });
        let (lower, upper, step) = (self.random.pick(&[0, 1]), self.random.pick(&[0, 1, 4]), self.random.pick(&[1, 3]));
        let [row, column] = [(); 2].map(|()| Value { name: self.name(), ty: Scalar::Index.into() });
        let result = Value { name: self.name(), ty: ty.into() };
        if is_affine {
            let range = format!("({lower}, 0) to (symbol(%m), {upper}) step ({step}, 1)");
            emit!(self, "{result} = affine.parallel ({row}, {column}) = {range} reduce (\"{op}\") -> {ty} {{");
        } else {
            let [lower, zero, upper, step, one] = [lower, 0, upper, step, 1].map(|n| self.constant(Scalar::Index, n));
            let (range, init) =
                (format!("({lower}, {zero}) to (%m, {upper}) step ({step}, {one})"), self.leaf(ty.into()));
            emit!(self, "{result} = scf.parallel ({row}, {column}) = {range} init ({init}) -> {ty} {{");
        }
        // A call may write.
        let outer = (self.scope.clone(), std::mem::replace(&mut self.has_branches, false));
        self.scope.counters.extend([row, column]);
        self.scope.is_affine = is_affine;
        let term = self.expression(ty, 1);
        (self.scope, self.has_branches) = outer;
        if is_affine {
            emit!(self, "affine.yield {term} : {ty}\n}}");
        } else {
            let [left, right] = [(); 2].map(|()| Value { name: self.name(), ty: term.ty });
            emit!(self, "scf.reduce({term} : {ty}) {{\n^combine({left}: {ty}, {right}: {ty}):");
            emit!(self, "scf.reduce.return {} : {ty}\n}}\n}}", self.binary(op, &left, &right));
        }
        self.scope.values.push(result.clone());
        self.scope.results.push(result);
    }
}
