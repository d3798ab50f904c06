//! The generations of NVIDIA's GPUs.

use std::fmt;
use std::str::FromStr;

/// Each chip with the version of PTX that is written for it: the oldest that has the chip and all that is emitted.
const CHIPS: [(&str, u32); 33] = [
    ("sm_50", 63),
    ("sm_52", 63),
    ("sm_53", 63),
    ("sm_60", 63),
    ("sm_61", 63),
    ("sm_62", 63),
    ("sm_70", 63),
    ("sm_72", 63),
    ("sm_75", 63),
    ("sm_80", 70),
    ("sm_86", 71),
    ("sm_87", 74),
    ("sm_88", 90),
    ("sm_89", 78),
    ("sm_90", 80),
    ("sm_90a", 80),
    ("sm_100", 86),
    ("sm_100a", 86),
    ("sm_100f", 88),
    ("sm_101", 86),
    ("sm_101a", 86),
    ("sm_101f", 88),
    ("sm_103", 88),
    ("sm_103a", 88),
    ("sm_103f", 88),
    ("sm_110", 90),
    ("sm_110a", 90),
    ("sm_120", 87),
    ("sm_120a", 87),
    ("sm_120f", 88),
    ("sm_121", 88),
    ("sm_121a", 88),
    ("sm_121f", 88),
];

/// What PTX is written for, such as `sm_80`. The driver also compiles it for every later chip, unless the name ends in
/// a letter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Chip {
    name: &'static str,
    /// Ten times the version of PTX.
    version: u32,
}

/// Why a name is not that of a [`Chip`].
#[derive(Debug, thiserror::Error)]
#[error("'{0}' is not a known chip; they are {names}", names = CHIPS.map(|chip| chip.0).join(", "))]
pub struct UnknownChip(String);

impl Chip {
    /// 90 for `sm_90` and `sm_90a`.
    pub fn number(self) -> u32 {
        self.name.bytes().filter(u8::is_ascii_digit).fold(0, |number, digit| 10 * number + u32::from(digit - b'0'))
    }

    /// The same chip with the version that LLVM's `features` name, as in `+ptx78`, if that is newer.
    pub fn with_features(self, features: &str) -> Self {
        let versions = features.split(',').filter_map(|feature| feature.trim().strip_prefix("+ptx")?.parse().ok());
        Self { version: versions.fold(self.version, u32::max), ..self }
    }

    /// The lines that every module starts with.
    pub(crate) fn header(self) -> String {
        format!(".version {}.{}\n.target {self}\n.address_size 64\n", self.version / 10, self.version % 10)
    }
}

/// `sm_61`.
impl Default for Chip {
    fn default() -> Self {
        "sm_61".parse().expect("the chip is in the table")
    }
}

impl FromStr for Chip {
    type Err = UnknownChip;

    fn from_str(text: &str) -> Result<Self, UnknownChip> {
        let found = CHIPS.into_iter().find(|chip| chip.0 == text);
        found.map(|(name, version)| Self { name, version }).ok_or_else(|| UnknownChip(text.into()))
    }
}

impl fmt::Display for Chip {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name)
    }
}
