// The forces of molecular dynamics. Row k of neighbours has every atom's kth.

extern "C" __global__ void lennard_jones(const float4 *__restrict__ positions,
                                         const int *__restrict__ neighbours,
                                         float4 *__restrict__ forces, float cutoff_squared,
                                         int atoms, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= atoms) {
        return;
    }
    float4 own = positions[i], force = {};
    neighbours += i;
    for (int k = 0; k < count; k++, neighbours += atoms) {
        float4 other = positions[*neighbours];
        float x = own.x - other.x, y = own.y - other.y, z = own.z - other.z;
        float squared = x * x + y * y + z * z;
        if (squared < cutoff_squared) {
            float inverse = 1 / squared, sixth = inverse * inverse * inverse;
            float scale = inverse * sixth * (48 * sixth - 24);
            force.x += x * scale;
            force.y += y * scale;
            force.z += z * scale;
        }
    }
    forces[i] = force;
}
