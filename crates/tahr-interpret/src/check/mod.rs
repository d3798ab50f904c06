//! Finding the pass that changes what a program does.

mod inputs;
mod observation;

pub use observation::Observation;
use rustc_hash::FxHashSet;
use tahr_ir::{Diagnostic, Location, Module, Op, Result, Severity, Type};

use crate::calls::{has_body, signature};
use crate::{Fault, FaultKind, Options};

/// Lowering multiplies the steps of a program, but by less than this.
const GROWTH: u64 = 1000;

/// One call that is repeated after each pass.
struct Probe {
    name: &'static str,
    location: Location,
    is_public: bool,
    ty: Type,
    seed: u64,
    last: Observation,
    /// The passes since `last`, after which the call could not be interpreted.
    unchecked: Vec<String>,
}

/// Interprets a module after each pass, and compares with how it was before.
///
/// It calls each function at the top of the module that nothing refers to. One that has arguments is called with
/// several seeded sets of them, and those under which it does something undefined are dropped.
pub struct PassChecker {
    options: Options,
    probes: Vec<Probe>,
    /// The module as it was last checked.
    text: String,
    warnings: Vec<Diagnostic>,
}

fn warning(location: Location, message: String, why: &Fault) -> Diagnostic {
    let why = why.diagnostic();
    Diagnostic::new(Severity::Warning, location, message).with_note(why.location(), why.message())
}

impl PassChecker {
    /// The budget that the command line gives each call of the program as it was written.
    pub const STEPS: u64 = 5_000_000;

    /// Observes the module before any pass. `entry` is called even if something refers to it.
    pub fn new(module: &Module, entry: Option<&str>, options: Options) -> Self {
        let ir = &module.ir;
        let names_in = |op: Op| op.symbol_references(ir).into_iter().filter_map(|name| Some(name.as_symbol()?[0]));
        let others_in =
            |top: Op| top.walk(ir).flat_map(names_in).filter(move |&name| Some(name) != top.symbol_name(ir));
        let used: FxHashSet<_> = module.body().ops(ir).flat_map(others_in).collect();
        let (mut probes, mut warnings) = (Vec::new(), Vec::new());
        for function in module.body().ops(ir) {
            let (name, location) = (function.symbol_name(ir).unwrap_or_default(), function.location(ir));
            if function.walk(ir).any(|inner| inner != function && has_body(inner, ir))
                && function.name(ir) == "builtin.module"
            {
                let message = "the functions of a nested module cannot be checked";
                warnings.push(Diagnostic::new(Severity::Warning, location, message));
            }
            let is_root = has_body(function, ir) && (!used.contains(name) || entry == Some(name));
            let Some((inputs, results)) = signature(function, ir).filter(|_| is_root) else { continue };
            let (ty, is_public) = (Type::function(&inputs, &results), function.is_public(ir));
            let (count, mut obstacle) = (probes.len(), None);
            for seed in 0..if inputs.is_empty() { 1 } else { inputs::SEEDS } {
                let last = Observation::of(module, name, ty, seed, &options);
                match last.obstacle() {
                    Some(fault) => obstacle = obstacle.or(Some(fault.clone())),
                    None => probes.push(Probe { name, location, is_public, ty, seed, last, unchecked: Vec::new() }),
                }
            }
            let why = obstacle.filter(|_| probes.len() == count);
            warnings.extend(why.map(|why| warning(location, format!("@{name} cannot be checked"), &why)));
        }
        if probes.is_empty() && warnings.is_empty() {
            let message = "nothing is checked, since there is no function without a caller";
            warnings.push(Diagnostic::new(Severity::Warning, module.root.location(ir), message));
        }
        Self { options, probes, text: module.to_string(), warnings }
    }

    /// Observes the module as `pass` left it. The error names the pass, the function and the first difference.
    pub fn check(&mut self, module: &Module, pass: &str) -> Result {
        if self.probes.is_empty() {
            return Ok(());
        }
        let text = module.to_string();
        if text == self.text {
            return Ok(());
        }
        self.text = text;
        let symbols = tahr_ir::SymbolTable::new(&module.ir, module.root);
        // A private function that nothing calls may be dropped.
        self.probes.retain(|probe| probe.is_public || symbols.get(probe.name).is_some());
        for probe in &mut self.probes {
            let (name, mut options) = (probe.name, self.options.clone());
            options.steps =
                probe.last.steps.saturating_add(GROWTH).saturating_mul(GROWTH).min(options.steps.saturating_mul(100));
            let now = Observation::of(module, name, probe.ty, probe.seed, &options);
            if let Some(why) = now.obstacle().filter(|fault| fault.kind() != FaultKind::Undefined) {
                let warning =
                    warning(probe.location, format!("@{name} cannot be checked after the pass '{pass}'"), why);
                if probe.unchecked.is_empty()
                    && self.warnings.last().is_none_or(|last| last.message() != warning.message())
                {
                    self.warnings.push(warning);
                }
                probe.unchecked.push(pass.to_owned());
                continue;
            }
            if let Some(difference) = probe.last.difference(&now) {
                return Err(probe.blame(pass, &difference, &now));
            }
            (probe.last, probe.unchecked) = (now, Vec::new());
        }
        Ok(())
    }

    /// What could not be checked since this was last asked, and why.
    pub fn take_warnings(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.warnings)
    }
}

impl Probe {
    fn blame(&self, pass: &str, difference: &str, now: &Observation) -> Diagnostic {
        let culprit = match self.unchecked.first() {
            None => format!("the pass '{pass}'"),
            Some(first) => format!("one of the passes from '{first}' to '{pass}'"),
        };
        let mut error =
            Diagnostic::error(self.location, format_args!("{culprit} changes what @{} does: {difference}", self.name));
        if let Err(fault) = &now.results {
            error = error.with_note(fault.diagnostic().location(), "it stops here");
        }
        let shown = |argument: &crate::Datum| match argument {
            crate::Datum::Tensor(tensor) => format!("seeded elements of the sizes {:?}", tensor.shape),
            scalar => scalar.to_string(),
        };
        match self.last.arguments.iter().map(shown).collect::<Vec<_>>().join(", ") {
            arguments if arguments.is_empty() => error,
            arguments => error.with_note(self.location, format_args!("the arguments were: {arguments}")),
        }
    }
}
