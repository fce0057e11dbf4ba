static NUMBERS: [u64; 4] = [2, 3, 5, 7];

struct Before(*const u64);

// SAFETY: What it leads to never changes.
unsafe impl Sync for Before {}

static BEFORE: [Before; 2] =
    [Before(NUMBERS.as_ptr().wrapping_sub(1)), Before(NUMBERS.as_ptr().wrapping_sub(2))];

cases! {
    fn read(a, b) {
        // SAFETY: The sum lies within the array.
        unsafe { *BEFORE[a as usize & 1].0.wrapping_add(2 + (b as usize & 1)) }
    }
}
