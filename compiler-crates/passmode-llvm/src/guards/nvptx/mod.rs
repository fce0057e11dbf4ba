//! Guards for NVPTX alone.

pub mod baseless_pointers;
pub mod constant_pointers;
pub mod escaping_parameters;
pub mod leading_zeros;
pub mod made_up_names;
pub mod nan_signs;
pub mod odd_globals;
mod pointers;
mod ptx;
pub mod read_only_loads;
pub mod shared_tables;
pub mod shifts_of_128_bits;
pub mod sign_bit_shift;
pub mod sign_of_abs;
pub mod signed_offsets;
pub mod swapped_pairs;
pub mod wide_shift_amount;
pub mod wrapping_pointers;
