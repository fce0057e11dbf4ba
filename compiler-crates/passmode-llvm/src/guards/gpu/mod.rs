//! Guards against passes that both GPUs use and the host does not.

pub mod converted_zeros;
pub mod mixed_strides;
pub mod wrapping_indices;
pub mod zero_selects;
