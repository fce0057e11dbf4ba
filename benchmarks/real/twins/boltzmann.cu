// A step of a D2Q9 lattice Boltzmann fluid on a torus. A cell pulls, then collides.

extern "C" __global__ void boltzmann(const float *__restrict__ old, float *__restrict__ next,
                                     int width, int height, float omega) {
    constexpr int COLUMN[9] = {1, 0, 1, 2, 1, 0, 2, 2, 0}, ROW[9] = {1, 1, 0, 1, 2, 0, 0, 2, 2};
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) {
        return;
    }
    int columns[3] = {(x ? x : width) - 1, x, x + 1 == width ? 0 : x + 1};
    int rows[3] = {(y ? y : height) - 1, y, y + 1 == height ? 0 : y + 1}, plane = width * height;
    float f[9];
#pragma unroll
    for (int q = 0; q < 9; q++) {
        f[q] = old[q * plane + rows[ROW[q]] * width + columns[COLUMN[q]]];
    }
    float density = f[0] + f[1] + f[2] + f[3] + f[4] + f[5] + f[6] + f[7] + f[8];
    float inverse = 1 / density;
    float ux = (f[1] + f[5] + f[8] - f[3] - f[6] - f[7]) * inverse;
    float uy = (f[2] + f[5] + f[6] - f[4] - f[7] - f[8]) * inverse;
    float rest = 1 - 1.5f * (ux * ux + uy * uy);
    float along[9] = {0, ux, uy, -ux, -uy, ux + uy, uy - ux, -(ux + uy), ux - uy};
    next += y * width + x;
#pragma unroll
    for (int q = 0; q < 9; q++) {
        float weight = q == 0 ? 4.f / 9 : q < 5 ? 1.f / 9 : 1.f / 36, u = along[q];
        float equilibrium = weight * density * (q == 0 ? rest : rest + u * (3 + 4.5f * u));
        next[q * plane] = f[q] + omega * (equilibrium - f[q]);
    }
}
