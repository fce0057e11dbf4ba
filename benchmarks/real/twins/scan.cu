// Prefix sums in one pass: a block takes a tile by ticket, and looks back at the earlier ones.

#include <cuda/atomic>
using u64 = unsigned long long;
using State = cuda::atomic_ref<u64, cuda::thread_scope_device>;
constexpr u64 PARTIAL = 1ull << 32, FULL = 2ull << 32;

extern "C" __global__ void __launch_bounds__(256)
scan(const uint4 *__restrict__ x, uint4 *__restrict__ y, unsigned *ticket, u64 *state) {
    __shared__ __align__(16) unsigned sums[8], slot[2];
    unsigned t = threadIdx.x, lane = t % 32;
    if (t == 0) {
        slot[0] = atomicAdd(ticket, 1);
    }
    __syncthreads();
    unsigned tile = slot[0];
    uint4 v = x[tile * 256 + t];
    v.y += v.x;
    v.z += v.y;
    v.w += v.z;
    unsigned s = v.w;
#pragma unroll
    for (int d = 1; d < 32; d *= 2) {
        unsigned b = __shfl_up_sync(~0u, s, d);
        if (lane >= d) {
            s += b;
        }
    }
    if (lane == 31) {
        sums[t / 32] = s;
    }
    __syncthreads();
    unsigned before = 0, total = 0;
#pragma unroll
    for (int w = 0; w < 8; w++) {
        before = w * 32 <= t ? total : before;
        total += sums[w];
    }
    if (t == 0) {
        State(state[tile]).store(PARTIAL | total, cuda::memory_order_release);
        unsigned prefix = 0, back = tile;
        while (back) {
            u64 seen = State(state[back - 1]).load(cuda::memory_order_acquire);
            if (seen >= PARTIAL) {
                prefix += (unsigned)seen;
                back = seen >= FULL ? 0 : back - 1;
            }
        }
        State(state[tile]).store(FULL | (prefix + total), cuda::memory_order_release);
        slot[1] = prefix;
    }
    __syncthreads();
    before += s - v.w + slot[1];
    y[tile * 256 + t] = make_uint4(v.x + before, v.y + before, v.z + before, v.w + before);
}
