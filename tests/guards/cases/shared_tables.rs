static OTHER: u32 = 77;

fn five(value: u64) -> [&'static u32; 5] {
    let value = value as u32;
    [
        shared!(u32 = value),
        shared!(u32 = value ^ 10),
        shared!(u32 = value ^ 20),
        shared!(u32 = value ^ 30),
        shared!(u32 = value ^ 40),
    ]
}

cases! {
    fn matched(pick, value) {
        let [a, b, c, d, e] = five(value);
        u64::from(*match pick % 5 { 0 => a, 1 => b, 2 => c, 3 => d, _ => e })
    }
    fn indexed(pick, value) { u64::from(*five(value)[pick as usize % 5]) }
    fn parts_of_one_tile(pick, value) {
        let tile = shared!([u32; 8] = core::array::from_fn(|index| value as u32 ^ index as u32));
        u64::from(*match pick & 7 { 0 => &tile[5], 1 => &tile[0], 2 => &tile[7], 3 => &tile[2], 4 => &tile[3], _ => &tile[1] })
    }
    fn among_others(pick, value) {
        let [a, b, c, ..] = five(value);
        let chosen = match pick & 7 { 0 => Some(a), 1 => None, 2 => Some(&OTHER), 3 => Some(c), 4 => Some(b), _ => None };
        core::hint::black_box(chosen).map_or(1, |it| u64::from(*it))
    }
    fn two_tables(pick, value) {
        let [a, b, c, d, e] = five(value);
        u64::from(*if value & 1 == 0 {
            match pick & 3 { 0 => a, 1 => b, 2 => c, _ => d }
        } else {
            match pick >> 1 & 3 { 0 => e, 1 => c, 2 => a, _ => b }
        })
    }
}
