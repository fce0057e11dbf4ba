// A matrix of bytes times a vector, one row for each warp. n counts groups of 16 bytes.

extern "C" __global__ void int8_gemv(const int4 *__restrict__ w, const int4 *__restrict__ x,
                                     int *__restrict__ y, int n) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32, sum = 0;
    w += row * n;
#pragma unroll 1
    for (int i = lane; i < n; i += 32) {
        int4 a = w[i], b = x[i];
        sum = __dp4a(a.w, b.w, __dp4a(a.z, b.z, __dp4a(a.y, b.y, __dp4a(a.x, b.x, sum))));
    }
    sum = __reduce_add_sync(~0u, sum);
    if (lane == 0) {
        y[row] = sum;
    }
}
