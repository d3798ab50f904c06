//! MLIR's whole way down for a program with gpu ops, as one pass.

use tahr_ir::Result;
use tahr_rewrite::{Job, OptionDef, PassDef};

use super::binary::FORMATS;

pub(super) static PASS: PassDef =
    PassDef::new("gpu-lower-to-nvvm-pipeline", "Compiles the kernels, and converts the host to the llvm dialect", run)
        .on_module()
        .options(&[
            OptionDef::text("cubin-triple", "nvptx64-nvidia-cuda", "The architecture"),
            OptionDef::text("cubin-chip", "sm_50", "The chip"),
            OptionDef::text("cubin-features", "+ptx60", "The least version of PTX"),
            OptionDef::choice("cubin-format", FORMATS, "PTX (isa), or machine code from NVIDIA's ptxas (bin)"),
            OptionDef::choice("opt-level", &["2", "0", "1", "3"], "How hard the driver or ptxas optimises"),
            OptionDef::text("ptxas-cmd-options", "", "Arguments for ptxas"),
            OptionDef::flag("kernel-bare-ptr-calling-convention", false, "Passes each memref to kernels as a pointer"),
            OptionDef::flag("host-bare-ptr-calling-convention", false, "The same for the host's functions"),
            OptionDef::choice("index-bitwidth", &["64", "0"], "The width of index, which is always 64"),
            OptionDef::flag("allow-pattern-rollback", true, "Has no effect"),
        ]);

fn run(job: &mut Job) -> Result {
    let [kernels, host] = ["kernel", "host"].map(|side| job.text(&format!("{side}-bare-ptr-calling-convention")));
    let target = [
        ("triple", job.text("cubin-triple")),
        ("chip", job.text("cubin-chip")),
        ("features", job.text("cubin-features")),
        ("O", job.text("opt-level")),
        ("ptxas-cmd-options", job.text("ptxas-cmd-options")),
    ];
    let for_kernels: [(&str, &[_]); 3] = [
        ("gpu-kernel-outlining", &[]),
        ("nvvm-attach-target", &target),
        ("convert-gpu-to-nvvm", &[("use-bare-ptr-memref-call-conv", kernels)]),
    ];
    let for_host: [(&str, &[_]); 5] = [
        ("gpu-to-llvm", &[("use-bare-pointers-for-kernels", kernels), ("use-bare-pointers-for-host", host)]),
        ("gpu-module-to-binary", &[("format", job.text("cubin-format"))]),
        ("canonicalize", &[]),
        ("cse", &[]),
        ("reconcile-unrealized-casts", &[]),
    ];
    let known = [super::PASSES, tahr_gpu::PASSES, tahr_lower::PASSES, tahr_rewrite::transforms::PASSES].concat();
    [&for_kernels, tahr_lower::FIRST_STEPS, &for_host].concat().into_iter().try_for_each(|(name, options)| {
        job.delegate(known.iter().find(|pass| pass.name() == name).expect("the pass comes with Tahr"), options)
    })
}
