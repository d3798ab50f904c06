//! The parts of arrays that some ops touch, from the dependence analysis's model of them.

use rustc_hash::FxHashSet;
use tahr_dialects::affine::For;
use tahr_dialects::{arith, memref};
use tahr_ir::{Builder, InsertPoint, Ir, Op, Value};
use tahr_loops::analysis::{Nest, Symbol, Target};
use tahr_loops::placement::{gather_globals, is_only_compared, is_printer};
use tahr_presburger::{Budget, Conjunction, Estimate, Int, Space, VarKind};

use crate::dialect::{Mode, Part};
use crate::facts::{Facts, Survey, called_name};

const STEPS_FOR_A_PART: u64 = 50_000;

/// With more parts than this, a task is taken to touch whole arrays. It bounds the pairs that are compared.
const MOST_PARTS: usize = 128;

/// Moves the ops that name a global out of `unit`, so that its parts can name it too.
pub(crate) fn hoist_globals(ir: &mut Ir, unit: Op) {
    gather_globals(ir, unit, |_| InsertPoint::Before(unit));
}

/// Finds the parts that `roots` touch, which are `unit` itself or the ops of its block.
pub(crate) struct Finder<'a> {
    pub(crate) survey: &'a Survey,
    /// Parts may use only the values that are defined before it. The sizes that they need are put before it.
    pub(crate) unit: Op,
    /// Whether the only root is a loop, and parts are those of a range of its iterations.
    pub(crate) is_split: bool,
}

impl Finder<'_> {
    pub(crate) fn parts(&self, ir: &mut Ir, roots: &[Op]) -> Vec<Part> {
        let (nest, mut parts, mut is_vague) = (Nest::of_siblings(ir, roots), Vec::new(), false);
        for (position, access) in nest.accesses().iter().enumerate() {
            let mode = if access.is_write { Mode::Updates } else { Mode::Reads };
            match access.target {
                Target::Memref(memref) if self.is_outside(ir, memref) && memref.ty(ir).rank().is_some() => {
                    parts.extend(
                        self.of_access(ir, &nest, position, memref).unwrap_or_else(|| vec![Part::whole(mode, memref)]),
                    );
                }
                Target::Memref(memref) => is_vague |= self.add_whole(ir, &mut parts, mode, memref).is_none(),
                _ => is_vague |= !access.op.regions(ir).is_empty(),
            }
        }
        let ops: Vec<_> = roots.iter().flat_map(|root| root.walk(ir)).collect();
        for &op in &ops {
            for &mode in self.modes_out_of_sight(ir, op) {
                for &memref in op.operands(ir).iter().filter(|operand| operand.ty(ir).is_memref()) {
                    is_vague |= self.add_whole(ir, &mut parts, mode, memref).is_none();
                }
            }
        }
        let mut seen = FxHashSet::default();
        parts.retain(|part| seen.insert(part.clone()));
        if parts.len() > MOST_PARTS {
            let widened = |mode| if mode == Mode::Writes { Mode::Updates } else { mode };
            parts = parts.iter().map(|part| Part::whole(widened(part.mode), part.memref)).collect();
        }
        if is_vague {
            let may_expose = ops.iter().any(|&op| self.modes_out_of_sight(ir, op).contains(&Mode::Exposes));
            let used = ops.iter().flat_map(|op| op.operands(ir)).filter(|used| used.ty(ir).is_memref());
            for &memref in used.filter(|&&used| self.is_outside(ir, used)) {
                self.add_whole(ir, &mut parts, Mode::Updates, memref);
                may_expose.then(|| self.add_whole(ir, &mut parts, Mode::Exposes, memref));
            }
        }
        seen.clear();
        parts.retain(|part| !self.survey.is_constant(ir, part.memref) && seen.insert(part.clone()));
        parts
    }

    fn is_outside(&self, ir: &Ir, value: Value) -> bool {
        value.op(ir) != Some(self.unit) && !value.is_defined_inside(ir, self.unit)
    }

    /// What an op whose accesses the analysis cannot see does to its memrefs.
    fn modes_out_of_sight(&self, ir: &Ir, op: Op) -> &'static [Mode] {
        let facts = self.survey.own(ir, op);
        if op.is::<memref::ExtractAlignedPointerAsIndex>(ir) {
            if is_only_compared(ir, op.result(ir)) { &[] } else { &[Mode::Exposes] }
        } else if !facts.any(Facts::CALL) && called_name(ir, op).is_some_and(is_printer) {
            &[Mode::Reads]
        } else if facts.any(Facts::ROOT) {
            &[Mode::Updates, Mode::Exposes]
        } else if facts.any(Facts::CALL) {
            &[Mode::Updates]
        } else {
            &[]
        }
    }

    /// Adds all of the buffer that `memref` lies in, unless that is the unit's own. Gives `None` if it is not known.
    fn add_whole(&self, ir: &Ir, parts: &mut Vec<Part>, mode: Mode, memref: Value) -> Option<()> {
        let buffer = memref::underlying_buffer(memref, ir);
        if self.is_outside(ir, buffer) {
            parts.push(Part::whole(mode, buffer));
            return Some(());
        }
        buffer
            .op(ir)
            .filter(|&op| op == self.unit || op.is::<memref::Alloc>(ir) || op.is::<memref::Alloca>(ir))
            .map(drop)
    }

    fn of_access(&self, ir: &mut Ir, nest: &Nest, position: usize, memref: Value) -> Option<Vec<Part>> {
        let (access, footprint) = (&nest.accesses()[position], nest.footprint(position));
        let (rank, loops, implicit) = (memref.ty(ir).rank()?, access.loops.len(), if self.is_split { 2 } else { 0 });
        (footprint.points.space().count(VarKind::Range) == rank && (loops > 0 || !self.is_split)).then_some(())?;
        let values: Vec<_> = footprint.symbols.iter().map(|&symbol| self.value_of(ir, symbol)).collect();
        let (mut parts, budget) = (Vec::new(), &mut Budget::new(STEPS_FOR_A_PART));
        for piece in footprint.points.parts() {
            let mut piece = piece.insert_variables(VarKind::Symbol, 0, implicit);
            for (column, sign) in [(loops + rank, 1), (loops + rank + 1, -1)].into_iter().take(implicit) {
                let mut row = vec![0i64; piece.columns()];
                (row[0], row[column]) = (sign, -sign);
                piece.add_inequality(row);
            }
            for (unknown, _) in values.iter().enumerate().rev().filter(|value| value.1.is_none()) {
                piece = piece.project_out(VarKind::Symbol, implicit + unknown..implicit + unknown + 1);
            }
            let elements = piece.project_out(VarKind::Domain, 0..loops).without_locals(budget).ok()?;
            let is_exact = access.is_exact && matches!(elements, Estimate::Exact(_)) && !values.contains(&None);
            let mut elements = elements.superset();
            elements.remove_redundant(budget).ok()?;
            let signed = |sign: i64| {
                move |row: &[Int]| row.iter().map(|factor| small(factor).map(|factor| factor * sign)).collect()
            };
            let rows = elements.inequalities().chain(elements.equalities()).map(signed(1));
            let rows = rows.chain(elements.equalities().map(signed(-1))).collect::<Option<Vec<Vec<_>>>>()?;
            let mode = match (access.is_write, is_exact) {
                (false, _) => Mode::Reads,
                (true, true) => Mode::Writes,
                (true, false) => Mode::Updates,
            };
            let symbols = values.iter().flatten().copied().collect();
            parts.push(Part { mode, memref, rows, symbols }.tidied(ir, rank + implicit));
        }
        Some(parts)
    }

    fn value_of(&self, ir: &mut Ir, symbol: Symbol) -> Option<Value> {
        match symbol {
            Symbol::Value(value) if value.ty(ir).is_index() && self.is_outside(ir, value) => Some(value),
            Symbol::Size(memref, dimension) if self.is_outside(ir, memref) => {
                let is_it = |op: &Op| {
                    op.cast::<memref::Dim>(ir)
                        .is_some_and(|dim| op.operand(ir, 0) == memref && dim.dimension(ir) == Some(dimension))
                };
                let nearby = std::iter::successors(self.unit.prev(ir), |op| op.prev(ir)).take(MOST_PARTS).find(is_it);
                Some(nearby.map(|op| op.result(ir)).unwrap_or_else(|| {
                    let b = &mut Builder::before(ir, self.unit);
                    let axis = arith::index(b, dimension as i64);
                    memref::Dim::emit(b, memref, axis)
                }))
            }
            _ => None,
        }
    }
}

