const TAG_SHIFT: u32 = 56;

#[inline(never)]
fn untagged(pointer: *const u32) -> u64 {
    let tag = pointer.addr() as u64 >> TAG_SHIFT;
    // SAFETY: Without its tag, it points to a number.
    tag << 32 | u64::from(unsafe { *pointer.map_addr(|it| it & ((1 << TAG_SHIFT) - 1)) })
}

#[inline(never)]
fn distance(from: *const u32, to: *const u32) -> u64 {
    to.addr().wrapping_sub(from.addr()) as u64
}

fn tagged(numbers: &[u32; 4], tag: u64, index: u64) -> u64 {
    let pointer = numbers.as_ptr().map_addr(|it| it | (tag << TAG_SHIFT) as usize);
    untagged(pointer.wrapping_add(index as usize & 3)) + untagged(pointer)
}

cases! {
    fn tag_in_shared_memory(a, b) { tagged(shared!([u32; 4] = [1, 2, 3, b as u32 & 255]), a, b) }
    fn tag_on_the_stack(a, b) { tagged(&[1, 2, 3, b as u32 & 255], a, b) }
    fn far_and_back(a, b) {
        let start = shared!([u32; 4] = [1, 2, 3, b as u32]).as_ptr();
        let far = start.wrapping_add(a as usize);
        let back = far.wrapping_sub(a as usize ^ (b as usize & 3));
        distance(start, far) ^ distance(start, back).rotate_left(7)
    }
}
