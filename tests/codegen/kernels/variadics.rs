//! Variadic arguments of each size, at each alignment.
#![no_std]
#![feature(c_variadic)]

use core::ffi::{VaArgSafe, VaList};

use passmode_device::kernel;

#[inline(never)]
unsafe fn around_a_word<T: VaArgSafe>(list: &mut VaList<'_>) -> [T; 2] {
    let (first, word, second) =
        unsafe { (list.next_arg(), list.next_arg::<u32>(), list.next_arg()) };
    assert!(word == 0xAAAA_AAAA);
    [first, second]
}

#[allow(improper_ctypes_definitions)]
#[inline(never)]
unsafe extern "C" fn pair<T: VaArgSafe>(mut list: ...) -> [T; 2] {
    unsafe { around_a_word::<T>(&mut list.clone()) };
    unsafe { around_a_word(&mut list) }
}

#[kernel]
pub fn echo(a: u64, b: u64, out: &mut [u64; 8]) {
    const WORD: u32 = 0xAAAA_AAAA;
    unsafe {
        let [p, q] = pair::<u32>(a as u32, WORD, b as u32).map(u64::from);
        let [r, s] = pair::<u64>(a, WORD, b);
        let [t, u] = pair::<f64>(f64::from_bits(a), WORD, f64::from_bits(b)).map(f64::to_bits);
        let [v, w] = pair::<*const u64>(&raw const a, WORD, &raw const b).map(|it| *it);
        *out = [p, q, r, s, t, u, v, w];
    }
}
