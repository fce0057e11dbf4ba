// c (f32) = a (f16, by rows) * b (f16, by columns). A warp makes 16 by 8 on the tensor cores.

extern "C" __global__ void __launch_bounds__(32)
mma_gemm(const unsigned *__restrict__ a, const unsigned *__restrict__ b, float2 *__restrict__ c,
         int n, int k) {
    int g = threadIdx.x / 4, q = threadIdx.x % 4, row = blockIdx.y * 16 + g, col = blockIdx.x * 8;
    int k2 = k >> 1, n2 = n >> 1;
    float d0 = 0, d1 = 0, d2 = 0, d3 = 0;
    const unsigned *top = a + row * k2 + q, *low = top + 8 * k2, *right = b + (col + g) * k2 + q;
    for (unsigned step = 0; step < k2 / 8u; step++, top += 8, low += 8, right += 8) {
        asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
            "{%0,%1,%2,%3},{%4,%5,%6,%7},{%8,%9},{%0,%1,%2,%3};"
            : "+f"(d0), "+f"(d1), "+f"(d2), "+f"(d3)
            : "r"(top[0]), "r"(low[0]), "r"(top[4]), "r"(low[4]), "r"(right[0]), "r"(right[4]));
    }
    c[row * n2 + col / 2 + q] = {d0, d1};
    c[(row + 8) * n2 + col / 2 + q] = {d2, d3};
}
