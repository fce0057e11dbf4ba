// Element-wise kernels on 16-bit floats, eight for each thread.

#include <cuda_bf16.h>
#include <cuda_fp16.h>

struct alignas(16) B8 {
    __nv_bfloat162 v[4];
};

struct alignas(16) H8 {
    __half2 v[4];
};

extern "C" __global__ void swiglu_bf16(const uint4 *__restrict__ gate, const uint4 *__restrict__ up,
                                       uint4 *__restrict__ y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) {
        return;
    }
    uint4 gr = gate[i], ur = up[i];
    B8 g = (B8 &)gr, u = (B8 &)ur, o;
#pragma unroll
    for (int k = 0; k < 4; k++) {
        float2 a = __bfloat1622float2(g.v[k]), b = __bfloat1622float2(u.v[k]);
        o.v[k] =
            __floats2bfloat162_rn(a.x / (1.f + expf(-a.x)) * b.x, a.y / (1.f + expf(-a.y)) * b.y);
    }
    y[i] = (uint4 &)o;
}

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
