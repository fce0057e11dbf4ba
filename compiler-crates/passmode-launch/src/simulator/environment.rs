//! The simulator's options for a program that only calls `Device::best`.

use std::env;
use std::str::FromStr;

use passmode_sim::Options;

use crate::{Error, Result};

const NUMBER: &str = "a whole number in decimal digits";

pub fn options_from_environment() -> Result<Options> {
    let mut options = Options::default();
    read("PASSMODE_SIM_CHECKS", "`true` or `false`", &mut options.checks)?;
    read("PASSMODE_SIM_SEED", NUMBER, &mut options.seed)?;
    read("PASSMODE_SIM_STACK_BYTES", NUMBER, &mut options.stack_bytes)?;
    read("PASSMODE_SIM_HEAP_BYTES", NUMBER, &mut options.heap_bytes)?;
    read("PASSMODE_SIM_INSTRUCTION_LIMIT", NUMBER, &mut options.instruction_limit)?;
    Ok(options)
}

/// A variable that is unset or empty leaves the option as it is.
fn read<T: FromStr>(name: &'static str, expected: &'static str, option: &mut T) -> Result<()> {
    let value = env::var_os(name).unwrap_or_default().to_string_lossy().trim().to_owned();
    if !value.is_empty() {
        *option = value.parse().map_err(|_| Error::Variable { name, value, expected })?;
    }
    Ok(())
}
