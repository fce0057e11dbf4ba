// The prices of a European call and put for each thread.

__device__ float normal(float x) {
    return 0.5f + 0.5f * erff(x * 0.70710678f);
}

extern "C" __global__ void black_scholes(const float *__restrict__ spots,
                                         const float *__restrict__ strikes,
                                         const float *__restrict__ years, float *__restrict__ calls,
                                         float *__restrict__ puts, float rate, float volatility,
                                         int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) {
        return;
    }
    float spot = spots[i], strike = strikes[i], time = years[i];
    float spread = volatility * sqrtf(time);
    float d1 = (logf(spot / strike) + (rate + 0.5f * volatility * volatility) * time) / spread;
    float discounted = strike * expf(-rate * time);
    float call = spot * normal(d1) - discounted * normal(d1 - spread);
    calls[i] = call;
    puts[i] = call - spot + discounted;
}
