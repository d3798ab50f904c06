//! `tahr build`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use tahr::mg::Purpose;
use tahr::{CompileOptions, Processor, cpu};

use super::compile::Common;
use super::{Outcome, WRONG_CALL, complain, files, kernels};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Emit {
    /// An executable that needs only the C library
    Exe,
    /// An object
    Obj,
    /// An object, and a C header beside it
    Lib,
    /// A listing of the machine code
    Asm,
    /// Cranelift's IR
    Clif,
    /// The PTX of the kernels; it implies `--target cuda`
    Ptx,
    /// LLVM IR text
    LlvmIr,
    /// The program as it was read, or as the Mountain Goat front end translates it
    Mlir,
}

#[derive(Args)]
pub struct Build {
    #[command(flatten)]
    common: Common,
    /// Where to write; `-` is standard output
    #[arg(short, value_name = "OUT")]
    output: PathBuf,
    /// What to write
    #[arg(long, value_enum, default_value = "exe")]
    emit: Emit,
}

impl Build {
    pub fn build(mut self) -> Outcome {
        if self.emit == Emit::Ptx && self.common.target == Processor::Cpu {
            self.common.target = Processor::Cuda;
        }
        let (common, output) = (&self.common, &self.output);
        let header = output.with_extension("h");
        if matches!(self.emit, Emit::Exe | Emit::Lib) && output == "-" {
            return Err(complain(WRONG_CALL, "an executable or a library needs a file name after -o"));
        } else if self.emit == Emit::Lib && header == *output {
            return Err(complain(WRONG_CALL, "-o names the object; the header gets the same name with '.h'"));
        }
        files::check_distinct(&common.file, output)?;
        // Only an executable for this machine has the runtime's pool. A listing shows the code of one.
        let has_pool = common.machine().is_host() && matches!(self.emit, Emit::Exe | Emit::Asm | Emit::Clif);
        let program = match self.emit {
            Emit::Mlir => common.read(Purpose::Module),
            Emit::Exe => common.lowered(Purpose::Program, has_pool),
            Emit::Lib => common.lowered(Purpose::Library, has_pool),
            Emit::Ptx => common.transformed(Purpose::Module, has_pool, CompileOptions::kernel_pipeline),
            _ => common.lowered(Purpose::Module, has_pool),
        }?;
        let (module, machine, options) = (&program.module, &common.machine(), &common.back_end_options());
        let contents = program.check(match self.emit {
            Emit::Exe => return program.check(cpu::link_executable(module, machine, options, &common.entry, output)),
            Emit::Obj | Emit::Lib => cpu::emit_object(module, machine, options),
            Emit::Asm => cpu::emit_assembly(module, machine, options).map(String::into_bytes),
            Emit::Clif => cpu::emit_clif(module, machine, options).map(String::into_bytes),
            Emit::Ptx => kernels::ptx(module, common.chip.unwrap_or_default()),
            Emit::LlvmIr => tahr::llvm_ir::emit(module, &machine.triple()).map(String::into_bytes),
            Emit::Mlir => Ok(module.to_string().into_bytes()),
        })?;
        if self.emit == Emit::Lib {
            files::write(&header, program.check(cpu::c_header(module))?.as_bytes())?;
        }
        files::write(output, &contents)
    }
}
