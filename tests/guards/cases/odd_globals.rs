/// The value of a static that the optimizer must think is written.
macro_rules! rewritten {
    ($ty:ty = $first:expr, $new:expr, $when:expr) => {{
        static mut VALUE: $ty = $first;
        // SAFETY: It is never written, since the inputs have no such number.
        unsafe {
            if $when == 0x1234_5678 {
                VALUE = $new;
            }
            VALUE
        }
    }};
}

cases! {
    fn half(a, b) { rewritten!(f16 = 1.5, f16::from_bits(a as u16) * 3.0, b).to_bits().into() }
    fn three_bytes(a, b) {
        let [x, y, z] = rewritten!([u8; 3] = [1, 2, 3], [a as u8; 3], b);
        u32::from_le_bytes([x, y, z, 0]).into()
    }
    fn three_words(a, b) {
        let words = rewritten!([u16; 3] = [1, 2, 3], [a as u16, 4, 5], b);
        words[a as usize % 3].into()
    }
}
