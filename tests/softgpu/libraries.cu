// Calls of cuBLAS and cuRAND. With no argument it checks their results; an argument names a mistake to make.
#include <cublas_v2.h>
#include <cuda_bf16.h>
#include <curand.h>

#include <cmath>
#include <cstdio>
#include <string>
#include <vector>

#define EXPECT(condition) ((condition) || std::printf("line %d: %s\n", __LINE__, #condition))

cublasHandle_t handle;
constexpr cublasOperation_t plain = CUBLAS_OP_N;
constexpr cublasOperation_t transposed = CUBLAS_OP_T;
const float one = 1;
const float zero = 0;

template <class T>
struct Array {
    explicit Array(int size) : count(size) { cudaMalloc(&data, count * sizeof(T)); }
    Array(const std::vector<double>& values) : Array(int(values.size())) {
        const std::vector<T> converted(values.begin(), values.end());
        cublasSetVector(count, sizeof(T), converted.data(), 1, data, 1);
    }
    ~Array() { cudaFree(data); }
    operator T*() const { return data; }

    std::vector<double> read() const {
        std::vector<T> values(count);
        cublasGetMatrix(count, 1, sizeof(T), data, count, values.data(), count);
        return {values.begin(), values.end()};
    }

    int count;
    T* data;
};
using List = std::vector<double>;

List small_numbers(int count, int seed) {
    List numbers;
    for (int i = 0; i < count; ++i) numbers.push_back((i * i + seed) % 7 - 3);
    return numbers;
}

