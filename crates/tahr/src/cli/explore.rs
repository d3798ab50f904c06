//! `tahr explore`.

use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use tahr::explore::Page;
use tahr::gpu::{gpu, nvvm};
use tahr::ir::{Diagnostics, Location, Module};
use tahr::mg::Purpose;
use tahr::ptx::{self, Chip};
use tahr::rewrite::{Pipeline, Report};
use tahr::{CompileOptions, cpu};

use super::compile::Common;
use super::{Outcome, WRONG_CALL, complain, files, tool};

#[derive(Args)]
pub struct Explore {
    #[command(flatten)]
    common: Common,
    /// Where to write the page; `-` is standard output
    #[arg(short, value_name = "OUT")]
    output: PathBuf,
    /// Shows these passes, written as for `tahr opt`, in place of the way down to assembly
    #[arg(short, long, value_name = "TEXT")]
    pass_pipeline: Option<String>,
}

/// What a back end wrote.
struct Listing {
    title: &'static str,
    summary: String,
    text: String,
    origins: Vec<Option<Location>>,
    time: std::time::Duration,
}

impl Listing {
    fn add_to(&self, page: &mut Page) {
        page.add_listing(self.title, &self.summary, &self.text, &self.origins, self.time);
    }
}

impl Explore {
    pub fn run(self) -> Outcome {
        let common = &self.common;
        files::check_distinct(&common.file, &self.output)?;
        if common.check_passes {
            return Err(complain(WRONG_CALL, "--check-passes is for 'opt', 'run' and 'build'"));
        }
        let own = self.pass_pipeline.as_ref().map(|text| Pipeline::parse(&tool().passes(), text)).transpose();
        let own = own.map_err(|why| complain(WRONG_CALL, why))?;
        let options = common.options(common.machine().is_host())?;
        let mut program = common.read(Purpose::Module)?;
        let mut page = Page::new(&program.input.name, &program.input.text);
        page.add_input(&program.module);
        let goes_down = own.is_none();
        let pipeline = match own {
            Some(own) => own,
            None => common.plan(options, &mut program, Purpose::Module, CompileOptions::pipeline)?,
        };
        let (input, mut report) = (program.module.clone(), Report::default());
        let result = self.run_passes(&pipeline, &mut program.module, &mut page, &mut report);
        let result = result.and_then(|()| if goes_down { self.assemble(&program.module, &mut page) } else { Ok(()) });
        let outcome = common.conclude(&program, report, result, &pipeline, || Some(input));
        // A failed command leaves its output file as it was.
        let goes_aside = outcome.is_err() && self.output != *"-";
        let output = if goes_aside { self.output.with_extension("failed.html") } else { self.output.clone() };
        files::check_distinct(&common.file, &output)?;
        files::write(&output, page.to_html().as_bytes())?;
        if goes_aside {
            files::to_stderr(&format!("note: '{}' shows the steps up to this error\n", output.display()));
        }
        outcome
    }

    fn run_passes(
        &self,
        pipeline: &Pipeline,
        module: &mut Module,
        page: &mut Page,
        report: &mut Report,
    ) -> Result<(), Diagnostics> {
        let (context, mut kernels) = (tool().context(), Vec::new());
        let manager = self.common.manager(&context);
        let result = pipeline.split().into_iter().try_for_each(|(pass, single)| {
            // That pass keeps the PTX, but not where its lines came from.
            if pass.name() == "gpu-module-to-binary" {
                kernels.extend(module.root.walk(&module.ir).filter_map(|op| ptx_of(module, op.cast(&module.ir)?)));
            }
            page.run_pass(&manager, pass, &single, module, report)
        });
        kernels.iter().for_each(|listing| listing.add_to(page));
        result
    }

    fn assemble(&self, module: &Module, page: &mut Page) -> Result<(), Diagnostics> {
        let (machine, start) = (self.common.machine(), Instant::now());
        let (text, origins) = cpu::emit_assembly_with_origins(module, &machine, &self.common.back_end_options())
            .inspect_err(|errors| page.add_failure("assembly", errors))?;
        let summary = format!("The machine code for {}", machine.triple());
        Listing { title: "assembly", summary, text, origins, time: start.elapsed() }.add_to(page);
        Ok(())
    }
}

/// If there is none, the pass that compiles the kernels says why.
fn ptx_of(module: &Module, kernels: gpu::Module) -> Option<Listing> {
    let (ir, start) = (&module.ir, Instant::now());
    let target = kernels.targets(ir)?.first()?.downcast::<nvvm::Target>()?;
    let chip = target.chip.parse::<Chip>().ok()?.with_features(target.features);
    let (text, origins) = ptx::emit_with_origins(ir, *kernels, chip).ok()?;
    let summary = format!("The kernels of @{} for {chip}", kernels.sym_name(ir).0);
    Some(Listing { title: "PTX", summary, text, origins, time: start.elapsed() })
}
