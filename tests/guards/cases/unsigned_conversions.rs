/// Two conversions side by side, with enough arithmetic after them to be worth vectorizing.
macro_rules! pair {
    ($narrow:ty as $wide:ty, $x:expr, $y:expr) => {{
        #[repr(align(16))]
        struct Pair<T>([T; 2]);
        #[inline(never)]
        fn convert(numbers: &Pair<$narrow>, floats: &mut Pair<f16>) {
            for (number, float) in numbers.0.iter().zip(&mut floats.0) {
                *float = (*number as $wide as f16 * *float + *float) * *float;
            }
        }
        let mut floats = core::hint::black_box(Pair([0.25; 2]));
        convert(core::hint::black_box(&Pair([$x as _, $y as _])), &mut floats);
        u64::from(floats.0[0].to_bits()) << 16 | u64::from(floats.0[1].to_bits())
    }};
}

cases! {
    fn bytes(x, y) { pair!(i8 as u64, x, y) }
    fn halves_to_words(x, y) { pair!(i16 as u32, x, y) }
    fn halves_to_doubles(x, y) { pair!(i16 as u64, x, y) }
    fn rounding(x, y) { ((x | y << 39) as f32).to_bits().into() }
}
