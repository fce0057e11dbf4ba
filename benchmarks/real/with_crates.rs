//! Each kernel is compiled alone, so that none changes how another is inlined. Those that are not
//! named here are given straight to `passmode build`.

#![no_std]
// Each file could be a crate's root, and says `#![no_std]`.
#![allow(unused_attributes)]

#[cfg_attr(feature = "plain-add_relu_f16", path = "plain/add_relu_f16.rs")]
#[cfg_attr(feature = "plain-fft", path = "plain/fft.rs")]
#[cfg_attr(feature = "plain-lennard_jones", path = "plain/lennard_jones.rs")]
#[cfg_attr(feature = "plain-path_tracer", path = "plain/path_tracer.rs")]
#[cfg_attr(feature = "plain-swiglu_bf16", path = "plain/swiglu_bf16.rs")]
#[cfg_attr(feature = "tuned-fft", path = "tuned/fft.rs")]
#[cfg_attr(feature = "tuned-path_tracer", path = "tuned/path_tracer.rs")]
pub mod kernel;
