// A radix-4 Stockham FFT of 1,024 points for each block.

__device__ float2 operator+(float2 a, float2 b) {
    return {a.x + b.x, a.y + b.y};
}

__device__ float2 operator-(float2 a, float2 b) {
    return {a.x - b.x, a.y - b.y};
}

__device__ float2 operator*(float2 a, float2 b) {
    return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
}

__device__ __forceinline__ void butterfly(float2 (&v)[4], float2 a, float2 b, float2 c, float2 d) {
    float2 even = a + c, odd = b + d, turned = {b.y - d.y, d.x - b.x};
    v[0] = even + odd;
    v[1] = a - c + turned;
    v[2] = even - odd;
    v[3] = a - c - turned;
}

extern "C" __global__ void __launch_bounds__(256)
fft(const float2 *__restrict__ signals, float2 *__restrict__ spectra) {
    __shared__ float2 tile[1024];
    unsigned t = threadIdx.x;
    signals += blockIdx.x * 1024 + t;
    spectra += blockIdx.x * 1024 + t;
    float2 v[4];
    butterfly(v, signals[0], signals[256], signals[512], signals[768]);
#pragma unroll
    for (unsigned span = 1; span < 256; span *= 4) {
        float2 *first = tile + t / span * span * 4 + t % span, w;
#pragma unroll
        for (int r = 0; r < 4; r++) {
            first[r * span] = v[r];
        }
        __syncthreads();
        float2 a = tile[t], b = tile[t + 256], c = tile[t + 512], d = tile[t + 768];
        __syncthreads();
        sincospif(t % (4 * span) * (-1.f / (8 * span)), &w.y, &w.x);
        butterfly(v, a, b * w, c * (w * w), d * (w * w * w));
    }
#pragma unroll
    for (int r = 0; r < 4; r++) {
        spectra[r * 256] = v[r];
    }
}
