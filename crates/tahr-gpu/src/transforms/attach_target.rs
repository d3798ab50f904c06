//! Saying which NVIDIA device modules are for.

use regex::Regex;
use tahr_ir::{Attr, Diagnostic, Result};
use tahr_rewrite::{Job, OptionDef, PassDef};

use crate::{gpu, nvvm};

pub(crate) static PASS: PassDef = PassDef::new("nvvm-attach-target", "Adds an #nvvm.target to each gpu.module", run)
    .options(&[
        OptionDef::text("module", "", "A regular expression that the names of the modules must match"),
        OptionDef::text("triple", "nvptx64-nvidia-cuda", "The architecture"),
        OptionDef::text("chip", "sm_50", "The chip"),
        OptionDef::text("features", "", "The version of PTX, as in +ptx70"),
        OptionDef::choice("O", &["2", "0", "1", "3"], "How hard to optimise"),
        OptionDef::flag("fast", false, "Allows fast, less exact math"),
        OptionDef::flag("ftz", false, "Flushes subnormals to zero"),
        OptionDef::text("l", "", "Bitcode libraries, with commas between them"),
        OptionDef::text("ptxas-cmd-options", "", "Arguments for the assembler"),
        OptionDef::flag("only-if-none", false, "Passes over the modules that have a target"),
    ]);

fn string_list<'a>(words: impl Iterator<Item = &'a str>) -> Option<Attr> {
    let strings: Vec<_> = words.filter(|word| !word.is_empty()).map(Attr::string).collect();
    (!strings.is_empty()).then(|| Attr::array(strings))
}

fn target(job: &Job) -> nvvm::Target {
    let switches = ["fast", "ftz"].into_iter().filter(|name| job.flag(name)).map(|name| (name, Attr::unit()));
    let arguments = string_list(job.text("ptxas-cmd-options").split_whitespace());
    let flags: Vec<_> = switches.chain(arguments.map(|list| ("ptxas-cmd-options", list))).collect();
    let [triple, chip, features] = ["triple", "chip", "features"].map(|name| tahr_ir::intern(job.text(name)));
    nvvm::Target {
        opt_level: job.integer("O") as u8,
        triple,
        chip,
        features,
        flags: (!flags.is_empty()).then(|| Attr::dictionary(flags)),
        link: string_list(job.text("l").split(',')),
        verify_target: true,
    }
}

fn run(job: &mut Job) -> Result {
    let fail =
        |problem: String| Diagnostic::error(job.root.location(job.ir), format!("--nvvm-attach-target {problem}"));
    let pattern = job.text("module");
    let names =
        Regex::new(pattern).map_err(|_| fail(format!("needs 'module' to be a regular expression, not '{pattern}'")))?;
    let target = target(job);
    if target.triple.is_empty() || target.chip.is_empty() {
        return Err(fail("needs a triple and a chip".into()));
    }
    let (only_if_none, ir, target) = (job.flag("only-if-none"), &mut *job.ir, Attr::custom(target));
    let modules =
        job.root.regions(ir).iter().flat_map(|region| region.ops(ir)).filter_map(|op| op.cast::<gpu::Module>(ir));
    for module in modules.filter(|module| names.is_match(module.sym_name(ir).0)).collect::<Vec<_>>() {
        let old = module.targets(ir).unwrap_or_default();
        if old.is_empty() || !(only_if_none || old.contains(&target)) {
            module.set_targets(ir, Attr::array(old.iter().copied().chain([target])).as_array());
        }
    }
    Ok(())
}
