//! Buffers, the views that overlap them, and accesses.

use super::indices::{Index, Range};
use super::types::{BOOL, F32, F64, I64, Scalar, Ty, Value};
use super::{Generator, joined};

#[derive(Clone)]
pub struct Buffer {
    pub name: String,
    pub ty: String,
    pub element: Scalar,
    pub sizes: Vec<i64>,
    /// Whether neighbours along the last axis are neighbours in memory.
    has_dense_rows: bool,
}

fn memref(sizes: &[i64], is_dynamic: bool, element: Scalar, layout: &str) -> String {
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
        Buffer { name, ty, element, sizes, has_dense_rows: true }
    }

    /// A row or a matrix somewhere in `pool`, which is a row with room for two matrices.
    pub fn view(&mut self, pool: &Buffer) -> Buffer {
        let (side, sizes) = (self.extent + 2, self.sizes());
        let strides = match sizes.len() {
            0 => vec![],
            1 => vec![self.random.pick(&[1, 1, 1, 2])],
            _ => self.random.pick(&[vec![side, 1], vec![side, 1], vec![side + 1, 1], vec![1, side], vec![1, 1]]),
        };
        let offset = self.random.pick(&[0, 0, 1, 2, 5, side, side + 1, side * (side - 1)]);
        let is_tame = self.wildness < 50;
        let stated = |stride: &i64| if *stride == 1 && is_tame { "1".into() } else { String::from("?") };
        let layout = format!(", strided<[{}], offset: ?>", joined(strides.iter().map(stated)));
        let exact = memref(&sizes, false, pool.element, &format!(", strided<{strides:?}, offset: {offset}>"));
        let (first, name) = (self.name(), self.name());
        let ty = memref(&sizes, self.random.percent(50), pool.element, &layout);
        emit!(
            self,
            "{first} = memref.reinterpret_cast {} to offset: [{offset}], sizes: {sizes:?}, strides: {strides:?} : {} to {exact}",
            pool.name,
            pool.ty
        );
        emit!(self, "{name} = memref.cast {first} : {exact} to {ty}");
        let has_dense_rows = strides.last().is_some_and(|stride| stated(stride) == "1");
        Buffer { name, ty, element: pool.element, sizes, has_dense_rows }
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

    fn place(&mut self, buffer: &Buffer) -> Vec<Index> {
        let rank = buffer.sizes.len();
        (0..rank).map(|axis| self.subscript(rank - 1 - axis, buffer.sizes[axis])).collect()
    }

    /// The operands of a transfer, whose lanes past the end of a row are left out. Vectors of narrow bits are packed in
    /// memory, so only those of whole bytes are moved.
    fn transfer(&mut self, buffer: &Buffer, ty: Ty) -> Option<(String, String)> {
        let bits = buffer.element.bits();
        if ty.lanes.is_none()
            || !buffer.has_dense_rows
            || buffer.sizes.is_empty()
            || bits < 8
            || !bits.is_power_of_two()
        {
            return None;
        }
        let subscripts = joined(self.place(buffer).iter().map(|index| self.computed(index)));
        let mask =
            if self.random.percent(30) { format!(", {}", self.condition(ty.of(BOOL), 0)) } else { String::new() };
        Some((format!("{}[{subscripts}]", buffer.name), mask))
    }

    /// Reads some buffer, by preference one with the elements of `wanted`.
    pub fn load(&mut self, wanted: Ty) -> Value {
        let fitting: Vec<_> =
            self.scope.buffers.iter().filter(|buffer| buffer.element == wanted.element).cloned().collect();
        let buffer = self.random.pick(if fitting.is_empty() { &self.scope.buffers } else { &fitting });
        let ty = wanted.of(buffer.element);
        if let Some((place, mask)) = self.transfer(&buffer, ty) {
            let padding = buffer.element.literal(&mut self.random);
            let padding = self.constant(buffer.element, padding);
            return define!(self, ty, "vector.transfer_read {place}, {padding}{mask} : {}, {ty}", buffer.ty);
        }
        let place = self.place(&buffer);
        self.read(&buffer, &place)
    }

    /// Stores an expression, or adds it to what is there.
    pub fn assignment(&mut self) {
        let choices = if self.is_wild() { self.scope.buffers.len() } else { 1 };
        let buffer = self.scope.buffers[(self.target + self.random.below(choices)) % self.scope.buffers.len()].clone();
        let (depth, vector) = (self.random.pick(&[0, 1, 1, 2, 2, 3]), self.vector_of(buffer.element));
        if self.has_vectors
            && let Some((place, mask)) = self.transfer(&buffer, vector)
        {
            let value = self.expression(vector, depth);
            return emit!(self, "vector.transfer_write {value}, {place}{mask} : {vector}, {}", buffer.ty);
        }
        let (mut value, place) = (self.expression(buffer.element, depth), self.place(&buffer));
        if let [size] = buffer.sizes[..]
            && self.is_wild()
            && self.random.percent(30)
        {
            let any = self.expression(Scalar::Index, 0);
            let at = self.with_constant("remui", &any, size);
            return emit!(self, "memref.store {value}, {}[{at}] : {}", buffer.name, buffer.ty);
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
