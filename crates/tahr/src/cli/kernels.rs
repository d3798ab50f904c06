//! What `tahr run` and `tahr build` do about a program's kernels.

use tahr::Processor;
use tahr::gpu::gpu::{Binary, DIALECT, ObjectFormat};
use tahr::ir::{Diagnostics, Module};
use tahr::ptx::{self, Chip};

pub fn processor(name: &str) -> Result<Processor, &'static str> {
    match name {
        "cpu" => Ok(Processor::Cpu),
        "cuda" => Ok(Processor::Cuda),
        "cuda-sim" => Ok(Processor::CudaSim),
        _ => Err("the targets are cpu, cuda and cuda-sim"),
    }
}

/// Refuses a program with gpu ops.
pub fn check_absent(module: &Module) -> Result<(), Diagnostics> {
    let ir = &module.ir;
    let advice = "needs a GPU: add --target cuda, or --target cuda-sim to simulate one";
    let first = module.root.walk(ir).find(|op| std::ptr::eq(op.def(ir).dialect, &DIALECT));
    first.map_or(Ok(()), |op| Err(op.error(ir, advice).into()))
}

/// The PTX that a program whose kernels are compiled would load. Without kernels it is that of an empty module.
pub fn ptx(module: &Module, chip: Chip) -> Result<Vec<u8>, Diagnostics> {
    let ir = &module.ir;
    let binaries: Vec<Binary> = module.root.walk(ir).filter_map(|op| op.cast(ir)).collect();
    Ok(match binaries[..] {
        [] => {
            let empty = Module::new(module.root.location(ir));
            ptx::emit(&empty.ir, empty.root, chip).map(String::into_bytes)
        }
        [only] => {
            let object = only.selected(ir).filter(|object| object.format == ObjectFormat::Assembly);
            object.map(|object| object.bytes.into()).ok_or_else(|| only.error(ir, "holds no PTX"))
        }
        [_, second, ..] => {
            Err(second.error(ir, "is a second PTX text, but a file holds one; give all modules one target"))
        }
    }?)
}
