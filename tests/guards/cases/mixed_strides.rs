#[repr(align(32))]
struct Rows([[u32; 2]; 512]);

static ROWS: Rows = {
    let (mut rows, mut index) = ([[0; 2]; 512], 0);
    while index < 512 {
        rows[index] = [index as u32 * 7, index as u32 * 11 + 1];
        index += 1;
    }
    Rows(rows)
};

#[inline(never)]
fn element_and_row(rows: &Rows, x: u8) -> u64 {
    let x = x.wrapping_mul(4);
    let (element, row) = (usize::from(x.wrapping_add(4)), usize::from(x.wrapping_add(5)));
    u64::from(rows.0.as_flattened()[element]) << 32 | u64::from(rows.0[row][0])
}

#[inline(never)]
fn at_one_index(rows: &Rows, x: u8) -> u64 {
    let index = usize::from(x.wrapping_mul(3));
    u64::from(rows.0.as_flattened()[index]) << 32 | u64::from(rows.0[index][0])
}

cases! {
    fn next_index(x, _) { element_and_row(core::hint::black_box(&ROWS), x as u8) }
    fn same_index(x, _) { at_one_index(core::hint::black_box(&ROWS), x as u8) }
}
