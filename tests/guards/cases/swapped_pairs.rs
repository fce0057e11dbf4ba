use core::simd::prelude::*;

cases! {
    fn pair(x, y) {
        u32x2::from([x as u32, y as u32]).swap_bytes().reduce_sum().into()
    }
    fn signed_lanes(x, y) {
        let lanes = i32x4::from([x, x >> 32, y, y >> 32].map(|it| it as i32));
        lanes.swap_bytes().reduce_max() as u64
    }
}
