//! From a polyhedron of subscripts to runs of addresses.

use std::ops::Range;

/// Where the elements of an array lie.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    start: i64,
    element: i64,
    pub(crate) dimensions: Vec<(i64, i64)>,
}

impl Layout {
    /// The array whose first element has the address `start` and takes `element` bytes. Each dimension has a size, and
    /// a stride in elements.
    pub fn new(start: i64, element: i64, dimensions: Vec<(i64, i64)>) -> Self {
        Self { start, element, dimensions }
    }

    /// The addresses from its lowest to its highest.
    pub fn extent(&self) -> Range<i64> {
        if self.dimensions.iter().any(|dimension| dimension.0 <= 0) {
            return self.start..self.start;
        }
        let reach = self.dimensions.iter().map(|(size, stride)| (size - 1).saturating_mul(stride * self.element));
        let widen = |all: Range<i64>, by: i64| all.start.saturating_add(by.min(0))..all.end.saturating_add(by.max(0));
        reach.fold(self.start..self.start + self.element, widen)
    }

    /// The addresses of the elements that meet all `constraints`, in ascending runs; or `None` if finding them takes
    /// more than `steps` steps. A constraint has a factor for each subscript and a constant, whose sum is not negative.
    pub fn runs(&self, constraints: &[Vec<i64>], steps: usize) -> Option<Vec<Range<i64>>> {
        let rank = self.dimensions.len();
        // Each constraint bounds its last subscript, once those before it are chosen.
        let mut bounds = vec![Vec::new(); rank];
        for row in constraints {
            match row[..rank].iter().rposition(|&factor| factor != 0) {
                Some(dimension) => bounds[dimension].push(&row[..]),
                None if row[rank] < 0 => return Some(Vec::new()),
                None => {}
            }
        }
        if self.extent().is_empty() {
            return Some(Vec::new());
        }
        let (point, runs) = (Vec::new(), Vec::new());
        let mut scan = Scan { layout: self, bounds, depth: rank, block: self.element, point, runs, steps };
        scan.join_whole_dimensions();
        scan.visit(self.start)?;
        let mut runs = scan.runs;
        runs.sort_unstable_by_key(|run| run.start);
        runs.dedup_by(|next, run| (next.start <= run.end).then(|| run.end = run.end.max(next.end)).is_some());
        Some(runs)
    }
}

struct Scan<'a> {
    layout: &'a Layout,
    bounds: Vec<Vec<&'a [i64]>>,
    /// The dimensions from this one on are taken whole, and are `block` bytes with no gap.
    depth: usize,
    block: i64,
    point: Vec<i64>,
    runs: Vec<Range<i64>>,
    steps: usize,
}

impl Scan<'_> {
    fn join_whole_dimensions(&mut self) {
        while let Some(last) = self.depth.checked_sub(1) {
            let (size, stride) = self.layout.dimensions[last];
            let stands_alone = self.bounds[last].iter().all(|row| row[..last].iter().all(|&factor| factor == 0));
            if !stands_alone || stride * self.layout.element != self.block || self.range(last) != (0..size) {
                return;
            }
            (self.depth, self.block) = (last, self.block * size);
        }
    }

    fn range(&self, dimension: usize) -> Range<i64> {
        let size = i128::from(self.layout.dimensions[dimension].0);
        let (mut start, mut end) = (0, size);
        for row in &self.bounds[dimension] {
            let terms = self.point.iter().zip(*row).map(|(&index, &factor)| i128::from(index) * i128::from(factor));
            let (rest, factor) = (terms.sum::<i128>() + i128::from(row[row.len() - 1]), i128::from(row[dimension]));
            match factor {
                1 => start = start.max(-rest),
                -1 => end = end.min(rest + 1),
                2.. => start = start.max(-rest.div_euclid(factor)),
                _ => end = end.min(rest.div_euclid(-factor) + 1),
            }
        }
        start.min(size) as i64..end.max(0) as i64
    }

    fn visit(&mut self, address: i64) -> Option<()> {
        self.steps = self.steps.checked_sub(1)?;
        let dimension = self.point.len();
        if dimension == self.depth {
            self.runs.push(address..address + self.block);
            return Some(());
        }
        let (range, step) = (self.range(dimension), self.layout.dimensions[dimension].1 * self.layout.element);
        if dimension + 1 == self.depth && step == self.block {
            self.runs.extend((!range.is_empty()).then(|| address + range.start * step..address + range.end * step));
            return Some(());
        }
        for index in range {
            self.point.push(index);
            self.visit(address + index * step)?;
            self.point.pop();
        }
        Some(())
    }
}
