//! What each operation means, written with no thought for speed and sharing nothing with the compiler.

#[derive(Clone, Debug, PartialEq)]
pub struct Tensor {
    pub shape: Vec<usize>,
    pub data: Vec<f64>,
}

/// Every index into `shape`, in row-major order.
fn indices(shape: &[usize]) -> Vec<Vec<usize>> {
    shape.iter().fold(vec![vec![]], |prefixes, &size| {
        prefixes.iter().flat_map(|prefix| (0..size).map(move |last| [prefix, &[last][..]].concat())).collect()
    })
}

/// NaN wins, and +0 is larger than -0.
pub fn larger(a: f64, b: f64) -> f64 {
    if a.is_nan() || b.is_nan() { f64::NAN } else { std::cmp::max_by(a, b, f64::total_cmp) }
}

impl Tensor {
    fn tabulate(shape: Vec<usize>, element: impl Fn(&[usize]) -> f64) -> Self {
        Self { data: indices(&shape).iter().map(|index| element(index)).collect(), shape }
    }

    /// An axis of size 1 takes any index.
    fn at(&self, index: &[usize]) -> f64 {
        self.data[self.shape.iter().zip(index).fold(0, |flat, (&size, &i)| flat * size + if size == 1 { 0 } else { i })]
    }

    pub fn map(&self, function: impl Fn(f64) -> f64) -> Self {
        Self { shape: self.shape.clone(), data: self.data.iter().map(|&x| function(x)).collect() }
    }

    pub fn zip(&self, other: &Self, function: impl Fn(f64, f64) -> f64) -> Self {
        let shape = self.shape.iter().zip(&other.shape).map(|(&a, &b)| a.max(b)).collect();
        Self::tabulate(shape, |index| function(self.at(index), other.at(index)))
    }

    pub fn reduce(&self, axis: usize, start: f64, combine: fn(f64, f64) -> f64) -> Self {
        let mut shape = self.shape.clone();
        let length = std::mem::replace(&mut shape[axis], 1);
        Self::tabulate(shape, |index| {
            (0..length).map(|k| self.at(&if axis == 0 { [k, index[1]] } else { [index[0], k] })).fold(start, combine)
        })
    }

    pub fn permute(&self, axes: &[usize]) -> Self {
        Self::tabulate(axes.iter().map(|&axis| self.shape[axis]).collect(), |index| self.by_axes(axes, index))
    }

    /// The element whose index on `axes[i]` is `index[i]`.
    fn by_axes(&self, axes: &[usize], index: &[usize]) -> f64 {
        let mut ordered = vec![0; axes.len()];
        axes.iter().zip(index).for_each(|(&axis, &i)| ordered[axis] = i);
        self.at(&ordered)
    }

    pub fn contract(&self, ours: &[usize], other: &Self, theirs: &[usize]) -> Self {
        let free = |tensor: &Self, paired: &[usize]| -> Vec<_> {
            (0..tensor.shape.len()).filter(|axis| !paired.contains(axis)).collect()
        };
        let sizes = |tensor: &Self, axes: &[usize]| -> Vec<_> { axes.iter().map(|&axis| tensor.shape[axis]).collect() };
        let (left, right, terms) = (free(self, ours), free(other, theirs), indices(&sizes(self, ours)));
        let (left_order, right_order) = ([&left, ours].concat(), [&right, theirs].concat());
        let mut result = Self::tabulate([sizes(self, &left), sizes(other, &right)].concat(), |index| {
            let (i, j) = index.split_at(left.len());
            terms.iter().fold(0.0, |sum, k| {
                sum + self.by_axes(&left_order, &[i, k].concat()) * other.by_axes(&right_order, &[j, k].concat())
            })
        });
        if result.shape.is_empty() {
            result.shape = vec![1, 1];
        }
        result
    }
}