// Every pair of operations, on two batches whose matrices have gaps between their columns.
void products() {
    constexpr int m = 3, n = 4, k = 5, ld = 6, step = 40;
    const List a = small_numbers(2 * step, 1), b = small_numbers(2 * step, 2), c = small_numbers(2 * step, 3);
    for (const cublasOperation_t on_a : {plain, transposed}) {
        for (const cublasOperation_t on_b : {plain, transposed}) {
            List wanted = c;
            for (int at = 0; at < 2 * step; at += step) {
                for (int i = 0; i < m * n; ++i) {
                    const int row = i % m, column = i / m;
                    double sum = 0;
                    for (int j = 0; j < k; ++j) {
                        sum += a[at + (on_a == plain ? row + j * ld : j + row * ld)] *
                               b[at + (on_b == plain ? j + column * ld : column + j * ld)];
                    }
                    wanted[at + row + column * ld] = 2 * sum - c[at + row + column * ld];
                }
            }
            const double alpha = 2, beta = -1;
            const Array<double> in_double(c);
            cublasDgemmStridedBatched(handle, on_a, on_b, m, n, k, &alpha, Array<double>(a), ld, step, Array<double>(b),
                                      ld, step, &beta, in_double, ld, step, 2);
            EXPECT(in_double.read() == wanted);
            const float float_alpha = 2, float_beta = -1;
            const Array<float> mixed(c);
            cublasGemmStridedBatchedEx(handle, on_a, on_b, m, n, k, &float_alpha, Array<__nv_bfloat16>(a), CUDA_R_16BF,
                                       ld, step, Array<__nv_bfloat16>(b), CUDA_R_16BF, ld, step, &float_beta, mixed,
                                       CUDA_R_32F, ld, step, 2, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
            EXPECT(mixed.read() == wanted);
        }
    }
    const __half half_one = 1.0F, half_zero = 0.0F;
    const Array<__half> halves(List{1, 2, 3, 4}), square(4);
    cublasHgemm(handle, plain, plain, 2, 2, 2, &half_one, halves, 2, halves, 2, &half_zero, square, 2);
    EXPECT(square.read() == (List{7, 10, 15, 22}));
    const int whole_one = 1, whole_zero = 0;
    const Array<signed char> bytes(List{100, -100, 100, 1});
    const Array<int> sum(1);
    cublasGemmEx(handle, transposed, plain, 1, 1, 4, &whole_one, bytes, CUDA_R_8I, 4, bytes, CUDA_R_8I, 4, &whole_zero,
                 sum, CUDA_R_32I, 1, CUBLAS_COMPUTE_32I, CUBLAS_GEMM_DEFAULT);
    EXPECT(sum.read() == List{30001});
}

// softgpu does not compute a large product again while its matrices stay the same.
void repeated_products() {
    constexpr int n = 128;
    const Array<float> a(List(n * n, 1)), b(List(n * n, 2)), c(n * n);
    const auto gives = [&](float alpha, float beta, int columns, double wanted) {
        cublasSgemm(handle, plain, plain, n, columns, n, &alpha, a, n, b, n, &beta, c, n);
        return c.read().back() == wanted;
    };
    EXPECT(gives(1, 0, n, 2 * n) && gives(1, 0, n, 2 * n));
    EXPECT(gives(3, 0, n, 6 * n) && gives(1, 0, n - 1, 6 * n) && gives(1, 0, n, 2 * n));
    cudaMemcpy(a, b, n * n * sizeof(float), cudaMemcpyDeviceToDevice);
    EXPECT(gives(1, 0, n, 4 * n));
    EXPECT(gives(1, 1, n, 8 * n) && gives(1, 1, n, 12 * n));
}

void vectors() {
    const Array<float> a(List{1, 2, 3, 4, 5, 6}), x(List{3, -4, 1}), y(3), turned(6);
    const float two = 2;
    cublasSgemv(handle, transposed, 2, 3, &one, a, 2, x, 1, &zero, y, 1);
    EXPECT(y.read() == (List{-5, -7, -9}));
    cublasSaxpy(handle, 3, &two, x, -1, y, 1);
    EXPECT(y.read() == (List{-3, -15, -3}));
    cublasSgeam(handle, transposed, plain, 3, 2, &one, a, 2, &zero, nullptr, 3, turned, 3);
    EXPECT(turned.read() == (List{1, 3, 5, 2, 4, 6}));
    cublasSger(handle, 3, 2, &one, x, 1, a, 1, turned, 3);
    EXPECT(turned.read() == (List{4, -1, 6, 8, -4, 8}));
    cublasScopy(handle, 3, a, 2, y, 1);
    cublasSscal(handle, 2, &two, y, 2);
    cublasSswap(handle, 1, y, 1, turned, 1);
    cublasSrot(handle, 1, y, 1, y + 1, 1, &zero, &one);
    EXPECT(y.read() == (List{3, -4, 10}) && turned.read()[0] == 2);
    float result = 0;
    int index = 0;
    EXPECT(cublasSdot(handle, 3, x, 1, a, 2, &result) == 0 && result == -4);
    EXPECT(cublasSnrm2(handle, 2, x, 1, &result) == 0 && result == 5);
    EXPECT(cublasSasum(handle, 3, x, 1, &result) == 0 && result == 8);
    EXPECT(cublasSdot(handle, 0, x, 1, a, 1, &result) == 0 && result == 0);
    EXPECT(cublasIsamax(handle, 3, x, 1, &index) == 0 && index == 2);
    EXPECT(cublasIsamin(handle, 3, x, 1, &index) == 0 && index == 3);

    cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
    cublasSnrm2(handle, 2, x, 1, y);
    cublasSscal(handle, 3, y, x, 1);
    EXPECT(x.read() == (List{15, -20, 5}));
    cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST);

    // Nothing has written the second column of the input, and nobody looks at that of the output.
    const Array<float> partly(4), product(4);
    cudaMemset(partly, 0, 2 * sizeof(float));
    cublasSgemm(handle, plain, plain, 2, 2, 2, &one, a, 2, partly, 2, &zero, product, 2);
    EXPECT(cublasSasum(handle, 2, product, 1, &result) == 0 && result == 0);
}