/// A factor that stays far from overflow.
fn small(factor: &Int) -> Option<i64> {
    factor.to_i64().filter(|factor| factor.unsigned_abs() < 1 << 60)
}

/// Whether no node would claim elements that another writes. A node claims all of a part that it only updates.
pub(crate) fn have_one_writer(ir: &Ir, op: For, parts: &[Part]) -> bool {
    let (written, budget) =
        (parts.iter().filter(|part| part.mode != Mode::Reads), &mut Budget::new(20 * STEPS_FOR_A_PART));
    let mut pairs = written.clone().flat_map(|early| written.clone().map(move |late| (early, late)));
    pairs.all(|(early, late)| {
        if early.memref != late.memref || (early.mode == Mode::Writes && late.mode == Mode::Writes) {
            return true;
        }
        // The columns are the subscripts, the two ranges of iterations, and the symbols.
        let (rank, symbols) = (early.rank(ir), [&early.symbols[..], &late.symbols[..]].concat());
        let mut both = Conjunction::universe(Space::set(rank + 4, symbols.len()));
        for (part, range) in [(early, rank), (late, rank + 2)] {
            let column_of = |symbol| rank + 4 + symbols.iter().position(|other| other == symbol).unwrap_or(0);
            let columns = (0..rank).chain(range..range + 2).chain(part.symbols.iter().map(column_of));
            let columns: Vec<_> = columns.chain([both.columns() - 1]).collect();
            for row in &part.rows {
                let mut wide = vec![0; both.columns()];
                columns.iter().zip(row).for_each(|(&column, factor)| wide[column] += factor);
                both.add_inequality(wide);
            }
        }
        let mut is_later = vec![0; both.columns()];
        (is_later[rank + 1], is_later[rank + 2], is_later[rank + 4 + symbols.len()]) = (-1, 1, -op.step(ir) as i64);
        both.add_inequality(is_later);
        both.is_empty(budget) == Ok(true)
    })
}
