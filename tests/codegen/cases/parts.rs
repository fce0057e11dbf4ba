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
    [job.count; 2].iter().for_each(|step| bump(&mut job.count, *step));
    *job.to = entry + job.count;
}

fn bump(count: &mut u32, step: u32) {
    *count += step;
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
