//! From `gpu.module` to `gpu.binary`.

use tahr_gpu::gpu::{self, LaunchFunc, Object, ObjectFormat};
use tahr_gpu::nvvm::Target;
use tahr_ir::{Attr, Builder, Diagnostic, Ir, Result, SymbolTables, Value, ensure};
use tahr_rewrite::{Job, OptionDef, PassDef};

use super::{assembler, redirect};
use crate::Chip;
use crate::signature::symbol;

/// MLIR's names for the formats, with the default first.
pub(super) const FORMATS: &[&str] = &["isa", "assembly", "bin", "binary", "fatbin", "fatbinary", "llvm", "offloading"];

pub(super) static PASS: PassDef = PassDef::new("gpu-module-to-binary", "Compiles each gpu.module to a gpu.binary", run)
    .options(&[
        OptionDef::choice("format", FORMATS, "PTX (isa), or the machine code that NVIDIA's ptxas makes of it (bin)"),
        OptionDef::text("toolkit", "", "The folder that has bin/ptxas"),
        OptionDef::text("opts", "", "Arguments for ptxas"),
        OptionDef::text("l", "", "Bitcode libraries; only libdevice may be named, and it is not needed"),
        OptionDef::text("section", "", "Has no effect"),
    ]);

fn run(job: &mut Job) -> Result {
    let (mut symbols, launches) = (SymbolTables::default(), job.root.walk(job.ir).filter_map(|op| op.cast(job.ir)));
    for launch in launches.collect::<Vec<LaunchFunc>>() {
        let (module, mut kernel) = (launch.module_name(job.ir), launch.kernel_name(job.ir).to_owned());
        if symbols.lookup(job.ir, *launch, module).is_some_and(|module| module.is::<gpu::Module>(job.ir)) {
            kernel = symbol(&kernel);
            redirect(launch, job.ir, module, &kernel);
        }
        let [grid, block] = [launch.grid_size(job.ir), launch.block_size(job.ir)].map(|sizes| spell(sizes, job.ir));
        job.remark(launch.location(job.ir), format_args!("launch {kernel}: grid {grid}, block {block}"));
    }
    for module in job.root.walk(job.ir).skip(1).filter_map(|op| op.cast(job.ir)).collect::<Vec<gpu::Module>>() {
        let targets = module.targets(job.ir).unwrap_or_default();
        ensure!(!targets.is_empty(), module, job.ir, "has no target; --nvvm-attach-target gives it one");
        let objects = targets.iter().map(|&target| compile(job, module, target)).collect::<Result<Vec<_>>>()?;
        let (name, handler) = (module.sym_name(job.ir).0, module.offloading_handler(job.ir));
        gpu::Binary::create(&mut Builder::before(job.ir, module), name, handler, &objects);
        job.ir.erase(module);
    }
    Ok(())
}

/// A size that only the running program knows is `?`.
fn spell(sizes: [Value; 3], ir: &Ir) -> String {
    sizes.map(|size| size.constant_int(ir).map_or("?".into(), |size| size.to_string())).join("x")
}

fn compile(job: &Job, module: gpu::Module, attr: Attr) -> Result<Object> {
    let ir = &*job.ir;
    let fault = |message: String| -> Diagnostic { module.error(ir, message) };
    let target = attr
        .downcast::<Target>()
        .ok_or_else(|| fault(format!("can be compiled only for an #nvvm.target, not {attr}")))?;
    ensure!(target.triple.starts_with("nvptx64"), module, ir, "needs a triple for nvptx64, not '{}'", target.triple);
    let chip: Chip = target.chip.parse().map_err(|error| fault(format!("cannot be compiled: {error}")))?;
    let linked = target.link.and_then(Attr::as_array).unwrap_or_default().iter().filter_map(|file| file.as_str());
    if let Some(file) =
        linked.chain(job.text("l").split(',')).find(|file| !file.is_empty() && !file.contains("libdevice"))
    {
        return Err(fault(format!("cannot be linked with '{file}', since Tahr reads no bitcode")));
    }
    let text = crate::emit(ir, *module, chip.with_features(target.features))?;
    match job.text("format") {
        "isa" | "assembly" => Ok(Object::new(attr, ObjectFormat::Assembly, text)),
        "bin" | "binary" => {
            let own = target.flags.and_then(|flags| flags.get("ptxas-cmd-options")?.as_array()).unwrap_or_default();
            let (arch, level) = (format!("-arch={chip}"), format!("-O{}", target.opt_level));
            let arguments = own.iter().filter_map(|word| word.as_str()).chain(job.text("opts").split_whitespace());
            let arguments: Vec<&str> = [&*arch, &*level].into_iter().chain(arguments).collect();
            let code = assembler::assemble(&text, job.text("toolkit"), &arguments).map_err(fault)?;
            Ok(Object::new(attr, ObjectFormat::Binary, code))
        }
        other => Err(fault(format!(
            "cannot be compiled to the format '{other}'; 'isa' gives PTX, which every driver loads, and 'bin' machine code"
        ))),
    }
}
