//! The prices of a European call and put for each thread.
#![no_std]
use core::f32::consts::FRAC_1_SQRT_2;

use passmode_device::{Float, Output, kernel};

fn normal(x: f32) -> f32 {
    0.5 + 0.5 * (x * FRAC_1_SQRT_2).erf()
}

#[kernel]
pub fn black_scholes(
    spots: &[f32],
    strikes: &[f32],
    years: &[f32],
    mut calls: Output<f32>,
    mut puts: Output<f32>,
    rate: f32,
    volatility: f32,
) {
    let (Some((i, call)), Some((_, put))) = (calls.element(), puts.element()) else { return };
    let (spot, strike, years) = (spots[i], strikes[i], years[i]);
    let spread = volatility * years.sqrt();
    let d1 = ((spot / strike).ln() + (rate + 0.5 * volatility.powi(2)) * years) / spread;
    let discounted = strike * (-rate * years).exp();
    *call = spot * normal(d1) - discounted * normal(d1 - spread);
    *put = *call - spot + discounted;
}
