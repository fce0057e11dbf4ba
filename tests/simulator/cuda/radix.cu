// One pass of a stable radix sort. offsets says where each block's keys of each digit go.

extern "C" __global__ void __launch_bounds__(256) radix(const unsigned *__restrict__ keys,
                                                        const unsigned *__restrict__ offsets,
                                                        unsigned *__restrict__ out,
                                                        unsigned shift) {
    __shared__ unsigned counts[8][256];
    unsigned t = threadIdx.x;
#pragma unroll
    for (int w = 0; w < 8; w++) {
        counts[w][t] = 0;
    }
    __syncthreads();
    unsigned key = keys[blockIdx.x * 256 + t], digit = key >> shift & 255;
    unsigned peers = __match_any_sync(~0u, digit), rank = __popc(peers & ((1u << t % 32) - 1));
    if (rank == 0) {
        counts[t / 32][digit] = __popc(peers);
    }
    __syncthreads();
    unsigned at = offsets[blockIdx.x * 256 + t];
#pragma unroll
    for (int w = 0; w < 8; w++) {
        unsigned c = counts[w][t];
        counts[w][t] = at;
        at += c;
    }
    __syncthreads();
    out[counts[t / 32][digit] + rank] = key;
}
