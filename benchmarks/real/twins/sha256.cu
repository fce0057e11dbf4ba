// SHA-256 of 64 bytes for each thread. The second block is padding, whose schedule folds away.

__device__ __forceinline__ unsigned ror(unsigned x, int by) {
    return x >> by | x << (32 - by);
}

__device__ __forceinline__ unsigned swap(unsigned x) {
    return __byte_perm(x, 0, 0x0123);
}

__device__ __forceinline__ void compress(unsigned (&state)[8], unsigned (&w)[16]) {
    constexpr unsigned K[64] = {
        0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4,
        0xab1c5ed5, 0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe,
        0x9bdc06a7, 0xc19bf174, 0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f,
        0x4a7484aa, 0x5cb0a9dc, 0x76f988da, 0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7,
        0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967, 0x27b70a85, 0x2e1b2138, 0x4d2c6dfc,
        0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85, 0xa2bfe8a1, 0xa81a664b,
        0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070, 0x19a4c116,
        0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
        0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7,
        0xc67178f2,
    };
    auto [a, b, c, d, e, f, g, h] = state;
#pragma unroll
    for (int i = 0; i < 64; i++) {
        if (i >= 16) {
            unsigned x = w[(i - 15) % 16], y = w[(i - 2) % 16];
            w[i % 16] += (ror(x, 7) ^ ror(x, 18) ^ x >> 3) + w[(i - 7) % 16] +
                         (ror(y, 17) ^ ror(y, 19) ^ y >> 10);
        }
        unsigned t1 = h + (ror(e, 6) ^ ror(e, 11) ^ ror(e, 25)) + (g ^ (e & (f ^ g))) + K[i] +
                      w[i % 16];
        unsigned t2 = (ror(a, 2) ^ ror(a, 13) ^ ror(a, 22)) + ((a & b) | (c & (a | b)));
        h = g, g = f, f = e, e = d + t1, d = c, c = b, b = a, a = t1 + t2;
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d;
    state[4] += e, state[5] += f, state[6] += g, state[7] += h;
}

extern "C" __global__ void sha256(const uint4 *__restrict__ messages, uint4 *__restrict__ digests,
                                  int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) {
        return;
    }
    unsigned s[8] = {
        0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab,
        0x5be0cd19,
    };
    unsigned w[16], padding[16] = {0x80000000};
    padding[15] = 512;
#pragma unroll
    for (int q = 0; q < 4; q++) {
        uint4 v = messages[4 * i + q];
        w[4 * q] = swap(v.x), w[4 * q + 1] = swap(v.y);
        w[4 * q + 2] = swap(v.z), w[4 * q + 3] = swap(v.w);
    }
    compress(s, w);
    compress(s, padding);
    digests[2 * i] = make_uint4(swap(s[0]), swap(s[1]), swap(s[2]), swap(s[3]));
    digests[2 * i + 1] = make_uint4(swap(s[4]), swap(s[5]), swap(s[6]), swap(s[7]));
}
