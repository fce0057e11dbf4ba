// Each function takes 16 words. The test also compiles them with rustc, for the right values.

fn by_value(x: [u32; 16]) -> u32 {
    let mut sum = 0_u32;
    for v in x {
        sum = sum.rotate_left(3) ^ v;
    }
    sum
}

fn mapped(x: [u32; 16]) -> u32 {
    let mix = |v: u32| (0..6).fold(v, |v, k| (v ^ v >> 7).wrapping_mul(0x9e37 + k) % 1_000_003);
    x.map(mix).into_iter().fold(0, |sum, v| sum.rotate_left(1) ^ v)
}

fn zipped(x: [u32; 16]) -> u32 {
    const WEIGHTS: [u32; 16] = [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3];
    let mut sum = 0_u32;
    for (position, (weight, v)) in WEIGHTS.iter().zip(x).enumerate() {
        sum = sum.wrapping_add(weight.wrapping_mul(v) << position);
    }
    sum
}

fn from_fn(x: [u32; 16]) -> u32 {
    let products: [[u32; 8]; 8] =
        core::array::from_fn(|i| core::array::from_fn(|j| x[i].wrapping_mul(x[8 + j])));
    products.into_iter().flatten().fold(0, |sum, v| sum.rotate_left(5) ^ v)
}

fn chunks(mut x: [u32; 16]) -> u32 {
    for pair in x.chunks_exact_mut(2) {
        pair.swap(0, 1);
    }
    x.chunks_exact(4).fold(0, |sum, four| sum.rotate_left(9) ^ four[0] ^ four[3].wrapping_mul(four[1]))
}

fn scramble(state: &mut [u32; 16]) {
    for round in 0..64 {
        let mixed = state[(round + 1) % 16].rotate_left(7) ^ state[(round + 5) % 16] >> 3;
        state[round % 16] = state[round % 16].wrapping_add(mixed).rotate_left(round as u32);
    }
}

fn lent_twice(mut x: [u32; 16]) -> u32 {
    scramble(&mut x);
    x.reverse();
    scramble(&mut x);
    x[0] ^ x[15]
}

kernels!(by_value mapped zipped from_fn chunks lent_twice);
