// The assignment step of k-means: the nearest centre to each point, in 16 dimensions.

extern "C" __global__ void kmeans(const float4 *__restrict__ points,
                                  const float4 *__restrict__ centres, int *__restrict__ labels,
                                  int n, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, nearest = 0;
    if (i >= n) {
        return;
    }
    float4 point[4] = {points[4 * i], points[4 * i + 1], points[4 * i + 2], points[4 * i + 3]};
    float least = INFINITY;
    for (int c = 0; c < count; c++, centres += 4) {
        float distance = 0;
#pragma unroll
        for (int q = 0; q < 4; q++) {
            float4 a = point[q], b = centres[q];
            float x = a.x - b.x, y = a.y - b.y, z = a.z - b.z, w = a.w - b.w;
            distance = distance + x * x + y * y + z * z + w * w;
        }
        if (distance < least) {
            least = distance;
            nearest = c;
        }
    }
    labels[i] = nearest;
}
