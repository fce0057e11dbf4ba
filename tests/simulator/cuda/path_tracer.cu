// One path for each pixel, among diffuse spheres under a sky.

struct V {
    float x, y, z;
};

__device__ V operator+(V a, V b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
}

__device__ V operator-(V a, V b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
}

__device__ V operator*(V a, float s) {
    return {a.x * s, a.y * s, a.z * s};
}

__device__ float dot(V a, V b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

__device__ V unit(V a) {
    return a * rsqrtf(dot(a, a));
}

__device__ float rnd(unsigned &s) {
    s = s * 747796405u + 2891336453u;
    return (s >> 8) * 0x1p-24f;
}

extern "C" __global__ void path_tracer(const float4 *__restrict__ spheres, int count,
                                       float *__restrict__ image, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) {
        return;
    }
    unsigned state = y * width + x;
    float weight = 1, step = 2.f / width, result = 0;
    V from = {}, dir = unit({x * step - 1, y * step - 1, -1});
#pragma unroll 1
    for (int bounce = 0; bounce < 8; bounce++) {
        float nearest = INFINITY;
        V centre = {};
#pragma unroll 1
        for (int i = 0; i < count; i++) {
            float4 s = spheres[i];
            V c = {s.x, s.y, s.z}, oc = c - from;
            float b = dot(oc, dir), d = b * b - dot(oc, oc) + s.w * s.w;
            if (d > 0) {
                float t = b - sqrtf(d);
                if (t > 1e-3f && t < nearest) {
                    nearest = t;
                    centre = c;
                }
            }
        }
        if (nearest == INFINITY) {
            result = weight * (0.5f + 0.5f * dir.y);
            break;
        }
        from = from + dir * nearest;
        float z = 2 * rnd(state) - 1, s, c;
        sincospif(2 * rnd(state), &s, &c);
        float r = sqrtf(1 - z * z);
        dir = unit(unit(from - centre) + V{r * c, r * s, z});
        weight *= 0.7f;
    }
    image[y * width + x] = result;
}
