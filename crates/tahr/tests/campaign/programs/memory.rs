//! Buffers and scalar accesses.

use super::indices::{Index, Range};
use super::types::{F32, F64, I32, I64, Scalar, Ty, Value};
use super::{Generator, joined};

#[derive(Clone)]
pub struct Buffer {
    pub name: String,
    pub ty: String,
    pub element: Scalar,
    pub sizes: Vec<i64>,
    /// The strides that the type states.
    pub strides: Vec<Option<i64>>,
    /// Whether two places may be one element.
    pub overlaps_itself: bool,
}

pub fn memref(sizes: &[i64], is_dynamic: bool, element: Scalar, layout: &str) -> String {
    let shape: String = sizes.iter().map(|size| if is_dynamic { "?x".into() } else { format!("{size}x") }).collect();
    format!("memref<{shape}{element}{layout}>")
}

impl Generator {
    /// The sizes of a scalar, a row or a matrix that every subscript fits.
    pub fn sizes(&mut self) -> Vec<i64> {
        let side = self.extent + 2;
        self.random.pick(&[
            vec![2 * side],
            vec![2 * side],
            vec![side, side],
            vec![side, side],
            vec![side, side],
            vec![],
        ])
    }

    pub fn allocate(&mut self, op: &str, element: Scalar, sizes: Vec<i64>) -> Buffer {
        let is_dynamic = op == "alloc" && self.random.percent(40);
        let (name, ty) = (self.name(), memref(&sizes, is_dynamic, element, ""));
        let open: Vec<_> = sizes.iter().filter(|_| is_dynamic).map(|size| self.constant(Scalar::Index, size)).collect();
        emit!(self, "{name} = memref.{op}({}) : {ty}", joined(open));
        let stride = |axis| if axis + 1 == sizes.len() { Some(1) } else { (!is_dynamic).then(|| sizes[1]) };
        Buffer { name, ty, element, strides: (0..sizes.len()).map(stride).collect(), sizes, overlaps_itself: false }
    }

    /// Sets every element, in a perfect nest.
    pub fn fill(&mut self, buffer: &Buffer, mut element: impl FnMut(&mut Self) -> Value) {
        self.over(buffer, &[], &mut |this, place, _| {
            let value = element(this);
            this.store(&value, buffer, place);
            Vec::new()
        });
    }

    /// Gives every element another value that depends on `seed`. Floats are short fractions, and at times edge values.
    pub fn scramble(&mut self, buffer: &Buffer, seed: usize) {
        let has_edges = self.is_wild();
        self.fill(buffer, |this| {
            let mut state = this.constant(I64, seed);
            for counter in this.scope.counters.clone() {
                let position = this.convert(&counter, I64);
                state = this.mix(&state, &position);
            }
            let (ty, noise) = (Ty::from(buffer.element), this.with_constant("shrsi", &state, 54));
            let mut value = this.convert(
                if ty.element.is_float() || has_edges { &noise } else { &state },
                match ty.element {
                    Scalar::Float(..) => Scalar::Int(16),
                    element => element,
                },
            );
            if ty.element.is_float() {
                value = this.cast("sitofp", &value, ty.element);
                value = this.with_constant("mulf", &value, "0.007");
            }
            for bound in [-400, -440, -480].into_iter().filter(|_| has_edges) {
                let (bound, edge) = (this.constant(I64, bound), ty.element.literal(&mut this.random));
                let (is_edge, edge) = (this.compare("slt", &noise, &bound), this.constant(ty, edge));
                value = this.select(&is_edge, &edge, &value);
            }
            value
        });
    }

    fn mix(&mut self, hash: &Value, number: &Value) -> Value {
        let sum = self.binary("addi", hash, number);
        let product = self.with_constant("muli", &sum, -7046029254386353131i64);
        let high = self.with_constant("shrui", &product, 29);
        self.binary("xori", &product, &high)
    }

    /// A number that depends on every bit of every element.
    pub fn checksum(&mut self, buffer: &Buffer) -> Value {
        let start = self.constant(I64, 1);
        let mut sums = self.over(buffer, &[start], &mut |this, place, carried| {
            let element = this.read(buffer, place);
            let bits = this.fingerprint(&element);
            vec![this.mix(&carried[0], &bits)]
        });
        sums.remove(0)
    }

    fn over(&mut self, buffer: &Buffer, inits: &[Value], body: &mut Visit) -> Vec<Value> {
        let outer = self.scope.counters.len();
        let place: Vec<_> = (outer..outer + buffer.sizes.len()).map(Index::Counter).collect();
        let whole = |&size| Range { lower: vec![Index::Number(0)], upper: vec![Index::Number(size)], step: 1 };
        let ranges: Vec<_> = buffer.sizes.iter().map(whole).collect();
        self.perfect_nest(&ranges, inits, &mut |this, carried| body(this, &place, carried))
    }

    /// The dialect for an access, and what follows its value.
    fn access(&mut self, buffer: &Buffer, place: &[Index]) -> (&'static str, String) {
        let (dialect, subscripts) = match self.scope.is_affine {
            true => ("affine", joined(place.iter().map(|index| self.inline(index)))),
            false => ("memref", joined(place.iter().map(|index| self.computed(index)))),
        };
        (dialect, format!("{}[{subscripts}] : {}", buffer.name, buffer.ty))
    }

    fn read(&mut self, buffer: &Buffer, place: &[Index]) -> Value {
        let (dialect, access) = self.access(buffer, place);
        define!(self, buffer.element, "{dialect}.load {access}")
    }

    fn store(&mut self, value: &Value, buffer: &Buffer, place: &[Index]) {
        let (dialect, access) = self.access(buffer, place);
        emit!(self, "{dialect}.store {value}, {access}");
    }

