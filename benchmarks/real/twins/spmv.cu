// A sparse matrix in compressed rows times a vector, a warp for each row.

extern "C" __global__ void spmv(const int *__restrict__ starts, const int *__restrict__ columns,
                                const double *__restrict__ values, const double *__restrict__ x,
                                double *__restrict__ y, int rows) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (row >= rows) {
        return;
    }
    double sum = 0;
#pragma unroll 4
    for (int i = starts[row] + lane, end = starts[row + 1]; i < end; i += 32) {
        sum += values[i] * x[columns[i]];
    }
#pragma unroll
    for (int d = 16; d; d >>= 1) {
        sum += __shfl_down_sync(~0u, sum, d);
    }
    if (lane == 0) {
        y[row] = sum;
    }
}
