// A host array that ends just before a page that may not be touched, so an access past its end always crashes.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

#include "failure.hpp"

namespace support {

template <class T>
class FencedArray {
public:
    explicit FencedArray(const std::vector<T>& values) {
        const std::size_t page = sysconf(_SC_PAGESIZE);
        const std::size_t room = (values.size() * sizeof(T) / page + 1) * page;
        bytes_ = room + page;
        memory_ = mmap(nullptr, bytes_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (memory_ == MAP_FAILED || mprotect(memory_, room, PROT_READ | PROT_WRITE) != 0) fail("out of memory");
        data_ = static_cast<T*>(memory_) + room / sizeof(T) - values.size();
        std::ranges::copy(values, data_);
    }
    FencedArray(const FencedArray&) = delete;
    FencedArray& operator=(const FencedArray&) = delete;
    ~FencedArray() { munmap(memory_, bytes_); }

    T* data() const { return data_; }

private:
    void* memory_;
    std::size_t bytes_;
    T* data_;
};

}  // namespace support
