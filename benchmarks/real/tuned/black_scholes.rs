//! The plain `black_scholes` with a 32-bit index and one check of it.
#![no_std]
mod support;

use core::f32::consts::FRAC_1_SQRT_2;

use passmode_device::{Float, kernel};

use self::support::{at, at_mut, global_x};

#[inline(always)]
fn normal(x: f32) -> f32 {
    0.5 + 0.5 * (x * FRAC_1_SQRT_2).erf()
}

/// # Safety
/// All five slices are equally long.
#[kernel]
pub unsafe fn black_scholes(
    spots: &[f32],
    strikes: &[f32],
    years: &[f32],
    calls: &mut [f32],
    puts: &mut [f32],
    rate: f32,
    volatility: f32,
) {
    let i = global_x();
    if i >= spots.len() as u32 {
        return;
    }
    // SAFETY: The index is in bounds.
    let (spot, strike, years) = unsafe { (*at(spots, i), *at(strikes, i), *at(years, i)) };
    let spread = volatility * years.sqrt();
    let d1 = ((spot / strike).ln() + (rate + 0.5 * volatility * volatility) * years) / spread;
    let discounted = strike * (-rate * years).exp();
    let call = spot * normal(d1) - discounted * normal(d1 - spread);
    // SAFETY: The index is in bounds, and this thread's alone.
    unsafe { (*at_mut(calls, i), *at_mut(puts, i)) = (call, call - spot + discounted) };
}
