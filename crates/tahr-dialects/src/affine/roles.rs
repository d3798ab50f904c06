//! Which values may be dimensions and symbols.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tahr_ir::interfaces::Memo;
use tahr_ir::{AffineMap, DYNAMIC, Definition, Ir, Op, Region, Result, Traits, Value, ensure};

use super::{Apply, DelinearizeIndex, For, LinearizeIndex, Max, Min, Parallel};

/// The most that a value may be in a map. A symbol may also serve as a dimension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// It is no index, or varies in a way that is not affine.
    Neither,
    /// It follows from symbols and the counters of affine loops.
    Dimension,
    /// It keeps its value throughout the scope.
    Symbol,
}

/// Finds the [`Role`] of values. It remembers its answers, so it must be dropped when the program changes.
#[derive(Default)]
pub struct Roles {
    /// For the results of each op, within the op's own scope.
    results: FxHashMap<Op, Role>,
    /// The nearest region of an affine scope around each region.
    scopes: FxHashMap<Region, Option<Region>>,
    /// How many ops may be examined. With a limit, scopes are not looked up either.
    limit: Option<usize>,
}

/// Whether the value is a counter of an `affine.for` or `affine.parallel`.
pub fn is_induction_variable(value: Value, ir: &Ir) -> bool {
    let Definition::Argument(block, position) = value.definition(ir) else { return false };
    block.parent(ir).is_some_and(|op| op.is::<Parallel>(ir) || (op.is::<For>(ir) && position == 0))
}

fn is_top_level(value: Value, ir: &Ir) -> bool {
    value.block(ir).and_then(|block| block.parent(ir)).is_some_and(|op| op.has(ir, Traits::AffineScope))
}

/// The source of a `dim` op.
fn measured(op: Op, ir: &Ir) -> Option<Value> {
    matches!(op.name(ir), "memref.dim" | "tensor.dim").then(|| op.operand(ir, 0))
}

/// What the result of a `dim` op equals, where the op that made the memref tells: a value, or `None` for a number.
fn measured_size(op: Op, ir: &Ir) -> Option<Option<Value>> {
    const MAX_CASTS: usize = 64;
    let source = |op: &Op| {
        let input = (op.name(ir) == "memref.cast").then(|| op.operand(ir, 0))?;
        input.ty(ir).as_memref().and(input.op(ir))
    };
    let maker = std::iter::successors(measured(op, ir)?.op(ir), source).take(MAX_CASTS).last()?;
    let group = match maker.name(ir) {
        "memref.alloc" => 0,
        "memref.view" | "memref.subview" => 2,
        _ => return None,
    };
    let (shape, axis) = (maker.result(ir).ty(ir).shape()?, usize::try_from(op.operand(ir, 1).constant_int(ir)?).ok()?);
    if *shape.get(axis)? != DYNAMIC {
        return Some(None);
    }
    maker.operand_group(ir, group).get(crate::mixed::dynamic_count(&shape[..axis])).copied().map(Some)
}

impl Roles {
    /// One that takes constant time, for rewrites. It may find a lesser role than the value has.
    pub(super) fn quick() -> Self {
        Self { limit: Some(64), ..Self::default() }
    }

    /// Whether an answer may have been too low for lack of time.
    pub(super) fn is_exhausted(&self) -> bool {
        self.limit.is_some_and(|limit| self.results.len() >= limit)
    }

    /// The role of `value` where `user` stands.
    pub fn of(&mut self, value: Value, user: Op, ir: &Ir) -> Role {
        let first = match self.known(value, user, ir) {
            Ok(role) => return role,
            Err(op) => op,
        };
        let mut pending = vec![(first, false)];
        while let Some((op, is_ready)) = pending.pop() {
            if is_ready {
                let role = self.judge(op, ir);
                self.results.insert(op, role);
            } else if !self.results.contains_key(&op) && !self.is_exhausted() {
                // This is what a cycle, which a graph region may have, finds when it comes back here.
                self.results.insert(op, Role::Neither);
                pending.push((op, true));
                let inputs: SmallVec<[Value; 4]> =
                    op.operands(ir).iter().copied().chain(measured_size(op, ir).flatten()).collect();
                pending.extend(inputs.into_iter().filter_map(|input| Some((self.known(input, op, ir).err()?, false))));
            }
        }
        self.known(value, user, ir).unwrap_or(Role::Neither)
    }

