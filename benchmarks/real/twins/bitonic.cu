// A bitonic sorting network in shared memory. Each block sorts 512 keys.

extern "C" __global__ void __launch_bounds__(256)
bitonic(const unsigned *__restrict__ keys, unsigned *__restrict__ sorted) {
    __shared__ unsigned tile[512];
    unsigned t = threadIdx.x;
    keys += blockIdx.x * 512 + t;
    sorted += blockIdx.x * 512 + t;
    tile[t] = keys[0];
    tile[t + 256] = keys[256];
    __syncthreads();
#pragma unroll
    for (int stage = 0; stage < 9; stage++) {
        bool descending = stage < 8 && t & 1 << stage;
#pragma unroll
        for (int step = stage; step >= 0; step--) {
            unsigned stride = 1 << step, *pair = tile + 2 * t - t % stride;
            unsigned a = pair[0], b = pair[stride];
            if ((a > b) != descending) {
                pair[0] = b;
                pair[stride] = a;
            }
            __syncthreads();
        }
    }
    sorted[0] = tile[t];
    sorted[256] = tile[t + 256];
}
