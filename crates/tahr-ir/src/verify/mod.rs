//! The verifier.
//!
//! It takes two walks. The first holds each op against its table, so that typed accessors cannot fail on it. The
//! second goes through the program in order, with dominance and the hand-written checks. A hand-written check never
//! sees an op whose operands' definitions or nested ops failed the first walk. Each function gives at most one error,
//! since later ones mostly follow from it.

mod regions;
mod scopes;
mod structure;

use rustc_hash::{FxHashMap, FxHashSet};
use scopes::Scopes;

use crate::interfaces::{Branch, Memo, VerifyWithMemo};
use crate::{Context, Diagnostic, Diagnostics, Ir, Op, OpState, Result, Step, SymbolTables, Traits, Walk, ensure};

/// Checks `root` and all inside it. References to symbols are checked where their table is within `root`.
pub fn verify(context: &Context, ir: &Ir, root: Op) -> Result<(), Diagnostics> {
    let mut verifier = Verifier {
        context,
        ir,
        malformed: Default::default(),
        suspect: Default::default(),
        scopes: Scopes::around(ir, root),
        symbol_users: Vec::new(),
        memo: Memo::default(),
    };
    verifier.find_malformed(root);
    let (mut walk, mut errors, mut failed) = (Walk::new(root), Vec::new(), None);
    while let Some(step) = walk.next(ir) {
        let (op, result) = match step {
            Step::Enter(op) if failed.is_none() => (op, verifier.enter(op)),
            Step::Leave(op) if failed.is_none() => (op, verifier.leave(op)),
            Step::Enter(op) | Step::Leave(op) => (op, Ok(())),
        };
        if let Err(error) = result {
            errors.push(error);
            let is_unit =
                |op: &Op| *op == root || op.parent(ir).is_none_or(|parent| parent.has(ir, Traits::SymbolTable));
            failed = std::iter::once(op).chain(op.ancestors(ir)).find(is_unit);
        }
        verifier.scopes.step(ir, step);
        match step {
            Step::Enter(_) if failed.is_some() => walk.skip_children(),
            Step::Leave(op) if failed == Some(op) => failed = None,
            _ => {}
        }
    }
    if errors.is_empty() {
        let mut tables = SymbolTables::default();
        for op in verifier.symbol_users {
            let in_root =
                root.has(ir, Traits::SymbolTable) || op.symbol_scope(ir).is_some_and(|scope| root.contains(ir, scope));
            errors
                .extend(op.def(ir).verify_symbols.filter(|_| in_root).and_then(|hook| hook(op, ir, &mut tables).err()));
        }
    }
    Diagnostics(errors).into_result()
}

struct Verifier<'a> {
    context: &'a Context,
    ir: &'a Ir,
    malformed: FxHashMap<Op, Diagnostic>,
    /// The ops that have a malformed op or an unended block inside them.
    suspect: FxHashSet<Op>,
    scopes: Scopes,
    symbol_users: Vec<Op>,
    memo: Memo,
}

impl Verifier<'_> {
    fn find_malformed(&mut self, root: Op) {
        let ir = self.ir;
        for op in root.walk(ir) {
            if let Err(error) = structure::check(op, ir) {
                self.malformed.insert(op, error);
            } else if op.regions(ir).is_empty() || regions::check_ends(op, ir).is_ok() {
                continue;
            }
            for op in std::iter::once(op).chain(op.ancestors(ir)) {
                if !self.suspect.insert(op) {
                    break;
                }
            }
        }
    }

    fn has_malformed_operand(&self, op: Op) -> bool {
        op.operands(self.ir)
            .iter()
            .any(|operand| operand.op(self.ir).is_some_and(|op| self.malformed.contains_key(&op)))
    }

    fn is_sound(&self, op: Op) -> bool {
        self.suspect.is_empty() || !(self.suspect.contains(&op) || self.has_malformed_operand(op))
    }

    fn is_in_sound_function(&self, op: Op) -> bool {
        let function = || op.ancestors(self.ir).find(|outer| outer.has(self.ir, Traits::IsolatedFromAbove));
        self.suspect.is_empty() || function().is_some_and(|function| !self.suspect.contains(&function))
    }

    fn enter(&mut self, op: Op) -> Result {
        let (ir, def) = (self.ir, op.def(self.ir));
        if let Some(error) = self.malformed.get(&op) {
            return Err(error.clone());
        }
        self.scopes.check_operands(ir, op)?;
        for &(name, value) in op.attributes(ir) {
            let owner = name.split_once('.').and_then(|parts| self.context.dialect(parts.0));
            owner.and_then(|dialect| dialect.verify_attribute).map_or(Ok(()), |hook| hook(op, ir, name, value))?;
        }
        // A function's own check reads only its signature, which a fault in its body does not touch.
        let goes_first = || def.traits.contains(Traits::VerifiedFirst) && !self.has_malformed_operand(op);
        if self.is_sound(op) || def.traits.contains(Traits::FunctionLike) || goes_first() {
            def.verify.map_or(Ok(()), |hook| hook(op, ir))?;
            check_inferred_types(op, ir)?;
        }
        if let Some(check) = op.interface::<VerifyWithMemo>(ir).filter(|_| self.is_in_sound_function(op)) {
            (check.0)(op, ir, &mut self.memo)?;
        }
        self.symbol_users.extend(def.verify_symbols.map(|_| op));
        if op.successors(ir).is_empty() { Ok(()) } else { check_successor_operands(op, ir) }
    }

    fn leave(&mut self, op: Op) -> Result {
        let ir = self.ir;
        if op.regions(ir).is_empty() {
            return Ok(());
        }
        if !self.is_sound(op) {
            return regions::check_ends(op, ir);
        }
        if op.has(ir, Traits::SymbolTable) {
            regions::check_unique_symbols(op, ir)?;
        }
        op.def(ir).verify_regions.map_or(Ok(()), |hook| hook(op, ir))
    }
}

fn check_inferred_types(op: Op, ir: &Ir) -> Result {
    let Some(infer) = op.def(ir).infer else { return Ok(()) };
    let (inferred, found) =
        (infer(&OpState::like(ir, op), ir).map_err(|why| op.error(ir, why))?, ir.types(op.results(ir)));
    ensure!(inferred == found, op, ir, "must have the result types {inferred:?}, but has {found:?}");
    Ok(())
}

fn check_successor_operands(op: Op, ir: &Ir) -> Result {
    if op.interface::<Branch>(ir).is_none() {
        return Ok(());
    }
    for (position, (block, given)) in op.successors(ir).iter().zip(op.all_successor_operands(ir)).enumerate() {
        let wanted = block.arguments(ir);
        let fits = given.iter().map(|value| value.ty(ir)).eq(wanted.iter().map(|value| value.ty(ir)));
        ensure!(
            fits,
            op,
            ir,
            "passes {:?} to successor #{position}, which takes {:?}",
            ir.types(given),
            ir.types(wanted)
        );
    }
    Ok(())
}
