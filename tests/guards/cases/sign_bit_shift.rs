cases! {
    fn clamped(x, _) { i64::from((x as i32).clamp(-1, 0) << 31) as u64 }
    fn checked(x, y) {
        if (-1..=0).contains(&(x as i32)) { i64::from((x as i32) << 31) as u64 } else { y }
    }
    fn narrow(x, y) {
        if (-1..=0).contains(&(x as i16)) { i32::from((x as i16) << 15) as u32 as u64 } else { y }
    }
    fn narrowest(x, y) {
        if (-1..=0).contains(&(x as i8)) { i16::from((x as i8) << 7) as u16 as u64 } else { y }
    }
    fn one_bit_less(x, y) {
        if (-2..=1).contains(&(x as i32)) { i64::from((x as i32) << 30) as u64 } else { y }
    }
    fn product(x, y) { (x as i32).checked_mul(i32::MIN).map_or(y, |it| i64::from(it) as u64) }
}
