//! A table that is only read stays where it is, whatever happens to the rest of its argument.
//@ run: PTX build
//@ run: AMD build --target amdgcn

pub struct Job<'a> {
    count: u32,
    table: [u32; 64],
    to: &'a mut u32,
}

// PTX-NOT: .local
// AMD-NOT: .amdhsa_private_segment_fixed_size {{[1-9]}}

#[unsafe(no_mangle)]
pub extern "gpu-kernel" fn beside_a_written_field(mut job: Job<'_>, i: usize) {
    job.count += 1;
    *job.to = job.table[i & 63] + job.count;
}

#[unsafe(no_mangle)]
pub extern "gpu-kernel" fn before_a_borrow(mut job: Job<'_>, i: usize) {
    let entry = job.table[i & 63];
    unsafe { (&raw mut job.count).add(i >> 63 >> 1).write(7) };
    *job.to = entry + job.count;
}

pub struct Parts<'a> {
    table: [u32; 64],
    state: State,
    out: passmode_device::Output<'a, u32>,
}

pub struct State([u32; 1]);

impl State {
    fn next(&mut self) -> u32 {
        for shift in 1..4 {
            let mut mix = || self.0[0] ^= self.0[0] << shift;
            mix();
        }
        self.0[0]
    }
}

#[unsafe(no_mangle)]
pub extern "gpu-kernel" fn after_references_that_stay_in_their_fields(mut parts: Parts<'_>) {
    if let Some((i, out)) = parts.out.element() {
        *out = parts.table[(i + parts.state.next() as usize) & 63];
    }
}

#[unsafe(no_mangle)]
pub extern "gpu-kernel" fn destructured(Job { table, to, .. }: Job<'_>, i: usize) {
    *to = table[i & 63] + table.get(i).unwrap_or(&0);
}

#[unsafe(no_mangle)]
pub extern "gpu-kernel" fn optional(table: Option<[u32; 64]>, i: usize, to: &mut u32) {
    if let Some(table) = table {
        *to = table[i & 63];
    }
}

// PTX: .entry constant(
// PTX-NOT: .local
// AMD: .amdhsa_kernel constant
// AMD-NOT: .amdhsa_private_segment_fixed_size {{[1-9]}}
#[unsafe(no_mangle)]
pub extern "gpu-kernel" fn constant(i: usize, to: &mut u32) {
    const PRIMES: [u32; 8] = [2, 3, 5, 7, 11, 13, 17, 19];
    *to = PRIMES[i & 7];
}
