//! Views that overlap a buffer and each other.

use super::memory::{Buffer, memref};
use super::{Generator, joined};

fn layout(strides: &[Option<i64>]) -> String {
    let strides = joined(strides.iter().map(|stride| stride.map_or("?".into(), |stride| stride.to_string())));
    format!(", strided<[{strides}], offset: ?>")
}

impl Generator {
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
        let stated: Vec<_> = strides.iter().map(|&stride| (stride == 1 && is_tame).then_some(1)).collect();
        let exact = memref(&sizes, false, pool.element, &format!(", strided<{strides:?}, offset: {offset}>"));
        let (first, name) = (self.name(), self.name());
        let ty = memref(&sizes, self.random.percent(50), pool.element, &layout(&stated));
        emit!(
            self,
            "{first} = memref.reinterpret_cast {} to offset: [{offset}], sizes: {sizes:?}, strides: {strides:?} : {} to {exact}",
            pool.name,
            pool.ty
        );
        emit!(self, "{name} = memref.cast {first} : {exact} to {ty}");
        Buffer { name, ty, element: pool.element, sizes, strides: stated, overlaps_itself: strides == [1, 1] }
    }

    /// Statements that may also use a part of some buffer.
    pub fn on_slice(&mut self) {
        let whole = self.random.pick(&self.scope.buffers);
        let Some(slice) = self.slice(&whole) else { return self.assignment() };
        self.scope.buffers.push(slice);
        self.nest();
        self.scope.buffers.pop();
    }

    /// A row or a column of a matrix, or half of a long row.
    fn slice(&mut self, whole: &Buffer) -> Option<Buffer> {
        let side = self.extent + 2;
        let start = self.subscript(0, side);
        let start = self.computed(&start);
        let (part, stride) = match (&whole.sizes[..], self.random.percent(50)) {
            (&[rows, _], true) if rows == side => (format!("[{start}, 0] [1, {side}] [1, 1]"), whole.strides[1]),
            (&[rows, _], false) if rows == side => (format!("[0, {start}] [{side}, 1] [1, 1]"), whole.strides[0]),
            (&[size], true) if size >= 2 * side => (format!("[{start}] [{side}] [1]"), whole.strides[0]),
            (&[size], false) if size >= 2 * side => {
                let start = self.with_constant("remui", &start, 2);
                (format!("[{start}] [{side}] [2]"), whole.strides[0].map(|stride| 2 * stride))
            }
            _ => return None,
        };
        let (name, ty) = (self.name(), memref(&[side], false, whole.element, &layout(&[stride])));
        emit!(self, "{name} = memref.subview {}{part} : {} to {ty}", whole.name, whole.ty);
        Some(Buffer {
            name,
            ty,
            element: whole.element,
            sizes: vec![side],
            strides: vec![stride],
            overlaps_itself: false,
        })
    }
}
