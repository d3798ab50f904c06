//! Loops, branches and calls.

use super::indices::{Index, Range};
use super::types::{BOOL, F32, F64, I8, I32, I64, Scalar, Ty, Value};
use super::{Generator, Scope, joined};

/// Makes a loop's body from the carried values, and gives the next ones.
type Body<'a> = dyn FnMut(&mut Generator, &[Value]) -> Vec<Value> + 'a;

fn types(values: &[Value]) -> String {
    joined(values.iter().map(|value| value.ty))
}

impl Generator {
    pub fn fresh(&mut self, like: &[Value]) -> Vec<Value> {
        like.iter().map(|value| Value { name: self.name(), ty: value.ty }).collect()
    }

    /// Writes the ops of a region, its terminator, and its closing brace.
    pub fn region(&mut self, terminator: &str, fill: impl FnOnce(&mut Self) -> Vec<Value>) {
        let outer = self.scope.clone();
        let given = fill(self);
        self.scope = outer;
        emit!(
            self,
            "{terminator} {}{}{}\n}}",
            joined(&given),
            if given.is_empty() { "" } else { " : " },
            types(&given)
        );
    }

    fn counted_loop(&mut self, range: &Range, inits: &[Value], body: &mut Body) -> Vec<Value> {
        let (carried, results) = (self.fresh(inits), self.fresh(inits));
        let is_affine = self.scope.is_affine && !self.random.percent(self.scf_share);
        // Some counters are moved below zero or are narrow, and the body undoes that.
        let is_odd = self.is_wild() && self.random.percent(30);
        let shift = if is_odd { self.random.pick(&[0, 3, 40]) } else { 0 };
        let narrowest = if matches!(range.upper[..], [Index::Number(100..)]) { Scalar::Int(16) } else { I8 };
        let ty = if is_odd && !is_affine { self.random.pick(&[narrowest, I32, I64]) } else { Scalar::Index };
        let counter = Value { name: self.name(), ty: ty.into() };
        let [lower, upper] = [&range.lower, &range.upper].map(|bound| -> Vec<_> {
            bound.iter().cloned().map(|index| if is_odd { index.plus(Index::Number(-shift)) } else { index }).collect()
        });
        let (dialect, header) = if is_affine {
            let [lower, upper] =
                [lower, upper].map(|bound| self.structure("map", &bound, |results| format!("-> ({results})")));
            ("affine", format!("max {lower} to min {upper} step {}", range.step))
        } else {
            let [lower, upper] = [(lower, "maxsi"), (upper, "minsi")].map(|(bound, op)| {
                let parts: Vec<_> = bound.iter().map(|index| self.computed(index)).collect();
                let bound = parts.into_iter().reduce(|left, right| self.binary(op, &left, &right)).unwrap();
                self.convert(&bound, ty)
            });
            ("scf", format!("{lower} to {upper} step {}", self.constant(ty, range.step)))
        };
        let suffix = if is_affine { String::new() } else { format!(" : {ty}") };
        let pairs = joined(carried.iter().zip(inits).map(|(own, init)| format!("{own} = {init}")));
        match inits {
            [] => emit!(self, "{dialect}.for {counter} = {header}{suffix} {{"),
            _ => emit!(
                self,
                "{} = {dialect}.for {counter} = {header} iter_args({pairs}) -> ({}){suffix} {{",
                joined(&results),
                types(inits)
            ),
        }
        self.region(&format!("{dialect}.yield"), |this| {
            let counter = match (is_odd, is_affine) {
                (false, _) => counter,
                (true, true) => define!(this, ty, "affine.apply affine_map<(d0) -> (d0 + {shift})>({counter})"),
                (true, false) => {
                    let moved = this.with_constant("addi", &counter, shift);
                    this.convert(&moved, Scalar::Index)
                }
            };
            this.scope.counters.push(counter);
            this.scope.is_affine = is_affine;
            body(this, &carried)
        });
        results
    }

    pub fn perfect_nest(&mut self, ranges: &[Range], inits: &[Value], body: &mut Body) -> Vec<Value> {
        let Some((range, inner)) = ranges.split_first() else { return body(self, inits) };
        self.counted_loop(range, inits, &mut |this, carried| this.perfect_nest(inner, carried, body))
    }

