//! The loops around register tiles.
//!
//! A *panel* is as wide as a tile, and has all rows. What its rows share is first *packed* into a buffer in the order in
//! which it is read. Tiles at an edge do the same work under masks, so there are no loops for what is left over.

use tahr_dialects::affine::{For, expand_map};
use tahr_dialects::arith::{self, AddI, AndI, CmpI, IntPredicate, MaxSI, MinSI, MulI, SubI};
use tahr_dialects::{memref, scf, vector};
use tahr_ir::{AffineExpr, Builder, DYNAMIC, InsertPoint, Ir, Op, Type, Value};

use super::super::inputs::{Inputs, slope};
use super::super::range::Range;
use super::plan::Plan;
use super::tile::{Span, Tile};
use super::variation::Variations;

/// From the first up to the second.
pub(super) type Bounds = (Value, Value);

pub(super) fn plus(b: &mut Builder, value: Value, amount: i64) -> Value {
    let amount = arith::index(b, amount);
    AddI::emit(b, value, amount)
}

pub(super) fn below(b: &mut Builder, low: Value, high: Value) -> Value {
    CmpI::emit(b, low, high, IntPredicate::Slt)
}

/// The values of `exprs`, with `operand` in place of each value that they name.
pub(super) fn expand(
    b: &mut Builder,
    inputs: &Inputs,
    exprs: &[AffineExpr],
    operand: impl Fn(Value) -> Value,
) -> Vec<Value> {
    let applied = inputs.applied(exprs);
    let operands: Vec<_> = applied.operands.into_iter().map(operand).collect();
    expand_map(b, &applied.map, &operands).expect("the plan has checked the divisors")
}

pub(super) fn bounds(b: &mut Builder, inputs: &Inputs, range: &Range, operand: impl Fn(Value) -> Value) -> Bounds {
    let (lower, upper) = (expand(b, inputs, &range.lower, &operand), expand(b, inputs, &range.upper, &operand));
    let lower = lower.into_iter().reduce(|first, second| MaxSI::emit(b, first, second));
    lower.zip(upper.into_iter().reduce(|first, second| MinSI::emit(b, first, second))).expect("a loop has bounds")
}

fn repeat(b: &mut Builder, (from, to): Bounds, step: i64, body: impl FnOnce(&mut Builder, Value)) -> Op {
    let step = arith::index(b, step);
    *scf::For::with_body(b, from, to, step, &[], |b, counter, _| {
        body(b, counter);
        Vec::new()
    })
}

/// A buffer that holds a panel of what `load` reads.
pub(super) struct Packed {
    pub load: Op,
    pub buffer: Value,
    /// The counter that picks the buffer's row, and its first value.
    pub term: (Value, Value),
}

/// A nest that is being tiled.
pub(super) struct Tiling<'a> {
    pub plan: &'a Plan,
    pub inputs: Inputs,
    pub variations: Variations,
    pub rows: Option<(For, Range)>,
    pub columns: (For, Range),
    /// The loop that is done in blocks, or that ranges over what is packed.
    pub terms: Option<(For, Range)>,
    /// How the first and the last column move from one row to the next.
    slopes: (i64, i64),
}

/// Replaces the loop `rows`, or else `columns`.
pub(super) fn emit(ir: &mut Ir, rows: Option<For>, columns: For, plan: &Plan, least_work: u64) {
    let (root, mut inputs) = (rows.unwrap_or(columns), Inputs::default());
    let variations = Variations::of(ir, root, rows, columns).expect("the plan has checked the ops");
    let terms = match plan.packed.first() {
        Some(load) => load.parent(ir).and_then(|parent| parent.cast(ir)),
        None => plan.block.and_then(|_| columns.region(ir).walk(ir).find_map(|op| op.cast::<For>(ir))),
    };
    let mut with_range = |op: For| (op, Range::of(ir, op, &mut inputs).expect("the plan has read the bounds"));
    let (rows, terms, columns) = (rows.map(&mut with_range), terms.map(&mut with_range), with_range(columns));
    let row = rows.as_ref().map(|rows| inputs.dim(rows.0.induction_variable(ir)));
    let moves = |bounds: &[AffineExpr]| row.and_then(|row| slope(bounds[0], row)).unwrap_or(0);
    let slopes = (moves(&columns.1.lower), moves(&columns.1.upper));
    let tiling = Tiling { plan, inputs, variations, rows, columns, terms, slopes };

    let b = &mut Builder::before(ir, root);
    let (rows, columns) = tiling.extent(b);
    let terms = tiling.terms.as_ref().map(|terms| bounds(b, &tiling.inputs, &terms.1, |value| value));
    let (mut runs, mut work) = (arith::boolean(b, true), arith::index(b, 4));
    for (from, to) in [rows, Some(columns), terms].into_iter().flatten() {
        let (has_rounds, count, most) = (below(b, from, to), SubI::emit(b, to, from), arith::index(b, 1 << 16));
        let count = MinSI::emit(b, count, most);
        (runs, work) = (AndI::emit(b, runs, has_rounds), MulI::emit(b, work, count));
    }
    // Packing is too much ado for a small nest, which stays as it was.
    let least = arith::index(b, if plan.packed.is_empty() { 0 } else { least_work as i64 });
    let is_large = CmpI::emit(b, work, least, IntPredicate::Sge);
    let is_tiled = AndI::emit(b, runs, is_large);
    let tiles = |b: &mut Builder| {
        tiling.blocks_and_panels(b, rows, columns, terms);
        Vec::new()
    };
    let choice = scf::If::with_branches(b, &[], is_tiled, tiles, |_| Vec::new());
    // With nothing packed, the only other case is that there is nothing to do.
    match choice.else_block(b).filter(|_| !plan.packed.is_empty()) {
        Some(otherwise) => {
            let start = InsertPoint::start(b, otherwise);
            b.insert(*root, start);
        }
        None => b.erase(root),
    }
}

