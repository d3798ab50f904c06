//! Bringing a map and its operands into normal form.

use rustc_hash::FxHashMap;
use tahr_ir::{AffineExpr, AffineKind, AffineMap, Ir, Op, Value};

use super::applied::has_bad_divisor;
use super::flatten::{MAX_GROWN_SIZE, is_affine, simplify_expr};
use super::{AppliedMap, Apply, Role, Roles};

/// The most `affine.apply` ops that are folded into a map at a time. A graph region may have a cycle of them.
const MAX_COMPOSED: usize = 32;

impl AppliedMap {
    /// The same function with the `affine.apply` ops that give its operands folded in, and simplified. Each operand is
    /// then used, distinct, and a symbol if it may be one where `user` stands. Constants are written into the map,
    /// unless it would then divide by a number that is not positive.
    pub fn composed(&self, user: Op, ir: &Ir) -> Self {
        let roles = &mut Roles::quick();
        let mut merged = self.clone();
        (0..MAX_COMPOSED).take_while(|_| merged.absorb_apply(user, ir, roles).is_some()).for_each(drop);
        let Some(mut normal) = merged.normalized(user, ir, roles).or_else(|| self.normalized(user, ir, roles)) else {
            return self.clone();
        };
        normal.set_results(normal.map.results().iter().map(|&result| simplify_expr(result)).collect());
        normal.normalized(user, ir, roles).unwrap_or(normal)
    }

    pub(super) fn set_results(&mut self, results: Vec<AffineExpr>) {
        self.map = AffineMap::new(self.map.dims(), self.map.symbols(), results);
    }

    /// The operand that a dimension or symbol stands for.
    pub(super) fn operand_of(&self, leaf: AffineExpr) -> Option<Value> {
        self.position_of(leaf).map(|position| self.operands[position])
    }

    fn position_of(&self, leaf: AffineExpr) -> Option<usize> {
        match *leaf.kind() {
            AffineKind::Dim(position) => Some(position as usize),
            AffineKind::Symbol(position) => Some(self.map.dims() + position as usize),
            _ => None,
        }
    }

    /// Adds the operands of `other` after this map's own, and gives its results in terms of them.
    pub(super) fn adopt(&mut self, other: &Self) -> Vec<AffineExpr> {
        let (dims, symbols) = (self.map.dims(), self.map.symbols());
        let inputs = (dims + other.map.dims(), symbols + other.map.symbols());
        let (other_dims, other_symbols) = other.operands.split_at(other.map.dims());
        self.operands.splice(dims..dims, other_dims.iter().copied());
        self.operands.extend(other_symbols);
        self.map = AffineMap::new(inputs.0, inputs.1, self.map.results().iter().copied());
        let shifted = (leaves(dims..inputs.0, AffineExpr::dim), leaves(symbols..inputs.1, AffineExpr::symbol));
        other.map.substitute(&shifted.0, &shifted.1, inputs).results().to_vec()
    }

    fn used_operands(&self) -> Vec<bool> {
        let mut used = vec![false; self.operands.len()];
        let nodes = self.map.results().iter().flat_map(|result| result.nodes());
        nodes.filter_map(|node| self.position_of(node)).for_each(|position| used[position] = true);
        used
    }

    /// Folds in the first `affine.apply` that leaves the map affine and of moderate size. Its result stays, unused.
    fn absorb_apply(&mut self, user: Op, ir: &Ir, roles: &mut Roles) -> Option<()> {
        self.operands.iter().find_map(|operand| operand.defined_by::<Apply>(ir))?;
        let used = self.used_operands();
        let mut candidates = (0..used.len()).filter(|&position| used[position]);
        *self = candidates.find_map(|position| {
            let apply = self.operands[position].defined_by::<Apply>(ir).filter(|apply| **apply != user)?;
            let inner = Some(apply.map(ir)).filter(|map| map.results()[0].size() <= MAX_GROWN_SIZE)?;
            let inner = Self::new(inner, apply.operands(ir)).normalized(*apply, ir, roles)?;
            let mut merged = self.clone();
            let replacement = merged.adopt(&inner)[0];
            let (mut dims, mut symbols) =
                (leaves(0..self.map.dims(), AffineExpr::dim), leaves(0..self.map.symbols(), AffineExpr::symbol));
            *dims.iter_mut().chain(&mut symbols).nth(position)? = replacement;
            merged.set_results(self.map.results().iter().map(|result| result.substitute(&dims, &symbols)).collect());
            let fits = |&result: &AffineExpr| result.size() <= MAX_GROWN_SIZE && is_affine(result);
            (merged.map.results().iter().all(fits) && !self.is_spoilt_in(&merged)).then_some(merged)
        })?;
        Some(())
    }

    /// Whether `new` has a divisor that cannot be lowered, and this has none.
    fn is_spoilt_in(&self, new: &Self) -> bool {
        has_bad_divisor(&new.map) && !has_bad_divisor(&self.map)
    }

    /// Gives each operand the best role that it has, and drops those that are unused, repeated or constant. `None` if
    /// a symbol that turns out to be a dimension multiplies another or divides.
    pub(super) fn normalized(&self, user: Op, ir: &Ir, roles: &mut Roles) -> Option<Self> {
        let normal = self.renumbered(user, ir, roles, true)?;
        if !self.is_spoilt_in(&normal) {
            return Some(normal);
        }
        let with_constants = self.renumbered(user, ir, roles, false)?;
        Some(if self.is_spoilt_in(&with_constants) { self.clone() } else { with_constants })
    }

    fn renumbered(&self, user: Op, ir: &Ir, roles: &mut Roles, drops_constants: bool) -> Option<Self> {
        let (used, old_dims) = (self.used_operands(), self.map.dims());
        let (mut dims, mut symbols, mut known) = (Vec::new(), Vec::new(), FxHashMap::default());
        let mut replacements = vec![AffineExpr::constant(0); used.len()];
        // Operands that keep their role come before those that change it.
        for changes_role in [false, true] {
            for (position, &value) in self.operands.iter().enumerate().filter(|&(position, _)| used[position]) {
                let was_symbol = position >= old_dims;
                let is_symbol = match roles.of(value, user, ir) {
                    Role::Neither => was_symbol,
                    role => role == Role::Symbol,
                };
                if (is_symbol != was_symbol) != changes_role {
                    continue;
                }
                let (list, leaf): (_, fn(u32) -> _) =
                    if is_symbol { (&mut symbols, AffineExpr::symbol) } else { (&mut dims, AffineExpr::dim) };
                let number = value.constant_int(ir).filter(|_| drops_constants);
                replacements[position] = number.map(AffineExpr::constant).unwrap_or_else(|| {
                    *known.entry((value, is_symbol)).or_insert_with(|| {
                        list.push(value);
                        leaf(list.len() as u32 - 1)
                    })
                });
            }
        }
        let (for_dims, for_symbols) = replacements.split_at(old_dims);
        let map = self.map.substitute(for_dims, for_symbols, (dims.len(), symbols.len()));
        dims.append(&mut symbols);
        map.results().iter().all(|&result| is_affine(result)).then_some(Self { map, operands: dims })
    }
}

fn leaves(positions: std::ops::Range<usize>, leaf: fn(u32) -> AffineExpr) -> Vec<AffineExpr> {
    positions.map(|position| leaf(position as u32)).collect()
}
