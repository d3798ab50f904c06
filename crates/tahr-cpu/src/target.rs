//! The machine to compile for, and Cranelift's settings for it.

use std::fmt;
use std::str::FromStr;

use cranelift_codegen::isa::{self, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use target_lexicon::{Aarch64Architecture, Architecture, OperatingSystem, Triple};

use crate::wide::Extension;

/// What every x86-64 machine is taken to have when it is not the host: the level `x86-64-v2`.
const X86_BASELINE: [&str; 5] = ["has_sse3", "has_ssse3", "has_sse41", "has_sse42", "has_popcnt"];

/// A processor and operating system to compile for.
///
/// ```
/// let target = tahr_cpu::Target::from_triple("aarch64-linux-gnu")?;
/// assert_eq!((target.triple().as_str(), target.vector_bits()), ("aarch64-unknown-linux-gnu", 128));
/// # Ok::<(), tahr_cpu::UnsupportedTarget>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    triple: Triple,
}

/// A target that this back end makes no code for.
#[derive(Clone, Debug, thiserror::Error)]
#[error("cannot compile for '{0}'; the targets are x86_64-linux-gnu and aarch64-linux-gnu")]
pub struct UnsupportedTarget(String);

impl Target {
    /// This machine, with every feature of its processor.
    pub fn host() -> Self {
        Self { triple: Triple::host() }
    }

    /// Linux on x86-64 or AArch64. The host's own architecture gets the host's features, and another its baseline.
    pub fn from_triple(text: &str) -> Result<Self, UnsupportedTarget> {
        let target = Triple::from_str(text).ok().map(|triple| Self { triple });
        let supported = |target: &Self| {
            let known = target.is_x86() || target.is_aarch64();
            let wide = target.triple.pointer_width().is_ok_and(|width| width.bits() == 64);
            known && wide && target.triple.operating_system == OperatingSystem::Linux
        };
        target.filter(supported).ok_or_else(|| UnsupportedTarget(text.to_owned()))
    }

    /// The full triple, as LLVM spells it.
    pub fn triple(&self) -> String {
        self.triple.to_string()
    }

    /// The width of the vector registers that hold any type. Longer vectors take several.
    pub fn vector_bits(&self) -> u32 {
        128
    }

    /// The width of the registers for loops of common ops on 32- and 64-bit numbers, given
    /// [`max_vector_bits`](crate::Options::max_vector_bits).
    pub fn wide_vector_bits(&self, most: Option<u32>) -> u32 {
        self.extension(most).map_or(self.vector_bits(), Extension::bits)
    }

    /// Whether a product and a sum are one instruction.
    pub fn has_fused_multiply_add(&self) -> bool {
        self.isa(false, false, false).is_ok_and(|isa| isa.has_native_fma())
    }

    /// The size of one core's second-level cache, or a usual one if that is not known.
    pub fn cache_bytes(&self) -> u32 {
        let text =
            self.is_host().then(|| std::fs::read_to_string("/sys/devices/system/cpu/cpu0/cache/index2/size").ok());
        let kilobytes = text.flatten().and_then(|text| text.trim().strip_suffix('K')?.parse().ok());
        kilobytes.unwrap_or(512_u32).clamp(128, 4096) << 10
    }

    pub(crate) fn extension(&self, most: Option<u32>) -> Option<Extension> {
        Extension::of_host(most.unwrap_or(u32::MAX)).filter(|_| self.is_host())
    }

    /// Whether this machine can run the target's code.
    pub fn is_host(&self) -> bool {
        let host = Triple::host();
        self.triple.architecture == host.architecture && self.triple.operating_system == host.operating_system
    }

    /// The name under which Linux distributions install the C compiler for this target.
    pub(crate) fn cross_compiler(&self) -> String {
        format!("{}-linux-gnu-gcc", self.triple.architecture)
    }

    pub(crate) fn is_x86(&self) -> bool {
        self.triple.architecture == Architecture::X86_64
    }

    pub(crate) fn is_aarch64(&self) -> bool {
        self.triple.architecture == Architecture::Aarch64(Aarch64Architecture::Aarch64)
    }

    pub(crate) fn isa(
        &self,
        optimize: bool,
        position_independent: bool,
        verifies: bool,
    ) -> Result<OwnedTargetIsa, UnsupportedTarget> {
        let unsupported = || UnsupportedTarget(self.triple());
        if !self.is_x86() && !self.is_aarch64() {
            return Err(unsupported());
        }
        let mut processor = isa::lookup(self.triple.clone()).map_err(|_| unsupported())?;
        if self.is_host() {
            cranelift_native::infer_native_flags(&mut processor).map_err(|_| unsupported())?;
        } else if self.is_x86() {
            X86_BASELINE.iter().try_for_each(|name| processor.enable(name)).map_err(|_| unsupported())?;
        }
        let switch = |on| if on { "true" } else { "false" };
        let mut flags = settings::builder();
        for (name, value) in [
            ("opt_level", if optimize { "speed" } else { "none" }),
            ("enable_verifier", switch(verifies && cfg!(debug_assertions))),
            ("is_pic", switch(position_independent)),
            ("enable_probestack", "true"),
            ("probestack_strategy", "inline"),
            ("enable_llvm_abi_extensions", "true"),
            ("preserve_frame_pointers", "true"),
            ("unwind_info", "false"),
            ("tls_model", "elf_gd"),
        ] {
            flags.set(name, value).expect("Cranelift has this setting");
        }
        processor.finish(settings::Flags::new(flags)).map_err(|_| unsupported())
    }
}

impl Default for Target {
    fn default() -> Self {
        Self::host()
    }
}

impl fmt::Display for Target {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.triple.fmt(out)
    }
}
