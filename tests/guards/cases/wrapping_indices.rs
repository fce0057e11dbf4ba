static NUMBERS: [u32; 1024] = {
    let (mut numbers, mut index) = ([0; 1024], 0);
    while index < 1024 {
        numbers[index] = (index * index + 1) as u32;
        index += 1;
    }
    numbers
};

fn around_the_middle(offset: i8) -> u64 {
    // SAFETY: Any `i8` stays within the array.
    unsafe { *core::hint::black_box(NUMBERS.as_ptr().add(512)).offset(offset.into()) }.into()
}

fn biased(offset: i8) -> u64 {
    NUMBERS[(isize::from(offset) + 512) as usize].into()
}

/// The optimizer would widen a number that it sees being narrowed.
fn narrow(x: u64) -> i8 {
    core::hint::black_box(x as i8)
}

cases! {
    fn after_a_sum(x, _) { around_the_middle(narrow(x).wrapping_add(5)) }
    fn neighbours(x, _) {
        let x = narrow(x);
        biased(x) << 32 | biased(x.wrapping_sub(3))
    }
    fn sign_flipped(x, _) {
        let x = narrow(x);
        biased(x) << 32 | biased(x ^ i8::MIN)
    }
    fn far_apart(x, _) {
        let x = narrow(x) % 16;
        biased(x - 100) << 32 | biased(x + 100)
    }
    fn with_their_difference(x, y) {
        let (x, y) = (narrow(x), narrow(y));
        u64::from(y.wrapping_sub(x) as u8) << 48 ^ biased(x) << 24 ^ biased(y)
    }
    fn truncated_sum(x, _) {
        let sum = u32::from(core::hint::black_box(x as u16)) + 5;
        u64::from(sum) << 40 ^ u64::from(sum as u8) << 32 ^ biased(sum as i8)
    }
    fn of_32_bits(x, _) {
        let index = core::hint::black_box(x as i32).wrapping_add(5);
        let start = core::hint::black_box(NUMBERS.as_ptr().cast::<u8>()).wrapping_add(1 << 31);
        // SAFETY: So close to `i32::MIN`, the index leads back into the array.
        if index < i32::MIN + 64 { unsafe { *start.wrapping_offset(index as isize) }.into() } else { 0 }
    }
}
