//! Conversions that involve floats. Each rounds once.

use super::{Kind, Val};

impl Val<'_> {
    /// The type that `cvt` reads it as. An integer must fill its register.
    fn number_type(self, signed: bool) -> String {
        let letter = if self.kind.format().is_some() {
            'f'
        } else if signed {
            's'
        } else {
            'u'
        };
        format!("{letter}{}", self.width())
    }

    fn convert(self, rounding: &str, to: Kind, signed: bool) -> Self {
        let opcode = format!("cvt{rounding}.f{}.{}", to.width(), self.number_type(signed));
        self.writer.compute(to, &opcode, &[self.in_register()])
    }

    /// The bits of a float as an integer.
    pub fn bits(self) -> Self {
        let kind = Kind::Int(self.width());
        match self.kind.is_half() && self.known().is_none() {
            true => self.writer.compute(kind, "cvt.u32.u16", &[self]),
            false => Self { kind, ..self },
        }
    }

    /// Undoes [`bits`](Self::bits).
    pub fn reinterpret(self, kind: Kind) -> Self {
        match self.known() {
            _ if kind == self.kind => self,
            Some(bits) => self.writer.constant(kind, bits),
            None if kind.is_half() => self.writer.compute(kind, "cvt.u16.u32", &[self]),
            None => Self { kind, ..self.in_register() },
        }
    }

    /// A half float as an `f32`, and another as it is.
    pub fn at_least_single(self) -> Self {
        match self.kind {
            Kind::F16 => self.convert("", Kind::F32, false),
            Kind::BF16 => (self.bits().resize(32, false) << 16).reinterpret(Kind::F32),
            _ => self,
        }
    }

    /// The nearest float to this float or integer.
    pub fn to_float(self, to: Kind, signed: bool) -> Self {
        let source = match self.kind {
            kind if kind == to => return self,
            Kind::Int(_) => self.widened(signed),
            _ => self.at_least_single(),
        };
        match (source.kind, to) {
            (Kind::F32, Kind::F32) => source,
            (Kind::F32, Kind::F64) => source.convert("", to, signed),
            (Kind::F32, Kind::BF16) => source.single_to_brain(),
            (_, Kind::BF16) => {
                // Of the two neighbours, the odd one rounds to what the number itself does.
                let [below, above] = [".rm", ".rp"].map(|rounding| source.convert(rounding, Kind::F32, signed));
                below.bits().resize(1, false).select(below, above).single_to_brain()
            }
            _ => source.convert(".rn", to, signed),
        }
    }

    fn single_to_brain(self) -> Self {
        if self.writer.chip >= 80 {
            return self.writer.compute(Kind::BF16, "cvt.rn.bf16.f32", &[self.in_register()]);
        }
        let bits = self.bits();
        let rounded = (bits + 0x7fff + ((bits >> 16) & 1)) >> 16;
        self.is_nan().select(bits.with(0x7fff), rounded).resize(16, false).reinterpret(Kind::BF16)
    }

    /// Rounds toward zero.
    pub fn to_integer(self, width: u32, signed: bool) -> Self {
        let (source, model) = (self.at_least_single(), self.writer.constant(Kind::Int(width), 0).widened(false));
        let opcode = format!("cvt.rzi.{}.{}", model.number_type(signed), source.number_type(signed));
        self.writer.compute(model.kind, &opcode, &[source.in_register()]).resize(width, false)
    }

    /// Rounds to a whole number, by `rni`, `rzi`, `rmi` or `rpi`.
    pub fn to_whole(self, rounding: &str) -> Self {
        let source = self.at_least_single();
        source.convert(&format!(".{rounding}"), source.kind, false).to_float(self.kind, false)
    }
}
