// A transposition through a tile that is padded against bank conflicts.

extern "C" __global__ void transpose(const float *__restrict__ x, float *__restrict__ y, int width,
                                     int height) {
    __shared__ float tile[32][33];
    int tx = threadIdx.x, ty = threadIdx.y, bx = blockIdx.x * 32, by = blockIdx.y * 32;
#pragma unroll
    for (int j = 0; j < 32; j += 8) {
        tile[ty + j][tx] = x[(by + ty + j) * width + bx + tx];
    }
    __syncthreads();
#pragma unroll
    for (int j = 0; j < 32; j += 8) {
        y[(bx + ty + j) * height + by + tx] = tile[tx][ty + j];
    }
}
