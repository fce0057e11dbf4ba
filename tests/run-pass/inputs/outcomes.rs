//@ run-pass
//@ check-run-results
//@ revisions: passes fails-to-assert fails-to-print fails-by-result alloc std unwinding
//@[unwinding] needs-unwind
//@ compile-flags: --cfg 'from="a flag"'

fn main() -> Result<(), ()> {
    // Edition 2015, which is the default, has no such keyword.
    let async = std::hint::black_box(2);
    assert!(cfg!(from = "a flag") && !cfg!(fails_to_assert));
    println!("{}", async + cfg!(fails_to_print) as u8);
    #[cfg(alloc)]
    Box::new(1);
    #[cfg(std)]
    std::env::args();
    if cfg!(fails_by_result) { Err(()) } else { Ok(()) }
}
