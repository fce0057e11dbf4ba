// Layer normalization of rows of 1,024 floats. A warp keeps a row in its registers.

__device__ __forceinline__ float mean(float sum) {
#pragma unroll
    for (int m = 16; m; m >>= 1) {
        sum += __shfl_xor_sync(~0u, sum, m);
    }
    return sum * (1.f / 1024);
}

extern "C" __global__ void layer_norm(const float4 *__restrict__ x, const float4 *__restrict__ gain,
                                      const float4 *__restrict__ bias, float4 *__restrict__ y) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    x += row * 256 + lane, y += row * 256 + lane, gain += lane, bias += lane;
    float4 own[8];
    float sum = 0, squares = 0;
#pragma unroll
    for (int k = 0; k < 8; k++) {
        own[k] = x[32 * k];
        sum = sum + own[k].x + own[k].y + own[k].z + own[k].w;
    }
    float centre = mean(sum);
#pragma unroll
    for (float4 &v : own) {
        v.x -= centre, v.y -= centre, v.z -= centre, v.w -= centre;
        squares = squares + v.x * v.x + v.y * v.y + v.z * v.z + v.w * v.w;
    }
    float scale = rsqrtf(mean(squares) + 1e-5f);
#pragma unroll
    for (int k = 0; k < 8; k++) {
        float4 v = own[k], g = gain[32 * k], b = bias[32 * k];
        y[32 * k] = make_float4(v.x * scale * g.x + b.x, v.y * scale * g.y + b.y,
                                v.z * scale * g.z + b.z, v.w * scale * g.w + b.w);
    }
}
