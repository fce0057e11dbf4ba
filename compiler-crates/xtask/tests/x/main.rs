//! `./x` from the outside, on a tiny rustc whose build system and tools are the scripts in `fake`.

mod building;
mod checking;
mod next;
mod own_checkout;
mod patching;
mod sources;
mod stage2;
mod testing;
mod world;