    /// The role, or the op that must be judged first.
    fn known(&mut self, value: Value, user: Op, ir: &Ir) -> Result<Role, Op> {
        if !value.ty(ir).is_index() {
            return Ok(Role::Neither);
        }
        if is_top_level(value, ir) || self.is_from_outer_scope(value, user, ir) {
            return Ok(Role::Symbol);
        }
        match value.op(ir) {
            None => Ok(if is_induction_variable(value, ir) { Role::Dimension } else { Role::Neither }),
            Some(op) if op.has(ir, Traits::ConstantLike) => Ok(Role::Symbol),
            Some(op) => self.results.get(&op).copied().ok_or(op),
        }
    }

    fn judge(&mut self, op: Op, ir: &Ir) -> Role {
        let mut role = |value| self.known(value, op, ir).unwrap_or(Role::Neither);
        let least = op.operands(ir).iter().map(|&operand| role(operand)).min().unwrap_or(Role::Symbol);
        if op.is::<Apply>(ir) || op.is::<DelinearizeIndex>(ir) || op.is::<LinearizeIndex>(ir) {
            return least;
        }
        let is_fixed = match measured(op, ir) {
            Some(source) => {
                is_top_level(source, ir)
                    || measured_size(op, ir).is_some_and(|size| size.is_none_or(|size| role(size) == Role::Symbol))
            }
            None => least == Role::Symbol && (op.is::<Min>(ir) || op.is::<Max>(ir) || op.is_speculatable(ir)),
        };
        if is_fixed { Role::Symbol } else { Role::Neither }
    }

    fn is_from_outer_scope(&mut self, value: Value, user: Op, ir: &Ir) -> bool {
        let (home, here) = (value.block(ir).and_then(|block| block.region(ir)), user.parent_region(ir));
        self.limit.is_none() && home != here && self.scope(home, ir) != self.scope(here, ir)
    }

    fn scope(&mut self, mut region: Option<Region>, ir: &Ir) -> Option<Region> {
        let mut path = SmallVec::<[Region; 8]>::new();
        let scope = loop {
            let Some((current, parent)) = region.and_then(|region| Some((region, region.parent(ir)?))) else {
                break None;
            };
            if parent.has(ir, Traits::AffineScope) {
                break region;
            }
            if let Some(&scope) = self.scopes.get(&current) {
                break scope;
            }
            path.push(current);
            region = parent.parent_region(ir);
        };
        self.scopes.extend(path.into_iter().map(|region| (region, scope)));
        scope
    }
}

/// Checks that each of `values` is at least a dimension.
pub(super) fn check_dimensions(op: Op, ir: &Ir, memo: &mut Memo, values: &[Value]) -> Result {
    let is_plain = |value: Value| value.ty(ir).is_index() && is_induction_variable(value, ir);
    values.iter().filter(|&&value| !is_plain(value)).try_for_each(|&value| check(op, ir, memo, value, Role::Dimension))
}

/// Checks that each operand may be what it is in `map`.
pub(super) fn check_roles(op: Op, ir: &Ir, memo: &mut Memo, map: &AffineMap, operands: &[Value]) -> Result {
    let (dims, symbols) = operands.split_at(map.dims());
    check_dimensions(op, ir, memo, dims)?;
    symbols.iter().try_for_each(|&value| check(op, ir, memo, value, Role::Symbol))
}

fn check(op: Op, ir: &Ir, memo: &mut Memo, value: Value, wanted: Role) -> Result {
    ensure!(value.ty(ir).is_index(), op, ir, "applies its map to a value of type {}, not index", value.ty(ir));
    if memo.get::<Roles>().of(value, op, ir) >= wanted {
        return Ok(());
    }
    let message = match wanted {
        Role::Symbol => "uses as a symbol a value that may change within its function",
        _ => "uses as a dimension a value that does not follow from symbols and the counters of affine loops",
    };
    Err(op.error(ir, message).with_note(value.location(ir), "the value is defined here"))
}
