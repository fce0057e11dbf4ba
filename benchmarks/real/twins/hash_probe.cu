// Looks keys up in a table with linear probing. A slot is a key, which is 0 if empty, and a value.

extern "C" __global__ void hash_probe(const uint2 *__restrict__ table,
                                      const unsigned *__restrict__ keys,
                                      unsigned *__restrict__ values, unsigned mask, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) {
        return;
    }
    unsigned key = keys[i], position = (key ^ key >> 16) * 0x85ebca6b;
    position = (position ^ position >> 13) * 0xc2b2ae35;
    position ^= position >> 16;
    uint2 slot;
    do {
        slot = table[position++ & mask];
    } while (slot.x != key && slot.x != 0);
    values[i] = slot.y;
}
