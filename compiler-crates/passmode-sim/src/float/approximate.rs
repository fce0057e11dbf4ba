//! The results of `.approx` instructions: within the ISA's bounds, and never the best.
//!
//! A result that the format holds exactly stays exact, as on the hardware: math libraries rely on
//! that for powers of two.

use super::{Format, Rounding};

/// The neighbour of `exact` that rounding to nearest does not give, less than one ulp away.
pub fn worse_neighbour(format: Format, exact: f64) -> u64 {
    let nearest = format.encode(exact, Rounding::NearestEven);
    let magnitude = nearest & !format.sign_bit();
    let [down, up] = [Rounding::Down, Rounding::Up].map(|mode| format.encode(exact, mode));
    let other = if nearest == down { up } else { down };
    let is_extreme = |magnitude: u64| magnitude == 0 || magnitude >= format.infinity();
    if is_extreme(magnitude) || is_extreme(other & !format.sign_bit()) { nearest } else { other }
}

/// A result that is about `error` nearer to zero than `exact`, for a bound that is not in ulps.
pub fn off_by(format: Format, exact: f64, error: f64) -> u64 {
    let nearest = format.encode(exact, Rounding::NearestEven);
    if !exact.is_finite() || format.decode(nearest) == exact {
        return nearest;
    }
    // A small result keeps its sign and its leading bits.
    let error = error.min(exact.abs() / 4096.0);
    match format.encode(exact - error.copysign(exact), Rounding::NearestEven) {
        off if off == nearest => worse_neighbour(format, exact),
        off => off,
    }
}