    pub fn place(&mut self, buffer: &Buffer) -> Vec<Index> {
        let rank = buffer.sizes.len();
        (0..rank).map(|axis| self.subscript(rank - 1 - axis, buffer.sizes[axis])).collect()
    }

    /// Reads some buffer, by preference one with the elements of `wanted`.
    pub fn load(&mut self, wanted: Ty) -> Value {
        let fitting: Vec<_> =
            self.scope.buffers.iter().filter(|buffer| buffer.element == wanted.element).cloned().collect();
        let buffer = self.random.pick(if fitting.is_empty() { &self.scope.buffers } else { &fitting });
        let ty = wanted.of(buffer.element);
        if ty.lanes.is_some() && buffer.takes_vectors() && (ty.rows.is_none() || buffer.sizes.len() == 2) {
            return self.load_vector(&buffer, ty);
        }
        let place = self.place(&buffer);
        self.read(&buffer, &place)
    }

    /// Stores an expression, or adds it to what is there.
    pub fn assignment(&mut self) {
        let choices = if self.is_wild() { self.scope.buffers.len() } else { 1 };
        let buffer = self.scope.buffers[(self.target + self.random.below(choices)) % self.scope.buffers.len()].clone();
        let depth = self.random.pick(&[0, 1, 1, 2, 2, 3]);
        if self.has_vectors && buffer.takes_vectors() {
            return self.store_vector(&buffer, depth);
        }
        let (mut value, place) = (self.expression(buffer.element, depth), self.place(&buffer));
        if let [size] = buffer.sizes[..]
            && self.is_wild()
            && self.random.percent(30)
        {
            let any = self.expression(Scalar::Index, 0);
            let at = self.with_constant("remui", &any, size);
            let (place, ty) = (format!("{value}, {}[{at}]", buffer.name), value.ty);
            if !matches!(buffer.element, I32 | I64 | F32 | F64) || self.random.percent(60) {
                return emit!(self, "memref.store {place} : {}", buffer.ty);
            }
            let kind =
                self.word(if ty.element.is_float() { "addf maximumf" } else { "addi maxs minu ori muli assign" });
            // MLIR cannot lower an atomic product.
            let kind = if self.is_for_mlir && kind == "muli" { "addi" } else { kind };
            let old = define!(self, ty, "memref.atomic_rmw {kind} {place} : ({ty}, {}) -> {ty}", buffer.ty);
            return self.scope.values.push(old);
        }
        if self.random.percent(35) {
            let old = self.read(&buffer, &place);
            value = self.binary(if buffer.element.is_float() { "addf" } else { "addi" }, &old, &value);
        }
        self.store(&value, &buffer, &place);
    }

    /// A buffer that is filled, used by further nests, and freed.
    pub fn temporary(&mut self) {
        let (op, element, sizes) = (self.word("alloc alloc alloca"), self.scalar(), self.sizes());
        let buffer = self.allocate(op, element, sizes);
        let twin =
            self.scope.buffers.iter().find(|other| other.element == element && other.sizes == buffer.sizes).cloned();
        match twin.filter(|_| self.random.percent(30)) {
            Some(twin) => emit!(self, "memref.copy {}, {} : {} to {}", twin.name, buffer.name, twin.ty, buffer.ty),
            None => self.produce(&buffer, |this| this.expression(element, 1)),
        }
        self.scope.buffers.push(buffer.clone());
        (0..self.random.pick(&[1, 1, 2])).for_each(|_| self.nest());
        self.scope.buffers.pop();
        if op == "alloc" {
            emit!(self, "memref.dealloc {} : {}", buffer.name, buffer.ty);
        }
    }

    /// Fills a buffer with zeros and then, as far as counters may go, with `element`.
    fn produce(&mut self, buffer: &Buffer, mut element: impl FnMut(&mut Self) -> Value) {
        let zero = if buffer.element.is_float() { "0.0" } else { "0" };
        self.fill(buffer, |this| this.constant(buffer.element, zero));
        self.fill(&Buffer { sizes: vec![self.extent; buffer.sizes.len()], ..buffer.clone() }, &mut element);
    }

    /// A sum of products that may be reordered, over numbers for which no order rounds. Gives its checksum.
    pub fn contraction(&mut self) -> Value {
        let element = self.random.pick(&[F32, F64]);
        let [left, right, sum] = [(); 3].map(|()| {
            let sizes = self.sizes();
            let buffer = self.allocate("alloc", element, sizes);
            self.produce(&buffer, |this| this.small_whole_number(element.into()));
            buffer
        });
        let flags = self.word("reassoc reassoc,contract contract none");
        self.any_nest(3, &[], &mut |this, _| {
            let [first, second] = [&left, &right].map(|factor| {
                let place: Vec<_> = factor
                    .sizes
                    .iter()
                    .map(|&size| {
                        let back = this.random.below(3);
                        this.subscript(back, size)
                    })
                    .collect();
                this.read(factor, &place)
            });
            let place = this.place(&sum);
            let old = this.read(&sum, &place);
            let product = define!(this, element, "arith.mulf {first}, {second} fastmath<{flags}> : {element}");
            let new = define!(this, element, "arith.addf {old}, {product} fastmath<{flags}> : {element}");
            this.store(&new, &sum, &place);
            Vec::new()
        });
        let checksum = self.checksum(&sum);
        [left, right, sum].iter().for_each(|buffer| emit!(self, "memref.dealloc {} : {}", buffer.name, buffer.ty));
        checksum
    }
}

/// Makes the body of a nest from the subscripts of an element and the carried values.
type Visit<'a> = dyn FnMut(&mut Generator, &[Index], &[Value]) -> Vec<Value> + 'a;
