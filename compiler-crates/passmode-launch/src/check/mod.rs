//! Matching what the host gives with what the kernel takes. Nothing here touches any data.

mod host_type;
mod overlap;
mod record;

use passmode_manifest::{Argument, Data, Kernel, Map, Payload, Reference};

pub use self::host_type::HostType;
use crate::arg::{Elements, Given, Place};
use crate::backend::Byte;
use crate::{Arg, Device, Error, Problem, Result};

/// Arguments that have passed every check. Offsets are within the argument buffer, whose other
/// bytes are zero: so a null pointer needs no entry.
#[derive(Default)]
pub struct Checked<'a> {
    pub values: Vec<(u64, Vec<Byte>)>,
    pub pointers: Vec<Pointer<'a>>,
}

pub struct Pointer<'a> {
    pub name: String,
    pub offset: u64,
    pub reference: Reference,
    pub place: Place<'a>,
    /// Of a slice, in the kernel's elements.
    pub length: Option<u64>,
    /// Whether the kernel must leave each of its bytes written.
    pub scalars: bool,
}

/// A problem, and the name of the argument or field that has it.
type Refusal = (String, Problem);
type Outcome<E> = std::result::Result<(), E>;

pub fn arguments<'a>(device: &Device, kernel: &Kernel, args: Vec<Arg<'a>>) -> Result<Checked<'a>> {
    if args.len() != kernel.args.len() {
        let names = kernel.args.iter().map(|argument| argument.name.clone()).collect();
        return Err(Error::Count { kernel: kernel.name.clone(), names, given: args.len() });
    }
    let mut checker = Checker { device, checked: Checked::default() };
    let mut pairs = kernel.args.iter().zip(args);
    let outcome = pairs.try_for_each(|(argument, Arg(given))| checker.argument(argument, given));
    match outcome.and_then(|()| overlap::check(&checker.checked.pointers)) {
        Ok(()) => Ok(checker.checked),
        Err((argument, problem)) => {
            Err(Error::Argument { kernel: kernel.name.clone(), argument, problem })
        }
    }
}

struct Checker<'d, 'a> {
    device: &'d Device,
    checked: Checked<'a>,
}

/// Bytes without pointers that the kernel takes.
struct Value<'m> {
    ty: &'m str,
    data: &'m Data,
    offset: u64,
    size: u64,
}

impl<'a> Checker<'_, 'a> {
    fn argument(&mut self, argument: &Argument, given: Given<'a>) -> Outcome<Refusal> {
        let Argument { name, ty, data, fields, references, slots, .. } = argument;
        let (offset, size) = (argument.offset().unwrap_or(0), slots.iter().map(|it| it.size).sum());
        let has_parts = !fields.is_empty() || !references.is_empty();
        let outcome = match (argument.as_reference(), given) {
            (Some(reference), given) => self.pointer(name, offset, reference, given),
            (None, Given::Record(record)) if has_parts || size == 0 => {
                return self.record(argument, offset, record);
            }
            _ if !references.is_empty() => Err(Problem::NeedsRecord(ty.clone())),
            (None, given) => self.value(Value { ty, data, offset, size }, given),
        };
        outcome.map_err(|problem| (name.clone(), problem))
    }

    fn value(&mut self, value: Value<'_>, given: Given<'a>) -> Outcome<Problem> {
        let description = describe(&given);
        match given {
            Given::Value(_, bytes) if bytes.is_empty() && value.size == 0 => Ok(()),
            Given::Value(ty, bytes) if is_of_type(ty, value.data)? => {
                require_size(value.size, bytes.len() as u64)?;
                self.checked.values.push((value.offset, bytes));
                Ok(())
            }
            _ => Err(Problem::Type { expected: value.ty.into(), given: description }),
        }
    }

    fn pointer(
        &mut self,
        name: &str,
        base: u64,
        reference: Reference,
        given: Given<'a>,
    ) -> Outcome<Problem> {
        let description = describe(&given);
        let Elements { ty, len, place } = match given {
            Given::Null if !reference.assumes.non_null => return Ok(()),
            Given::Elements(elements) if is_of_type(elements.ty, &reference.data)? => elements,
            _ => return Err(Problem::Type { expected: reference.ty, given: description }),
        };
        let length = length(reference.payload, place.size(), len as u64)?;
        match &place {
            Place::Shared(_) if reference.map.contains(Map::FROM) => {
                return Err(Problem::Immutable(reference.ty));
            }
            Place::Resident(region) if region.device() != self.device => {
                return Err(Problem::OtherDevice);
            }
            Place::Resident(region) => {
                let align = reference.assumes.align;
                if let excess @ 1.. = region.address() % align {
                    return Err(Problem::Misaligned { align, excess });
                }
            }
            // The copy on the device will be aligned as the kernel needs.
            Place::Shared(_) | Place::Mutable(_) => {}
        }
        let (name, offset) = (name.into(), base + reference.offset);
        // The manifest takes a `MaybeUninit<f32>` for an `f32`, since the host may give it as one.
        let scalars = reference.data.scalar.is_some() && !ty.is_some_and(HostType::is_maybe_uninit);
        self.checked.pointers.push(Pointer { name, offset, reference, place, length, scalars });
        Ok(())
    }
}

fn is_of_type(given: Option<HostType>, data: &Data) -> std::result::Result<bool, Problem> {
    given.map_or(Ok(true), |given| given.stands_for(data))
}

fn require_size(expected: u64, given: u64) -> Outcome<Problem> {
    if expected == given { Ok(()) } else { Err(Problem::Size { expected, given }) }
}

/// Checks that `given` bytes in `len` elements of the host's fit, and gives a slice's length.
fn length(payload: Payload, given: u64, len: u64) -> std::result::Result<Option<u64>, Problem> {
    match payload {
        Payload::Static { size } => require_size(size, given).map(|()| None),
        // Such as `*mut ()`, which says nothing about what it points to.
        Payload::Counted { element_size: 0 } => Ok(None),
        Payload::Slice { element_size: element } | Payload::Counted { element_size: element }
            if !given.is_multiple_of(element) =>
        {
            Err(Problem::PartialElement { element, given })
        }
        Payload::Slice { element_size } => Ok(Some(given.checked_div(element_size).unwrap_or(len))),
        Payload::Counted { .. } => Ok(None),
    }
}

fn describe(given: &Given<'_>) -> String {
    let name = |ty: &Option<HostType>| ty.map_or("bytes".into(), |ty| format!("`{}`", ty.name));
    match given {
        Given::Value(ty, _) => format!("{} by value", name(ty)),
        Given::Elements(Elements { ty, .. }) => format!("a pointer to {}", name(ty)),
        Given::Null => "a null pointer".into(),
        Given::Record(_) => "a record".into(),
    }
}