    /// A perfect nest over random ranges.
    pub fn any_nest(&mut self, depth: usize, inits: &[Value], body: &mut Body) -> Vec<Value> {
        let Some(depth) = depth.checked_sub(1) else { return body(self, inits) };
        let range = self.range();
        self.counted_loop(&range, inits, &mut |this, carried| this.any_nest(depth, carried, body))
    }

    /// A nest with statements at any level, and carried values that stay in scope.
    pub fn nest(&mut self) {
        let room = self.deepest.saturating_sub(self.scope.counters.len());
        if room == 0 {
            return self.assignment();
        }
        self.target = self.random.below(8);
        let (count, is_exact) = (self.random.pick(&[0, 0, 0, 0, 1, 1, 2]), self.random.percent(20));
        let init = |this: &mut Self| match (this.random.pick(&[F32, F64]), this.scalar()) {
            (float, _) if is_exact => this.small_whole_number(float.into()),
            (_, element) if this.has_vectors && this.random.percent(30) => {
                let ty = this.vector_of(element);
                this.expression(ty, 0)
            }
            (_, element) => this.expression(element, 0),
        };
        let (inits, depth): (Vec<_>, _) = ((0..count).map(|_| init(self)).collect(), 1 + self.random.below(room));
        let results = self.any_nest(depth, &inits, &mut |this, carried| {
            // A partial sum that may be reordered has no one value.
            if !is_exact && this.is_wild() {
                this.scope.values.extend_from_slice(carried);
            }
            let statements = this.random.pick(&[1, 1, 1, 2, 2, 3]) - usize::from(!carried.is_empty());
            (0..statements).for_each(|_| this.statement());
            carried.iter().map(|own| if is_exact { this.exact_update(own) } else { this.update(own) }).collect()
        });
        self.scope.values.extend(results.iter().cloned());
        self.scope.results.extend(results.into_iter().filter(|result| result.ty.lanes.is_none()));
    }

    pub fn update(&mut self, own: &Value) -> Value {
        let depth = self.random.below(3);
        let term = self.expression(own.ty, depth);
        let op = self.word(match own.ty.element {
            Scalar::Float(..) => "addf addf addf subf mulf maximumf minimumf",
            _ => "addi addi addi subi muli xori ori andi maxsi minui",
        });
        match self.random.below(6) {
            0 if self.is_wild() => term,
            0 | 1 => self.binary(op, &term, own),
            _ => self.binary(op, own, &term),
        }
    }

    fn exact_update(&mut self, own: &Value) -> Value {
        define!(self, own.ty, "arith.addf {own}, {} fastmath<reassoc> : {}", self.small_whole_number(own.ty), own.ty)
    }

    pub fn statement(&mut self) {
        let may_branch = self.has_branches && self.is_wild() && self.text.len() < 6000;
        match self.random.below(8) {
            0 | 1 if self.text.len() < 6000 => self.nest(),
            2 | 3 if may_branch => self.guarded(),
            4 if may_branch => self.choice(),
            5 if may_branch => self.while_loop(),
            6 if may_branch && self.random.percent(50) => self.edge_loop(),
            6 if may_branch => self.parallel_reduction(),
            7 if self.is_wild() && self.text.len() < 6000 => self.on_slice(),
            _ => self.assignment(),
        }
    }

    /// Statements that run in some rounds.
    fn guarded(&mut self) {
        let (index, is_equality) = self.constraint();
        let terminator = if self.scope.is_affine && self.random.percent(70) {
            let relation = if is_equality { "==" } else { ">=" };
            emit!(self, "affine.if {} {{", self.structure("set", &[index], |left| format!(": ({left} {relation} 0)")));
            "affine.yield"
        } else {
            let (left, zero) = (self.computed(&index), self.constant(Scalar::Index, 0));
            let by_counters = self.compare(if is_equality { "eq" } else { "sge" }, &left, &zero);
            let condition = if self.random.percent(50) { by_counters } else { self.condition(BOOL.into(), 0) };
            emit!(self, "scf.if {condition} {{");
            "scf.yield"
        };
        for side in 0..self.random.pick(&[1, 1, 2]) {
            self.text += if side == 1 { "else {\n" } else { "" };
            self.region(terminator, |this| {
                this.statement();
                Vec::new()
            });
        }
    }

