//! What a register holds.

/// The bits of whatever was never written: neither zero nor a small number.
pub const GARBAGE: u64 = 0xcdcd_cdcd_cdcd_cdcd;

/// Bits, with what the checks know of them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Value {
    pub bits: u64,
    /// The bits that a correct kernel cannot depend on.
    pub poison: u64,
    /// Why they are poisoned.
    pub cause: Cause,
    pub provenance: Provenance,
}

impl Value {
    pub const UNWRITTEN: Value = Value { poison: u64::MAX, ..Value::of(GARBAGE) };

    pub const fn of(bits: u64) -> Value {
        Value { bits, poison: 0, cause: Cause::NEVER_WRITTEN, provenance: Provenance::NONE }
    }

    /// Bits that were computed from `inputs`, and of which `poison` depends on theirs.
    pub fn derived(bits: u64, poison: u64, inputs: impl IntoIterator<Item = Value>) -> Value {
        let mut value = Value { poison, ..Value::of(bits) };
        for input in inputs {
            if poison != 0 && input.poison != 0 {
                value.cause = value.cause.max(input.cause);
            }
        }
        value
    }
}

/// Why bits are poisoned: they were never written, or they come from a suspect load, which becomes
/// a finding once they are used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cause(u32);

impl Cause {
    pub const NEVER_WRITTEN: Cause = Cause(0);
    /// Above every shared address, so that a suspect outweighs what was never written.
    const FIRST_SUSPECT: u32 = 1 << 30;

    /// Never written, at this address of shared memory.
    pub fn of_shared(address: u64) -> Cause {
        Cause(address as u32)
    }

    pub fn of_suspect(index: usize) -> Cause {
        Cause(Self::FIRST_SUSPECT + index as u32)
    }

    pub fn shared(self) -> Option<u64> {
        (1..Self::FIRST_SUSPECT).contains(&self.0).then_some(self.0.into())
    }

    pub fn suspect(self) -> Option<usize> {
        self.0.checked_sub(Self::FIRST_SUSPECT).map(|index| index as usize)
    }
}

/// Which of the launch's arguments a pointer derives from.
///
/// Compilers reach `b` as `a + (b - a)`. So each argument has a scrambled code, and codes are added
/// and subtracted along with the addresses: what is no argument's code names none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Provenance(u32);

impl Provenance {
    pub const NONE: Provenance = Provenance(0);
    const INDEX_BITS: u32 = 12;
    const INDEX_MASK: u32 = (1 << Self::INDEX_BITS) - 1;

    pub fn of_argument(index: usize) -> Provenance {
        if index >= Self::INDEX_MASK as usize {
            return Provenance::NONE;
        }
        let number = index as u32 + 1;
        let scrambled = number.wrapping_mul(0x9e37_79b9).rotate_left(13).wrapping_pow(3);
        Provenance((scrambled & !Self::INDEX_MASK) | number)
    }

    pub fn argument(self) -> Option<usize> {
        let index = ((self.0 & Self::INDEX_MASK) as usize).checked_sub(1)?;
        (self == Provenance::of_argument(index)).then_some(index)
    }

    pub fn plus(self, other: Provenance) -> Provenance {
        Provenance(self.0.wrapping_add(other.0))
    }

    pub fn minus(self, other: Provenance) -> Provenance {
        Provenance(self.0.wrapping_sub(other.0))
    }
}
