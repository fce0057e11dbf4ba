// The softmax of one row for each block. n counts groups of four floats.

template <class Op>
__device__ __forceinline__ float block_reduce(float v, Op op) {
    __shared__ float partial[8];
#pragma unroll
    for (int m = 16; m; m >>= 1) {
        v = op(v, __shfl_xor_sync(~0u, v, m));
    }
    __syncthreads();
    if (threadIdx.x % 32 == 0) {
        partial[threadIdx.x / 32] = v;
    }
    __syncthreads();
    v = partial[threadIdx.x % 8];
#pragma unroll
    for (int m = 4; m; m >>= 1) {
        v = op(v, __shfl_xor_sync(~0u, v, m));
    }
    return v;
}

extern "C" __global__ void __launch_bounds__(256) softmax(const float4 *__restrict__ x,
                                                          float4 *__restrict__ y, int n) {
    x += blockIdx.x * n;
    y += blockIdx.x * n;
    float mx = -INFINITY, sum = 0;
#pragma unroll 1
    for (int i = threadIdx.x; i < n; i += 256) {
        float4 v = x[i];
        mx = fmaxf(fmaxf(fmaxf(fmaxf(mx, v.x), v.y), v.z), v.w);
    }
    mx = block_reduce(mx, [](float a, float b) { return fmaxf(a, b); });
#pragma unroll 1
    for (int i = threadIdx.x; i < n; i += 256) {
        float4 v = x[i];
        sum += expf(v.x - mx) + expf(v.y - mx) + expf(v.z - mx) + expf(v.w - mx);
    }
    float s = 1.f / block_reduce(sum, [](float a, float b) { return a + b; });
#pragma unroll 1
    for (int i = threadIdx.x; i < n; i += 256) {
        float4 v = x[i];
        y[i] = make_float4(expf(v.x - mx) * s, expf(v.y - mx) * s, expf(v.z - mx) * s,
                           expf(v.w - mx) * s);
    }
}
