//! PTX's types and state spaces.

use crate::float::Format;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basic {
    Bits,
    Unsigned,
    Signed,
    Float(Format),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    pub basic: Basic,
    /// The bits of one element. A predicate has one.
    pub width: u32,
    /// Whether two elements lie side by side, as in `f16x2`.
    pub packed: bool,
}

impl Type {
    pub const PREDICATE: Type = Type::bits(1);
    pub const B32: Type = Type::bits(32);
    pub const B64: Type = Type::bits(64);

    pub const fn bits(width: u32) -> Type {
        Type { basic: Basic::Bits, width, packed: false }
    }

    pub fn named(name: &str) -> Option<Type> {
        let element = name.strip_suffix("x2");
        let (basic, width) = match element.unwrap_or(name) {
            "pred" => (Basic::Bits, 1),
            "f16" => (Basic::Float(Format::F16), 16),
            "bf16" => (Basic::Float(Format::BF16), 16),
            "f32" => (Basic::Float(Format::F32), 32),
            "f64" => (Basic::Float(Format::F64), 64),
            "tf32" => (Basic::Float(Format::TF32), 32),
            integer => {
                let (basic, width) = match integer.split_at_checked(1)? {
                    ("b", width) => (Basic::Bits, width),
                    ("u", width) => (Basic::Unsigned, width),
                    ("s", width) => (Basic::Signed, width),
                    _ => return None,
                };
                (basic, width.parse().ok().filter(|width| [8, 16, 32, 64].contains(width))?)
            }
        };
        let packs = (width == 16 && basic != Basic::Bits) || name == "f32x2";
        (element.is_none() || packs).then_some(Type { basic, width, packed: element.is_some() })
    }

    /// The bits of a whole value.
    pub fn total_width(self) -> u32 {
        self.width << u32::from(self.packed)
    }

    pub fn bytes(self) -> u64 {
        self.total_width().div_ceil(8).into()
    }

    pub fn mask(self) -> u64 {
        low_bits(self.total_width())
    }

    pub fn is_signed(self) -> bool {
        self.basic == Basic::Signed
    }

    pub fn format(self) -> Option<Format> {
        match self.basic {
            Basic::Float(format) => Some(format),
            Basic::Bits | Basic::Unsigned | Basic::Signed => None,
        }
    }

    /// The type of twice the width.
    pub fn wide(self) -> Type {
        Type { width: 2 * self.width, ..self }
    }

    /// The bit that is set in an element that is negative; none, if it cannot be.
    pub fn sign_bit(self) -> u64 {
        u64::from(self.is_signed()) << (self.width - 1)
    }

    /// The number that the bits of an integer element stand for.
    pub fn number(self, bits: u64) -> i128 {
        match self.is_signed() {
            true => sign_extend(bits, self.width).into(),
            false => bits.into(),
        }
    }

    /// The bits of the value of this type that is nearest to `number`.
    pub fn saturate(self, number: i128) -> u64 {
        let sign = self.sign_bit();
        number.clamp(self.number(sign), self.number(low_bits(self.width) ^ sign)) as u64
    }

    /// Applies `operation` to each element of a value that may be packed.
    pub fn each_element<const N: usize>(
        self,
        operands: [u64; N],
        operation: impl Fn([u64; N]) -> u64,
    ) -> u64 {
        if !self.packed {
            return operation(operands);
        }
        let mask = low_bits(self.width);
        let element = |shift: u32| operation(operands.map(|bits| (bits >> shift) & mask)) & mask;
        element(0) | (element(self.width) << self.width)
    }
}

pub fn low_bits(count: u32) -> u64 {
    !u64::MAX.unbounded_shl(count)
}

pub fn sign_extend(bits: u64, width: u32) -> i64 {
    (bits << (64 - width)).cast_signed() >> (64 - width)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Generic,
    Global,
    Constant,
    Shared,
    Local,
    Parameter,
}

impl Space {
    pub const NAMES: [(&str, Space); 8] = [
        ("global", Space::Global),
        ("const", Space::Constant),
        ("shared", Space::Shared),
        ("shared::cta", Space::Shared),
        ("local", Space::Local),
        ("param", Space::Parameter),
        ("param::entry", Space::Parameter),
        ("param::func", Space::Parameter),
    ];

    pub fn adjective(self) -> &'static str {
        match self {
            Space::Generic => "generic",
            Space::Global => "global",
            Space::Constant => "constant",
            Space::Shared => "shared",
            Space::Local => "local",
            Space::Parameter => "parameter",
        }
    }
}
