//! The parts of arrays that tasks touch.
//!
//! The property `parts` has a mode and an integer set for each. The operands `arrays` have, for each in turn, its memref
//! and its symbols.

use tahr_dialects::affine::For;
use tahr_ir::{AffineBinary, AffineExpr, AffineKind, Attr, Constraint, IntegerSet, Ir, Op, Result, Value, ensure};

use super::{Replicate, Task};

/// The numbers are those of the runtime.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Mode {
    Reads = 0,
    /// It writes every element.
    Writes = 1,
    /// It may write some elements, so its node must first have the others.
    Updates = 2,
    /// It hands the address to code that may keep it.
    Exposes = 3,
}

impl Mode {
    pub(super) const ALL: [Self; 4] = [Self::Reads, Self::Writes, Self::Updates, Self::Exposes];

    pub(crate) fn word(self) -> &'static str {
        ["reads", "writes", "updates", "exposes"][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Part {
    pub(crate) mode: Mode,
    pub(crate) memref: Value,
    /// Sums that are not negative. The columns are the subscripts, a replicate's first and last counter, the symbols
    /// and 1.
    pub(crate) rows: Vec<Vec<i64>>,
    pub(crate) symbols: Vec<Value>,
}

impl Part {
    pub(crate) fn whole(mode: Mode, memref: Value) -> Self {
        Self { mode, memref, rows: Vec::new(), symbols: Vec::new() }
    }

    pub(crate) fn rank(&self, ir: &Ir) -> usize {
        self.memref.ty(ir).rank().unwrap_or(0)
    }

    /// Puts in the symbols that are constants, and drops what then says nothing. `fixed` columns precede the symbols.
    pub(crate) fn tidied(mut self, ir: &Ir, fixed: usize) -> Self {
        self.rows.retain(|row| !follows_from_a_loop(ir, row, fixed, &self.symbols));
        for position in (0..self.symbols.len()).rev() {
            let (column, value) = (fixed + position, self.symbols[position].constant_int(ir));
            let constant = |row: &Vec<i64>| match row[column] {
                0 => row.last().copied(),
                factor => factor.checked_mul(value?)?.checked_add(*row.last()?),
            };
            let Some(constants) = self.rows.iter().map(constant).collect::<Option<Vec<_>>>() else { continue };
            self.symbols.remove(position);
            for (row, constant) in self.rows.iter_mut().zip(constants) {
                row.remove(column);
                row.pop();
                row.push(constant);
            }
        }
        let last = fixed + self.symbols.len();
        self.rows.retain(|row| row[last] < 0 || row[..last].iter().any(|&factor| factor != 0));
        self.rows.sort();
        self.rows.dedup_by(|looser, tighter| looser[..last] == tighter[..last]);
        self
    }

    /// The set over `rank` subscripts.
    pub(super) fn set(&self, rank: usize, implicit: usize) -> IntegerSet {
        let symbols = implicit + self.symbols.len();
        let sum = |row: &Vec<i64>| {
            let inputs = (0..rank as u32).map(AffineExpr::dim).chain((0..symbols as u32).map(AffineExpr::symbol));
            let terms = inputs.zip(row).filter(|term| *term.1 != 0).map(|(input, &factor)| input * factor);
            terms.fold(AffineExpr::constant(0), |sum, term| sum + term) + row[rank + symbols]
        };
        let sums = self.rows.iter().map(sum).chain(self.rows.is_empty().then(|| AffineExpr::constant(0)));
        IntegerSet::new(rank, symbols, sums.map(|sum| (sum, Constraint::NonNegative)))
    }
}

/// Whether a row speaks only of the counter of a loop with constant bounds, and holds for all its values.
fn follows_from_a_loop(ir: &Ir, row: &[i64], fixed: usize, symbols: &[Value]) -> bool {
    let holds = || {
        let (&constant, factors) = row.split_last()?;
        let mut terms = factors.iter().enumerate().filter(|term| *term.1 != 0);
        let (column, &factor) = terms.next().filter(|_| terms.next().is_none())?;
        let counter = symbols[column.checked_sub(fixed)?];
        let owner = counter.block(ir)?.parent(ir)?.cast::<For>(ir).filter(|op| op.induction_variable(ir) == counter)?;
        let [start, end] = owner.bounds(ir).map(|bound| bound.0.as_constant());
        let worst = if factor > 0 { start? } else { end?.checked_sub(1)? };
        Some(factor.checked_mul(worst)?.checked_add(constant)? >= 0)
    };
    holds() == Some(true)
}

/// `None` unless the set is linear.
fn rows_of(set: &IntegerSet) -> Option<Vec<Vec<i64>>> {
    let (dims, inputs, mut rows) = (set.map().dims(), set.map().inputs(), Vec::new());
    for (sum, constraint) in set.constraints().filter(|constraint| constraint.0.as_constant() != Some(0)) {
        let (mut row, mut pending) = (vec![0i64; inputs + 1], vec![(sum, 1i64)]);
        while let Some((expr, factor)) = pending.pop() {
            let (column, amount) = match *expr.kind() {
                AffineKind::Constant(value) => (inputs, value.checked_mul(factor)?),
                AffineKind::Dim(position) => (position as usize, factor),
                AffineKind::Symbol(position) => (dims + position as usize, factor),
                AffineKind::Binary(AffineBinary::Add, left, right) => {
                    pending.extend([(left, factor), (right, factor)]);
                    continue;
                }
                AffineKind::Binary(AffineBinary::Mul, left, right) => {
                    pending.push((left, right.as_constant()?.checked_mul(factor)?));
                    continue;
                }
                AffineKind::Binary(..) => return None,
            };
            row[column] = row[column].checked_add(amount).filter(|&sum| sum != i64::MIN)?;
        }
        rows.extend((constraint == Constraint::Zero).then(|| row.iter().map(|factor| -factor).collect()));
        rows.push(row);
    }
    Some(rows)
}

/// How many symbols of each set have no operand.
pub(super) fn implicit_symbols(op: Op, ir: &Ir) -> usize {
    if op.is::<Replicate>(ir) { 2 } else { 0 }
}

fn read(op: Op, ir: &Ir) -> Result<Vec<Part>, &'static str> {
    let (mut operands, mut parts) = (op.operand_group(ir, usize::from(op.is::<Task>(ir))), Vec::new());
    for entry in op.attr(ir, "parts").and_then(Attr::as_array).unwrap_or_default() {
        let pair = entry.as_array().and_then(|pair| <[Attr; 2]>::try_from(pair).ok());
        let mode = pair.and_then(|[word, _]| Mode::ALL.into_iter().find(|mode| Some(mode.word()) == word.as_str()));
        let (mode, set) =
            mode.zip(pair.and_then(|[_, set]| set.as_integer_set())).ok_or("a mode and an integer set")?;
        let count = set.map().symbols().checked_sub(implicit_symbols(op, ir)).ok_or("a first and a last counter")?;
        let (&memref, symbols) = operands.split_off(..=count).and_then(<[_]>::split_first).ok_or("its operands")?;
        if memref.ty(ir).as_memref().is_none_or(|ty| ty.shape.len() != set.map().dims()) {
            return Err("a ranked memref, and a range for each of its dimensions");
        } else if !symbols.iter().all(|symbol| symbol.ty(ir).is_index()) {
            return Err("symbols of type index");
        }
        parts.push(Part { mode, memref, rows: rows_of(set).ok_or("a linear set")?, symbols: symbols.to_vec() });
    }
    if operands.is_empty() { Ok(parts) } else { Err("just its own operands") }
}

pub(super) fn verify(op: Op, ir: &Ir) -> Result {
    let fault = read(op, ir).err();
    ensure!(fault.is_none(), op, ir, "needs each part to have {}", fault.unwrap_or_default());
    Ok(())
}

/// The parts of a task or a replicate.
pub(crate) fn parts_of(op: Op, ir: &Ir) -> Vec<Part> {
    read(op, ir).unwrap_or_default()
}

pub(super) fn entry(mode: Mode, set: IntegerSet) -> Attr {
    Attr::array([Attr::string(mode.word()), Attr::new(tahr_ir::AttrKind::IntegerSet(set))])
}

pub(crate) fn set_parts(ir: &mut Ir, op: Op, parts: &[Part]) {
    let mut parts = parts.to_vec();
    parts.sort_by_key(|part| part.mode);
    let entries = parts.iter().map(|part| entry(part.mode, part.set(part.rank(ir), implicit_symbols(op, ir))));
    let (entries, group) = (Attr::array(entries), usize::from(op.is::<Task>(ir)));
    let operands: Vec<_> = parts.into_iter().flat_map(|part| [part.memref].into_iter().chain(part.symbols)).collect();
    ir.set_attr(op, "parts", Some(entries));
    ir.set_operand_group(op, group, &operands);
}