impl Tiling<'_> {
    /// Whether later rows have more columns than earlier ones.
    fn grows(&self) -> bool {
        self.slopes.0 < 0 || self.slopes.1 > 0
    }

    fn columns_of(&self, b: &mut Builder, row: Option<Value>) -> Bounds {
        let counter = self.rows.as_ref().map(|rows| rows.0.induction_variable(b));
        bounds(b, &self.inputs, &self.columns.1, |value| row.filter(|_| Some(value) == counter).unwrap_or(value))
    }

    /// The rows, and the columns of the row that has the most.
    fn extent(&self, b: &mut Builder) -> (Option<Bounds>, Bounds) {
        let rows = self.rows.as_ref().map(|rows| bounds(b, &self.inputs, &rows.1, |value| value));
        let widest = rows.map(|(first, end)| if self.grows() { plus(b, end, -1) } else { first });
        (rows, self.columns_of(b, widest))
    }

    /// With rows, a panel gets all its blocks at once. Without, each block streams along whole rows of memory.
    fn blocks_and_panels(&self, b: &mut Builder, rows: Option<Bounds>, columns: Bounds, terms: Option<Bounds>) {
        let width = self.plan.shape.columns() as i64;
        let blocks = |b: &mut Builder, body: &dyn Fn(&mut Builder, Option<Bounds>)| match terms.zip(self.plan.block) {
            None => body(b, terms),
            Some((terms, size)) => {
                _ = repeat(b, terms, size as i64, |b, first| {
                    let end = plus(b, first, size as i64);
                    let end = MinSI::emit(b, end, terms.1);
                    body(b, Some((first, end)));
                })
            }
        };
        let panels = |b: &mut Builder, body: &dyn Fn(&mut Builder, Value)| {
            let op = repeat(b, columns, width, body);
            crate::threads::mark_independent(b, op);
        };
        match rows {
            Some(_) => panels(b, &|b, first| blocks(b, &|b, terms| self.panel(b, rows, (first, columns.1), terms))),
            None => blocks(b, &|b, terms| panels(b, &|b, first| self.panel(b, rows, (first, columns.1), terms))),
        }
    }

    /// `columns` starts at the panel's first.
    fn panel(&self, b: &mut Builder, rows: Option<Bounds>, columns: Bounds, terms: Option<Bounds>) {
        let pack = |&load: &Op| self.pack(b, load, columns, terms.expect("what is packed lies in a loop"));
        let packed: Vec<_> = self.plan.packed.iter().map(pack).collect();
        match rows {
            None => self.tile(b, None, columns.0, terms, &packed),
            Some(rows) => {
                _ = repeat(b, rows, self.plan.shape.rows as i64, |b, first| {
                    self.tile(b, Some((first, rows.1)), columns.0, terms, &packed);
                })
            }
        }
        packed.iter().for_each(|packed| _ = memref::Dealloc::build(b, packed.buffer));
    }

    /// Columns past the end repeat the last.
    fn pack(&self, b: &mut Builder, load: Op, columns: Bounds, terms: Bounds) -> Packed {
        let (shape, mut inputs) = (self.plan.shape, self.inputs.clone());
        let (source, subscripts) = inputs.place(b, load).expect("the plan has read the subscripts");
        let (width, element) = (shape.columns() as i64, source.ty(b).scalar());
        let count = SubI::emit(b, terms.1, terms.0);
        let buffer = memref::Alloc::build(b, Type::memref(&[DYNAMIC, width], element), &[count], &[]);
        let buffer = buffer.set_alignment(b, Some(64)).result(b);
        let (term_counter, column_counter) = (
            self.terms.as_ref().expect("it lies in a loop").0.induction_variable(b),
            self.columns.0.induction_variable(b),
        );
        let column = inputs.dim(column_counter);
        let place = |b: &mut Builder, term: Value, column: Value| {
            let replacements = [(term_counter, term), (column_counter, column)];
            expand(b, &inputs, &subscripts, |value| {
                replacements.iter().find(|it| it.0 == value).map_or(value, |it| it.1)
            })
        };
        let by_elements = |b: &mut Builder| {
            let (offsets, last) = ((arith::index(b, 0), arith::index(b, width)), plus(b, columns.1, -1));
            repeat(b, terms, 1, |b, term| {
                repeat(b, offsets, 1, |b, offset| {
                    let (column, row) = (AddI::emit(b, columns.0, offset), SubI::emit(b, term, terms.0));
                    let column = MinSI::emit(b, column, last);
                    let indices = place(b, term, column);
                    let value = memref::Load::emit(b, source, &indices);
                    memref::Store::build(b, value, buffer, &[row, offset]);
                });
            });
            Vec::new()
        };
        let by_vectors = |b: &mut Builder| {
            repeat(b, terms, 1, |b, term| {
                for offset in (0..width).step_by(shape.lanes) {
                    let (column, row) = (plus(b, columns.0, offset), SubI::emit(b, term, terms.0));
                    let (indices, offset) = (place(b, term, column), arith::index(b, offset));
                    let values = vector::Load::emit(b, Type::vector(&[shape.lanes as i64], element), source, &indices);
                    vector::Store::build(b, values, buffer, &[row, offset]);
                }
            });
            Vec::new()
        };
        if super::estimate::is_contiguous(b, source, &subscripts, column) {
            let last = plus(b, columns.0, width - 1);
            let is_whole = below(b, last, columns.1);
            scf::If::with_branches(b, &[], is_whole, by_vectors, by_elements);
        } else {
            by_elements(b);
        }
        Packed { load, buffer, term: (term_counter, terms.0) }
    }

    /// `rows` starts at the tile's first.
    fn tile(&self, b: &mut Builder, rows: Option<Bounds>, column: Value, terms: Option<Bounds>, packed: &[Packed]) {
        let shape = self.plan.shape;
        let (zero, width) = (arith::index(b, 0), arith::index(b, shape.columns() as i64));
        let mut span = |offset: usize| {
            let row = rows.map(|rows| plus(b, rows.0, offset as i64));
            let (first, end) = self.columns_of(b, row);
            let [first, mut end] = [first, end].map(|bound| {
                let offset = SubI::emit(b, bound, column);
                let offset = MaxSI::emit(b, offset, zero);
                MinSI::emit(b, offset, width)
            });
            if let Some((row, rows)) = row.zip(rows) {
                let exists = below(b, row, rows.1);
                end = arith::Select::emit(b, exists, end, zero);
            }
            Span { row, first: Some(first).filter(|_| self.slopes.0 != 0), end }
        };
        let spans: Vec<_> = (0..shape.rows).map(&mut span).collect();
        // The row with the most columns stands in for those that have none.
        let mut widest = spans[0];
        for &later in spans[1..].iter().filter(|_| self.grows()) {
            let has_columns = below(b, later.first.unwrap_or(zero), later.end);
            widest = later.unless_not(b, has_columns, widest);
        }

        let (ends, mut is_whole) = ([spans[0], spans[shape.rows - 1]], arith::boolean(b, true));
        for (value, limit) in ends.iter().flat_map(|span| [(span.first.unwrap_or(zero), zero), (span.end, width)]) {
            let is_at_limit = CmpI::emit(b, value, limit, IntPredicate::Eq);
            is_whole = AndI::emit(b, is_whole, is_at_limit);
        }
        let whole = |b: &mut Builder| {
            Tile::new(b, self, &spans, None, column, packed).emit(b, terms);
            Vec::new()
        };
        let partial = |b: &mut Builder| {
            let has_work = below(b, widest.first.unwrap_or(zero), widest.end);
            scf::If::with_then(b, has_work, |b| {
                Tile::new(b, self, &spans, Some(widest), column, packed).emit(b, terms)
            });
            Vec::new()
        };
        let sizes = self.rows.iter().map(|rows| (&rows.1, shape.rows)).chain([(&self.columns.1, shape.columns())]);
        let counts: Vec<_> =
            sizes.map(|(range, size)| range.constant_count().map(|count| (count, size as i64))).collect();
        if counts.iter().all(|count| count.is_some_and(|(count, size)| count % size == 0)) {
            whole(b);
        } else if counts.iter().flatten().any(|(count, size)| count < size) {
            partial(b);
        } else {
            scf::If::with_branches(b, &[], is_whole, whole, partial);
        }
    }
}
