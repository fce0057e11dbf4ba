// A dot product. n counts groups of four floats.

extern "C" __global__ void __launch_bounds__(256)
dot(const float4 *__restrict__ a, const float4 *__restrict__ b, float *total, int n) {
    __shared__ float partial[8];
    float sum = 0;
    for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256) {
        float4 x = a[i], y = b[i];
        sum = sum + x.x * y.x + x.y * y.y + x.z * y.z + x.w * y.w;
    }
#pragma unroll
    for (int d = 16; d; d >>= 1) {
        sum += __shfl_down_sync(~0u, sum, d);
    }
    if (threadIdx.x % 32 == 0) {
        partial[threadIdx.x / 32] = sum;
    }
    __syncthreads();
    if (threadIdx.x == 0) {
#pragma unroll
        for (int w = 1; w < 8; w++) {
            sum += partial[w];
        }
        atomicAdd(total, sum);
    }
}
