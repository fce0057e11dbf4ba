//! `vprintf`. This reads the format and the arguments, and C's library prints each conversion.

use std::ffi::{CString, c_int};

use super::{Executor, Outcome};
use crate::types::sign_extend;
use crate::value::Value;

const MAX_OUTPUT_BYTES: usize = 64 << 20;
/// For a width or a precision.
const MAX_DIGITS: usize = 4096;

/// What follows a `%`, up to its conversion.
struct Specification {
    flags: String,
    width: i64,
    precision: Option<usize>,
    /// Of an integer, in bits.
    size: u32,
}

enum Printed {
    Integer(u64),
    Float(f64),
    Text(CString),
}

/// The arguments, each aligned to its size.
struct Arguments {
    next: Value,
    taken: i32,
}

impl Executor<'_, '_> {
    /// Gives the number of arguments, as CUDA's does.
    pub(super) fn vprintf(&mut self, lane: usize, format: Value, next: Value) -> Outcome<i32> {
        if format.bits == 0 {
            return Ok(-1);
        }
        let format = self.read_string(lane, format, usize::MAX)?;
        let (mut rest, mut arguments, mut text) =
            (&format[..], Arguments { next, taken: 0 }, Vec::new());
        while let Some(&byte) = rest.split_off_first() {
            if byte != b'%' {
                text.push(byte);
                continue;
            }
            let start = rest;
            let specification = self.specification(lane, &mut rest, &mut arguments)?;
            let conversion = rest.split_off_first().map_or('\0', |&byte| char::from(byte));
            match self.printed(lane, conversion, &specification, &mut arguments)? {
                Some(value) => print(&mut text, conversion, &specification, &value),
                None if conversion == '%' => text.push(b'%'),
                None => text.extend([b"%", &start[..start.len() - rest.len()]].concat()),
            }
        }
        // Printing is work too, so that a loop of it meets the limit.
        self.block.instructions += text.len() as u64;
        if self.grid.output.len() + text.len() <= MAX_OUTPUT_BYTES {
            self.grid.output.append(&mut text);
        }
        Ok(arguments.taken)
    }

    fn argument(&mut self, lane: usize, arguments: &mut Arguments, size: u64) -> Outcome<Value> {
        arguments.next.bits = arguments.next.bits.wrapping_add(size - 1) & !(size - 1);
        let value = self.read_scalar(lane, arguments.next, size)?;
        arguments.next.bits += size;
        arguments.taken += 1;
        Ok(value)
    }

    fn specification(
        &mut self,
        lane: usize,
        rest: &mut &[u8],
        arguments: &mut Arguments,
    ) -> Outcome<Specification> {
        let mut number = |rest: &mut &[u8]| -> Outcome<i64> {
            if let Some(after) = rest.strip_prefix(b"*") {
                *rest = after;
                return Ok(sign_extend(self.argument(lane, arguments, 4)?.bits, 32));
            }
            Ok(take(rest, "0123456789").parse().unwrap_or(0))
        };
        let (flags, width) = (take(rest, "-+ #0"), number(rest)?);
        let precision = match take(rest, ".").as_str() {
            "" => None,
            _ => usize::try_from(number(rest)?).ok(),
        };
        let size = match take(rest, "hlzjt").as_str() {
            "hh" => 8,
            "h" => 16,
            "" => 32,
            _ => 64,
        };
        Ok(Specification { flags, width, precision, size })
    }

    /// The argument that a conversion takes, if it is one that takes any.
    fn printed(
        &mut self,
        lane: usize,
        conversion: char,
        &Specification { size, precision, .. }: &Specification,
        arguments: &mut Arguments,
    ) -> Outcome<Option<Printed>> {
        let mut argument = |bits: u32| self.argument(lane, arguments, bits.max(32) as u64 / 8);
        Ok(Some(match conversion {
            'd' | 'i' => Printed::Integer(sign_extend(argument(size)?.bits, size) as u64),
            'u' | 'o' | 'x' | 'X' => {
                Printed::Integer(argument(size)?.bits << (64 - size) >> (64 - size))
            }
            'c' => Printed::Integer(argument(32)?.bits),
            'p' => Printed::Integer(argument(64)?.bits),
            'f' | 'F' | 'e' | 'E' | 'g' | 'G' | 'a' | 'A' => {
                Printed::Float(f64::from_bits(argument(64)?.bits))
            }
            's' => {
                let text = match argument(64)? {
                    Value { bits: 0, .. } => b"(null)".into(),
                    address => self.read_string(lane, address, precision.unwrap_or(usize::MAX))?,
                };
                Printed::Text(CString::new(text).expect("it ends before any NUL"))
            }
            _ => return Ok(None),
        }))
    }
}

/// Takes the leading bytes that are among `wanted`.
fn take(rest: &mut &[u8], wanted: &str) -> String {
    let count = rest.iter().take_while(|byte| wanted.as_bytes().contains(byte)).count();
    let taken;
    (taken, *rest) = rest.split_at(count);
    String::from_utf8_lossy(taken).into()
}

fn print(text: &mut Vec<u8>, conversion: char, specification: &Specification, value: &Printed) {
    let Specification { flags, width, precision, .. } = specification;
    let (length, precision) = match value {
        Printed::Text(text) => (text.count_bytes(), None),
        // The digits of the largest `f64`, and more.
        _ => (400, precision.map(|digits| digits.min(MAX_DIGITS) as c_int)),
    };
    let (width, precision) =
        ((*width).clamp(-(MAX_DIGITS as i64), MAX_DIGITS as i64) as c_int, precision.unwrap_or(-1));
    let size = if "diuoxX".contains(conversion) { "ll" } else { "" };
    let format = CString::new(format!("%{flags}*.*{size}{conversion}")).expect("it has no NUL");
    let mut buffer = vec![0_u8; MAX_DIGITS + length + 1];
    let (to, room, format) = (buffer.as_mut_ptr().cast(), buffer.len(), format.as_ptr());
    // SAFETY: the buffer has that room. The format has one conversion, which takes a width, a
    // precision, and a value of the type that is passed.
    let written = unsafe {
        match value {
            &Printed::Integer(bits) if conversion == 'c' => {
                libc::snprintf(to, room, format, width, precision, bits as c_int)
            }
            &Printed::Integer(bits) => libc::snprintf(to, room, format, width, precision, bits),
            &Printed::Float(number) => libc::snprintf(to, room, format, width, precision, number),
            Printed::Text(text) => {
                libc::snprintf(to, room, format, width, precision, text.as_ptr())
            }
        }
    };
    text.extend(&buffer[..usize::try_from(written).unwrap_or(0).min(room - 1)]);
}
