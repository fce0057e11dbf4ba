// Attention with one query for each thread, and a softmax that is corrected tile by tile.

constexpr int D = 64, KEYS = 16;

extern "C" __global__ void __launch_bounds__(128)
flash(const float4 *__restrict__ qs, const float4 *__restrict__ k, const float4 *__restrict__ v,
      float4 *__restrict__ out, int keys, float scale) {
    __shared__ __align__(16) float sk[KEYS][D], sv[KEYS][D];
    int t = threadIdx.x, row = blockIdx.x * 128 + t;
    float q[D], o[D] = {}, mx = -INFINITY, sum = 0;
#pragma unroll
    for (int d = 0; d < D / 4; d++) {
        float4 x = qs[row * (D / 4) + d];
        q[4 * d] = x.x;
        q[4 * d + 1] = x.y;
        q[4 * d + 2] = x.z;
        q[4 * d + 3] = x.w;
    }
    for (int tile = 0; tile < keys / KEYS; tile++) {
#pragma unroll
        for (int h = 0; h < 2; h++) {
            int i = t + 128 * h;
            ((float4 *)sk)[i] = k[tile * 256 + i];
            ((float4 *)sv)[i] = v[tile * 256 + i];
        }
        __syncthreads();
        float s[KEYS] = {}, nm = mx;
#pragma unroll
        for (int j = 0; j < KEYS; j++) {
#pragma unroll
            for (int d = 0; d < D; d++) {
                s[j] += q[d] * sk[j][d];
            }
            s[j] *= scale;
            nm = fmaxf(nm, s[j]);
        }
        float fix = expf(mx - nm);
        mx = nm;
        sum *= fix;
#pragma unroll
        for (int d = 0; d < D; d++) {
            o[d] *= fix;
        }
#pragma unroll
        for (int j = 0; j < KEYS; j++) {
            float p = expf(s[j] - mx);
            sum += p;
#pragma unroll
            for (int d = 0; d < D; d++) {
                o[d] += p * sv[j][d];
            }
        }
        __syncthreads();
    }
    float r = 1.f / sum;
#pragma unroll
    for (int d = 0; d < D / 4; d++) {
        out[row * (D / 4) + d] =
            make_float4(o[4 * d] * r, o[4 * d + 1] * r, o[4 * d + 2] * r, o[4 * d + 3] * r);
    }
}
