// Filters whose weights are in constant memory. ptxas reads the weights with ULDC in some, and with LDC in others.
#include "../launches.cuh"

constexpr int maxRadius = 7, maxSide = 2 * maxRadius + 1;
constexpr int width = 1201, height = 901;

__constant__ float weights[maxSide * 16];

// PITCH is the distance between two rows of weights, or 0 if they are packed.
template <int WIDE, int HIGH, int PITCH>
__global__ void filter(const float* in, float* out, int columns, int rows, int radius) {
    __shared__ float tile[HIGH + 2 * maxRadius][WIDE + 2 * maxRadius];
    const int side = 2 * radius + 1;
    const int left = blockIdx.x * WIDE, top = blockIdx.y * HIGH;
    for (int row = threadIdx.y; row < HIGH + 2 * radius; row += HIGH) {
        for (int column = threadIdx.x; column < WIDE + 2 * radius; column += WIDE) {
            const int y = min(max(top + row - radius, 0), rows - 1);
            tile[row][column] = in[y * columns + min(max(left + column - radius, 0), columns - 1)];
        }
    }
    __syncthreads();
    const int x = left + threadIdx.x, y = top + threadIdx.y;
    if (x >= columns || y >= rows) return;
    float sum = 0;
    for (int row = 0; row < side; ++row) {
        for (int column = 0; column < side; ++column)
            sum += weights[row * (PITCH != 0 ? PITCH : side) + column] * tile[threadIdx.y + row][threadIdx.x + column];
    }
    out[y * columns + x] = sum;
}

template <int WIDE, int HIGH>
void tiles(const float* in, float* out) {
    const auto run = [&](const char* label, auto kernel, int radius) {
        const std::string name = numbered("radius-", radius) + numbered(" ", WIDE) + numbered("x", HIGH) + label;
        launch(name, kernel, planar(width, height, WIDE, HIGH), in, out, width, height, radius);
    };
    for (const int radius : {3, 4, 5}) {
        run("-packed", filter<WIDE, HIGH, 0>, radius);
        run("-rows-of-15", filter<WIDE, HIGH, maxSide>, radius);
    }
    run("-rows-of-16", filter<WIDE, HIGH, 16>, 3);
}

int main() {
    const Array<float> in = randomReals(width * height), out(width * height);
    tiles<8, 8>(in, out);
    tiles<12, 12>(in, out);
    tiles<16, 8>(in, out);
    tiles<16, 16>(in, out);
    tiles<32, 16>(in, out);
    tiles<32, 32>(in, out);
}
