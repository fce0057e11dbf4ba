// A filter of 32 taps, which stay in the constant bank. A thread makes four outputs.

constexpr int TAPS = 32, HALO = TAPS / 4;

struct Taps {
    float at[TAPS];
};

extern "C" __global__ void __launch_bounds__(256)
fir(const float4 *__restrict__ x, float4 *__restrict__ y, const __grid_constant__ Taps taps) {
    __shared__ float4 tile[256 + HALO];
    int t = threadIdx.x, i = blockIdx.x * 256 + t;
    tile[t] = x[i];
    if (t < HALO) {
        tile[t + 256] = x[i + 256];
    }
    __syncthreads();
    float window[TAPS + 4], sum[4] = {};
#pragma unroll
    for (int k = 0; k <= HALO; k++) {
        float4 v = tile[t + k];
        window[4 * k] = v.x, window[4 * k + 1] = v.y;
        window[4 * k + 2] = v.z, window[4 * k + 3] = v.w;
    }
#pragma unroll
    for (int k = 0; k < TAPS; k++) {
#pragma unroll
        for (int j = 0; j < 4; j++) {
            sum[j] += window[j + k] * taps.at[k];
        }
    }
    y[i] = make_float4(sum[0], sum[1], sum[2], sum[3]);
}
