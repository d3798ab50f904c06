//! Ops that move data between the lanes of vectors and tiles.

use super::Generator;
use super::types::{BOOL, Scalar, Ty, Value};

impl Generator {
    pub fn vector_of(&mut self, element: Scalar) -> Ty {
        Ty::from(element).vector(self.random.pick(&[1, 2, 3, 4, 4, 5, 8, 8, 11, 16]))
    }

    pub fn side(&mut self) -> usize {
        self.random.pick(&[1, 2, 2, 3, 4])
    }

    /// A way of combining whose result no order changes.
    fn kind(&mut self, ty: Ty) -> &'static str {
        self.word(if ty.element.is_float() {
            "minimumf maximumf"
        } else {
            "add mul and or xor minsi maxsi minui maxui"
        })
    }

    pub fn mask(&mut self, shape: Ty) -> Value {
        if self.random.percent(50) {
            return self.condition(shape, 0);
        }
        let sizes = shape.rows.into_iter().chain(shape.lanes).map(|size| match self.random.below(3) {
            0 => "%m".to_string(),
            _ => {
                let size = self.random.below(size + 2);
                self.constant(Scalar::Index, size).name
            }
        });
        let sizes = super::joined(sizes);
        define!(self, shape.of(BOOL), "vector.create_mask {sizes} : {}", shape.of(BOOL))
    }

    pub fn across_lanes(&mut self, ty: Ty, depth: usize) -> Value {
        match (ty.rows, ty.lanes) {
            (Some(rows), Some(lanes)) => self.tile(ty, rows, lanes, depth),
            _ if self.random.percent(40) => self.out_of_tile(ty, depth),
            _ => self.out_of_vector(ty, depth),
        }
    }

    fn out_of_vector(&mut self, ty: Ty, depth: usize) -> Value {
        let source = self.vector_of(ty.element);
        let (vector, count) = (self.expression(source, depth), source.lanes.unwrap());
        let lane = if self.random.percent(30) {
            let any = self.leaf(Scalar::Index.into());
            self.with_constant("remui", &any, count).name
        } else {
            self.random.below(count).to_string()
        };
        match (ty.lanes, self.random.percent(50)) {
            (None, true) => define!(self, ty, "vector.extract {vector}[{lane}] : {ty} from {source}"),
            (None, false) => define!(self, ty, "vector.reduction <{}>, {vector} : {source} into {ty}", self.kind(ty)),
            (Some(lanes), true) if lanes.is_multiple_of(2) => {
                let [even, odd] = [(); 2].map(|()| self.leaf(ty.vector(lanes / 2)));
                define!(self, ty, "vector.interleave {even}, {odd} : {} -> {ty}", even.ty)
            }
            // MLIR lowers this op wrongly for `index`.
            (Some(lanes), true) if lanes < 8 && !(self.is_for_mlir && ty.element == Scalar::Index) => {
                let (both, halves) = (self.leaf(ty.vector(2 * lanes)), self.name());
                emit!(self, "{halves}:2 = vector.deinterleave {both} : {} -> {ty}", both.ty);
                Value { name: format!("{halves}#{}", self.random.below(2)), ty }
            }
            (Some(lanes), _) => {
                let element = self.leaf(ty.element.into());
                let other =
                    define!(self, source, "vector.insert {element}, {vector}[{lane}] : {} into {source}", ty.element);
                let order: Vec<_> = (0..lanes).map(|_| self.random.below(2 * count)).collect();
                define!(self, ty, "vector.shuffle {vector}, {other} {order:?} : {source}, {source}")
            }
        }
    }

    fn out_of_tile(&mut self, ty: Ty, depth: usize) -> Value {
        let (other, own) = (self.side(), ty.lanes.unwrap_or_else(|| self.side()));
        let axis = self.random.below(2);
        let source = if axis == 0 { ty.tile(other, own) } else { ty.tile(own, other) };
        let tile = self.expression(source, depth + 1);
        if axis == 0 && ty.lanes.is_some() && self.random.percent(50) {
            return define!(self, ty, "vector.extract {tile}[{}] : {ty} from {source}", self.random.below(other));
        }
        let (axes, start) = (if ty.lanes.is_some() { vec![axis] } else { vec![0, 1] }, self.leaf(ty));
        define!(self, ty, "vector.multi_reduction <{}>, {tile}, {start} {axes:?} : {source} to {ty}", self.kind(ty))
    }

    fn tile(&mut self, ty: Ty, rows: usize, lanes: usize, depth: usize) -> Value {
        match self.random.below(8) {
            0 => {
                let tile = self.expression(ty.tile(lanes, rows), depth);
                define!(self, ty, "vector.transpose {tile}, [1, 0] : {} to {ty}", tile.ty)
            }
            1 => {
                let shape = self.random.pick(&[ty.vector(lanes), ty.tile(rows, 1), ty.tile(1, lanes)]);
                define!(self, ty, "vector.broadcast {} : {shape} to {ty}", self.expression(shape, depth))
            }
            2 => {
                let (left, right) = (self.expression(ty.vector(rows), depth), self.leaf(ty.vector(lanes)));
                define!(self, ty, "vector.outerproduct {left}, {right} : {}, {}", left.ty, right.ty)
            }
            3 => {
                let (large, offsets) = (self.leaf(ty.tile(rows + 1, lanes + 2)), [2, 3].map(|n| self.random.below(n)));
                let part = format!("offsets = {offsets:?}, sizes = [{rows}, {lanes}], strides = [1, 1]");
                define!(self, ty, "vector.extract_strided_slice {large} {{{part}}} : {} to {ty}", large.ty)
            }
            4 => {
                let offsets = [rows, lanes].map(|size| self.random.below(size));
                let (small, large) = (self.expression(ty.tile(1, lanes - offsets[1]), depth), self.leaf(ty));
                let part = format!("offsets = {offsets:?}, strides = [1, 1]");
                define!(self, ty, "vector.insert_strided_slice {small}, {large} {{{part}}} : {} into {ty}", small.ty)
            }
            5 if ty.element != Scalar::Index && ty.element.bits() >= 32 => self.product(ty, rows, lanes),
            _ if rows * lanes > 32 => self.leaf(ty),
            _ => {
                let flat = self.expression(ty.vector(rows * lanes), depth);
                define!(self, ty, "vector.shape_cast {flat} : {} to {ty}", flat.ty)
            }
        }
    }

    /// A matrix product in which nothing rounds.
    fn product(&mut self, ty: Ty, rows: usize, lanes: usize) -> Value {
        let (inner, is_turned) = (self.side(), self.random.percent(50));
        let (right, places) = if is_turned { (ty.tile(lanes, inner), "j, k") } else { (ty.tile(inner, lanes), "k, j") };
        let [left, right, start] = [ty.tile(rows, inner), right, ty]
            .map(|ty| if ty.element.is_float() { self.small_whole_number(ty) } else { self.leaf(ty) });
        let maps = super::joined(["i, k", places, "i, j"].map(|places| format!("affine_map<(i, j, k) -> ({places})>")));
        let traits = format!(r#"indexing_maps = [{maps}], iterator_types = ["parallel", "parallel", "reduction"]"#);
        define!(self, ty, "vector.contract {{{traits}}} {left}, {right}, {start} : {}, {} into {ty}", left.ty, right.ty)
    }
}
