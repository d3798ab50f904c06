//! The description of an NVIDIA device.

use tahr_ir::{Attr, Custom, Ir, Op, Parser, Printer, Result, Type, ensure};

use crate::fields;

/// The interface of an op that older chips lack: 80 if it needs `sm_80`.
pub struct NeedsChip(pub u32);

/// `#nvvm.target<chip = "sm_80">`: what a `gpu.module` is compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Target {
    /// How hard to optimise, from 0 to 3.
    pub opt_level: u8,
    /// LLVM's name for the architecture.
    pub triple: &'static str,
    /// Such as `sm_80`.
    pub chip: &'static str,
    /// Such as `+ptx70`.
    pub features: &'static str,
    /// A dictionary, with entries such as `fast` and `ftz`.
    pub flags: Option<Attr>,
    /// A list of the names of bitcode libraries.
    pub link: Option<Attr>,
    /// Whether the verifier refuses ops that the chip lacks.
    pub verify_target: bool,
}

impl Default for Target {
    fn default() -> Self {
        let triple = "nvptx64-nvidia-cuda";
        Self { opt_level: 2, triple, chip: "sm_50", features: "", flags: None, link: None, verify_target: true }
    }
}

impl Target {
    /// The number in the chip's name: 90 for `sm_90` and `sm_90a`.
    pub(crate) fn chip_number(&self) -> Option<u32> {
        self.chip.strip_prefix("sm_")?.trim_end_matches(['a', 'f']).parse().ok()
    }

    pub(crate) fn verify_module(&self, module: Op, ir: &Ir) -> Result {
        if !self.verify_target {
            return Ok(());
        }
        let (chip, number) = (self.chip, self.chip_number().unwrap_or(0));
        ensure!(number >= 20, module, ir, "needs a chip from sm_20 on, not '{chip}'");
        for op in module.walk(ir) {
            let least = op.interface::<NeedsChip>(ir).map_or(0, |needs| needs.0);
            ensure!(number >= least, op, ir, "needs sm_{least} or later, but the module is for {chip}");
        }
        Ok(())
    }

    fn parse_field(&mut self, p: &mut Parser, name: &str) -> Result {
        let name_of = |p: &mut Parser| fields::attr(p, "a name", |attr| attr.as_str().filter(|name| !name.is_empty()));
        let level = |attr: Attr| u8::try_from(attr.as_i64()?).ok().filter(|&level| level <= 3);
        let files = |attr| fields::is_list_of(attr, |file| file.as_str().is_some()).then_some(attr);
        match name {
            "O" => self.opt_level = fields::attr(p, "a level from 0 to 3", level)?,
            "triple" => self.triple = name_of(p)?,
            "chip" => self.chip = name_of(p)?,
            "features" => self.features = fields::string(p)?,
            "flags" => self.flags = Some(fields::dictionary(p)?),
            "link" => self.link = Some(fields::attr(p, "a list of strings", files)?),
            _ => self.verify_target = fields::attr(p, "true or false", Attr::as_bool)?,
        }
        Ok(())
    }

    /// The value of each of [`FIELDS`].
    fn values(&self) -> [Option<Attr>; 7] {
        let [triple, chip, features] = [self.triple, self.chip, self.features].map(|text| Some(Attr::string(text)));
        let level = Attr::integer(Type::i64(), self.opt_level);
        [Some(level), triple, chip, features, self.flags, self.link, Some(Attr::bool(self.verify_target))]
    }
}

const FIELDS: [&str; 7] = ["O", "triple", "chip", "features", "flags", "link", "verifyTarget"];

impl Custom for Target {
    const NAME: &str = "nvvm.target";

    fn parse(p: &mut Parser) -> Result<Self> {
        let mut target = Self::default();
        if p.eat("<") && !p.eat(">") {
            fields::parse(p, &FIELDS, |p, name| target.parse_field(p, name))?;
            p.expect(">")?;
        }
        Ok(target)
    }

    fn print(&self, p: &mut Printer) {
        if *self == Self::default() {
            return;
        }
        let all = FIELDS.into_iter().zip(self.values()).zip(Self::default().values());
        let changed = all.filter_map(|((name, value), usual)| Some((name, value.filter(|_| value != usual)?)));
        p.list("<", ">", changed, |p, (name, value)| {
            write!(p, "{name} = ");
            p.attr_without_type(value);
        });
    }
}
