// A step of the heat equation with a seven-point stencil. A thread walks along z.

extern "C" __global__ void heat(const float *__restrict__ old, float *__restrict__ next, int nx,
                                int ny, int nz, float rate) {
    int x = blockIdx.x * blockDim.x + threadIdx.x + 1;
    int y = blockIdx.y * blockDim.y + threadIdx.y + 1;
    if (x >= nx - 1 || y >= ny - 1) {
        return;
    }
    int plane = nx * ny, i = plane + y * nx + x;
    old += i;
    next += i;
    float below = old[-plane], here = *old;
    for (int z = 1; z < nz - 1; z++, old += plane, next += plane) {
        float above = old[plane], around = old[-1] + old[1] + old[-nx] + old[nx];
        *next = here + rate * (around + below + above - 6 * here);
        below = here;
        here = above;
    }
}