    /// A value from one of several regions.
    fn choice(&mut self) {
        let result = Value { name: self.name(), ty: self.scalar().into() };
        let openings: &[_] = if self.random.percent(50) {
            emit!(self, "{result} = scf.if {} -> {}", self.condition(BOOL.into(), 0), result.ty);
            &["{", "else {"]
        } else {
            let any = self.expression(Scalar::Index, 0);
            emit!(self, "{result} = scf.index_switch {} -> {}", self.with_constant("remsi", &any, 4), result.ty);
            &["case -1 {", "case 0 {", "case 2 {", "default {"]
        };
        for opening in openings {
            emit!(self, "{opening}");
            self.region("scf.yield", |this| {
                (0..this.random.below(2)).for_each(|_| this.assignment());
                vec![this.expression(result.ty, 1)]
            });
        }
        self.scope.values.push(result.clone());
        self.scope.results.push(result);
    }

    /// A loop that ends after at most three rounds, or when a condition on the data fails.
    fn while_loop(&mut self) {
        let element = self.scalar();
        let inits = [self.constant(I32, 3), self.expression(element, 0)];
        let [before, after, results] = [(); 3].map(|()| self.fresh(&inits));
        let (pairs, signature) =
            (joined(before.iter().zip(&inits).map(|(own, init)| format!("{own} = {init}"))), types(&inits));
        emit!(self, "{} = scf.while ({pairs}) : ({signature}) -> ({signature}) {{", joined(&results));
        let outer = self.scope.clone();
        self.scope.values.push(before[1].clone());
        let (zero, by_data) = (self.constant(I32, 0), self.condition(BOOL.into(), 0));
        let has_rounds = self.compare("sgt", &before[0], &zero);
        emit!(
            self,
            "scf.condition({}) {} : {signature}\n}} do {{",
            self.binary("andi", &has_rounds, &by_data),
            joined(&before)
        );
        self.scope = outer;
        emit!(self, "^body({}):", joined(after.iter().map(|own| format!("{own}: {}", own.ty))));
        self.region("scf.yield", |this| {
            this.assignment();
            vec![this.with_constant("subi", &after[0], 1), this.update(&after[1])]
        });
        self.scope.values.push(results[1].clone());
        self.scope.results.push(results[1].clone());
    }

    /// Calls a new function, which may branch, and may use one of the caller's buffers.
    pub fn call(&mut self, ty: Ty, depth: usize) -> Value {
        let second = self.scalar();
        let arguments = [self.expression(ty, depth), self.expression(second, 0)];
        let shared = self.scope.buffers.last().filter(|_| self.random.percent(40)).cloned();
        let (name, parameters) = (self.name().replace("%v", "@f"), self.fresh(&arguments));
        let callee =
            Scope { values: parameters.clone(), buffers: shared.iter().cloned().collect(), ..Scope::default() };
        let caller = (std::mem::take(&mut self.text), std::mem::replace(&mut self.scope, callee));
        let operands = |values: &[Value]| -> Vec<_> {
            let sizes = ["%n", "%m"].map(|size| (size.to_string(), "index".to_string()));
            let buffer = shared.iter().map(|buffer| (buffer.name.clone(), buffer.ty.clone()));
            values.iter().map(|value| (value.name.clone(), value.ty.to_string())).chain(sizes).chain(buffer).collect()
        };
        emit!(self, "{} {{", self.header(&name, &operands(&parameters), &ty.to_string()));
        if self.random.percent(50) {
            emit!(self, "cf.cond_br {}, ^early, ^late\n^early:", self.condition(BOOL.into(), 0));
            emit!(self, "return {} : {ty}\n^late:", parameters[0]);
        }
        if shared.is_some() && self.functions.len() < 2000 && caller.0.len() < 4000 && self.random.percent(50) {
            self.assignment();
        }
        self.region("return", |this| vec![this.expression(ty, depth.max(1))]);
        self.functions += &std::mem::replace(&mut self.text, caller.0);
        self.scope = caller.1;
        define!(self, ty, "{}", super::call(&name, &operands(&arguments), &ty.to_string()))
    }
}
