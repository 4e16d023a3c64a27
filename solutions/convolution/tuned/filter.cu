// Each stage uses the fastest step that its rules allow. Read the steps in order, from step1_unrolling.cuh.
#include "step6_warp_shuffles.cuh"

void filter_plain(const float* in, float* out, int width, int height, const float* device_weights, int radius) {
    const int side = 2 * radius + 1;
    float host_weights[max_weights];
    CUDA_CHECK(cudaMemcpy(host_weights, device_weights, side * side * sizeof(float), cudaMemcpyDeviceToHost));
    tuned::filter_with_shuffles({in, out, width, height}, host_weights, radius);
}

// This stage must use a __constant__ array.
void filter_constant(const float* in, float* out, int width, int height, const float* host_weights, int radius) {
    tuned::filter_in_registers({in, out, width, height}, host_weights, radius);
}

// This stage must use shared memory.
void filter_tiled(const float* in, float* out, int width, int height, const float* host_weights, int radius) {
    tuned::filter_with_fitting_tiles({in, out, width, height}, host_weights, radius);
}
