__global__ void double_each(int* values, int count) {
    const int i = threadIdx.x;
    if (i < count) values[i] *= 2;
}

void twice(int* values, int count) {
    int* on_device = nullptr;
    cudaMalloc(&on_device, count * sizeof(int));
    cudaMemcpy(on_device, values, count * sizeof(int), cudaMemcpyHostToDevice);
    double_each<<<1, 256>>>(on_device, count);
    cudaMemcpy(values, on_device, count * sizeof(int), cudaMemcpyDeviceToHost);
    cudaFree(on_device);
}
