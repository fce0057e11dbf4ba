// c = a * b in tiles of 128 by 128, of which each thread has 8 by 8 in registers.

extern "C" __global__ void __launch_bounds__(256, 2) sgemm(const float4 *__restrict__ a,
                                                           const float4 *__restrict__ b,
                                                           float4 *__restrict__ c, int n, int k) {
    __shared__ float4 sa[8][32], sb[8][32];
    int n4 = n / 4, k4 = k / 4;
    unsigned t = threadIdx.x;
    int row0 = blockIdx.y * 128, col0 = blockIdx.x * 32, tx = t % 16, ty = t / 16;
    float acc[8][8] = {};
    a += (row0 + t / 2) * k4 + t % 2;
    b += t / 32 * n4 + col0 + t % 32;
    for (int step = 0; step < k4 / 2; step++, a += 2, b += 8 * n4) {
        float4 va = *a, vb = *b;
        float *p = (float *)sa[t % 2 * 4] + t / 2;
        p[0] = va.x;
        p[128] = va.y;
        p[256] = va.z;
        p[384] = va.w;
        sb[t / 32][t % 32] = vb;
        __syncthreads();
#pragma unroll
        for (int q = 0; q < 8; q++) {
            float4 ra[2] = {sa[q][ty], sa[q][ty + 16]}, rb[2] = {sb[q][tx], sb[q][tx + 16]};
#pragma unroll
            for (int i = 0; i < 8; i++)
#pragma unroll
                for (int j = 0; j < 8; j++) {
                    acc[i][j] += ((float *)ra)[i] * ((float *)rb)[j];
                }
        }
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < 8; i++)
#pragma unroll
        for (int h = 0; h < 2; h++) {
            c[(row0 + i / 4 * 64 + ty * 4 + i % 4) * n4 + col0 + h * 16 + tx] =
                make_float4(acc[i][h * 4], acc[i][h * 4 + 1], acc[i][h * 4 + 2], acc[i][h * 4 + 3]);
        }
}
