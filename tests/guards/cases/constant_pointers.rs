use core::ptr::{self, NonNull};

fn numbers(first: u64) -> [u32; 8] {
    core::array::from_fn(|index| (first as u32 & 7) + index as u32 * 3)
}

fn least_above(numbers: &[u32], limit: u64) -> Option<&u32> {
    let mut least = None;
    for number in numbers {
        if u64::from(*number) > limit && least.is_none_or(|it| number < it) {
            least = Some(number);
        }
    }
    least
}

#[inline(never)]
fn value_or_seven(found: Option<&u32>) -> u64 {
    found.map_or(7, |it| u64::from(*it) + 100)
}

#[inline(never)]
fn address_if_small<T>(pointer: *const T) -> u64 {
    if (pointer.addr() as i64) < 64 { pointer.addr() as u64 } else { 64 }
}

static OTHER: u32 = 9;

cases! {
    fn beside_another(a, b) {
        let found = least_above(&shared!([u32; 8] = numbers(a))[..a as usize & 7], b);
        let found = if a & 8 == 0 { found } else { Some(&OTHER) };
        found.map_or(7, |it| u64::from(*it) + 100)
    }
    fn first_element(a, b) {
        let found = least_above(&shared!([u32; 8] = numbers(a))[..a as usize & 7], b);
        found.map_or(7, |it| u64::from(*it) + 100)
    }
    fn passed(a, b) { value_or_seven(least_above(&shared!([u32; 8] = numbers(a))[..a as usize & 7], b)) }
    fn on_the_stack(a, b) { value_or_seven(least_above(&numbers(a)[..a as usize & 7], b)) }
    fn selected(a, b) {
        let tile = shared!([u32; 8] = numbers(a));
        let found = tile.get(b as usize);
        value_or_seven(found) + found.map_or(0, |it| u64::from(*it))
    }
    fn in_an_array(a, b) {
        let tile = shared!([u32; 8] = numbers(a));
        let found = [least_above(&tile[..a as usize & 7], b), tile.get(b as usize), None];
        found[a as usize % 3].map_or(7, |it| u64::from(*it))
    }
    fn dangling(a, b) {
        let tile = shared!([u32; 8] = numbers(a));
        let slice = if b < 8 { &tile[b as usize..] } else { &[] };
        // An empty slice has no particular address.
        let start = if b < 8 { NonNull::from(slice).cast() } else { NonNull::<u32>::dangling() };
        // SAFETY: It points to an element unless it dangles.
        let first = if start == NonNull::dangling() { 0 } else { unsafe { start.read() } };
        address_if_small(start.as_ptr()) + u64::from(first) + slice.iter().map(|it| u64::from(*it)).sum::<u64>()
    }
    fn sentinel(a, b) {
        let mut last = ptr::without_provenance::<u32>(usize::MAX);
        for number in &shared!([u32; 8] = numbers(a))[..a as usize & 7] {
            if u64::from(*number) < b {
                last = number;
            }
        }
        // SAFETY: It points to an element unless it is the sentinel.
        if last == ptr::without_provenance(usize::MAX) { 1 } else { address_if_small(last) + u64::from(unsafe { *last }) }
    }
    fn compared_with_null(a, b) {
        let pointer = shared!([u32; 8] = numbers(a)).as_ptr().wrapping_add(b as usize & 7);
        // SAFETY: It points to an element.
        if pointer.is_null() { 1000 } else { unsafe { *pointer }.into() }
    }
}
