use core::ptr;

static NUMBERS: [u32; 8] = [2, 3, 5, 7, 11, 13, 17, 19];

#[repr(align(16))]
struct Aligned([u32; 8]);

/// A small number stands for itself.
fn value_of(pointer: *const u32) -> u64 {
    // SAFETY: Any other address is that of a number.
    if pointer.addr() < 256 { pointer.addr() as u64 } else { unsafe { *pointer }.into() }
}

cases! {
    fn beside_a_static(a, b) {
        let number = ptr::without_provenance(b as usize & 255);
        value_of(if a & 1 == 0 { &NUMBERS[b as usize & 7] } else { number })
    }
    fn beside_shared_memory(a, b) {
        let (tile, number) = (shared!([u32; 8] = NUMBERS), ptr::null::<u32>().wrapping_add(b as usize & 31));
        value_of(if a & 1 == 0 { &tile[b as usize & 7] } else { number })
    }
    fn two_constants(a, b) {
        let mut pointer = if b & 1 == 0 { ptr::null() } else { ptr::dangling() };
        for number in &NUMBERS[..a as usize & 7] {
            if u64::from(*number) < b {
                pointer = number;
            }
        }
        value_of(pointer)
    }
    fn masked(a, b) {
        let tile = shared!(Aligned = Aligned(NUMBERS));
        let start = tile.0.as_ptr().wrapping_add(a as usize & 7).mask(!15);
        value_of(start.wrapping_add(b as usize & 3))
    }
}
