// relu(a + b), on eight f16 for each thread.

#include <cuda_fp16.h>

struct alignas(16) H8 {
    __half2 v[4];
};

extern "C" __global__ void add_relu_f16(const uint4 *__restrict__ a, const uint4 *__restrict__ b,
                                        uint4 *__restrict__ y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) {
        return;
    }
    uint4 pr = a[i], qr = b[i];
    H8 p = (H8 &)pr, q = (H8 &)qr, o;
#pragma unroll
    for (int k = 0; k < 4; k++) {
        o.v[k] = __hmax2(__hadd2(p.v[k], q.v[k]), __float2half2_rn(0.f));
    }
    y[i] = (uint4 &)o;
}