// The test compares these with what NVIDIA's own library prints.
void random_numbers(bool on_host) {
    constexpr int count = 5000;
    curandGenerator_t generator;
    (on_host ? curandCreateGeneratorHost : curandCreateGenerator)(&generator, CURAND_RNG_PSEUDO_DEFAULT);
    std::vector<double> on_the_host(count);
    void* memory = on_the_host.data();
    if (!on_host) cudaMallocManaged(&memory, count * sizeof(double));
    const auto show = [&](auto generate, auto* numbers, auto... more) {
        EXPECT(generate(generator, numbers, count, more...) == CURAND_STATUS_SUCCESS);
        if (!on_host) cudaDeviceSynchronize();
        for (const int i : {0, 1, 4097, count - 1}) std::printf("%.12g ", double(numbers[i]));
        std::puts("");
    };
    for (const int seed : {0, 7, 7, 8}) {
        curandSetPseudoRandomGeneratorSeed(generator, seed);
        show(curandGenerate, static_cast<unsigned*>(memory));
        show(curandGenerateUniform, static_cast<float*>(memory));
        show(curandGenerateUniformDouble, static_cast<double*>(memory));
        show(curandGenerateNormal, static_cast<float*>(memory), 1, 2);
        show(curandGenerateNormalDouble, static_cast<double*>(memory), 1, 2);
        show(curandGenerateLogNormal, static_cast<float*>(memory), 0, 1);
        show(curandGenerateLogNormalDouble, static_cast<double*>(memory), 0, 1);
        if (seed != 0) curandSetGeneratorOffset(generator, seed == 7 ? 4099 : 0);
        show(curandGenerate, static_cast<unsigned*>(memory));
    }
    EXPECT(curandGenerateNormal(generator, static_cast<float*>(memory), 3, 0, 1) == CURAND_STATUS_LENGTH_NOT_MULTIPLE);
    curandDestroyGenerator(generator);
    if (!on_host) cudaFree(memory);
}

void timed_product() {
    constexpr int n = 1000;
    const Array<double> a(n * n), c(n * n);
    const double alpha = 1, beta = 0;
    cudaEvent_t start, end;
    cudaEventCreate(&start);
    cudaEventCreate(&end);
    cudaEventRecord(start);
    cublasDgemm(handle, plain, plain, n, n, n, &alpha, a, n, a, n, &beta, c, n);
    cudaEventRecord(end);
    cudaEventSynchronize(end);
    float milliseconds = 0;
    cudaEventElapsedTime(&milliseconds, start, end);
    std::printf("%.0f\n", 1000 * milliseconds);
}

void make_mistake(const std::string& name) {
    const Array<float> a(small_numbers(6, 0)), unset(6), c(4);
    float on_host[6] = {};
    float* managed = nullptr;
    cudaMallocManaged(&managed, sizeof(float));
    cudaStream_t other;
    cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
    cudaDeviceSynchronize();
    const auto multiply = [&](const float* left, int rows, int leading_dimension) {
        cublasSgemm(handle, plain, plain, rows, 2, 3, &one, left, leading_dimension, a, 3, &zero, c,
                    rows);  // the product
    };
    if (name == "size") multiply(a, 2, 3);
    if (name == "dimension") multiply(a, 2, 1);
    if (name == "host") multiply(on_host, 2, 2);
    if (name == "unset") multiply(unset, 2, 2), c.read();
    if (name == "unset-result") cublasSasum(handle, 6, unset, 1, on_host);
    if (name == "streams") cudaMemsetAsync(a, 0, sizeof(float), other), multiply(a, 2, 2);
    if (name == "no-wait")
        cublasScopy(handle, 1, a, 1, managed, 1), on_host[0] = *static_cast<volatile float*>(managed);
    if (name == "missing") cublasStrsm(handle, {}, {}, plain, {}, 1, 1, &one, a, 1, c, 1);
    cudaDeviceSynchronize();
    cudaFree(managed);
}

int main(int argc, char** argv) {
    const std::string part = argc > 1 ? argv[1] : "";
    if (part.starts_with("random")) return random_numbers(part == "random-on-host"), 0;
    cublasCreate(&handle);
    if (part.empty()) {
        products();
        repeated_products();
        vectors();
    } else if (part == "time") {
        timed_product();
    } else {
        make_mistake(part);
    }
    cublasDestroy(handle);
}
