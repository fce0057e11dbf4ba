//! The names that an exported item can have in PTX.

use crate::error::{Failure, Result};

/// What `ptxas` does not take as a name, although it looks like one.
const RESERVED: [&str; 5] =
    ["function_name", "inlined_at", "WARP_SZ", "A7", "__cuda_dummy_entry__"];

pub fn check(name: &str) -> Result {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_$".contains(&byte);
    let is_identifier = match name.as_bytes() {
        [] | [b'_' | b'$'] | [b'0'..=b'9', ..] => false,
        bytes => bytes.iter().copied().all(allowed),
    };
    if !is_identifier || RESERVED.contains(&name) {
        return Err(Failure::InvalidSymbol(name.into()));
    }
    Ok(())
}
